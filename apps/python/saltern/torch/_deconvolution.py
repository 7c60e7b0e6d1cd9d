"""In place of torch.nn's transposed convolutions."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn
from torch.compiler import is_dynamo_compiling

from saltern.torch._arguments import autocast_type, has_kernels, is_watched, may_test_sizes
from saltern.torch._convolution import HasLayer
from saltern.torch._deconvolution_operators import deconvolution


def _shapes_fit(x: Tensor, weight: Tensor, windows: Sequence[Sequence[int]]) -> bool:
    """Whether the channels agree, and neither the weight nor the result has an empty axis."""
    stride, padding, output_padding, dilation = windows
    results = [
        stride[axis] * (extent - 1)
        + dilation[axis] * (weight.shape[2 + axis] - 1)
        + 1
        - 2 * padding[axis]
        + output_padding[axis]
        for axis, extent in enumerate(x.shape[2:])
    ]
    return x.shape[1] == weight.shape[0] and all(
        extent > 0 for extent in (*x.shape[1:], *weight.shape, *results)
    )


def _output_padding(layer: Any, input: Tensor, output_size: list[int] | None) -> tuple[int, ...]:
    axes = len(layer.kernel_size)
    windows = layer.stride, layer.padding, layer.kernel_size, axes, layer.dilation
    return tuple(layer._output_padding(input, output_size, *windows))


def _as_operator(layer: Any, input: Tensor, output_size: list[int] | None) -> Tensor | None:
    """For tracers and for CUDA. It is None for anything but a valid layer that Saltern has kernels for."""
    axes = len(layer.kernel_size)
    tensors = [tensor for tensor in (input, layer.weight, layer.bias) if tensor is not None]
    if not all(has_kernels(tensor) and tensor.device == input.device for tensor in tensors):
        return None
    if (
        layer.padding_mode != "zeros"
        or input.dim() not in (axes + 1, axes + 2)
        or tensors[1].dim() != axes + 2
    ):
        return None
    if (dtype := autocast_type(input)) is not None:
        tensors = [tensor.to(dtype) for tensor in tensors]
    x, weight, *bias = tensors

    given = [layer.stride, layer.padding, _output_padding(layer, input, output_size), layer.dilation]
    if not all(isinstance(values, tuple) and len(values) in (1, axes) for values in given):
        return None
    windows = [list(values) * (axes // len(values)) for values in given]
    batched = input.dim() == axes + 2
    x = x if batched else x.unsqueeze(0)
    valid = all(tensor.dtype == x.dtype for tensor in tensors) and all(
        min(stride, dilation) >= 1 and padding >= 0 and 0 <= extra < max(stride, dilation)
        for stride, padding, extra, dilation in zip(*windows, strict=True)
    )
    if not valid or (may_test_sizes() and not _shapes_fit(x, weight, windows)):
        return None
    result = deconvolution(x, weight, bias[0] if bias else None, *windows, layer.groups)
    return result if batched else result.squeeze(0)


class _Forward(HasLayer):
    def forward(self: Any, input: Tensor, output_size: list[int] | None = None) -> Tensor:
        result = None
        is_eager_on_cpu = (
            not (is_dynamo_compiling() or is_watched()) and isinstance(input, Tensor) and input.is_cpu
        )
        if is_eager_on_cpu and self.padding_mode == "zeros":
            extra = self.output_padding if output_size is None else _output_padding(self, input, output_size)
            geometry = self.stride, self.padding, self.dilation, True, extra, self.groups
            weight, bias = self.weight, self.bias
            result = self.saltern_layer.run(
                (input, weight) if bias is None else (input, weight, bias), geometry
            )
        elif not self.saltern_swapped:
            result = _as_operator(self, input, output_size)
        # PyTorch takes or refuses all the rest, so that the two never disagree on what is valid.
        return result if result is not None else super().forward(input, output_size)  # type: ignore[misc, no-any-return]


class ConvTranspose1d(_Forward, nn.ConvTranspose1d):
    """`torch.nn.ConvTranspose1d`, with the same arguments, parameters and state dict."""


class ConvTranspose2d(_Forward, nn.ConvTranspose2d):
    """`torch.nn.ConvTranspose2d`, with the same arguments, parameters and state dict."""


class ConvTranspose3d(_Forward, nn.ConvTranspose3d):
    """`torch.nn.ConvTranspose3d`, with the same arguments, parameters and state dict."""
