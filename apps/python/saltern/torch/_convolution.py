"""In place of torch.nn's convolutions."""

from functools import cached_property
from typing import Any

from torch import Tensor, nn
from torch.compiler import is_dynamo_compiling
from torch.nn import functional

from saltern.torch._layer import Layer
from saltern.torch._packing import Packing


class HasLayer:
    #: Whether `optimize` gave the module this class.
    saltern_swapped = False

    @cached_property
    def saltern_layer(self) -> Layer:
        """It is made when first needed, since `optimize` changes a class without calling its constructor."""
        return Layer(Packing())


class _Forward(HasLayer):
    def forward(self: Any, input: Tensor) -> Any:
        # A module's own way of finding its parameters takes a tenth of a small call's time.
        own = self._parameters
        weight = own["weight"] if "weight" in own else self.weight  # noqa: SIM401
        bias = own["bias"] if "bias" in own else self.bias  # noqa: SIM401
        return self._conv_forward(input, weight, bias)

    def _conv_forward(self: Any, input: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        result = None
        # A compiler is shown PyTorch's operator, which it knows how to fuse.
        if not is_dynamo_compiling():
            x, padding = input, self.padding
            if self.padding_mode != "zeros":
                x, padding = functional.pad(x, self._reversed_padding_repeated_twice, self.padding_mode), 0
            geometry = self.stride, padding, self.dilation, False, 0, self.groups
            result = self.saltern_layer.run((x, weight) if bias is None else (x, weight, bias), geometry)
        return super()._conv_forward(input, weight, bias) if result is None else result  # type: ignore[misc, no-any-return]


class Conv1d(_Forward, nn.Conv1d):
    """`torch.nn.Conv1d`, with the same arguments, parameters and state dict."""


class Conv2d(_Forward, nn.Conv2d):
    """`torch.nn.Conv2d`, with the same arguments, parameters and state dict."""


class Conv3d(_Forward, nn.Conv3d):
    """`torch.nn.Conv3d`, with the same arguments, parameters and state dict."""
