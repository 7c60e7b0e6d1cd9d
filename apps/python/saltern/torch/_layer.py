"""Runs the calls of one convolution or deconvolution of a model, on the CPU.

After a kernel the caches hold nothing of Python's, whose every step then costs several times what it would in
a loop. So a call that is like the layer's last one takes as few steps as it can.
"""

import os
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakSet

import torch
from torch import Tensor, get_num_threads, is_grad_enabled, nn
from torch._C import DisableTorchFunctionSubclass
from torch._C import _dispatch_tls_local_include_set as _included_keys
from torch.autograd import forward_ad
from torch.nn import functional

from saltern._core import PackedWeights, Use
from saltern._plans import cache_clearers
from saltern._threads import pytorchs_workers
from saltern.torch._arguments import autocast_type, is_plain, is_watched
from saltern.torch._concatenation import Slot
from saltern.torch._fusion import Fusion
from saltern.torch._geometry import Geometry, shared_keys
from saltern.torch._gradients import Convolution
from saltern.torch._packing import Packing
from saltern.torch._relaid import Relaid, mark
from saltern.torch._routes import Form, Request, Route, route_for

Tensors = tuple[Tensor, ...]

_guards: Any = torch._C._dynamo.guards
_address_of = Tensor.data_ptr


class _Call(NamedTuple):
    arguments: object = None
    #: Whether tensors have the same classes, shapes, strides and types, and the same state of autocast.
    matches: Callable[..., bool] = bool
    #: Or else why PyTorch runs it.
    route: Route | str = "it was not called, or its class convolves by itself"
    recorded: bool = False
    packs: bool = False
    trusted: bool = False


def _converted(tensors: Tensors, geometry: Geometry) -> tuple[Tensors, Geometry] | None:
    """Does what PyTorch would before it convolves. Returns None if that is nothing."""
    x, weight, *_ = tensors
    kernel = weight.shape[2:]
    if x.dim() == weight.dim() - 1:
        return (x.unsqueeze(0), *tensors[1:]), geometry
    if x.dim() == weight.dim() and any(odd := geometry.odd_padding(kernel)):
        return (functional.pad(x, odd), *tensors[1:]), geometry.per_axis(kernel)
    types = [autocast_type(each) or each.dtype for each in tensors]
    if types != [each.dtype for each in tensors]:
        return tuple([each.to(dtype) for each, dtype in zip(tensors, types, strict=True)]), geometry
    return None


def _compute(route: Route, packed: PackedWeights | None, addresses: list[int], slot: Slot | None) -> Tensor:
    result: Tensor = _guards._empty_strided_cpu(*route.result) if slot is None else slot.take(route.result)
    addresses.append(result.data_ptr())
    route.bound.run(packed, addresses)
    return result


class Layer:
    def __init__(self, packing: Packing, channels_last: bool = False, relays_small: bool = True) -> None:
        self.packing = packing
        self.writes_channels_last = channels_last
        self._relays_small = relays_small
        self.latest = _Call()
        _layers.add(self)

    def __reduce__(self) -> tuple[object, ...]:
        return Layer, (self.packing, self.writes_channels_last, self._relays_small)

    def run(
        self,
        tensors: Tensors,
        geometry: tuple[Any, ...],
        fusion: tuple[Any, ...] = (),
        slot: Slot | None = None,
    ) -> Tensor | None:
        """Takes the values of `Operands`, a `Geometry` and a `Fusion`. None leaves the call to PyTorch."""
        call = self.latest
        arguments = (
            geometry, fusion, len(tensors), self.writes_channels_last, slot and slot.channels,
            is_grad_enabled(), forward_ad._current_level, _included_keys().raw_repr(), get_num_threads(),
        )  # fmt: skip
        if arguments != call.arguments or not call.matches(*tensors):
            with DisableTorchFunctionSubclass():
                is_ours = not is_watched() and all(map(is_plain, tensors))
            if is_ours and (converted := _converted(tensors, Geometry(*geometry))):
                y = self.run(*converted, fusion)
                return y if y is None or y.dim() == tensors[0].dim() else y.squeeze(0)
            call = _Call(route="its tensors are not plain ones on the CPU")
            if is_ours:
                call = self._prepare(tensors, Geometry(*geometry), Fusion(*fusion), slot, arguments)
            self.latest = call
        _, _, route, recorded, packs, trusted = call
        if isinstance(route, str):
            return None

        with DisableTorchFunctionSubclass():
            addresses, packed = [*map(_address_of, tensors)], None
            if packs:
                contents = self.packing.current(route, tensors, addresses, trusted)
                if (packed := contents.weights) is None:
                    return None
                if contents.bias is not None:
                    addresses[route.sources] = 0, contents.bias.data_ptr()
            if recorded:
                compute = partial(_compute, route, packed, addresses, None)
                result: Tensor = Convolution.apply(route.geometry, compute, *tensors)
            else:
                result = _compute(route, packed, addresses, slot if self.writes_channels_last else None)
        if route.is_relaid:
            mark(result, None if slot else self)
        return result

    def _prepare(
        self, tensors: Tensors, geometry: Geometry, fusion: Fusion, slot: Slot | None, arguments: object
    ) -> _Call:
        x, weight, *_ = tensors
        with DisableTorchFunctionSubclass():
            recorded = is_grad_enabled() and any(each.requires_grad for each in tensors)
            forms = tuple([Form(each.shape, each.stride(), each.dtype) for each in tensors])
            is_trained = recorded and weight.requires_grad
        # Weights that are being trained would have to be packed again for each call.
        packs = self.packing.frozen or not is_trained
        # A weight that is no parameter was computed, perhaps from the model's input.
        trusted = self.packing.frozen and type(weight) is nn.Parameter and not is_trained
        use = Use.training if recorded else Use.frozen if trusted else Use.checked
        layout = (
            isinstance(x, Relaid),
            self.writes_channels_last,
            slot.channels if slot and self.writes_channels_last else 0,
        )
        route = route_for(
            Request(forms, geometry, fusion, use, *layout, self._relays_small, pytorchs_workers())
        )
        if packs and isinstance(route, Route):
            self.packing.prepare_for(route)
        guards = _guards.TensorGuards(*tensors, dynamic_dims_sizes=None, dynamic_dims_strides=None)
        return _Call(arguments, guards.check, route, recorded, packs, trusted)


_layers: WeakSet[Layer] = WeakSet()


def _forget_calls() -> None:
    route_for.cache_clear()
    for layer in list(_layers):
        layer.latest = _Call()


cache_clearers.append(_forget_calls)
os.register_at_fork(after_in_child=_forget_calls)  # The child has none of its parent's threads.


def set_winograd(allowed: bool) -> None:
    """Whether convolutions, deconvolutions and their gradients may use Winograd's method, as by default."""
    shared_keys["winograd"] = bool(allowed)
    _forget_calls()
