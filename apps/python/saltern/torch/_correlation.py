"""The operator behind every convention of correlation."""

from collections.abc import Sequence
from operator import index
from typing import Any

import torch
from torch import Tensor

from saltern._plans import Settings
from saltern.torch._launch import autocast_type, launch, refuse_tangents, windows_in


def _settings(keys: str) -> Settings:
    return tuple((key, value) for key, _, value in (word.partition("=") for word in keys.split(";")))


@torch.library.custom_op("saltern::correlation", mutates_args=())
def _correlation(a: Tensor, b: Tensor, keys: str, size: Sequence[int]) -> Tensor:
    return launch("correlation", _settings(keys), a, b)


@_correlation.register_fake
def _(a: Tensor, b: Tensor, keys: str, size: Sequence[int]) -> Tensor:
    return a.new_empty(size)


@torch.library.custom_op("saltern::correlation_backward", mutates_args=())
def _correlation_backward(grad: Tensor, a: Tensor, b: Tensor, keys: str, of_input: int) -> Tensor:
    return launch(f"correlation_backward_data{of_input + 1}", _settings(keys), grad, a, b)


@_correlation_backward.register_fake
def _(grad: Tensor, a: Tensor, b: Tensor, keys: str, of_input: int) -> Tensor:
    return a.new_empty(a.shape)


def _keep(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    a, b, ctx.keys, _ = inputs
    ctx.save_for_backward(a, b)


def _differentiate(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    gradients = [
        _correlation_backward(grad, *ctx.saved_tensors, ctx.keys, index) if needed else None
        for index, needed in enumerate(ctx.needs_input_grad[:2])
    ]
    return *gradients, None, None


_correlation.register_autograd(_differentiate, setup_context=_keep)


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
    refuse_tangents(a, b)
    if a.dtype != b.dtype and autocast_type(a) is not None:
        widest = torch.promote_types(a.dtype, b.dtype)
        a, b = a.to(widest), b.to(widest)
    words = [f"{key}={','.join([f'{index(number)}' for number in value])}" for key, value in keys.items()]
    spatial = [windows_in(a.shape[2 + axis], *[values[axis] for values in windows]) for axis in range(2)]
    result: Tensor = _correlation(
        a, b, ";".join([f"convention={convention}", *words]), [a.shape[0], *costs, *spatial]
    )
    return result
