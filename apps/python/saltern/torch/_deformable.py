"""In place of torchvision's deformable convolution."""

import math
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import torch
from torch import Tensor, nn

from saltern._plans import Settings, settings_of
from saltern.keys import PerAxis
from saltern.torch._arguments import autocast_type, has_kernels, per_axis
from saltern.torch._launch import launch, launch_all, validate
from saltern.torch._library import define, exported_as
from saltern.torch._onnx import Node, unrecorded_sizes

_GEOMETRY = "SymInt[] stride, SymInt[] padding, SymInt[] dilation"


def _settings(geometry: Sequence[Sequence[int]], bias: bool, mask: Tensor | None) -> Settings:
    keys = dict(zip(("stride", "padding", "dilation"), geometry, strict=True))
    return settings_of({**keys, "bias": bias, "mask": mask is not None})


def _convolve(
    x: Tensor, offset: Tensor, weight: Tensor, bias: Tensor | None, mask: Tensor | None, *geometry: Any
) -> Tensor:
    given = [each for each in (bias, mask) if each is not None]
    return launch(
        "deformable_convolution", _settings(geometry, bias is not None, mask), x, offset, weight, *given
    )


def _fake(
    x: Tensor, offset: Tensor, weight: Tensor, bias: Tensor | None, mask: Tensor | None, *geometry: Any
) -> Tensor:
    if all(type(number) is int for numbers in geometry for number in numbers):
        given = [each for each in (bias, mask) if each is not None]
        validate(
            "deformable_convolution", _settings(geometry, bias is not None, mask), x, offset, weight, *given
        )
    return x.new_empty([x.shape[0], weight.shape[0], *offset.shape[2:]])


def _differentiate(
    grad: Tensor, x: Tensor, offset: Tensor, weight: Tensor, mask: Tensor | None, *geometry: Any
) -> tuple[Tensor, ...]:
    """The bias's gradient costs next to nothing, so there always is one. An absent mask's is empty."""
    arguments = "deformable_convolution_backward", _settings(geometry, True, mask), grad, x, offset, weight
    return (*launch_all(*arguments), x.new_empty(0)) if mask is None else launch_all(*arguments, mask)


def _fake_gradients(
    _grad: Tensor, x: Tensor, offset: Tensor, weight: Tensor, mask: Tensor | None, *_: Any
) -> tuple[Tensor, ...]:
    shapes = x.shape, offset.shape, weight.shape, weight.shape[:1], (0,) if mask is None else mask.shape
    return tuple([x.new_empty(shape) for shape in shapes])


def _gradients(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    x, offset, weight, _, mask = ctx.saved_tensors
    results = _backward(grad, x, offset, weight, mask, *ctx.constants)
    return tuple(
        [result if needed else None for result, needed in zip(results, ctx.needs_input_grad, strict=False)]
    )


def _as_onnx(
    x: Tensor, offset: Tensor, weight: Tensor, bias: Tensor | None, mask: Tensor | None, *geometry: Any
) -> Tensor:
    stride, padding, dilation = ([int(number) for number in numbers] for numbers in geometry)
    with unrecorded_sizes():
        outputs, in_group, *kernel = map(int, weight.shape)
        groups, offset_groups = int(x.shape[1]) // in_group, int(offset.shape[1]) // (2 * math.prod(kernel))
    attributes = {
        "kernel_shape": kernel,
        "strides": stride,
        "pads": padding * 2,
        "dilations": dilation,
        "group": groups,
        "offset_group": offset_groups,
    }
    inputs = [
        x,
        weight,
        offset,
        x.new_zeros(outputs) if bias is None else bias,
        *([] if mask is None else [mask]),
    ]

    def compute(
        x: Tensor, weight: Tensor, offset: Tensor, bias: Tensor, mask: Tensor | None = None
    ) -> Tensor:
        return _convolve(x, offset, weight, bias, mask, stride, padding, dilation)

    return Node("DeformConv", attributes, oldest_opset=19)(
        inputs, [x.shape[0], outputs, *offset.shape[2:]], compute
    )


_backward = define(
    f"deform_conv2d_backward(Tensor grad, Tensor x, Tensor offset, Tensor weight, Tensor? mask, {_GEOMETRY})"
    " -> (Tensor, Tensor, Tensor, Tensor, Tensor)",
    _differentiate,
    _fake_gradients,
)
_deform_conv2d = exported_as(
    define(
        f"deform_conv2d(Tensor x, Tensor offset, Tensor weight, Tensor? bias, Tensor? mask, {_GEOMETRY})",
        _convolve,
        _fake,
        _gradients,
        saved=5,
    ),
    _as_onnx,
)


def deform_conv2d(
    input: Tensor,
    offset: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: PerAxis = (1, 1),
    padding: PerAxis = (0, 0),
    dilation: PerAxis = (1, 1),
    mask: Tensor | None = None,
) -> Tensor:
    """`torchvision.ops.deform_conv2d`, which is left the types and devices that Saltern has no kernel for."""
    if not has_kernels(input) and not input.is_meta:
        theirs: Tensor = import_module("torchvision.ops").deform_conv2d(
            input, offset, weight, bias, stride, padding, dilation, mask
        )
        return theirs
    geometry = (
        per_axis(stride, 2, "stride"),
        per_axis(padding, 2, "padding"),
        per_axis(dilation, 2, "dilation"),
    )
    tensors = input, offset, weight, bias, mask
    if autocast_type(input) is None:
        return _deform_conv2d(*tensors, *geometry)
    # Sixteen bits would place the samples too coarsely.
    return _deform_conv2d(*[None if each is None else each.float() for each in tensors], *geometry).to(
        input.dtype
    )


class DeformConv2d(nn.Module):
    """`torchvision.ops.DeformConv2d`, with the same arguments, state dict and initial values."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: PerAxis,
        stride: PerAxis = 1,
        padding: PerAxis = 0,
        dilation: PerAxis = 1,
        groups: int = 1,
        bias: bool = True,
    ) -> None:
        super().__init__()
        if groups < 1 or in_channels % groups or out_channels % groups:
            raise ValueError(
                f"groups={groups} must divide in_channels={in_channels} and out_channels={out_channels}"
            )
        self.in_channels, self.out_channels, self.groups = in_channels, out_channels, groups
        self.kernel_size = tuple(per_axis(kernel_size, 2, "kernel_size"))
        self.stride = tuple(per_axis(stride, 2, "stride"))
        self.padding = tuple(per_axis(padding, 2, "padding"))
        self.dilation = tuple(per_axis(dilation, 2, "dilation"))
        self.weight = nn.Parameter(torch.empty(out_channels, in_channels // groups, *self.kernel_size))
        self.register_parameter("bias", nn.Parameter(torch.empty(out_channels)) if bias else None)
        self.reset_parameters()

    bias: nn.Parameter | None

    def reset_parameters(self) -> None:
        """They start as a plain convolution's do."""
        nn.Conv2d.reset_parameters(self)  # type: ignore[arg-type]

    def forward(self, input: Tensor, offset: Tensor, mask: Tensor | None = None) -> Tensor:
        return deform_conv2d(
            input, offset, self.weight, self.bias, self.stride, self.padding, self.dilation, mask
        )

    def extra_repr(self) -> str:
        usual = {"kernel_size": None, "stride": None, "padding": (0, 0), "dilation": (1, 1), "groups": 1}
        words = [
            f"{name}={getattr(self, name)}" for name, value in usual.items() if getattr(self, name) != value
        ]
        return ", ".join(
            [f"{self.in_channels}, {self.out_channels}", *words, *["bias=False"] * (self.bias is None)]
        )
