"""Correlation as an ONNX function of standard operators: one product for each displacement."""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy
import torch
from numpy.typing import ArrayLike

from saltern._plans import Settings
from saltern.torch._onnx import Node
from saltern.torch._onnx_function import Body, function_node

_TO_THE_END = 2**63 - 1


class _Axis(NamedTuple):
    """How the images are padded, and where a window's taps and the second image's displacements lie."""

    before: int
    after: int
    taps: range
    stride: int
    displacements: range


def _axes_of(convention: str, keys: dict[str, list[int]]) -> list[_Axis]:
    if convention == "stereo":
        return [_Axis(0, 0, range(1), 1, range(0, -count, -1)) for count in (1, *keys["disparities"])]
    if convention == "flownet2":
        (size,), (reach,), (step,) = keys["kernel_size"], keys["max_displacement"], keys["stride2"]
        radius, padding = (size - 1) // 2, keys["pad_size"][0] - reach
        displacements = range(-(reach // step) * step, reach + 1, step)
        axis = _Axis(
            padding + radius, padding - radius, range(2 * radius + 1), keys["stride1"][0], displacements
        )
        return [axis, axis]
    names = "padding", "kernel_size", "dilation", "stride", "patch_size", "dilation_patch"
    return [
        _Axis(
            padding,
            padding,
            range(0, taps * gap, gap),
            stride,
            range(-((count - 1) // 2) * step, count // 2 * step + 1, step),
        )
        for padding, taps, gap, stride, count, step in zip(*[keys[name] for name in names], strict=True)
    ]


class _Body(Body):
    def crop(self, image: str, before: ArrayLike, after: ArrayLike, steps: Sequence[int] = (1, 1)) -> str:
        ends = [-each or _TO_THE_END for each in numpy.asarray(after).tolist()]
        return self.add("Slice", image, numpy.asarray(before).tolist(), ends, [3, 4], [*steps])

    def shifted(self, image: str, axes: list[_Axis], shifts: Sequence[Sequence[int]]) -> list[str]:
        """The padded image under each pair of shifts. It is padded once, widely enough for them all."""
        before, after = numpy.array([[axis.before, axis.after] for axis in axes]).T
        pairs = numpy.array([*product(*shifts)])
        margins = numpy.vstack([before - pairs, after + pairs]).max(axis=0, initial=0)
        padded = self.add("Pad", image, [0, 0, 0, *margins.tolist()] * 2)
        return [self.crop(padded, margins - before + pair, margins - after - pair) for pair in pairs]


def _costs_of_pixels(body: _Body, convention: str, groups: int, axes: list[_Axis], opset: int) -> str:
    """[N, groups, displacements, H, W], or for the sampler [N, rows, columns of displacements, H, W]."""
    a, b = (body.add("Unsqueeze", name, [1]) for name in "ab")
    if groups > 1:
        a, b = (body.add("Reshape", image, [0, groups, -1, 0, 0]) for image in (a, b))
    (a,) = body.shifted(a, axes, [[0], [0]])
    products = [
        body.add("Mul", a, each) for each in body.shifted(b, axes, [axis.displacements for axis in axes])
    ]
    if convention != "sampler":
        means = [
            body.add("ReduceMean", each, [2]) if opset >= 18 else body.add("ReduceMean", each, axes=[2])
            for each in products
        ]
        return body.add("Concat", *means, axis=2)
    sums, width = [body.add("ReduceSum", each, [2]) for each in products], len(axes[1].displacements)
    rows = [body.add("Concat", *sums[first : first + width], axis=2) for first in range(0, len(sums), width)]
    return body.add("Concat", *rows, axis=1)


def _function(name: str, settings: Settings, dtype: torch.dtype, opset: int) -> Any:
    (_, convention), *numbers = settings
    keys = {key: [int(number) for number in value.split(",")] for key, value in numbers}
    body, axes = _Body(), _axes_of(convention, keys)
    costs = _costs_of_pixels(body, convention, keys.get("groups", [1])[0], axes, opset)
    taps, strides = numpy.array([*product(*[axis.taps for axis in axes])]), [axis.stride for axis in axes]
    windows = [body.crop(costs, tap, taps[-1] - tap, strides) for tap in taps]
    costs = body.add("Sum", *windows) if len(windows) > 1 else windows[0]
    if convention == "flownet2":
        costs = body.add("Squeeze", costs, [1])
        if (area := keys["kernel_size"][0] ** 2) > 1:
            costs = body.add("Div", costs, body.numbers(area, dtype))
    return body.function(name, ["a", "b"], costs, opset)


def correlation_node(settings: Settings, dtype: torch.dtype) -> Node:
    return function_node("Correlation", settings, dtype, _function, oldest_opset=13)
