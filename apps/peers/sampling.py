"""Deformable convolution and RAFT's look-up, by torchvision."""

from functools import partial
from importlib import import_module
from types import ModuleType

import torch
from family import Family, Peers, Way
from torch import Tensor


class Deformable(Family):
    def __init__(self, operator: str, keys: dict[str, str]) -> None:
        super().__init__(operator, keys)
        self.refuse("dtype", "layout", "weights_layout", "auto_pad", "pad_begin", "pad_end", "bias")
        x, kernel = self.numbers("shape", 0, 1), self.numbers("kernel", 0, 2)
        self.windows = {
            key: self.numbers(key, usual, 2)
            for key, usual in (("stride", 1), ("padding", 0), ("dilation", 1))
        }
        self.groups = int(keys.get("groups", 1))
        weights = [int(keys["out_channels"]), x[1] // self.groups, *kernel]
        size = self.convolve(torch.empty(x, device="meta"), torch.empty(weights, device="meta")).shape[2:]
        samples = int(keys.get("offset_groups", 1)) * kernel[0] * kernel[1]
        self.input_shapes = [
            x,
            [x[0], 2 * samples, *size],
            weights,
            *[[x[0], samples, *size]] * ("mask" in keys),
        ]

    def convolve(self, x: Tensor, weights: Tensor) -> Tensor:
        """The plain convolution of the same shape."""
        stride, padding, dilation = self.windows.values()
        return torch.conv2d(x, weights, None, stride, padding, dilation, self.groups)

    def random_inputs(self) -> list[Tensor]:
        x, offset, *others = super().random_inputs()
        return [x, 3 * offset, *others]

    def by(
        self, package: ModuleType, x: Tensor, offset: Tensor, weights: Tensor, mask: Tensor | None = None
    ) -> Tensor:
        result: Tensor = package.deform_conv2d(x, offset, weights, mask=mask, **self.windows)
        return result

    def ways(self, peers: Peers) -> dict[str, dict[str, Way]]:
        return {"torchvision": {"eager": partial(self.by, import_module("torchvision.ops"))}}


class Lookup(Family):
    """torchvision would build its volume once for many look-ups, so bench-sampling compares those instead."""

    def __init__(self, operator: str, keys: dict[str, str]) -> None:
        super().__init__(operator, keys)
        self.refuse("dtype", "layout", "axes", "b_size")
        shape = self.numbers("shape", 0, 1)
        self.input_shapes = [shape, shape, [shape[0], 2, *shape[2:]]]

    def random_inputs(self) -> list[Tensor]:
        a, b, _ = super().random_inputs()
        return [a, b, coordinates(a, flow_with_edges(a))]

    def ways(self, peers: Peers) -> dict[str, dict[str, Way]]:
        return {}


def flow_with_edges(features: Tensor) -> Tensor:
    """A smooth background, and twelve discs that each move by up to an eighth of the image's width."""
    batch, _, height, width = features.shape
    flow = (
        torch.nn.functional.interpolate(torch.randn(batch, 2, 3, 4), (height, width), mode="bicubic")
        * width
        / 64
    )
    places = coordinates(features, torch.zeros(()))
    for _ in range(12):
        centre, radius = (
            torch.rand(2) * torch.tensor([width, height]),
            (0.05 + 0.15 * torch.rand(())) * height,
        )
        inside = (places - centre[:, None, None]).norm(dim=1, keepdim=True) < radius
        flow = flow + inside * (torch.rand(2, 1, 1) - 0.5) * width / 4
    return flow


def coordinates(features: Tensor, flow: Tensor) -> Tensor:
    across, down = torch.arange(features.shape[3]), torch.arange(features.shape[2])
    return torch.stack(torch.meshgrid(across, down, indexing="xy"))[None] + flow
