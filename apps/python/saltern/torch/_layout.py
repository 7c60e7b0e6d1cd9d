"""Keeps channels-last tensors that way, as PyTorch's own operators do, and so spares a copy each way."""

from collections.abc import Sequence
from dataclasses import dataclass

from torch import Tensor


@dataclass(frozen=True)
class Layout:
    channels_last: bool

    @staticmethod
    def of(image: Tensor) -> "Layout":
        return Layout(not image.is_contiguous() and image.movedim(1, -1).is_contiguous())

    @property
    def key(self) -> str:
        return "nhwc" if self.channels_last else "nchw"

    def physical(self, image: Tensor) -> Tensor:
        return image.movedim(1, -1) if self.channels_last else image

    def logical(self, image: Tensor) -> Tensor:
        """Detached, since autograd lets nobody change a view that an operator has returned."""
        return image.movedim(-1, 1).detach() if self.channels_last else image

    def blank(self, like: Tensor, shape: Sequence[int]) -> Tensor:
        """With the strides that a run's result has."""
        return self.logical(like.new_empty([shape[0], *shape[2:], shape[1]] if self.channels_last else shape))
