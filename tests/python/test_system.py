"""Each of these needs a new process, in a state that the tests' own is not."""

import os
import subprocess
import sys

import pytest


def output_of(script, **variables):
    return subprocess.check_output(
        [sys.executable, "-c", script], env=os.environ | variables, text=True, timeout=300
    )


def test_a_forked_child_may_be_the_first_to_import_it():
    script = """
import os, signal, torch
torch.set_num_threads(2)
x = torch.ones(4, 64, 64, 64).exp()
if (child := os.fork()) == 0:
    import saltern.torch
    signal.alarm(120)
    saltern.torch.local_response_norm(x, 3)
    os._exit(0)
print(os.waitpid(child, 0)[1])
"""
    assert output_of(script) == "0\n"


def test_a_forked_child_runs_a_model_that_its_parent_has_run():
    script = """
import os, signal, torch, saltern.torch
torch.set_num_threads(2)
layer, x = saltern.torch.Conv2d(64, 64, 3).requires_grad_(False), torch.ones(4, 64, 64, 64)
expected = layer(x).numpy()
if (child := os.fork()) == 0:
    signal.alarm(120)
    os._exit(int((layer(x).numpy() != expected).any()))
print(os.waitpid(child, 0)[1])
"""
    assert output_of(script) == "0\n"


@pytest.mark.skipif(len(os.sched_getaffinity(0)) == 1, reason="the process has only one CPU")
def test_the_default_threads_outlast_openmp_pinning_the_main_one():
    script = """
import ctypes, os, numpy as np, saltern
def threads():
    before = set(os.listdir("/proc/self/task"))
    saltern.lrn(np.ones((4, 64, 64, 64), np.float32), size=5)
    return 1 + len(set(os.listdir("/proc/self/task")) - before)
usual = threads()
saltern.clear_cache()
ctypes.CDLL("libgomp.so.1", ctypes.RTLD_GLOBAL)
print(len(os.sched_getaffinity(0)), threads() == usual)
"""
    assert output_of(script, OMP_PROC_BIND="true", OPENBLAS_NUM_THREADS="1") == "1 True\n"


def test_exhausted_memory_is_an_error_on_any_thread():
    # The ended threads' stacks stay with the C library, so new ones can start, and then find no memory.
    script = """
import os, resource, numpy as np, saltern
x = np.ones((4, 16, 8, 40, 40), np.float16)
calls = [lambda: saltern.correlation(x[:, :, 0], x[:, :, 1]), lambda: saltern.vol2col(x, kernel=3)]
saltern.set_num_threads(7)
for call in calls:
    call()
saltern.clear_cache()
statuses = set()
for spare in [0, 4096, 32768, 1 << 17, 1 << 20, 1 << 24] * 5:
    for call in calls:
        if (child := os.fork()) == 0:
            used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
            resource.setrlimit(resource.RLIMIT_AS, (used + spare, resource.RLIM_INFINITY))
            try:
                call()
            except MemoryError:
                pass
            os._exit(0)
        statuses.add(os.waitpid(child, 0)[1])
print(statuses)
"""
    assert output_of(script) == "{0}\n"
