"""Reading the arguments that the modules have in common."""

from collections.abc import Sequence
from typing import Any, TypeVar

import torch
from torch import Tensor

_Item = TypeVar("_Item")


def has_kernels(tensor: Tensor) -> bool:
    """Whether Saltern's deconvolution and LRN take the tensor's type and device."""
    return (
        tensor.dtype in (torch.float32, torch.float16, torch.bfloat16)
        and tensor.device.type in ("cpu", "cuda")
        and tensor.layout == torch.strided
        and not tensor.is_nested
    )


def may_test_sizes() -> bool:
    """TorchScript's tracer warns of any test of a size, which its graph would not repeat."""
    return not torch.jit.is_tracing()  # type: ignore[attr-defined, no-untyped-call]


def autocast_type(tensor: Tensor) -> torch.dtype | None:
    """None where autocast is off, or would leave the tensor alone."""
    device = tensor.device.type
    applies = device != "meta" and tensor.dtype != torch.float64 and torch.is_autocast_enabled(device)
    return torch.get_autocast_dtype(device) if applies else None


def per_axis(value: _Item | Sequence[_Item], axes: int, name: str) -> list[_Item]:
    if isinstance(value, int):  # PyTorch 2.6 cannot trace `hasattr` of a symbolic one.
        return [value] * axes
    plain: Any = value.tolist() if hasattr(value, "tolist") else value
    values = list(plain) if isinstance(plain, Sequence) else [plain]
    if len(values) not in (1, axes):
        raise ValueError(f"{name}={value} must be one number or {axes}")
    return values * (axes // len(values))


def windows_in(extent: int, kernel: int, stride: int, padding: int, dilation: int) -> int:
    """The library refuses a stride below 1, with a better message than a division would give."""
    return (extent + 2 * padding - dilation * (kernel - 1) - 1) // max(stride, 1) + 1
