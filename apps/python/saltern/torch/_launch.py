"""Runs an operator on PyTorch's tensors, with PyTorch's threads or on its current stream."""

import sys
from collections.abc import Sequence

import torch
from torch import Tensor, to_dlpack  # type: ignore[attr-defined]

from saltern import _core
from saltern._cuda import Stream
from saltern._plans import Planned, Settings, Workers, plan_for
from saltern._threads import pytorchs_workers

TYPE_NAMES = {torch.float16: "f16", torch.bfloat16: "bf16", torch.float32: "f32", torch.float64: "f64"}


def _planned(
    operator: str, settings: Settings, inputs: Sequence[Tensor]
) -> tuple[Planned, _core.Tensors, Stream | None]:
    tensors = _core.Tensors(tuple([to_dlpack(tensor) for tensor in inputs]), False)
    stream = Stream(inputs) if inputs[0].is_cuda else None
    workers = Workers(stream=stream.handle) if stream else pytorchs_workers()
    return plan_for(operator, settings, tensors.description(), 1, workers), tensors, stream


def launch_all(
    operator: str, settings: Settings, *inputs: Tensor, out: Tensor | None = None
) -> tuple[Tensor, ...]:
    """The settings must say which results there are."""
    (plan, shapes), tensors, stream = _planned(operator, settings, inputs)
    results = tuple([inputs[0].new_empty(shape) for shape in shapes]) if out is None else (out,)
    if stream:
        stream.run(plan, tensors, results, None, None)
    else:
        plan.run(tensors, tuple(map(to_dlpack, results)), None, None)
    return results


def launch(operator: str, settings: Settings, *inputs: Tensor, out: Tensor | None = None) -> Tensor:
    return launch_all(operator, settings, *inputs, out=out)[0]


def launch_packed(
    operator: str, settings: Settings, *inputs: Tensor, kept: dict[Settings, _core.PackedWeights]
) -> Tensor:
    """On the CPU, with an input that is packed only once. `kept` must last no longer than its values do."""
    (plan, (shape,)), _, _ = _planned(operator, settings, inputs)
    others = [to_dlpack(tensor) for tensor in inputs]
    packable = others.pop(plan.weights_index() or 0)
    packed = kept.get(settings) or plan.pack(_core.Tensors((packable,), False), sys.maxsize)
    assert packed
    kept[settings] = packed
    result = inputs[0].new_empty(shape)
    plan.run(_core.Tensors(tuple(others), False), (to_dlpack(result),), None, packed)
    return result


def validate(operator: str, settings: Settings, *inputs: Tensor) -> None:
    """Refuses what `launch` would, for tensors with no data. Symbolic sizes wait until the graph runs."""
    if inputs[0].dtype not in TYPE_NAMES:
        raise ValueError(
            f"{operator}: the input holds {inputs[0].dtype}, and must hold floating-point numbers"
        )
    shapes = tuple([tuple(tensor.shape) for tensor in inputs])
    if all(type(extent) is int for shape in shapes for extent in shape):
        plan, _ = plan_for(operator, settings, (shapes, TYPE_NAMES[inputs[0].dtype], None), 1, Workers(1))
        for name, shape, needed in zip(plan.input_names(), shapes, plan.input_shapes(), strict=True):
            if shape != needed:
                raise ValueError(
                    f"{operator}: tensor {name} has shape {list(shape)}, but needs {list(needed)}"
                )
