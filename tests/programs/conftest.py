import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SALTERN_BUILD", ROOT / "build"))


def program(name, folder):
    def run(*arguments, status=0):
        words = [BUILD / "bin" / name, *map(str, arguments)]
        done = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        if status == 0:
            return done.stdout
        assert done.stderr.count("\n") == 1
        return done.stderr

    return run


@pytest.fixture
def saltern(tmp_path):
    """Runs in the test's folder. Returns the output, or the one line of an expected failure."""
    return program("saltern", tmp_path)


@pytest.fixture
def stereo(tmp_path):
    return program("saltern-stereo", tmp_path)
