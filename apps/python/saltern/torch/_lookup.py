"""The operators behind RAFT's correlation blocks."""

from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.utils.weak import WeakIdKeyDictionary

from saltern._plans import Settings, settings_of
from saltern.torch._launch import launch, launch_all, launch_packed, validate
from saltern.torch._library import define, exported_as
from saltern.torch._onnx_lookup import lookup_node

_KEYS = "SymInt radius, SymInt levels, SymInt axes"

#: The pyramids that have been made of each snapshot. Nothing else can write to one, so they stay true.
_pyramids: Any = WeakIdKeyDictionary()


def _settings(radius: int, levels: int, axes: int) -> Settings:
    return settings_of({"radius": radius, "levels": levels, "axes": axes})


def _copy(features: Tensor) -> Tensor:
    return features.to(torch.float32, memory_format=torch.contiguous_format, copy=True)


def _take_snapshot(features: Tensor) -> Tensor:
    copy = _copy(features)
    if copy.is_cpu:  # A GPU makes the pyramid on each call, in scratch, so that a graph can capture that.
        _pyramids[copy] = {}
    return copy


#: A float32 copy of a feature map, for one block's use alone. As with RAFT's own stored volume, a later
#: change to the original does not reach it.
snapshot = exported_as(
    define("snapshot(Tensor features)", _take_snapshot, _copy, gradients=lambda _ctx, grad: (grad,)),
    Tensor.float,
)


def _look_up(a: Tensor, b: Tensor, coords: Tensor, radius: int, levels: int, axes: int) -> Tensor:
    arguments = "correlation_lookup", _settings(radius, levels, axes), a, b, coords
    return launch_packed(*arguments, kept=_pyramids[b]) if b in _pyramids else launch(*arguments)


def _result_shape(a: Tensor, radius: int, levels: int, axes: int) -> list[int]:
    return [a.shape[0], levels * (2 * radius + 1) ** axes, *a.shape[2:]]


def _fake(a: Tensor, b: Tensor, coords: Tensor, *keys: int) -> Tensor:
    if all(type(key) is int for key in keys):
        validate("correlation_lookup", _settings(*keys), a, b, coords)
    return a.new_empty(_result_shape(a, *keys))


def _gradient_of_coords(
    grad: Tensor, a: Tensor, b: Tensor, coords: Tensor, radius: int, levels: int, axes: int
) -> Tensor:
    """RAFT detaches its coordinates, so this has no kernel.

    Along one axis, a sample's slope is the difference of the samples at the whole positions on each side.
    """
    slopes = torch.zeros_like(coords)
    directions = torch.eye(axes, dtype=torch.bool, device=coords.device)[..., None, None]
    for level, its_grad in enumerate(grad.chunk(levels, dim=1)):
        places = coords / 2**level
        for axis, is_along in enumerate(directions):
            low, high = (
                look_up(a, b, torch.where(is_along, places.floor() + step, places), radius, 1, axes)
                for step in (0, 1)
            )
            slopes[:, axis] += (its_grad * (high - low)).sum(1) / 2**level
        if b.shape[2] < axes or b.shape[3] < 2:  # The next level is empty.
            break
        b = functional.avg_pool2d(b, (axes, 2))
    return slopes


def _gradients(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    arguments: list[Any] = [grad, *ctx.saved_tensors, *ctx.constants]
    of_features = _backward(*arguments) if any(ctx.needs_input_grad[:2]) else (None, None)
    of_coords = _gradient_of_coords(*arguments) if ctx.needs_input_grad[2] else None
    return *of_features, of_coords


def _as_onnx(a: Tensor, b: Tensor, coords: Tensor, *keys: int) -> Tensor:
    radius, levels, axes = map(int, keys)
    compute = partial(_look_up, radius=radius, levels=levels, axes=axes)
    return lookup_node(_settings(radius, levels, axes), a.dtype)(
        [a, b, coords], _result_shape(a, radius, levels, axes), compute
    )


_backward = define(
    f"correlation_lookup_backward(Tensor grad, Tensor a, Tensor b, Tensor coords, {_KEYS})"
    " -> (Tensor, Tensor)",
    lambda grad, a, b, coords, *keys: launch_all(
        "correlation_lookup_backward", _settings(*keys), grad, a, b, coords
    ),
    fake=lambda _grad, a, b, *_: (a.new_empty(a.shape), b.new_empty(b.shape)),
)
look_up = exported_as(
    define(
        f"correlation_lookup(Tensor a, Tensor b, Tensor coords, {_KEYS})",
        _look_up,
        _fake,
        _gradients,
        saved=3,
    ),
    _as_onnx,
)
