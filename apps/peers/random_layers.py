"""Seeded problems of each family, with no regard for round numbers."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

# A millisecond's work for two cores.
FLOPS = 2e8
BYTES = 2e7
MOST_MILLISECONDS = 3


@dataclass
class Layer:
    operator: str
    shape: list[int]
    keys: dict[str, object]
    flops: float
    elements: float

    def __str__(self) -> str:
        settings = (f"{key}={value}" for key, value in self.keys.items() if value != "nchw")
        return " ".join([self.operator, "shape=" + "x".join(map(str, self.shape)), *settings])

    def milliseconds(self) -> float:
        return max(self.flops / FLOPS, 4 * self.elements / BYTES)


def about(dice: Random, least: int, most: int) -> int:
    """As likely in each octave."""
    return int(math.exp(dice.uniform(math.log(least), math.log(most + 1))))


def shape_of(dice: Random, rank: int, channels: int) -> list[int]:
    least, most = {1: (32, 32768), 2: (7, 512), 3: (4, 96)}[rank]
    return [
        dice.choice([1, 1, about(dice, 2, 32)]),
        channels,
        *(about(dice, least, most) for _ in range(rank)),
    ]


def correlation(dice: Random) -> Layer:
    groups = dice.choice([1, about(dice, 2, 40)])
    shape = shape_of(dice, 2, groups * about(dice, 1, 320 // groups))
    window, reach, step = dice.choice([1, 1, 1, 3, 5]), about(dice, 1, 12), dice.choice([1, 1, 2, 3])
    keys: dict[str, object] = {"kernel_size": window}
    stride, count = dice.choice([1, 1, 1, 2]), (2 * reach + 1) ** 2
    if groups > 1 and dice.random() < 0.7:
        stride, count = 1, about(dice, 4, 96)
        keys |= {"convention": "stereo", "disparities": count, "groups": groups}
    else:
        groups = 1
        keys |= {
            "max_displacement": reach * step,
            "pad_size": reach * step,
            "stride1": stride,
            "stride2": step,
        }
    keys["is_multiply"] = dice.choice(["true", "true", "true", "false"])
    costs = math.prod(shape) * count / stride**2
    return Layer("correlation", shape, keys, 2 * costs, 2 * math.prod(shape) + costs * groups / shape[1])


def deconvolution(dice: Random) -> Layer:
    rank, groups = dice.choice([1, 2, 2, 2, 3]), dice.choice([1, 1, 1, 1, about(dice, 2, 128)])
    inward, outward = (about(dice, 1, 768 // groups) for _ in range(2))
    stride = dice.choice([1, 2, 2, 2, 3, 4] + [8] * (rank == 1))
    kernel = dice.randint(max(stride, 2), 2 * stride + 1)
    shape = shape_of(dice, rank, groups * inward)
    keys: dict[str, object] = {
        "out_channels": groups * outward,
        "groups": groups,
        "kernel": kernel,
        "stride": stride,
    }
    keys |= {"padding": (kernel - stride) // 2, "layout": dice.choice(["nchw", "nhwc"])}
    operator = "deconvolution" + dice.choice(["", "", "_backward_data", "_backward_weights"])
    x = math.prod(shape)
    return Layer(
        operator, shape, keys, 2 * x * outward * kernel**rank, x + x * outward / inward * stride**rank
    )


def winograd(dice: Random) -> Layer:
    shape, outward = shape_of(dice, 2, about(dice, 3, 768)), about(dice, 3, 768)
    keys: dict[str, object] = {
        "out_channels": outward,
        "padding": dice.randint(0, 1),
        "layout": dice.choice(["nchw", "nhwc"]),
    }
    x = math.prod(shape)
    return Layer("winograd_convolution", shape, keys, 8 * x * outward, x + x * outward / shape[1])


def lrn(dice: Random) -> Layer:
    shape = shape_of(dice, dice.choice([1, 2, 2, 2, 3]), about(dice, 3, 512))
    keys: dict[str, object] = {
        "size": dice.choice([3, 5, 5, 7, 9, 15]),
        "beta": dice.choice([0.75, 0.75, 0.5, 1]),
    }
    keys |= {"layout": dice.choice(["nchw", "nchw", "nhwc", "nchw8c", "nchw16c"])}
    if dice.random() < 0.25:
        keys |= {"region": "within", "size": dice.choice([3, 5])}
    return Layer(dice.choice(["lrn", "lrn_backward"]), shape, keys, 0, 2 * math.prod(shape))


def vol2col(dice: Random) -> Layer:
    rank = dice.choice([1, 2, 3, 3])
    shape, kernel = shape_of(dice, rank, about(dice, 1, 512)), about(dice, 2, 16 // rank)
    stride = dice.choice([1, 1, dice.randint(1, kernel)])
    keys: dict[str, object] = {"kernel": kernel, "stride": stride, "padding": kernel // 2}
    keys["dilation"] = dice.choice([1, 1, 1, 2]) if min(shape[2:]) > 2 * kernel else 1
    elements = math.prod(shape) * (1 + (kernel / stride) ** rank)
    return Layer(dice.choice(["vol2col", "col2vol"]), shape, keys, 0, elements)


FAMILIES: list[Callable[[Random], Layer]] = [correlation, deconvolution, winograd, lrn, vol2col]


def random_problems(family: Callable[[Random], Layer], count: int, seed: int) -> list[str]:
    dice = Random(seed)
    problems: list[str] = []
    while len(problems) < count:
        if 1 <= (layer := family(dice)).milliseconds() <= MOST_MILLISECONDS:
            problems.append(str(layer))
    return problems
