"""The operator behind every convention of correlation."""

from collections.abc import Sequence
from functools import partial
from operator import index
from typing import Any

import torch
from torch import Tensor

from saltern._plans import Settings
from saltern.torch._arguments import autocast_type, windows_in
from saltern.torch._launch import launch, validate
from saltern.torch._library import define, exported_as
from saltern.torch._onnx_correlation import correlation_node


def _settings(keys: str) -> Settings:
    return tuple((key, value) for key, _, value in (word.partition("=") for word in keys.split(";")))


def _has_no_pixels(image: Tensor) -> bool:
    """The library takes an empty batch, but the originals also take an empty crop."""
    return 0 in image.shape[1:]


def _costs(a: Tensor, b: Tensor, keys: str, size: Sequence[int]) -> Tensor:
    if _has_no_pixels(a) and a.shape == b.shape:
        return a.new_zeros(size)
    return launch("correlation", _settings(keys), a, b)


def _fake_costs(a: Tensor, b: Tensor, keys: str, size: Sequence[int]) -> Tensor:
    if (a.shape, a.dtype) != (b.shape, b.dtype):
        raise ValueError(
            f"correlation: the inputs differ: {a.dtype} {list(a.shape)} and {b.dtype} {list(b.shape)}"
        )
    if not _has_no_pixels(a):
        validate("correlation", _settings(keys), a, b)
    return a.new_empty(size)


def _gradient(grad: Tensor, a: Tensor, b: Tensor, keys: str, of_input: int) -> Tensor:
    if _has_no_pixels(a):
        return a.new_empty(a.shape)
    return launch(f"correlation_backward_data{of_input + 1}", _settings(keys), grad, a, b)


def _of_correlation(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    a, b = ctx.saved_tensors  # Checkpointing lets them be unpacked only once.
    keys, _ = ctx.constants
    return tuple(
        _correlation_backward(grad, a, b, keys, index) if needed else None
        for index, needed in enumerate(ctx.needs_input_grad[:2])
    )


def _as_onnx(a: Tensor, b: Tensor, keys: str, size: Sequence[int]) -> Tensor:
    return correlation_node(_settings(keys), a.dtype)([a, b], size, partial(_costs, keys=keys, size=size))


_correlation = exported_as(
    define(
        "correlation(Tensor a, Tensor b, str keys, SymInt[] size)",
        _costs,
        _fake_costs,
        _of_correlation,
        saved=2,
    ),
    _as_onnx,
)
_correlation_backward = define(
    "correlation_backward(Tensor grad, Tensor a, Tensor b, str keys, SymInt of_input)",
    _gradient,
    fake=lambda _grad, a, *_: a.new_empty(a.shape),
)


def correlate(
    a: Tensor,
    b: Tensor,
    convention: str,
    keys: dict[str, list[int]],
    costs: list[int],
    windows: list[list[int]],
) -> Tensor:
    """For tracing, `costs` are the output's axes after the batch, and `windows` give those after them.

    They are a kernel size, a stride, a padding and a dilation for each axis.
    """
    if a.dim() != 4:
        raise ValueError(f"correlation: the first input has shape {list(a.shape)}, and must be [N, C, H, W]")
    if a.dtype != b.dtype and autocast_type(a) is not None:
        widest = torch.promote_types(a.dtype, b.dtype)
        a, b = a.to(widest), b.to(widest)
    words = [f"{key}={','.join([f'{index(number)}' for number in value])}" for key, value in keys.items()]
    spatial = [windows_in(a.shape[2 + axis], *[values[axis] for values in windows]) for axis in range(2)]
    return _correlation(a, b, ";".join([f"convention={convention}", *words]), [a.shape[0], *costs, *spatial])
