"""`torch.nn.functional.unfold` and `fold` for volumes. Each is the other's gradient."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from saltern._plans import Settings, settings_of
from saltern.keys import PerAxis
from saltern.torch._arguments import may_test_sizes, per_axis, windows_in
from saltern.torch._launch import launch, validate
from saltern.torch._layout import Layout
from saltern.torch._library import define, exported_as
from saltern.torch._onnx import Node

Axes = Sequence[int]
_KEYS = ("kernel", "stride", "padding", "dilation")
_WINDOWS = ", ".join(f"SymInt[] {key}" for key in _KEYS)


def _settings(windows: Sequence[Axes], **keys: object) -> Settings:
    return settings_of(dict(zip(_KEYS, windows, strict=True), **keys))


def _patches(extents: Axes, windows: Sequence[Axes]) -> list[int]:
    return [windows_in(extent, *[values[axis] for values in windows]) for axis, extent in enumerate(extents)]


def _columns(vol: Tensor, *windows: Axes) -> Tensor:
    layout = Layout.of(vol)
    return launch("vol2col", _settings(windows, layout=layout.key), layout.physical(vol))


def _fake_columns(vol: Tensor, *windows: Axes) -> Tensor:
    validate("vol2col", _settings(windows), vol)
    return vol.new_empty([*vol.shape[:2], *windows[0], *_patches(vol.shape[2:], windows)])


def _volume(col: Tensor, shape: Axes, *windows: Axes) -> Tensor:
    return launch("col2vol", _settings(windows, shape=shape), col)


def _fake_volume(col: Tensor, shape: Axes, *windows: Axes) -> Tensor:
    validate("col2vol", _settings(windows, shape=shape), col)
    return col.new_empty(shape)


def _of_vol2col(ctx: Any, grad: Tensor) -> tuple[Tensor]:
    return (_col2vol(grad, ctx.shape, *ctx.constants),)


def _of_col2vol(ctx: Any, grad: Tensor) -> tuple[Tensor]:
    return (_vol2col(grad, *ctx.constants[1:]),)


def _columns_in_onnx(vol: Tensor, *windows: Axes) -> Tensor:
    """ONNX has no such operator, so each axis is gathered into its taps and its patches."""
    kernel, stride, padding, dilation = windows
    col = functional.pad(vol, [each for each in reversed(padding) for _ in range(2)])
    for axis, count in reversed(list(enumerate(_patches(vol.shape[2:], windows)))):
        taps, patches = (torch.arange(each, device=vol.device) for each in (kernel[axis], count))
        places = taps[:, None] * dilation[axis] + patches * stride[axis]
        shape = [*col.shape[: 2 + axis], kernel[axis], count, *col.shape[3 + axis :]]
        col = col.index_select(2 + axis, places.flatten()).reshape(shape)
    return col.permute(0, 1, 2, 4, 6, 3, 5, 7)


def _volume_in_onnx(col: Tensor, shape: Axes, *windows: Axes) -> Tensor:
    """ONNX Runtime 1.32 gets a volume's dilations wrong, so the gaps become taps that hold zeros."""
    kernel, stride, padding, dilation = windows
    spans = [(taps - 1) * gap + 1 for taps, gap in zip(kernel, dilation, strict=True)]
    dense = col
    for axis, (span, gap) in enumerate(zip(spans, dilation, strict=True)):
        if gap > 1:
            places = torch.arange(span, device=col.device)
            taps = torch.where(places % gap == 0, places // gap, kernel[axis])
            dense = functional.pad(dense, [0, 0] * (5 - axis) + [0, 1]).index_select(2 + axis, taps)
    extents = [
        torch.stack([torch.full([], each, dtype=torch.int64) for each in values])
        for values in (shape[2:], spans)
    ]
    node = Node("Col2Im", {"strides": [*stride], "pads": [*padding, *padding]}, oldest_opset=18)
    return node(
        [dense.flatten(5).flatten(1, 4), *extents],
        shape,
        lambda *_: _volume(col, [*map(int, shape)], *windows),
    )


_vol2col = exported_as(
    define(f"vol2col(Tensor vol, {_WINDOWS})", _columns, _fake_columns, _of_vol2col), _columns_in_onnx
)
_col2vol = exported_as(
    define(f"col2vol(Tensor col, SymInt[] shape, {_WINDOWS})", _volume, _fake_volume, _of_col2vol),
    _volume_in_onnx,
)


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
    col = _vol2col(input, *_windows(kernel_size, stride, padding, dilation))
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
    if may_test_sizes() and (
        input.dim() != 3
        or min(*kernel, *patches) < 1
        or input.shape[1] % taps
        or input.shape[2] != math.prod(patches)
    ):
        raise ValueError(
            f"fold3d: the input has shape {list(input.shape)}, and must be [N, a multiple of {taps},"
            f" {math.prod(patches)}] for output_size={extents}, which has {patches} patches of {kernel}"
        )
    shape = [input.shape[0], input.shape[1] // taps]
    return _col2vol(input.reshape(*shape, *kernel, *patches), [*shape, *extents], *windows)
