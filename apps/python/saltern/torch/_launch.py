"""Runs an operator on PyTorch's tensors, with PyTorch's threads or on its current stream."""

import ctypes
import os
from functools import cache
from pathlib import Path

import torch
from torch import Tensor, to_dlpack  # type: ignore[attr-defined]

from saltern import _core
from saltern._cuda import Stream
from saltern._plans import Settings, Workers, plan_for

_TYPE_NAMES = {torch.float16: "f16", torch.bfloat16: "bf16", torch.float32: "f32", torch.float64: "f64"}


def _forked() -> bool:
    """Linux marks a process that has run no new program since its fork, whenever this module was imported."""
    forked_without_exec = 0x40
    flags = Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[6]
    return bool(int(flags) & forked_without_exec)


@cache
def _gomp_parallel(_process: int) -> int:
    """PyTorch's threads spin between its operators, so threads of our own would compete with them.

    In the child of a fork, though, GNU's OpenMP would wait for ever for its parent's threads. So the
    answer is cached for each process.
    """
    if _forked() or not torch.backends.openmp.is_available():  # type: ignore[no-untyped-call]
        return 0
    return ctypes.cast(ctypes.CDLL(torch._C.__file__).GOMP_parallel, ctypes.c_void_p).value or 0


def launch(operator: str, settings: Settings, *inputs: Tensor, out: Tensor | None = None) -> Tensor:
    tensors = _core.Tensors(tuple([to_dlpack(tensor) for tensor in inputs]), False)
    stream = Stream(inputs) if inputs[0].is_cuda else None
    workers = (
        Workers(stream=stream.handle)
        if stream
        else Workers(torch.get_num_threads(), _gomp_parallel(os.getpid()))
    )
    plan, (shape,) = plan_for(operator, settings, tensors.description(), 1, workers)
    result = inputs[0].new_empty(shape) if out is None else out
    if stream:
        stream.run(plan, tensors, (result,), None)
    else:
        plan.run(tensors, (to_dlpack(result),), None)
    return result


def validate(operator: str, settings: Settings, *inputs: Tensor) -> None:
    """Refuses what `launch` would, for tensors with no data. Symbolic sizes wait until the graph runs."""
    if inputs[0].dtype not in _TYPE_NAMES:
        raise ValueError(
            f"{operator}: the input holds {inputs[0].dtype}, and must hold floating-point numbers"
        )
    shapes = tuple([tuple(tensor.shape) for tensor in inputs])
    if all(type(extent) is int for shape in shapes for extent in shape):
        plan_for(operator, settings, (shapes, _TYPE_NAMES[inputs[0].dtype], None), 1, Workers(1))
