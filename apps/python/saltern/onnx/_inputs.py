"""Makes up inputs for a model whose user has given none."""

from collections.abc import Sequence
from typing import Any

import numpy
from numpy.typing import NDArray
from onnxruntime import NodeArg

Feed = dict[str, NDArray[Any]]

_TYPES = {"float": "float32", "double": "float64"}
#: A dynamic extent, by the rank of its input. Networks often need a multiple of a large power of two.
_EXTENTS = {4: 256, 5: 32}
_LENGTH = 128


def _shape_of(port: NodeArg) -> list[int]:
    usual = [1, *[_EXTENTS.get(len(port.shape), _LENGTH)] * (len(port.shape) - 1)]
    if len(port.shape) == 4 and not isinstance(port.shape[3], int):
        usual[1] = 3  # Its channels come first.
    return [extent if isinstance(extent, int) else usual[axis] for axis, extent in enumerate(port.shape)]


def _values_of(port: NodeArg, shape: Sequence[int], length: int) -> NDArray[Any]:
    name = port.type.removeprefix("tensor(").removesuffix(")")
    dtype = numpy.sctypeDict.get(_TYPES.get(name, name))
    if dtype is None:
        raise ValueError(f"cannot make up input {port.name!r} of type {port.type}; give it with --inputs")
    if numpy.issubdtype(dtype, numpy.integer) and "length" in port.name.lower():
        return numpy.full(shape, length, dtype)
    # A short vector holds settings, such as a speed, and integers are mostly tokens or masks.
    if len(shape) <= 1 or not numpy.issubdtype(dtype, numpy.floating):
        return numpy.ones(shape, dtype)
    return numpy.random.default_rng(0).random(shape).astype(dtype)


def feed_for(
    ports: Sequence[NodeArg], optional: Sequence[NodeArg], given: Feed, shapes: dict[str, list[int]]
) -> Feed:
    """Fills in the inputs that are not `given`. One named as a length gets the first input's last extent."""
    names = [port.name for port in ports]
    if unknown := [
        name for name in (*given, *shapes) if name not in names + [port.name for port in optional]
    ]:
        raise ValueError(f"the model has no input {unknown[0]!r}; it has {', '.join(map(repr, names))}")
    shapes = (
        {port.name: _shape_of(port) for port in ports}
        | shapes
        | {name: [*each.shape] for name, each in given.items()}
    )
    length = [1, *shapes[names[0]]][-1] if names else 1
    return {
        port.name: _values_of(port, shapes[port.name], length) for port in ports if port.name not in given
    } | given
