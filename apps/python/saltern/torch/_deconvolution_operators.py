"""The operators behind the transposed convolutions, under a tracer or on CUDA.

The result is linear in x and in the weight, so the three are each other's gradients, to any order.
"""

from typing import Any

import torch
from torch import Tensor

from saltern.torch._arguments import windows_in
from saltern.torch._geometry import Geometry
from saltern.torch._launch import launch
from saltern.torch._layout import Layout
from saltern.torch._library import define, exported_as

_GEOMETRY = "SymInt[] stride, SymInt[] padding, SymInt[] output_padding, SymInt[] dilation, SymInt groups"


def _geometry(stride: Any, padding: Any, output_padding: Any, dilation: Any, groups: int) -> Geometry:
    return Geometry(stride, padding, dilation, True, output_padding, groups)


def _deconvolve(x: Tensor, weight: Tensor, bias: Tensor | None, *values: Any) -> Tensor:
    geometry = _geometry(*values)
    layout = geometry.pytorchs_layout(x, weight, bias)
    optional = [] if bias is None else [bias]
    return layout.logical(
        launch("deconvolution", geometry.settings(layout), layout.physical(x), weight, *optional)
    )


def _in_pytorch(x: Tensor, weight: Tensor, bias: Tensor | None, *values: Any) -> Tensor:
    return torch.convolution(x, weight, bias, *_geometry(*values))


def _data_gradient(grad: Tensor, weight: Tensor, *values: Any) -> Tensor:
    layout = Layout.of(grad)
    settings = _geometry(*values).settings(layout)
    return layout.logical(launch("deconvolution_backward_data", settings, layout.physical(grad), weight))


def _fake_data_gradient(grad: Tensor, weight: Tensor, *values: Any) -> Tensor:
    stride, padding, output_padding, dilation, _ = values
    spatial = [
        windows_in(
            extent - output_padding[axis], weight.shape[2 + axis], stride[axis], padding[axis], dilation[axis]
        )
        for axis, extent in enumerate(grad.shape[2:])
    ]
    return Layout.of(grad).blank(grad, [grad.shape[0], weight.shape[0], *spatial])


def _weights_gradient(grad: Tensor, x: Tensor, *values: Any) -> Tensor:
    layout = Layout.of(grad)
    settings = _geometry(*values).settings(layout)
    return launch("deconvolution_backward_weights", settings, layout.physical(grad), layout.physical(x))


def _fake_weights_gradient(grad: Tensor, x: Tensor, *values: Any) -> Tensor:
    stride, padding, output_padding, dilation, groups = values
    kernel = [
        (grad.shape[2 + axis] + 2 * padding[axis] - output_padding[axis] - stride[axis] * (extent - 1) - 1)
        // dilation[axis]
        + 1
        for axis, extent in enumerate(x.shape[2:])
    ]
    return x.new_empty([x.shape[1], grad.shape[1] // groups, *kernel])


def _of_deconvolution(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    x, weight = ctx.saved_tensors
    return (
        _backward_data(grad, weight, *ctx.constants) if ctx.needs_input_grad[0] else None,
        _backward_weights(grad, x, *ctx.constants) if ctx.needs_input_grad[1] else None,
        grad.sum([0, *range(2, grad.dim())]) if ctx.needs_input_grad[2] else None,
    )


def _of_backward_data(ctx: Any, like_x: Tensor) -> tuple[Tensor | None, ...]:
    grad, weight = ctx.saved_tensors
    return (
        deconvolution(like_x, weight, None, *ctx.constants) if ctx.needs_input_grad[0] else None,
        _backward_weights(grad, like_x, *ctx.constants) if ctx.needs_input_grad[1] else None,
    )


def _of_backward_weights(ctx: Any, like_weight: Tensor) -> tuple[Tensor | None, ...]:
    grad, x = ctx.saved_tensors
    return (
        deconvolution(x, like_weight, None, *ctx.constants) if ctx.needs_input_grad[0] else None,
        _backward_data(grad, like_weight, *ctx.constants) if ctx.needs_input_grad[1] else None,
    )


deconvolution = exported_as(
    define(
        f"deconvolution(Tensor x, Tensor weight, Tensor? bias, {_GEOMETRY})",
        _deconvolve,
        _in_pytorch,
        _of_deconvolution,
        saved=2,
    ),
    _in_pytorch,
)
_backward_data = define(
    f"deconvolution_backward_data(Tensor grad, Tensor weight, {_GEOMETRY})",
    _data_gradient,
    _fake_data_gradient,
    _of_backward_data,
    saved=2,
)
_backward_weights = define(
    f"deconvolution_backward_weights(Tensor grad, Tensor x, {_GEOMETRY})",
    _weights_gradient,
    _fake_weights_gradient,
    _of_backward_weights,
    saved=2,
)
