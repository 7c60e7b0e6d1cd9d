"""Registers the operators under torch.ops.saltern.

`torch.library.custom_op` would take a forward-mode derivative to be zero. Only an autograd kernel sees the
tangents of every level of nested transforms, and of a backward pass, so the operators have their own.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import torch
from torch import Tensor
from torch._subclasses.functional_tensor import FunctionalTensorMode
from torch.autograd import forward_ad

Operator = Callable[..., Tensor]
Gradients = Callable[[Any, Tensor], tuple[Tensor | None, ...]]
_Result = TypeVar("_Result")

_library = torch.library.Library("saltern", "FRAGMENT")  # type: ignore[no-untyped-call]


def _has_tangent(tensor: Tensor) -> bool:
    return forward_ad.unpack_dual(tensor).tangent is not None  # type: ignore[no-untyped-call]


def define(
    schema: str,
    compute: Callable[..., _Result],
    fake: Callable[..., _Result],
    gradients: Gradients | None = None,
    saved: int = 0,
) -> Callable[..., _Result]:
    """`fake` gives a result's shape and strides for tracing, and `gradients` those of the leading arguments.

    Its context has the first `saved` arguments as `saved_tensors`, all that are no tensors as `constants`,
    and the first one's `shape`. A schema that names no results has one tensor.
    """
    name = schema.partition("(")[0]
    _library.define(schema if "->" in schema else f"{schema} -> Tensor", tags=[torch.Tag.pt2_compliant_tag])  # type: ignore[no-untyped-call]
    torch.library.register_kernel(f"saltern::{name}", None, compute, lib=_library)
    torch.library.register_fake(f"saltern::{name}", fake, lib=_library)
    operator: Callable[..., _Result] = getattr(torch.ops.saltern, name).default

    def unrecorded(*arguments: Any) -> _Result:
        with torch._C._AutoDispatchBelowAutograd():
            return operator(*arguments)

    def forward(ctx: Any, *arguments: Any) -> _Result:
        ctx.save_for_backward(*arguments[:saved])
        ctx.constants = [each for each in arguments if each is not None and not isinstance(each, Tensor)]
        ctx.shape = arguments[0].shape
        return unrecorded(*arguments)

    def backward(ctx: Any, grad: Tensor, *_: Tensor) -> tuple[Tensor | None, ...]:
        if gradients is None:
            raise NotImplementedError(f"{name} has no derivative: only first gradients are supported")
        leading = gradients(ctx, grad)
        return *leading, *[None] * (len(ctx.needs_input_grad) - len(leading))

    # A node of autograd's graph takes its class's name.
    methods = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    recorded: Any = type(f"saltern_{name}", (torch.autograd.Function,), methods)

    def autograd_kernel(*arguments: Any) -> _Result:
        tensors = [each for each in arguments if isinstance(each, Tensor)]
        if any(map(_has_tangent, tensors)):
            raise NotImplementedError("saltern.torch has no forward-mode derivatives, as jvp and jacfwd need")
        needs_graph = torch.is_grad_enabled() and any(tensor.requires_grad for tensor in tensors)
        result: _Result = recorded.apply(*arguments) if needs_graph else unrecorded(*arguments)
        return result

    _library.impl(name, autograd_kernel, "Autograd")  # type: ignore[no-untyped-call]
    return operator


def exported_as(operator: Operator, as_onnx: Operator) -> Operator:
    """The same operator, but `torch.onnx.export` sees `as_onnx` in its place."""

    def in_functional_pass(mode: Any, called: Any, types: Any, arguments: Any, keywords: Any) -> Any:
        if not torch.onnx.is_in_onnx_export():
            return mode.__torch_dispatch__(called, types, arguments, keywords)
        with mode:
            return as_onnx(*arguments)

    def call(*arguments: Any) -> Tensor:
        is_traced = torch.jit.is_tracing() and torch.onnx.is_in_onnx_export()  # type: ignore[attr-defined, no-untyped-call]
        return as_onnx(*arguments) if is_traced else operator(*arguments)

    # The default exporter makes this pass over any program, even one that `torch.export` made earlier.
    torch.library.register_torch_dispatch(operator, FunctionalTensorMode, in_functional_pass, lib=_library)  # type: ignore[arg-type]
    return call
