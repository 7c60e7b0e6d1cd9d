"""All that follows from the shapes, strides and arguments of a layer's call, worked out once for each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor

from saltern import _core
from saltern._plans import Shape, Workers, place_for, plan_for
from saltern.torch._arguments import KERNEL_TYPES
from saltern.torch._fusion import Fusion
from saltern.torch._geometry import Geometry, shared_keys
from saltern.torch._launch import TYPE_NAMES
from saltern.torch._layout import Layout

MOST_ROUTES = 2048
#: The limits of a small result, fitted to the times of torchvision's classifiers.
SMALL_PIXELS, SMALL_ELEMENTS = 14 * 14, 50_000


class Form(NamedTuple):
    shape: Shape
    strides: Shape
    dtype: torch.dtype

    def blank(self) -> Tensor:
        return torch.empty_strided(self.shape, self.strides, dtype=self.dtype, device="cpu")

    def bytes_spanned(self) -> int:
        last = sum((extent - 1) * stride for extent, stride in zip(self.shape, self.strides, strict=True))
        return (last + 1) * self.dtype.itemsize


class Request(NamedTuple):
    forms: tuple[Form, ...]
    geometry: Geometry
    fusion: Fusion
    use: _core.Use
    x_is_relaid: bool
    #: Whether the result may lie channels last, whatever PyTorch's would.
    channels_last: bool
    #: Unless this is 0, the result is a slice of a tensor with so many channels.
    room_channels: int
    #: Whether a small result may lie channels last too.
    relays_small: bool
    workers: Workers


@dataclass(frozen=True, slots=True)
class Route:
    place: _core.Place
    plan: _core.Plan
    bound: _core.BoundPlan
    geometry: Geometry
    fusion: Fusion
    result: Form
    #: Whether the result lies channels last, although PyTorch's would not.
    is_relaid: bool
    #: Which of the tensors the packed weights are made from, and the bytes that each of those spans.
    sources: slice
    source_bytes: list[int]
    #: All but those tensors' values that the packed weights depend on.
    recipe: object


def _why_not(forms: Sequence[Form], geometry: Geometry) -> str:
    x, weight, *_ = forms
    if x.dtype not in KERNEL_TYPES:
        return f"Saltern has no kernel for {x.dtype}"
    if any(form.dtype != x.dtype or 0 in form.shape for form in forms):
        return "a tensor is empty, or has another type"
    lists = (geometry.stride, geometry.padding, geometry.dilation, geometry.output_padding)
    if any(len(values) != len(x.shape) - 2 for values in lists) or len(x.shape) != len(weight.shape):
        return "the arguments differ in their numbers of axes"
    return ""


def _gains_by_relaying(request: Request, shape: Shape) -> bool:
    """Tracking a relaid tensor through PyTorch's operators takes longer than copying a small one."""
    batch, channels, *extents = shape
    pixels = math.prod(extents)
    is_small = pixels <= SMALL_PIXELS and batch * channels * pixels <= SMALL_ELEMENTS
    orders_differ = channels > 1 and pixels > 1
    return request.room_channels != 0 or (orders_differ and (request.relays_small or not is_small))


def _route(request: Request, geometry: Geometry) -> Route | str:
    forms, fusion, workers = request.forms, request.fusion, request.workers
    x, weight, bias, norm, last = fusion.operands([form.blank() for form in forms])
    usual = geometry.pytorchs_layout(x.new_empty(x.shape) if request.x_is_relaid else x, weight, bias)
    layout = Layout(request.channels_last or usual.channels_last or x.stride(1) == 1)

    biases = [x.new_empty(norm[0].shape)] if norm else [] if bias is None else [bias]
    inputs = [
        layout.physical(x),
        weight,
        *biases,
        *[layout.physical(each) if each.dim() > 1 else each for each in last],
    ]
    shapes = tuple([tuple(each.shape) for each in inputs])
    problem = (
        geometry.operator,
        geometry.settings(layout, bias=bool(biases), **fusion.keys()),
        (shapes, TYPE_NAMES[x.dtype], None),
        1,
    )
    plan, (physical,) = plan_for(*problem, workers)
    if tuple(plan.input_shapes()) != shapes or any(each.shape != biases[0].shape for each in norm):
        return "its tensors' shapes do not agree"
    if reason := plan.why_it_would_lose(request.use):
        return reason
    if plan.is_too_small_to_share():
        plan = plan_for(*problem, Workers(1)).plan

    shape = (physical[0], physical[-1], *physical[1:-1]) if layout.channels_last else physical
    result_layout = Layout(
        usual.channels_last or (request.channels_last and _gains_by_relaying(request, shape))
    )
    room = result_layout.blank(x, [shape[0], request.room_channels or shape[1], *shape[2:]])
    sources = slice(1, len(forms) - len(last) if norm else 2)
    return Route(
        place=place_for(None, workers),
        plan=plan,
        bound=_core.BoundPlan(plan, [each.stride() for each in (*inputs, layout.physical(room))]),
        geometry=geometry,
        fusion=fusion,
        result=Form(shape, room.stride(), x.dtype),
        is_relaid=result_layout != usual,
        sources=sources,
        source_bytes=[form.bytes_spanned() for form in forms[sources]],
        recipe=(forms[sources], geometry._replace(output_padding=None), fusion.eps, *shared_keys.values()),
    )


@lru_cache(MOST_ROUTES)
def route_for(request: Request) -> Route | str:
    """Or else why PyTorch runs the call. It gets every invalid one, so the errors are its own."""
    geometry = request.geometry.per_axis(request.forms[1].shape[2:])
    try:
        return _why_not(request.forms, geometry) or _route(request, geometry)
    except (RuntimeError, ValueError, TypeError) as refusal:
        return str(refusal)
