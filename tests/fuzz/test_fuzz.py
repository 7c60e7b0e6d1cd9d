"""A short, seeded run of each fuzzer. `./dev fuzz` sets SALTERN_FUZZ_SECONDS for a long one."""

import io
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

HERE = Path(__file__).parent
PROBLEMS = (HERE / "problems.txt").read_text()
EDGES = ["0", "-1", "1024", "46341", "65536", "1073741824", "2147483647", "2147483648", "1e38", "nan"]


def saved(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


SEEDS = {
    "problem": [f"layer {line}\r\n".encode() for line in PROBLEMS.splitlines()],
    "plan": [line.encode() for line in PROBLEMS.splitlines()],
    "npy": [saved(np.ones((2, 3), kind, order)) for kind in ("<f4", ">f2", "i8", "?") for order in "CF"],
    "record": [(HERE.parent / "lab/record-1.json").read_bytes()],
}
RUNS = {"problem": 10000, "plan": 5000, "npy": 1000, "record": 3000}


@pytest.mark.parametrize("target", SEEDS)
def test_the_fuzzer_finds_nothing(build, tmp_path, target):
    seconds = os.environ.get("SALTERN_FUZZ_SECONDS")
    corpus = build / "corpus" / target if seconds else tmp_path / "corpus"
    corpus.mkdir(parents=True, exist_ok=True)
    for index, seed in enumerate(SEEDS[target]):
        (corpus / f"seed-{index}").write_bytes(seed)
    words = sorted(set(re.findall(r" \w+=|(?<==)[a-z]\w+", PROBLEMS))) + EDGES
    (tmp_path / "words").write_text("".join(f'"{word}"\n' for word in words))

    options = [f"-max_total_time={seconds}"] if seconds else ["-seed=1", f"-runs={RUNS[target]}"]
    options += [
        "-dict=words",
        "-len_control=0",
        "-timeout=20",
        "-malloc_limit_mb=1024",
        "-print_final_stats=1",
    ]
    command = [build / f"bin/saltern_fuzz_{target}", corpus, f"-artifact_prefix={build}/", *options]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace", check=False)
    assert done.returncode == 0, done.stderr[-6000:]
    print(re.search(r"number_of_executed_units: +[1-9]\d*", done.stderr)[0])
