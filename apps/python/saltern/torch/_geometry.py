"""The arguments of a convolution or a deconvolution, besides its tensors."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from saltern._plans import Settings, settings_of
from saltern.torch._layout import Layout

#: Problem keys that hold for the whole process.
shared_keys: dict[str, object] = {}


class Geometry(NamedTuple):
    """In the order of `torch.convolution`."""

    stride: Any
    padding: Any
    dilation: Any
    transposed: bool
    output_padding: Any
    groups: int

    @property
    def operator(self) -> str:
        return "deconvolution" if self.transposed else "convolution"

    def settings(self, layout: Layout, **keys: object) -> Settings:
        windows = {"stride": self.stride, "padding": self.padding, "dilation": self.dilation}
        extra = self.output_padding if self.transposed else None
        own = {**windows, "output_padding": extra, "groups": self.groups, "layout": layout.key}
        return settings_of({**own, **shared_keys, **keys})

    def per_axis(self, kernel: Sequence[int]) -> "Geometry":
        """With a number for each axis. Padding by name leaves out the `odd_padding`."""

        def expand(value: Any) -> tuple[int, ...]:
            values = tuple(value) if isinstance(value, Sequence) else (value,)
            return values * len(kernel) if len(values) == 1 else values

        stride, dilation, padding = expand(self.stride), expand(self.dilation), self.padding
        if padding == "valid":
            padding = 0
        elif padding == "same" and set(stride) == {1}:
            padding = [step * (taps - 1) // 2 for step, taps in zip(dilation, kernel, strict=False)]
        return Geometry(
            stride, expand(padding), dilation, self.transposed, expand(self.output_padding), self.groups
        )

    def odd_padding(self, kernel: Sequence[int]) -> list[int]:
        """What "same" cannot share evenly between an axis's ends, as the argument of `functional.pad`."""
        numbers = self.per_axis(kernel)
        if self.padding != "same" or len(numbers.dilation) != len(kernel):
            return []
        odd = [step * (taps - 1) % 2 for step, taps in zip(numbers.dilation, kernel, strict=True)]
        return [side for extra in reversed(odd) for side in (0, extra)]

    def pytorchs_layout(self, x: Tensor, weight: Tensor, bias: Tensor | None) -> Layout:
        """PyTorch is asked, since it depends on both tensors' strides and on its choice of back end."""
        backend = torch._C._select_conv_backend(x, weight, bias, *self)
        if x.dim() == 3:  # PyTorch makes a signal contiguous, and convolves it as an image of one row.
            x = weight = weight.unsqueeze(2)
        order = torch._C._conv_determine_backend_memory_format(x, weight, backend)
        return Layout(order != torch.contiguous_format)

    def in_pytorch(self, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        name = f"conv{'_transpose' if self.transposed else ''}{weight.dim() - 2}d"
        rest = (
            (self.output_padding, self.groups, self.dilation)
            if self.transposed
            else (self.dilation, self.groups)
        )
        result: Tensor = getattr(torch, name)(x, weight, bias, self.stride, self.padding, *rest)
        return result
