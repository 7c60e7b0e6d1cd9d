"""In place of torch.nn's transposed convolutions.

The result is linear in x and in the weight, so the three operators are each other's gradients, to any order.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from saltern._plans import Settings, settings_of
from saltern.torch._launch import autocast_type, launch, refuse_tangents, windows_in
from saltern.torch._layout import Layout

Axes = Sequence[int]


def _settings(layout: Layout, *geometry: Axes | int) -> Settings:
    names = ("stride", "padding", "output_padding", "dilation", "groups")
    return settings_of(dict(zip(names, geometry, strict=True), layout=layout.key))


@torch.library.custom_op("saltern::deconvolution", mutates_args=())
def _deconvolution(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Axes,
    padding: Axes,
    output_padding: Axes,
    dilation: Axes,
    groups: int,
) -> Tensor:
    layout = Layout.of(x)
    settings = _settings(layout, stride, padding, output_padding, dilation, groups)
    optional = [] if bias is None else [bias]
    return layout.logical(launch("deconvolution", settings, layout.physical(x), weight, *optional))


@_deconvolution.register_fake
def _(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Axes,
    padding: Axes,
    output_padding: Axes,
    dilation: Axes,
    groups: int,
) -> Tensor:
    spatial = [
        stride[axis] * (extent - 1)
        + dilation[axis] * (weight.shape[2 + axis] - 1)
        + 1
        - 2 * padding[axis]
        + output_padding[axis]
        for axis, extent in enumerate(x.shape[2:])
    ]
    return Layout.of(x).blank(x, [x.shape[0], groups * weight.shape[1], *spatial])


@torch.library.custom_op("saltern::deconvolution_backward_data", mutates_args=())
def _backward_data(
    grad: Tensor,
    weight: Tensor,
    stride: Axes,
    padding: Axes,
    output_padding: Axes,
    dilation: Axes,
    groups: int,
) -> Tensor:
    layout = Layout.of(grad)
    settings = _settings(layout, stride, padding, output_padding, dilation, groups)
    return layout.logical(launch("deconvolution_backward_data", settings, layout.physical(grad), weight))


@_backward_data.register_fake
def _(
    grad: Tensor,
    weight: Tensor,
    stride: Axes,
    padding: Axes,
    output_padding: Axes,
    dilation: Axes,
    groups: int,
) -> Tensor:
    spatial = [
        windows_in(
            extent - output_padding[axis], weight.shape[2 + axis], stride[axis], padding[axis], dilation[axis]
        )
        for axis, extent in enumerate(grad.shape[2:])
    ]
    return Layout.of(grad).blank(grad, [grad.shape[0], weight.shape[0], *spatial])


@torch.library.custom_op("saltern::deconvolution_backward_weights", mutates_args=())
def _backward_weights(
    grad: Tensor, x: Tensor, stride: Axes, padding: Axes, output_padding: Axes, dilation: Axes, groups: int
) -> Tensor:
    layout = Layout.of(grad)
    settings = _settings(layout, stride, padding, output_padding, dilation, groups)
    return launch("deconvolution_backward_weights", settings, layout.physical(grad), layout.physical(x))


@_backward_weights.register_fake
def _(
    grad: Tensor, x: Tensor, stride: Axes, padding: Axes, output_padding: Axes, dilation: Axes, groups: int
) -> Tensor:
    kernel = [
        (grad.shape[2 + axis] + 2 * padding[axis] - output_padding[axis] - stride[axis] * (extent - 1) - 1)
        // dilation[axis]
        + 1
        for axis, extent in enumerate(x.shape[2:])
    ]
    return x.new_empty([x.shape[1], grad.shape[1] // groups, *kernel])


def _keep(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.save_for_backward(*inputs[:2])
    ctx.geometry = inputs[-5:]


def _of_deconvolution(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    x, weight = ctx.saved_tensors
    return (
        _backward_data(grad, weight, *ctx.geometry) if ctx.needs_input_grad[0] else None,
        _backward_weights(grad, x, *ctx.geometry) if ctx.needs_input_grad[1] else None,
        grad.sum([0, *range(2, grad.dim())]) if ctx.needs_input_grad[2] else None,
        *[None] * 5,
    )


def _of_backward_data(ctx: Any, like_x: Tensor) -> tuple[Tensor | None, ...]:
    grad, weight = ctx.saved_tensors
    return (
        _deconvolution(like_x, weight, None, *ctx.geometry) if ctx.needs_input_grad[0] else None,
        _backward_weights(grad, like_x, *ctx.geometry) if ctx.needs_input_grad[1] else None,
        *[None] * 5,
    )


def _of_backward_weights(ctx: Any, like_weight: Tensor) -> tuple[Tensor | None, ...]:
    grad, x = ctx.saved_tensors
    return (
        _deconvolution(x, like_weight, None, *ctx.geometry) if ctx.needs_input_grad[0] else None,
        _backward_data(grad, like_weight, *ctx.geometry) if ctx.needs_input_grad[1] else None,
        *[None] * 5,
    )


_deconvolution.register_autograd(_of_deconvolution, setup_context=_keep)
_backward_data.register_autograd(_of_backward_data, setup_context=_keep)
_backward_weights.register_autograd(_of_backward_weights, setup_context=_keep)


class _Forward:
    def forward(self: Any, input: Tensor, output_size: list[int] | None = None) -> Tensor:
        axes = len(self.kernel_size)
        if input.dim() not in (axes + 1, axes + 2):
            raise ValueError(f"the input has shape {list(input.shape)}, and must have {axes} spatial axes")
        stride, padding, dilation = self.stride, self.padding, self.dilation
        output_padding = self._output_padding(
            input, output_size, stride, padding, self.kernel_size, axes, dilation
        )
        batched = input.dim() == axes + 2
        tensors = [input if batched else input[None], self.weight, self.bias]
        refuse_tangents(*tensors)
        if (dtype := autocast_type(input)) is not None:
            tensors = [None if tensor is None else tensor.to(dtype) for tensor in tensors]
        result: Tensor = _deconvolution(*tensors, stride, padding, output_padding, dilation, self.groups)
        return result if batched else result[0]


class ConvTranspose1d(_Forward, nn.ConvTranspose1d):
    """`torch.nn.ConvTranspose1d`, with the same arguments, parameters and state dict."""


class ConvTranspose2d(_Forward, nn.ConvTranspose2d):
    """`torch.nn.ConvTranspose2d`, with the same arguments, parameters and state dict."""


class ConvTranspose3d(_Forward, nn.ConvTranspose3d):
    """`torch.nn.ConvTranspose3d`, with the same arguments, parameters and state dict."""
