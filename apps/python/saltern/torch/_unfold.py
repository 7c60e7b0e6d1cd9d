"""`torch.nn.functional.unfold` and `fold` for volumes. Each is the other's gradient."""

import math
from collections.abc import Sequence
from typing import Any

from torch import Tensor

from saltern._plans import Settings, settings_of
from saltern.keys import PerAxis
from saltern.torch._arguments import per_axis, windows_in
from saltern.torch._launch import launch, validate
from saltern.torch._layout import Layout
from saltern.torch._library import define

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


_vol2col = define(f"vol2col(Tensor vol, {_WINDOWS})", _columns, _fake_columns, _of_vol2col)
_col2vol = define(f"col2vol(Tensor col, SymInt[] shape, {_WINDOWS})", _volume, _fake_volume, _of_col2vol)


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
    shape = [input.shape[0], input.shape[1] // taps]
    return _col2vol(input.reshape(*shape, *kernel, *patches), [*shape, *extents], *windows)
