"""The ways people compute a correlation with PyTorch. Each returns [N, G, Ph, Pw, OH, OW]."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import torch
from family import Family, Peers, Way
from torch import Tensor
from torch.nn import functional

# The unfolded product is never the fastest way at this size, and may not fit in memory.
MAX_UNFOLDED_ELEMENTS = 1 << 28


@dataclass(frozen=True)
class Axis:
    size: int
    outputs: int
    window: int
    dilation: int
    stride: int
    origin: int
    first: int
    count: int
    step: int

    @property
    def pitch(self) -> int:
        """Without a window, only every stride-th pixel needs a cost."""
        return self.stride if self.window == 1 else 1

    @property
    def span(self) -> int:
        return (self.outputs - 1) * self.stride + (self.window - 1) * self.dilation + 1

    def margins(self, *, of_b: bool) -> tuple[int, int]:
        """The padding, or if negative the cropping, that leaves just the pixels that are read."""
        begin = self.origin + (self.first if of_b else 0)
        return -begin, begin + self.span + ((self.count - 1) * self.step if of_b else 0) - self.size


def read_axis(keys: dict[str, str], index: int) -> Axis:
    def key(name: str, default: int) -> int:
        values = keys.get(name, str(default)).split(",")
        return int(values[index % len(values)])

    size = int(keys["shape"].split("x")[2 + index])
    window = key("kernel_size", 1)
    match keys.get("convention", "megengine"):
        case "megengine" | "flownet2" as convention:
            reach, pad, stride, step = (
                key("max_displacement", 1),
                key("pad_size", 0),
                key("stride1", 1),
                key("stride2", 1),
            )
            radius, steps = (window - 1) // 2, reach // step
            outputs = (size + 2 * (pad - reach - radius) - 1) // stride + 1
            origin = reach - pad - (radius if convention == "flownet2" else 0)
            return Axis(size, outputs, 2 * radius + 1, 1, stride, origin, -steps * step, 2 * steps + 1, step)
        case "stereo":
            count = key("disparities", 1) if index == 1 else 1
            return Axis(size, size, window, 1, 1, -(window // 2), 1 - count, count, 1)
        case "sampler" | "mmcv" as convention:
            count = 2 * key("max_displacement", 1) + 1 if convention == "mmcv" else key("patch_size", 1)
            pad, dilation, stride, step = (
                key("padding", 0),
                key("dilation", 1),
                key("stride", 1),
                key("dilation_patch", 1),
            )
            outputs = (size + 2 * pad - dilation * (window - 1) - 1) // stride + 1
            return Axis(
                size, outputs, window, dilation, stride, -pad, -((count - 1) // 2) * step, count, step
            )
        case convention:
            raise NotImplementedError(f"no peer has the {convention} convention")


class Correlation(Family):
    gradients: ClassVar[list[str]] = ["correlation_backward_data1", "correlation_backward_data2"]

    def __init__(self, operator: str, keys: dict[str, str]) -> None:
        super().__init__(operator, keys)
        self.refuse("layout", "dtype", "activation")
        self.shape = [int(extent) for extent in keys["shape"].split("x")]
        self.input_shapes = [self.shape, self.shape]
        self.y, self.x = read_axis(keys, 0), read_axis(keys, 1)
        self.groups = int(keys.get("groups", 1))
        self.multiply = keys.get("is_multiply", "true") == "true"
        self.convention = keys.get("convention", "megengine")
        side = int(keys.get("kernel_size", 1)) if self.convention == "flownet2" else self.y.window
        self.scale = (
            1 if self.convention in ("sampler", "mmcv") else self.groups / (side * side * self.shape[1])
        )

    def in_saltern_order(self, result: Tensor) -> Tensor:
        """Not timed: a peer could as well have shifted the other way."""
        return result.flip(3) if self.convention == "stereo" else result

    def ways(self, peers: Peers) -> dict[str, dict[str, Way]]:
        eager: dict[str, Way] = {"shift loop": self.shift_loop}
        if self.y.window * self.x.window > 1 and self.y.dilation * self.x.dilation == 1:
            eager["shift loop, pooled"] = partial(self.shift_loop, pooled=True)
        if self.multiply:
            eager["row products"] = self.row_products
        if torch.Size(self.shape).numel() * self.y.count * self.x.count <= MAX_UNFOLDED_ELEMENTS:
            eager["unfold"] = self.unfold
        ways = {"PyTorch": eager}
        if peers.compiled:
            ways["torch.compile"] = {"unfold": torch.compile(self.unfold, dynamic=False)}
        centred = all(a.first == -((a.count - 1) // 2) * a.step and a.origin <= 0 for a in (self.y, self.x))
        if (
            peers.extensions
            and self.multiply
            and self.groups == 1
            and centred
            and self.convention != "flownet2"
        ):
            ways["sampler"] = {"extension": self.sampler}
        return ways

    def padded(self, a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
        """Both as [N, G, C, H, W], with a on the pixels that need a cost."""

        def pad(image: Tensor, *, of_b: bool) -> Tensor:
            margins = (*self.x.margins(of_b=of_b), *self.y.margins(of_b=of_b))
            padded = functional.pad(image, margins) if any(margins) else image
            return torch.unflatten(padded, 1, (self.groups, -1))

        a = pad(a, of_b=False)[..., :: self.y.pitch, :: self.x.pitch]
        return a.contiguous(), pad(b, of_b=True)

    def rows_of(self, b: Tensor, u: int) -> Tensor:
        return b[..., u * self.y.step : u * self.y.step + self.y.span : self.y.pitch, :]

    def compare(self, a: Tensor, b: Tensor) -> Tensor:
        return (a * b if self.multiply else (a - b).abs_()).sum(2)

    def sum_windows(self, costs: Tensor, *, pooled: bool = False) -> Tensor:
        if pooled:
            window, stride = (self.y.window, self.x.window), (self.y.stride, self.x.stride)
            return functional.avg_pool2d(costs, window, stride, divisor_override=1)
        for dim, axis in ((-2, self.y), (-1, self.x)):
            if axis.window > 1:
                windows = costs.unfold(dim, (axis.window - 1) * axis.dilation + 1, axis.stride)
                first, second, *rest = windows[..., :: axis.dilation].unbind(-1)
                costs = first + second
                for tap in rest:
                    costs += tap
        return costs

    def blank(self, a: Tensor) -> Tensor:
        return a.new_empty(
            self.shape[0], self.groups, self.y.count, self.x.count, self.y.outputs, self.x.outputs
        )

    def shift_loop(self, a: Tensor, b: Tensor, *, pooled: bool = False) -> Tensor:
        a, b = self.padded(a, b)
        out = self.blank(a)
        for u in range(self.y.count):
            rows = self.rows_of(b, u)
            for v in range(self.x.count):
                shifted = rows[..., v * self.x.step : v * self.x.step + self.x.span : self.x.pitch]
                torch.mul(
                    self.sum_windows(self.compare(a, shifted), pooled=pooled), self.scale, out=out[:, :, u, v]
                )
        return out

    def row_products(self, a: Tensor, b: Tensor) -> Tensor:
        """Each row of a times a row of b as matrices, of which a band is kept."""
        a, b = self.padded(a, b)
        out = self.blank(a)
        # Where stride and step have a common factor, b's columns in between are not needed.
        skip = self.x.pitch if self.x.step % self.x.pitch == 0 else 1
        a, b = a.permute(0, 1, 3, 4, 2).contiguous(), b[..., ::skip].transpose(2, 3).contiguous()
        for u in range(self.y.count):
            products = a @ self.rows_of(b.transpose(2, 3), u).transpose(2, 3)
            n, g, y, x, _ = products.stride()
            band = products.as_strided(
                (*products.shape[:2], self.x.count, *products.shape[2:4]),
                (n, g, self.x.step // skip, y, x + self.x.pitch // skip),
            )
            torch.mul(self.sum_windows(band), self.scale, out=out[:, :, u])
        return out

    def unfold(self, a: Tensor, b: Tensor) -> Tensor:
        a, b = self.padded(a, b)
        shifted = b.unfold(3, self.y.span, self.y.step).unfold(4, self.x.span, self.x.step)
        costs = self.compare(a[:, :, :, None, None], shifted[..., :: self.y.pitch, :: self.x.pitch])
        return self.sum_windows(costs) * self.scale

    def sampler(self, a: Tensor, b: Tensor) -> Tensor:
        return self.unscaled_sampler(a, b).mul_(self.scale)

    def unscaled_sampler(self, a: Tensor, b: Tensor) -> Tensor:
        from spatial_correlation_sampler import spatial_correlation_sample  # noqa: PLC0415 (an optional peer)

        y, x = self.y, self.x
        costs: Tensor = spatial_correlation_sample(
            a,
            b,
            kernel_size=(y.window, x.window),
            patch_size=(y.count, x.count),
            stride=(y.stride, x.stride),
            padding=(-y.origin, -x.origin),
            dilation=(y.dilation, x.dilation),
            dilation_patch=(y.step, x.step),
        )
        return costs
