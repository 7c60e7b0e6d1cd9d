"""What can be shown of CUDA without a GPU."""

import ctypes
import re
import shutil
import subprocess
from pathlib import Path

import pytest


def test_the_driver_is_used_by_its_rules_and_every_kernel_fits_its_registers(
    gtest, build, monkeypatch, tmp_path
):
    ptxas = shutil.which("ptxas") or shutil.which("/usr/local/cuda/bin/ptxas")
    if not ptxas or not (build / "bin/saltern_driver_tests").exists():
        pytest.skip("this needs the CUDA toolkit's ptxas and cuda.h")
    monkeypatch.setenv("SALTERN_PTX", str(tmp_path))
    monkeypatch.delenv("SALTERN_SAMPLE", raising=False)  # A sample might miss a kernel.
    assert "SKIPPED" not in gtest("*", program="saltern_driver_tests")

    modules = list(tmp_path.glob("*.ptx"))
    headers = "".join(header.read_text() for header in (build / "runtime").glob("*/*_cuda.h"))
    # A run in place loads its kernel again, without the read-only cache.
    kernels = {module.read_text().replace("ld.global.nc", "ld.global") for module in modules}
    assert len(kernels) == len(set(re.findall(r"extern.*", headers)))
    for module in modules:
        cap = Path(module.stem).suffix[1:]
        for card in ("sm_75", "sm_90"):
            words = [ptxas, "-v", f"-arch={card}", f"--maxrregcount={cap}", module, "-o", tmp_path / "out"]
            report = subprocess.run(words, capture_output=True, text=True, check=True).stderr
            assert set(re.findall(r"(\d+) bytes (?:stack frame|spill)", report)) == {"0"}, report


def has_driver():
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return True


@pytest.mark.skipif(has_driver(), reason="this machine has a CUDA driver")
def test_no_driver_is_a_clear_error(saltern):
    message = saltern("check", "correlation shape=1x1x3x3", "--backend", "cuda", status=1)
    assert "backend=cuda needs a driver" in message
    assert "libcuda.so.1" in message


def test_the_program_starts_with_only_the_systems_libraries(build):
    headers = subprocess.check_output(["objdump", "-p", build / "bin/saltern"], text=True)
    needed = set(re.findall(r"NEEDED +(?:lib)?([^.-]+)", headers))
    assert "c" in needed
    assert needed <= {"c", "m", "stdc++", "gcc_s", "ld", "dl", "pthread"}
