"""Runs an operator on PyTorch's tensors, with PyTorch's threads or on its current stream."""

import ctypes
import os
from collections.abc import Sequence
from functools import cache
from typing import Any, TypeVar

import torch
from torch import Tensor, to_dlpack  # type: ignore[attr-defined]
from torch.autograd import forward_ad

from saltern import _core
from saltern._plans import Settings, Workers, plan_for

_IMPORTED_IN = os.getpid()
_Item = TypeVar("_Item")


@cache
def _gomp_parallel() -> int:
    """PyTorch's threads spin between its operators, so threads of our own would compete with them."""
    if not torch.backends.openmp.is_available():  # type: ignore[no-untyped-call]
        return 0
    return ctypes.cast(ctypes.CDLL(torch._C.__file__).GOMP_parallel, ctypes.c_void_p).value or 0


def _workers(first: Tensor) -> Workers:
    if first.is_cuda:
        return Workers(stream=torch.cuda.current_stream(first.device).cuda_stream)
    # In the child of a fork, GNU's OpenMP would wait for ever for its parent's threads.
    return Workers(torch.get_num_threads(), _gomp_parallel() if os.getpid() == _IMPORTED_IN else 0)


def launch(operator: str, settings: Settings, *inputs: Tensor) -> Tensor:
    tensors = _core.Tensors(tuple([to_dlpack(tensor) for tensor in inputs]), False)
    plan, (shape,) = plan_for(operator, settings, tensors.description(), 1, _workers(inputs[0]))
    result = inputs[0].new_empty(shape)
    plan.run(tensors, (to_dlpack(result),))
    return result


def refuse_tangents(*tensors: Tensor | None) -> None:
    """PyTorch would take the derivative of an operator that has no forward-mode formula to be zero."""
    for tensor in tensors:
        if tensor is not None and forward_ad.unpack_dual(tensor).tangent is not None:  # type: ignore[no-untyped-call]
            raise NotImplementedError("saltern.torch has no forward-mode derivatives, as jvp and jacfwd need")


def autocast_type(tensor: Tensor) -> torch.dtype | None:
    """None where autocast is off, or would leave the tensor alone."""
    device = tensor.device.type
    applies = device != "meta" and tensor.dtype != torch.float64 and torch.is_autocast_enabled(device)
    return torch.get_autocast_dtype(device) if applies else None


def per_axis(value: _Item | Sequence[_Item], axes: int, name: str) -> list[_Item]:
    plain: Any = value.tolist() if hasattr(value, "tolist") else value
    values = list(plain) if isinstance(plain, Sequence) else [plain]
    if len(values) not in (1, axes):
        raise ValueError(f"{name}={value} must be one number or {axes}")
    return values * (axes // len(values))


def windows_in(extent: int, kernel: int, stride: int, padding: int, dilation: int) -> int:
    """The library refuses a stride below 1, with a better message than a division would give."""
    return (extent + 2 * padding - dilation * (kernel - 1) - 1) // max(stride, 1) + 1
