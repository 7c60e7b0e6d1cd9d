"""vol2col by PyTorch's views, and both directions beside plain uses of a buffer of col's size."""

from collections.abc import Callable
from functools import partial

import torch
from family import Family, Peers, Way
from torch import Tensor


class Vol2Col(Family):
    def __init__(self, operator: str, keys: dict[str, str]) -> None:
        super().__init__(operator, keys)
        self.refuse("dtype", "layout", "pad_begin", "pad_end", "output_begin", "output_count", "accumulate")
        volume = self.numbers("shape", 0, 1)
        self.rank = len(volume) - 2
        self.col = list(self.unfold(torch.empty(volume, device="meta")).shape)
        self.input_shapes = [volume if operator == "vol2col" else self.col]

    @staticmethod
    def tables(operator: str, settings: str, device: str = "cpu") -> dict[str, str]:
        return {name: f"{name} {settings}" for name in dict.fromkeys([operator, "col2vol"])}

    def unfold(self, volume: Tensor) -> Tensor:
        padding = [side for both in reversed(self.numbers("padding", 0, self.rank)) for side in (both, both)]
        patches = torch.nn.functional.pad(volume, padding) if any(padding) else volume
        lists = (self.numbers(key, 1, self.rank) for key in ("kernel", "stride", "dilation"))
        for axis, (kernel, stride, dilation) in enumerate(zip(*lists, strict=True), 2):
            patches = patches.unfold(axis, dilation * (kernel - 1) + 1, stride)[..., ::dilation]
        return patches.movedim(tuple(range(-self.rank, 0)), tuple(range(2, 2 + self.rank))).contiguous()

    def fold(self, col: Tensor) -> Tensor:
        defaults = {"kernel": 1, "dilation": 1, "padding": 0, "stride": 1}
        placement = (tuple(self.numbers(key, default, 2)) for key, default in defaults.items())
        size = tuple(self.numbers("shape", 0, 1)[2:])
        return torch.nn.functional.fold(col.flatten(1, 3).flatten(2), size, *placement)

    def ways(self, peers: Peers) -> dict[str, dict[str, Way]]:
        if self.operator == "vol2col":
            return {"PyTorch": {"pad, unfold, contiguous": self.unfold}}
        return {"PyTorch": {"fold": self.fold}} if self.rank == 2 and "average" not in self.keys else {}

    def yardsticks(self, device: str) -> dict[str, Callable[[], Tensor]]:
        buffer = torch.ones(self.col, device=device)
        return {"fill": partial(buffer.fill_, 2)} if self.operator == "vol2col" else {"read": buffer.sum}
