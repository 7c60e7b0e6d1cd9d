"""Writes an operator that ONNX lacks as a function of standard ones."""

import hashlib
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import numpy
import torch
from numpy.typing import ArrayLike

from saltern._plans import Settings
from saltern.torch._onnx import DOMAIN, Node

_TYPES = {
    torch.float32: "FLOAT",
    torch.float16: "FLOAT16",
    torch.bfloat16: "BFLOAT16",
    torch.float64: "DOUBLE",
}


class Body:
    """Collects a function's nodes. A list among a node's inputs becomes a constant."""

    def __init__(self) -> None:
        self._onnx = import_module("onnx")  # It is optional, and the exporter has loaded it.
        self._nodes: list[Any] = []
        self._constants: dict[tuple[int, ...], str] = {}

    def add(self, operator: str, *inputs: str | list[int], **attributes: object) -> str:
        names = [each if isinstance(each, str) else self._integers(tuple(each)) for each in inputs]
        result = f"{operator}_{len(self._nodes)}"
        self._nodes.append(self._onnx.helper.make_node(operator, names, [result], **attributes))
        return result

    def numbers(self, values: ArrayLike, dtype: torch.dtype) -> str:
        array, element = numpy.asarray(values), getattr(self._onnx.TensorProto, _TYPES[dtype])
        return self.add(
            "Constant",
            value=self._onnx.helper.make_tensor("numbers", element, array.shape, array.ravel().tolist()),
        )

    def function(self, name: str, inputs: list[str], result: str, opset: int) -> Any:
        opsets = [self._onnx.helper.make_opsetid("", opset)]
        return self._onnx.helper.make_function(DOMAIN, name, inputs, [result], self._nodes, opsets, ["keys"])

    def _integers(self, values: tuple[int, ...]) -> str:
        if values not in self._constants:
            self._constants[values] = self.add("Constant", value_ints=values)
        return self._constants[values]


def function_node(
    kind: str,
    settings: Settings,
    dtype: torch.dtype,
    write: Callable[[str, Settings, torch.dtype, int], Any],
    oldest_opset: int,
) -> Node:
    """A function's body is written out for its keys, so each set of them has a name of its own."""
    keys = " ".join(f"{key}={value}" for key, value in settings)
    name = f"{kind}_{hashlib.sha256(f'{keys} {dtype}'.encode()).hexdigest()[:8]}"
    return Node(name, {"keys": keys}, partial(write, name, settings, dtype), oldest_opset)
