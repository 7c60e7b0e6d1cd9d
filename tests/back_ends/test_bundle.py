import re
import subprocess

import pytest


@pytest.mark.usefixtures("_opencl")
def test_the_gpu_bundle_runs_from_anywhere(root, build, tmp_path):
    archive = tmp_path / "bundle.tar.gz"
    subprocess.run([root / "tools/gpu_bundle/pack.sh", build, archive], check=True)
    assert archive.stat().st_size < 50 << 20
    subprocess.run(["tar", "-xf", archive], cwd=tmp_path, check=True)
    (tmp_path / "small layers.txt").write_text("tiny correlation shape=1x4x9x17 pad_size=1\n")

    words = [
        "saltern-gpu/run.sh",
        "--backend",
        "opencl",
        "--file",
        "small layers.txt",
        "--only",
        "*SmallProblem*",
    ]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    report = (tmp_path / "saltern-report.txt").read_text()
    assert re.search(r"PASSED  \] [1-9]\d* tests", report)
    assert "tiny" in report
