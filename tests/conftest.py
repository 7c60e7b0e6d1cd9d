import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("SALTERN_BUILD", ROOT / "build"))


def program(name, folder):
    def run(*arguments, status=0, **options):
        words = [BUILD / "bin" / name, *map(str, arguments)]
        done = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False, **options)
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


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def build():
    return BUILD


@pytest.fixture
def tool():
    """Finds a program that `./dev test` installs. In CI its absence is a failure."""

    def find(name):
        if shutil.which(name) is None:
            (pytest.fail if "CI" in os.environ else pytest.skip)(f"{name} is not installed")
        return name

    return find


@pytest.fixture
def oldest_onnxruntime():
    """Finds the folder in which `./dev test` installs the oldest release for "python" or for "c"."""

    def find(language):
        if not (folder := Path(sys.prefix, f"oldest-ort-{language}")).exists():
            (pytest.fail if "CI" in os.environ else pytest.skip)(f"./dev test installs {folder.name}")
        return folder

    return find


@pytest.fixture
def gtest():
    """Runs some of a GoogleTest program's tests, perhaps under a tool. Returns all that it printed."""

    def run(pattern, *prefix, program="saltern_tests"):
        words = [*prefix, BUILD / "bin" / program, "--gtest_brief=1", f"--gtest_filter={pattern}"]
        done = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
        assert done.returncode == 0, done.stdout
        assert "[  PASSED  ] 0 tests" not in done.stdout
        return done.stdout

    return run


@pytest.fixture
def _opencl():
    words = [BUILD / "bin/saltern", "check", "--backend", "opencl", "correlation shape=0x1x3x3"]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        (pytest.fail if "CI" in os.environ else pytest.skip)(done.stderr)
