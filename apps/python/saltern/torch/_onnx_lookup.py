"""The look-up as an ONNX function of standard operators: a stored volume for each level, and GridSample."""

from typing import Any

import torch

from saltern._plans import Settings
from saltern.torch._onnx import Node
from saltern.torch._onnx_function import Body, function_node


def _function(name: str, settings: Settings, dtype: torch.dtype, opset: int) -> Any:
    radius, levels, axes = (int(dict(settings)[key]) for key in ("radius", "levels", "axes"))
    body = Body()
    add, steps = body.add, range(-radius, radius + 1)

    def as_floats(integers: str) -> str:
        return add("CastLike", integers, "a")

    def as_matrices(image: str) -> str:
        """[N, C, pixels], or with one axis a matrix for each row, [N, H, C, W]."""
        return add("Reshape", image, [0, 0, -1]) if axes == 2 else add("Transpose", image, perm=[0, 2, 1, 3])

    scaled = add("Div", "a", add("Sqrt", as_floats(add("Shape", "a", start=1, end=2))))
    pixels = add("Transpose", as_matrices(scaled), perm=[0, 2, 1] if axes == 2 else [0, 1, 3, 2])
    centres = add("Reshape", add("Transpose", "coords", perm=[0, 2, 3, 1]), [-1, 1, 1, axes])
    if axes == 1:
        centres = add("Pad", centres, [0] * 7 + [1])
    # GridSample counts from a pixel's edge, and not from its middle.
    window = body.numbers([[[u + 0.5, v + 0.5] for v in (steps if axes == 2 else [0])] for u in steps], dtype)

    level, samples = "b", []
    for index in range(levels):
        level = add("AveragePool", level, kernel_shape=[axes, 2], strides=[axes, 2]) if index else level
        size = add(
            "Concat",
            add("Shape", level, start=2, end=3) if axes == 2 else [1],
            add("Shape", level, start=3),
            axis=0,
        )
        volume = add(
            "Reshape", add("MatMul", pixels, as_matrices(level)), add("Concat", [-1, 1], size, axis=0)
        )
        places = add("Add", add("Mul", centres, body.numbers(0.5**index, dtype)), window)
        halves = add("Mul", as_floats(add("Gather", size, [1, 0])), body.numbers(0.5, dtype))
        samples.append(
            add("GridSample", volume, add("Sub", add("Div", places, halves), body.numbers(1, dtype)))
        )
    shape = add("Concat", add("Gather", add("Shape", "a"), [0, 2, 3]), [levels * len(steps) ** axes], axis=0)
    result = add("Transpose", add("Reshape", add("Concat", *samples, axis=1), shape), perm=[0, 3, 1, 2])
    return body.function(name, ["a", "b", "coords"], result, opset)


def lookup_node(settings: Settings, dtype: torch.dtype) -> Node:
    return function_node("CorrelationLookup", settings, dtype, _function, oldest_opset=16)
