"""Reading the arguments that the modules have in common."""

from collections.abc import Sequence
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch._C import DispatchKey, DispatchKeySet, _dispatch_keys
from torch._C import _dispatch_tls_local_include_set as _included_keys
from torch.autograd import forward_ad

from saltern.torch._relaid import Relaid

_Item = TypeVar("_Item")

KERNEL_TYPES = (torch.float32, torch.float16, torch.bfloat16)

_FOR_INFERENCE = DispatchKeySet(DispatchKey.CPU).add(DispatchKey.AutocastCPU)
_FOR_AUTOGRAD = _FOR_INFERENCE.add(DispatchKey.AutogradCPU).add(DispatchKey.ADInplaceOrView)
_PLAIN_KEYS = {_FOR_INFERENCE.raw_repr(), _FOR_AUTOGRAD.raw_repr()}
_USUAL_INCLUDED = DispatchKeySet(DispatchKey.BackendSelect).add(DispatchKey.ADInplaceOrView).raw_repr()


def has_kernels(tensor: Tensor) -> bool:
    """Whether Saltern's deconvolution and LRN take the tensor's type and device."""
    return (
        isinstance(tensor, Tensor)
        and tensor.dtype in KERNEL_TYPES
        and tensor.device.type in ("cpu", "cuda")
        and tensor.layout == torch.strided
        and not tensor.is_nested
    )


def is_plain(tensor: Tensor) -> bool:
    """Whether the tensor's values are just those at its address in the host's memory."""
    kind = type(tensor)
    return (kind is Tensor or kind is nn.Parameter or issubclass(kind, Relaid)) and _dispatch_keys(
        tensor
    ).raw_repr() in _PLAIN_KEYS


def is_watched() -> bool:
    """Whether PyTorch has to see each operator that runs, to trace, count, batch or differentiate it."""
    return (
        forward_ad._current_level >= 0 or (_included_keys().raw_repr() | _USUAL_INCLUDED) != _USUAL_INCLUDED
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
