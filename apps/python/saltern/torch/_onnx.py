"""Puts one ONNX node into the graph of either of `torch.onnx.export`'s exporters."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib import import_module
from types import SimpleNamespace
from typing import Any, NamedTuple

import torch
from torch import Tensor

DOMAIN = "saltern"
_TYPE_LETTERS = {int: "i", list: "i", float: "f", str: "s"}


class Node(NamedTuple):
    name: str
    attributes: dict[str, Any]
    #: For a node of Saltern's own: makes its `onnx.FunctionProto` for a version of the standard operators.
    function: Callable[[int], Any] | None = None

    def __call__(
        self, inputs: Sequence[Tensor], shape: Sequence[int], compute: Callable[..., Tensor]
    ) -> Tensor:
        """`compute` gives the result from the inputs, since TorchScript's tracer runs the model."""
        if torch.jit.is_tracing():  # type: ignore[attr-defined, no-untyped-call]
            result: Tensor = _Traced.apply(lambda: (self, compute, len(shape)), *inputs)
            return result
        if self.function is None:
            return torch.onnx.ops.symbolic(
                self.name, inputs, self.attributes, dtype=inputs[0].dtype, shape=shape
            )
        _spare_functions_from_inlining()
        _functions[self.name] = self.function
        return torch.onnx.ops.symbolic(
            f"{DOMAIN}::{self.name}", inputs, self.attributes, dtype=inputs[0].dtype, shape=shape, version=1
        )


class _Traced(torch.autograd.Function):
    """The tracer would look inside a tuple, so what is not a tensor comes from a function."""

    @staticmethod
    def forward(_ctx: Any, settings: Callable[[], Any], *inputs: Tensor) -> Any:
        state = torch._C._get_tracing_state()
        torch._C._set_tracing_state(None)  # type: ignore[attr-defined]
        try:
            return settings()[1](*inputs)
        finally:
            torch._C._set_tracing_state(state)  # type: ignore[attr-defined]

    @staticmethod
    def symbolic(graph: Any, settings: Callable[[], Any], *inputs: Any) -> Any:
        (name, attributes, function), _, rank = settings()
        typed = {f"{key}_{_TYPE_LETTERS[type(value)]}": value for key, value in attributes.items()}
        if function is None:
            result = graph.op(name, *inputs, **typed)
        else:
            opset = SimpleNamespace(domain=DOMAIN, version=1)
            script = SimpleNamespace(name=name, opset=opset, to_function_proto=partial(function, graph.opset))
            result = graph.onnxscript_op(script, *inputs, **typed)
        return result.setType(inputs[0].type().with_sizes([None] * rank))


_functions: dict[str, Callable[[int], Any]] = {}


def _without_functions(step: Callable[..., Any], model: Any, *arguments: Any) -> Any:
    """Takes Saltern's functions out of the model for the step, and then adds each one that a node calls."""
    import onnx_ir  # noqa: PLC0415 - It is optional, and the exporter has loaded it.

    for identifier in [each for each in model.functions if each[0] == DOMAIN and each[1] in _functions]:
        del model.functions[identifier]
    model = step(model, *arguments)
    for name in {node.op_type for node in model.graph.all_nodes() if node.domain == DOMAIN} & set(_functions):
        function = onnx_ir.serde.deserialize_function(_functions[name](model.opset_imports[""]))
        model.functions[function.identifier()] = function
    return model


@cache
def _spare_functions_from_inlining() -> None:
    """Both of the exporter's last steps inline every function, and it has no option against that."""
    steps = import_module("torch.onnx._internal._lazy_import").onnxscript_apis
    for step in ("convert_version", "optimize"):
        setattr(steps, step, partial(_without_functions, getattr(steps, step)))
