"""Puts one ONNX node into the graph of either of `torch.onnx.export`'s exporters."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from types import SimpleNamespace
from typing import Any, NamedTuple

import torch
from torch import Tensor

DOMAIN = "saltern"
_EXPORTERS_OPSET = 18
_TYPE_LETTERS = {int: "i", list: "i", float: "f", str: "s"}


@contextmanager
def unrecorded_sizes() -> Iterator[None]:
    """Pauses TorchScript's tracer, under which a size is a tensor."""
    if (state := torch._C._get_tracing_state()) is None:
        yield
        return
    torch._C._set_tracing_state(None)  # type: ignore[attr-defined]
    try:
        yield
    finally:
        torch._C._set_tracing_state(state)  # type: ignore[attr-defined]


class Node(NamedTuple):
    name: str
    attributes: dict[str, Any]
    #: For a node of Saltern's own: makes its `onnx.FunctionProto` for a version of the standard operators.
    function: Callable[[int], Any] | None = None
    oldest_opset: int = 1

    def check_opset(self, opset: int) -> None:
        if opset < self.oldest_opset:
            raise ValueError(
                f"{self.name.partition('_')[0]}: opset_version={opset} must be at least {self.oldest_opset}"
            )

    def __call__(
        self, inputs: Sequence[Tensor], shape: Sequence[int], compute: Callable[..., Tensor]
    ) -> Tensor:
        """`compute` gives the result from the inputs, since TorchScript's tracer runs the model."""
        if torch.jit.is_tracing():  # type: ignore[attr-defined, no-untyped-call]
            result: Tensor = _Traced.apply(_Call(self, compute, shape), *inputs)
            return result
        if self.function or self.oldest_opset > _EXPORTERS_OPSET:
            _spare_functions_from_inlining()
            _written[self.name] = self
        if self.function is None:
            return torch.onnx.ops.symbolic(
                self.name, inputs, self.attributes, dtype=inputs[0].dtype, shape=shape
            )
        return torch.onnx.ops.symbolic(
            f"{DOMAIN}::{self.name}", inputs, self.attributes, dtype=inputs[0].dtype, shape=shape, version=1
        )


@dataclass
class _Call:
    """It is no tuple, since the tracer would look inside one."""

    node: Node
    compute: Callable[..., Tensor]
    #: Traced tensors stand for the extents that follow from an input's.
    shape: Sequence[Any]
    example_shape: Sequence[int] = ()

    def known_extents(self, of_input: Sequence[int | None] | None) -> list[int | None]:
        """Later nodes may need them. The batch and the channels follow from the input's alone."""
        is_known = [extent is not None for extent in of_input or [None, None]]
        return [
            extent
            if isinstance(self.shape[axis], int)
            or (is_known[axis] if axis < 2 else all(is_known[2:] or [False]))
            else None
            for axis, extent in enumerate(self.example_shape)
        ]


class _Traced(torch.autograd.Function):
    @staticmethod
    def forward(_ctx: Any, call: _Call, *inputs: Tensor) -> Tensor:
        with unrecorded_sizes():
            result = call.compute(*inputs)
            call.example_shape = result.shape
        return result.clone()  # The tracer must have seen a tensor that needs a gradient.

    @staticmethod
    def symbolic(graph: Any, call: _Call, *inputs: Any) -> Any:
        name, attributes, function, _ = call.node
        call.node.check_opset(graph.opset)
        typed = {f"{key}_{_TYPE_LETTERS[type(value)]}": value for key, value in attributes.items()}
        if function is None:
            result = graph.op(name, *inputs, **typed)
        else:
            opset = SimpleNamespace(domain=DOMAIN, version=1)
            script = SimpleNamespace(name=name, opset=opset, to_function_proto=partial(function, graph.opset))
            result = graph.onnxscript_op(script, *inputs, **typed)
        first = inputs[0].type()
        return result.setType(first.with_sizes(call.known_extents(first.varyingSizes())))


#: The nodes that need a function, or a later version than the exporter starts from.
_written: dict[str, Node] = {}


def _without_functions(step: Callable[..., Any], model: Any, *arguments: Any) -> Any:
    """Takes Saltern's functions out of the model for the step, and then adds each one that a node calls."""
    import onnx_ir  # noqa: PLC0415 - It is optional, and the exporter has loaded it.

    for identifier in [each for each in model.functions if each[0] == DOMAIN and each[1] in _written]:
        del model.functions[identifier]
    model.opset_imports.setdefault("", _EXPORTERS_OPSET)  # The graph may have no standard node of its own.
    model = step(model, *arguments)
    for name in {node.op_type for node in model.graph.all_nodes()} & set(_written):
        node, opset = _written[name], model.opset_imports[""]
        node.check_opset(opset)
        if node.function:
            function = onnx_ir.serde.deserialize_function(node.function(opset))
            model.functions[function.identifier()] = function
    return model


@cache
def _spare_functions_from_inlining() -> None:
    """Both of the exporter's last steps inline every function, and it has no option against that."""
    steps = import_module("torch.onnx._internal._lazy_import").onnxscript_apis
    for step in ("convert_version", "optimize"):
        setattr(steps, step, partial(_without_functions, getattr(steps, step)))
