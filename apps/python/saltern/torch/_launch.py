"""Runs an operator on PyTorch's tensors, with PyTorch's threads or on its current stream."""

import torch
from torch import Tensor, to_dlpack  # type: ignore[attr-defined]

from saltern import _core
from saltern._cuda import Stream
from saltern._plans import Settings, Workers, plan_for
from saltern._threads import pytorchs_workers

TYPE_NAMES = {torch.float16: "f16", torch.bfloat16: "bf16", torch.float32: "f32", torch.float64: "f64"}


def launch(operator: str, settings: Settings, *inputs: Tensor, out: Tensor | None = None) -> Tensor:
    tensors = _core.Tensors(tuple([to_dlpack(tensor) for tensor in inputs]), False)
    stream = Stream(inputs) if inputs[0].is_cuda else None
    workers = Workers(stream=stream.handle) if stream else pytorchs_workers()
    plan, (shape,) = plan_for(operator, settings, tensors.description(), 1, workers)
    result = inputs[0].new_empty(shape) if out is None else out
    if stream:
        stream.run(plan, tensors, (result,), None, None)
    else:
        plan.run(tensors, (to_dlpack(result),), None, None)
    return result


def validate(operator: str, settings: Settings, *inputs: Tensor) -> None:
    """Refuses what `launch` would, for tensors with no data. Symbolic sizes wait until the graph runs."""
    if inputs[0].dtype not in TYPE_NAMES:
        raise ValueError(
            f"{operator}: the input holds {inputs[0].dtype}, and must hold floating-point numbers"
        )
    shapes = tuple([tuple(tensor.shape) for tensor in inputs])
    if all(type(extent) is int for shape in shapes for extent in shape):
        plan_for(operator, settings, (shapes, TYPE_NAMES[inputs[0].dtype], None), 1, Workers(1))
