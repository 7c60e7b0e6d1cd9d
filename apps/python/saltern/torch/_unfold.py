"""`torch.nn.functional.unfold` and `fold` for volumes. Each is the other's gradient."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from saltern._plans import settings_of
from saltern.keys import PerAxis
from saltern.torch._launch import launch, per_axis, refuse_tangents, windows_in
from saltern.torch._layout import Layout

Axes = Sequence[int]
_KEYS = ("kernel", "stride", "padding", "dilation")


def _patches(extents: Axes, windows: Sequence[Axes]) -> list[int]:
    return [windows_in(extent, *[values[axis] for values in windows]) for axis, extent in enumerate(extents)]


@torch.library.custom_op("saltern::vol2col", mutates_args=())
def _vol2col(vol: Tensor, kernel: Axes, stride: Axes, padding: Axes, dilation: Axes) -> Tensor:
    layout = Layout.of(vol)
    keys = dict(zip(_KEYS, (kernel, stride, padding, dilation), strict=True), layout=layout.key)
    return launch("vol2col", settings_of(keys), layout.physical(vol))


@_vol2col.register_fake
def _(vol: Tensor, *windows: Axes) -> Tensor:
    return vol.new_empty([*vol.shape[:2], *windows[0], *_patches(vol.shape[2:], windows)])


@torch.library.custom_op("saltern::col2vol", mutates_args=())
def _col2vol(col: Tensor, shape: Axes, kernel: Axes, stride: Axes, padding: Axes, dilation: Axes) -> Tensor:
    keys = dict(zip(_KEYS, (kernel, stride, padding, dilation), strict=True), shape=shape)
    return launch("col2vol", settings_of(keys), col)


@_col2vol.register_fake
def _(col: Tensor, shape: Axes, *_: Axes) -> Tensor:
    return col.new_empty(shape)


def _keep(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.shape = inputs[0].shape
    ctx.windows = inputs[-4:]


def _of_vol2col(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    return _col2vol(grad, ctx.shape, *ctx.windows), *[None] * 4


def _of_col2vol(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    return _vol2col(grad, *ctx.windows), *[None] * 5


_vol2col.register_autograd(_of_vol2col, setup_context=_keep)
_col2vol.register_autograd(_of_col2vol, setup_context=_keep)


def _windows(*values: PerAxis) -> list[list[int]]:
    return [per_axis(value, 3, name) for name, value in zip(_KEYS, values, strict=True)]


def unfold3d(
    input: Tensor, kernel_size: PerAxis, dilation: PerAxis = 1, padding: PerAxis = 0, stride: PerAxis = 1
) -> Tensor:
    """Cut [N, C, D, H, W] into [N, C * kernel's elements, patches]. The batch axis may be left out."""
    if input.dim() == 4:
        return unfold3d(input[None], kernel_size, dilation, padding, stride)[0]
    if input.dim() != 5:
        raise ValueError(f"unfold3d: the input has shape {list(input.shape)}, and must have 4 or 5 axes")
    refuse_tangents(input)
    col: Tensor = _vol2col(input, *_windows(kernel_size, stride, padding, dilation))
    return col.flatten(5).flatten(1, 4)


def fold3d(
    input: Tensor,
    output_size: PerAxis,
    kernel_size: PerAxis,
    dilation: PerAxis = 1,
    padding: PerAxis = 0,
    stride: PerAxis = 1,
) -> Tensor:
    """Add `unfold3d`'s patches back into a volume whose spatial extents are `output_size`."""
    if input.dim() == 2:
        return fold3d(input[None], output_size, kernel_size, dilation, padding, stride)[0]
    extents = per_axis(output_size, 3, "output_size")
    windows = _windows(kernel_size, stride, padding, dilation)
    kernel, patches = windows[0], _patches(extents, windows)
    taps = math.prod(kernel)
    if (
        input.dim() != 3
        or min(*kernel, *patches) < 1
        or input.shape[1] % taps
        or input.shape[2] != math.prod(patches)
    ):
        raise ValueError(
            f"fold3d: the input has shape {list(input.shape)}, and must be [N, a multiple of {taps},"
            f" {math.prod(patches)}] for output_size={extents}, which has {patches} patches of {kernel}"
        )
    refuse_tangents(input)
    shape = [input.shape[0], input.shape[1] // taps]
    vol: Tensor = _col2vol(input.reshape(*shape, *kernel, *patches), [*shape, *extents], *windows)
    return vol
