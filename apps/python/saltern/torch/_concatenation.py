"""A concatenation along the channels, into which layers write their parts directly."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch._C import DisableTorchFunctionSubclass

from saltern.torch._relaid import mark
from saltern.torch._routes import Form


class Concatenation:
    """It lasts for one run of a graph."""

    def __init__(self, widths: Sequence[int]) -> None:
        self.widths = widths
        self.whole: Tensor | None = None

    def slot(self, position: int) -> "Slot":
        return Slot(self, position, sum(self.widths))

    def part(self, index: int) -> Tensor:
        assert self.whole is not None
        return self.whole.narrow(1, sum(self.widths[:index]), self.widths[index])

    def join(self, parts: Sequence[Tensor], is_usually_contiguous: bool) -> Tensor:
        """Copies in whichever parts were computed elsewhere."""
        if self.whole is None:
            return torch.cat(list(parts), 1)
        with DisableTorchFunctionSubclass():
            for index, given in enumerate(parts):
                if (place := self.part(index)).data_ptr() != given.data_ptr():
                    place.copy_(given)
        if is_usually_contiguous:
            mark(self.whole)
        return self.whole


class Slot(NamedTuple):
    concatenation: Concatenation
    position: int
    #: Of the whole.
    channels: int

    def take(self, part: Form) -> Tensor:
        """The tracing has made sure that all the parts agree in their other extents."""
        if self.concatenation.whole is None:
            self.concatenation.whole = part._replace(
                shape=(part.shape[0], self.channels, *part.shape[2:])
            ).blank()
        return self.concatenation.part(self.position)
