import json
import subprocess

import pytest

FLOW = "correlation shape=1x4x5x9 max_displacement=4 pad_size=4"


def check_under(build, *prefix):
    words = [*prefix, build / "bin/saltern", "check", "--backend", "opencl", FLOW]
    return subprocess.run(words, capture_output=True, text=True, check=True)


def test_oclgrind_finds_no_race_and_no_stray_access_in_any_kernel(gtest, tool):
    checks = ["--data-races", "--check-api", "--local-mem-size", str(48 << 10)]  # As much as CUDA has.
    output = gtest(
        "EachKernel*opencl*:*SmallProblem*opencl*-*SmallProblem*data1*:*SmallProblem*_convolution*",
        tool("oclgrind"),
        *checks,
    )
    assert [line for line in output.splitlines() if line and not line.startswith(("[", "Running"))] == []


def test_oclgrind_is_really_listening(gtest, tool):
    output = gtest("Opencl.ReportsAKernelThatLeavesItsBuffer", tool("oclgrind"), "--inst-counts")
    assert "Instructions executed" in output


@pytest.mark.parametrize(("limit", "value"), [("--max-wgsize", 64), ("--local-mem-size", 256)])
def test_a_small_device_gets_kernels_within_its_limits(build, tool, limit, value):
    done = check_under(build, tool("oclgrind"), limit, str(value))
    assert "opencl/general" in done.stdout
    assert "1 passed, 0 failed" in done.stdout


@pytest.mark.usefixtures("_opencl")
def test_a_kernel_is_held_to_its_own_limit_on_threads(build, saltern, monkeypatch):
    monkeypatch.setenv("OPENCL_LAYERS", str(build / "tests/libsmall_kernels_layer.so"))
    message = saltern("check", FLOW, "--backend", "opencl", "--impl", "opencl/flow-9", status=2)
    assert "96 threads, and its registers leave the device room for 64" in message
    assert "0 failed" in saltern("check", FLOW, "--backend", "opencl")


@pytest.mark.usefixtures("_opencl")
def test_bench_reports_the_devices_own_time(saltern):
    figures = json.loads(saltern("bench", FLOW, "--backend", "opencl", "--json", "--seconds", 0))
    assert figures["implementation"] == "opencl/flow-9"
    assert 0 < figures["device_ms"] <= figures["min_ms"]


def test_no_driver_is_a_clear_error(saltern, monkeypatch, tmp_path):
    monkeypatch.setenv("OCL_ICD_VENDORS", str(tmp_path))
    monkeypatch.delenv("OCL_ICD_FILENAMES", raising=False)
    assert "backend=opencl needs a driver" in saltern("check", FLOW, "--backend", "opencl", status=1)
    assert "0 failed" in saltern("check", FLOW)
