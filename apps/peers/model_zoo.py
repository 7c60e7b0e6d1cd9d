"""Published networks with random weights, each with an input of its usual size."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import torch
import torchvision
from torch import Tensor, nn
from torch.nn import functional

Example = tuple[nn.Module, tuple[Tensor, ...]]


def _double_convolution(channels: int, width: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs in (channels, width):
        layers += [
            nn.Conv2d(inputs, width, 3, padding=1, bias=False),
            nn.BatchNorm2d(width),
            nn.ReLU(inplace=True),
        ]
    return nn.Sequential(*layers)


class UNet(nn.Module):
    """Ronneberger, Fischer and Brox's, with padding and batch norms."""

    def __init__(self, widths: tuple[int, ...] = (64, 128, 256, 512, 1024)) -> None:
        super().__init__()
        self.down = nn.ModuleList(_double_convolution(*pair) for pair in pairwise((3, *widths)))
        self.up = nn.ModuleList(nn.ConvTranspose2d(*pair, 2, 2) for pair in pairwise(widths[::-1]))
        self.merge = nn.ModuleList(_double_convolution(*pair) for pair in pairwise(widths[::-1]))
        self.head = nn.Conv2d(widths[0], 2, 1)

    def forward(self, x: Tensor) -> Any:  # noqa: ANN401
        skips: list[Tensor] = []
        for block in self.down:
            skips.append(block(functional.max_pool2d(skips[-1], 2) if skips else x))
        x = skips.pop()
        for up, merge in zip(self.up, self.merge, strict=True):
            x = merge(torch.cat([skips.pop(), up(x)], 1))
        return self.head(x)


class _ResidualBlock(nn.Module):
    def __init__(self, width: int, taps: int) -> None:
        super().__init__()
        self.dilated = nn.ModuleList(
            nn.Conv1d(width, width, taps, dilation=step, padding=step * (taps // 2)) for step in (1, 3, 5)
        )
        self.dense = nn.ModuleList(nn.Conv1d(width, width, taps, padding=taps // 2) for _ in range(3))

    def forward(self, x: Tensor) -> Tensor:
        for dilated, dense in zip(self.dilated, self.dense, strict=True):
            x = dense(functional.leaky_relu(dilated(functional.leaky_relu(x, 0.1)), 0.1)) + x
        return x


class HifiGan(nn.Module):
    """Kong, Kim and Bae's generator V1, with its weight norm removed as it is for inference."""

    def __init__(self, width: int = 512) -> None:
        super().__init__()
        self.first = nn.Conv1d(80, width, 7, padding=3)
        self.up, self.blocks = nn.ModuleList(), nn.ModuleList()
        for stride in (8, 8, 2, 2):
            self.up.append(nn.ConvTranspose1d(width, width // 2, 2 * stride, stride, stride // 2))
            width //= 2
            self.blocks.extend(_ResidualBlock(width, taps) for taps in (3, 7, 11))
        self.last = nn.Conv1d(width, 1, 7, padding=3)

    def forward(self, mel: Tensor) -> Tensor:
        x = self.first(mel)
        for stage, up in enumerate(self.up):
            x = up(functional.leaky_relu(x, 0.1))
            first, second, third = (self.blocks[3 * stage + index](x) for index in range(3))
            x = (first + second + third) / 3
        return torch.tanh(self.last(functional.leaky_relu(x)))


class _Flow(nn.Module):
    """Gives an optical-flow network's last estimate from two images."""

    def __init__(self, network: nn.Module, call: Callable[..., Tensor]) -> None:
        super().__init__()
        self.network, self.call = network, call

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        return self.call(self.network, first, second)


def _pwc_net() -> Example:
    import ptlflow  # noqa: PLC0415 - It takes seconds to load.

    network = _Flow(
        ptlflow.get_model("pwcnet"), lambda net, *pair: net({"images": torch.stack(pair, 1)})["flows"]
    )
    return network, tuple(torch.rand(2, 1, 3, 384, 512))


def _raft() -> Example:
    network = _Flow(torchvision.models.optical_flow.raft_large(), lambda net, *pair: net(*pair)[-1])
    return network, tuple(torch.rand(2, 1, 3, 368, 496))


class _Deforming(nn.Module):
    """DCNv2 in place of a 3x3 convolution. A second one gives its offsets and its mask."""

    def __init__(self, plain: nn.Conv2d) -> None:
        super().__init__()
        width, stride = plain.in_channels, plain.stride[0]
        self.steering = nn.Conv2d(width, 27, 3, stride, padding=1)
        self.deformed = torchvision.ops.DeformConv2d(width, width, 3, stride, padding=1, bias=False)

    def forward(self, x: Tensor) -> Any:  # noqa: ANN401
        offset, mask = self.steering(x).split([18, 9], dim=1)
        return self.deformed(x, offset, mask.sigmoid())


def _deformable_resnet() -> Example:
    """A detector's backbone, whose last three stages deform."""
    network = torchvision.models.resnet50()
    for block in (*network.layer2, *network.layer3, *network.layer4):
        block.conv2 = _Deforming(block.conv2)
    return network, (torch.rand(1, 3, 512, 512),)


def classifier(name: str) -> Example:
    """Any of torchvision's, by its name there."""
    return torchvision.models.get_model(name), (torch.rand(1, 3, 224, 224),)


MODELS: dict[str, Callable[[], Example]] = {
    "ResNet-18": partial(classifier, "resnet18"),
    "ResNet-50": partial(classifier, "resnet50"),
    "VGG-16": partial(classifier, "vgg16"),
    "MobileNetV2": partial(classifier, "mobilenet_v2"),
    "U-Net": lambda: (UNet(), (torch.rand(1, 3, 256, 256),)),
    "HiFi-GAN": lambda: (HifiGan(), (torch.randn(1, 80, 128),)),
    "PWC-Net": _pwc_net,
    "RAFT": _raft,
    "ResNet-50 DCN": _deformable_resnet,
}
