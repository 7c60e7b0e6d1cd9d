"""Which threads carry out a run on the CPU."""

import ctypes
import os
import sys
from functools import cache
from operator import index
from pathlib import Path

from saltern import _core
from saltern._plans import Workers

_own = Workers()


def set_num_threads(threads: int) -> None:
    """Set the threads of each later call of an array function.

    Zero, the default, takes PyTorch's threads for its tensors, and otherwise the process's CPUs, within its
    quota. `saltern.torch` always follows `torch.set_num_threads`.
    """
    global _own  # noqa: PLW0603
    _core.Place(None, 0, index(threads), 0)  # Refuses a bad count now, rather than at each call.
    _own = Workers(threads)


def _forked() -> bool:
    """Linux marks a process that has run no new program since its fork, whenever this module was imported."""
    forked_without_exec = 0x40
    flags = Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[6]
    return bool(int(flags) & forked_without_exec)


@cache
def _gomp_parallel(_process: int) -> int:
    """In the child of a fork, GNU's OpenMP would wait for ever for its parent's threads.

    So the answer is cached for each process.
    """
    torch = sys.modules["torch"]
    if _forked() or not torch.backends.openmp.is_available():
        return 0
    return ctypes.cast(ctypes.CDLL(torch._C.__file__).GOMP_parallel, ctypes.c_void_p).value or 0


def pytorchs_workers() -> Workers:
    """PyTorch's threads spin between its operators, so threads of our own would compete with them."""
    return Workers(sys.modules["torch"].get_num_threads(), _gomp_parallel(os.getpid()))


def workers_for(*, pytorchs_tensors: bool) -> Workers:
    shares = pytorchs_tensors and _own.threads in (0, sys.modules["torch"].get_num_threads())
    return pytorchs_workers() if shares else _own
