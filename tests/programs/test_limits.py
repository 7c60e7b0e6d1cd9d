"""Input past a limit is refused before anything is allocated for it."""

import io
import os
import resource
import subprocess

import numpy as np
import pytest

pytestmark = pytest.mark.skipif(
    "SALTERN_GUARD_SCRATCH" in os.environ, reason="a sanitizer cannot start under a cap on address space"
)


@pytest.fixture
def capped(build, tmp_path):
    """With 256 MiB and two seconds of the processor. Returns the one line of a failure."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (2, 2))

    def run(*arguments, status=2):
        words = [build / "bin/saltern", *arguments]
        done = subprocess.run(
            words, cwd=tmp_path, preexec_fn=cap, capture_output=True, text=True, check=False
        )
        assert (done.returncode, done.stderr.count("\n")) == (status, 1), done.stderr
        return done.stderr

    return run


@pytest.mark.parametrize(
    ("problem", "limit"),
    [
        ("lrn shape=1x1x2147483648 size=3", "2147483647"),
        ("lrn shape=65536x65536x65537 size=3", "2^48"),
        ("correlation shape=1x1x9x9 max_displacement=1000000 pad_size=1000000", "2147483647"),
        ("deconvolution shape=1x1x65536 out_channels=1 kernel=1 stride=65536", "2147483647"),
        ("winograd_convolution shape=1x2147483647x3x3 out_channels=2147483647", "limit of 2147483647"),
        ("deconvolution shape=1x2147483647x1 out_channels=2147483647 kernel=1", "2^48"),
        ("vol2col shape=1x1x100000x100000 kernel=50000", "2^48"),
        ("lrn shape=1x1x1 size=" + "0" * 5000 + "3", "4096"),
    ],
)
def test_a_problem_past_a_limit(capped, problem, limit):
    assert limit in capped("check", problem)


def test_a_problem_past_the_memory(capped):
    assert "out of memory" in capped("check", "lrn shape=1x1024x1024x1024 size=3", status=1)


@pytest.mark.parametrize(
    "command", [["check", "--file"], ["emit", "lrn shape=1x2x3 size=3", "-o", "out", "--record"]]
)
@pytest.mark.parametrize("name", ["huge", "/dev/zero"])
def test_a_file_past_its_limit(capped, tmp_path, command, name):
    with open(tmp_path / "huge", "wb") as file:
        file.truncate(1 << 34)
    assert "MiB" in capped(*command, name)


def test_an_array_that_claims_more_than_it_holds(capped, tmp_path):
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        header, {"descr": "<f4", "fortran_order": False, "shape": (1, 10**6, 10**6)}
    )
    (tmp_path / "x.npy").write_bytes(header.getvalue())
    assert "cut short" in capped("run", "lrn size=3", "-i", "x.npy", "-o", "y.npy")
