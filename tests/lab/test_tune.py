import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

FLOW = "correlation shape=1x8x16x64 max_displacement=2 pad_size=2"


def entry_in(path):
    return json.loads(path.read_text())["entries"][0]


def labels(entry):
    schedules = [each["schedule"] for each in entry["candidates"]]
    return [(each["recipe"] or each["autoscheduler"], each["constants"]) for each in schedules]


def test_a_killed_search_resumes_and_repeats_nothing(saltern, build, tmp_path):
    record = tmp_path / "tuned.json"
    with subprocess.Popen([build / "bin/saltern", "tune", FLOW, "--budget", "600", "-o", record]) as search:
        while search.poll() is None and not (record.exists() and entry_in(record)["candidates"]):
            time.sleep(0.05)
        search.send_signal(signal.SIGKILL)
    before = entry_in(record)
    assert before["schedule"]["constants"] == "none"

    assert "final round" in saltern("tune", FLOW, "--budget", before["seconds"] * 1.1 + 15, "-o", record)
    after = entry_in(record)
    assert after["candidates"][: len(before["candidates"])] == before["candidates"]
    assert len(set(labels(after))) == len(after["candidates"]) > len(before["candidates"])


@pytest.fixture
def tying(tmp_path):
    """The options for a search in which every candidate gets the same time."""
    score = {"fault": "", "ms": 1, "speedup": 1}
    times = {"machine": "fake", "shipped": "fake", "shipped_ms": 1, "roofline_ms": 0.5, "scores": [score] * 4}
    runner = tmp_path / "tie.sh"
    runner.write_text(f"#!/bin/sh\necho '{json.dumps(times)}'")
    runner.chmod(0o755)
    return "--target", "x86-baseline", "-o", "r.json", "--runner", runner


@pytest.mark.parametrize(
    "layer",
    ["deformable_convolution shape=1x8x5x6 out_channels=8 kernel=2", "correlation_lookup shape=1x4x9x11"],
)
def test_knobs_that_are_no_sides_of_the_tile_do_not_rule_the_shipped_recipe_out(
    saltern, tmp_path, tying, layer
):
    saltern("tune", layer, "--budget", 1, *tying)
    assert entry_in(tmp_path / "r.json")["candidates"][0]["schedule"]["recipe"]


def test_a_search_tries_each_form_and_ends_once_the_rest_could_only_tie(saltern, tmp_path, tying):
    """The layer is too small for the cache's size to matter."""
    layer = "deconvolution shape=1x4x9 out_channels=4 kernel=4 stride=2"
    assert "reaches 50% of it" in saltern("tune", layer, "--budget", 3000, *tying)
    tried = [label for label, _ in labels(entry_in(tmp_path / "r.json"))]
    assert len(set(re.findall(r"form=(\w+)", " ".join(tried)))) == 2  # The third is the cheapest's.
    assert not any("cache_kb" in label for label in tried)
    assert len(tried) < 25


@pytest.fixture
def planted(build, tmp_path):
    """Starts a search among six candidates of one problem, whose speed-ups are made up."""

    def start(search, final, problem=FLOW, first=0):
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        record = json.loads(Path(__file__).with_name("record-1.json").read_text())
        entry = record["entries"][0]
        entry["problem"] = problem
        entry["schedule"]["recipe"] = "shipped"
        blank = entry["candidates"][0]
        entry["candidates"] = [
            blank
            | {
                "schedule": blank["schedule"] | {"recipe": f"candidate {first + index}"},
                "plugin": f"{index}.so",
            }
            for index in range(6)
        ]
        (folder / "candidates.json").write_text(json.dumps(record | {"entries": [entry]}))
        bench = [
            sys.executable,
            str(Path(__file__).with_name("fake_bench.py")),
            json.dumps({"search": search, "final": final}),
        ]
        words = ["tune", "--import", folder, "-o", "r.json", "--runner", " ".join(map(json.dumps, bench))]
        return subprocess.Popen([build / "bin/saltern", *words], cwd=tmp_path)

    return start


SEARCHED = [0.5, 3.0, 1.2, 2.0, None, 1.5]


@pytest.mark.parametrize(
    ("final", "winner", "speedup"),
    [
        ([9, 1.1, 1.2, 1.3, 9, 1.25], "candidate 3", 1.3),
        ([9, None, 1.4, 1.3, 9, 1.25], "candidate 2", 1.4),
        ([9, 1.01, 0.9, 1.015, 9, 1.0], "shipped", 1),
    ],
)
def test_the_fastest_of_four_leaders_wins_if_right_and_clearly_ahead(
    planted, tmp_path, final, winner, speedup
):
    assert planted(SEARCHED, final).wait() == 0
    entry = entry_in(tmp_path / "r.json")
    assert (entry["schedule"]["recipe"], entry["speedup"]) == (winner, speedup)


def test_searches_at_once_keep_each_others_entries_and_candidates(planted, tmp_path):
    searches = [
        planted(SEARCHED, SEARCHED, f"{FLOW} stride1={stride}", first)
        for stride in (2, 3, 4)
        for first in (0, 6)
    ]
    assert [search.wait() for search in searches] == [0] * 6
    entries = json.loads((tmp_path / "r.json").read_text())["entries"]
    assert [(len(set(labels(entry))), entry["speedup"]) for entry in entries] == [(12, 3)] * 3


@pytest.mark.parametrize(("report", "cause"), [("r.json", "two outputs"), ("layers.txt", "an input")])
def test_a_report_replaces_neither_the_record_nor_the_workloads(saltern, tmp_path, report, cause):
    (tmp_path / "layers.txt").write_text(FLOW)
    assert cause in saltern("tune", "--file", "layers.txt", "-o", "r.json", "--report", report, status=2)
    assert os.listdir(tmp_path) == ["layers.txt"]


def test_a_candidate_that_crashes_costs_only_itself(saltern, tmp_path):
    runner = tmp_path / "crash once.sh"
    runner.write_text(
        '#!/bin/sh\ncase "$*" in *--plugin*) mkdir crashed 2>/dev/null && kill -SEGV $$; esac\nexec "$@"'
    )
    runner.chmod(0o755)
    (tmp_path / "layers.txt").write_text(f"<b>&name {FLOW}")
    saltern(
        "tune",
        "--file",
        "layers.txt",
        "--budget",
        8,
        "-o",
        "r.json",
        "--runner",
        f'"{runner}"',
        "--report",
        "r.html",
    )
    first, second, *_ = entry_in(tmp_path / "r.json")["candidates"]
    assert "crashed" in first["score"]["fault"]
    assert second["score"]["ms"] > 0
    page = (tmp_path / "r.html").read_text()
    assert "&lt;b&gt;&amp;name" in page
    assert "Segmentation" in page
    assert "http" not in page


def test_a_carried_folder_is_measured_without_a_compiler_and_a_wrong_kernel_loses(saltern, tmp_path):
    saltern("tune", FLOW, "--budget", 1, "--export", "carried")
    manifest = tmp_path / "carried/candidates.json"
    # Another problem's kernel, passed off as this one's.
    saltern("tune", FLOW + " activation=relu", "--budget", 1, "--export", "other")
    impostor = tmp_path / "other" / entry_in(tmp_path / "other/candidates.json")["candidates"][0]["plugin"]
    impostor.replace(manifest.with_name(entry_in(manifest)["candidates"][0]["plugin"]))

    subprocess.run(
        ["carried/saltern", "tune", "--import", "carried", "--budget", "10", "-o", "r.json"],
        cwd=tmp_path,
        env={},
        check=True,
    )
    entry = entry_in(tmp_path / "r.json")
    wrong, *others = entry["candidates"]
    assert wrong["score"]["fault"].startswith("WRONG")
    assert wrong["score"]["ms"] == 0
    assert entry["schedule"] != wrong["schedule"]
    assert all(each["score"]["ms"] > 0 for each in others)


def test_arm_candidates_are_measured_through_an_emulator(saltern, build, tool, tmp_path):
    if not (build / "arm/bin/saltern").exists():
        pytest.skip("there is no ARM build; ./dev test makes one")
    runner = f"{tool('qemu-aarch64')} -L /usr/aarch64-linux-gnu"
    saltern(
        "tune",
        FLOW,
        "--target",
        "arm",
        "--runner",
        runner,
        "--program",
        build / "arm/bin/saltern",
        "--budget",
        8,
        "-o",
        "r.json",
    )
    entry = entry_in(tmp_path / "r.json")
    assert entry["target"] == "arm"
    assert entry["candidates"][0]["score"]["ms"] > 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("my notes", "damaged"),
        ('{"saltern_tuning": 1, "entries": [{}]}', "damaged"),
        ('{"saltern_tuning": 9}', "format 9"),
    ],
)
def test_a_file_that_is_no_record_is_left_alone(saltern, tmp_path, content, cause):
    (tmp_path / "r.json").write_text(content)
    assert cause in saltern("tune", FLOW, "-o", "r.json", status=2)
    assert (tmp_path / "r.json").read_text() == content
