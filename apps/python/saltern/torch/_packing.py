"""A layer's packed weights, which are packed again whenever what they were made from has changed."""

import math
import sys
from typing import NamedTuple

import torch
from torch import Tensor, to_dlpack  # type: ignore[attr-defined]
from torch._C import _storage_id  # type: ignore[attr-defined]
from torch.multiprocessing.reductions import StorageWeakRef

from saltern import _core
from saltern.torch._routes import Route

DEFAULT_BUDGET = 5.0


def _versions_of(tensors: tuple[Tensor, ...]) -> list[tuple[int, int]]:
    """`.to()` counts no version, and its new storage may get the old one's address, so a storage counts too.

    A tensor that was made in inference mode has no counter.
    """
    return [(_storage_id(each), 0 if each.is_inference() else each._version) for each in tensors]


class Budget:
    """The memory that a model's packed weights share. Each layer has a right to its own weights' size."""

    def __init__(self, multiple: float, weights_bytes: int) -> None:
        if not multiple >= 0:
            raise ValueError(f"budget={multiple} must be at least 0: it is a multiple of the weights' size")
        self._total = self.spare = math.inf if math.isinf(multiple) else (multiple - 1) * weights_bytes

    def __getstate__(self) -> dict[str, float]:
        """A copy of a model starts with nothing packed."""
        return {"_total": self._total, "spare": self._total}


class Contents(NamedTuple):
    #: None if they would not fit the budget.
    weights: _core.PackedWeights | None = None
    #: If a batch norm is folded in, the bias that goes with them.
    bias: Tensor | None = None
    recipe: object = None
    fingerprints: object = None
    #: If the sources are frozen, their addresses and versions.
    stamp: object = None
    #: Weak references to their storages, which keep those storages' identities from being given to others.
    storages: object = None


class Packing:
    def __init__(self, frozen: bool = False, budget: Budget | None = None) -> None:
        self.frozen = frozen
        self.contents = Contents()
        self._budget = budget
        self._borrowed = 0

    def __reduce__(self) -> tuple[object, ...]:
        return Packing, (self.frozen, self._budget)

    def __del__(self) -> None:
        self._borrow(0)

    def prepare_for(self, route: Route) -> None:
        """Drops weights in a format that the route's plan cannot read."""
        if (weights := self.contents.weights) and route.plan.method(weights) is None:
            self.contents = Contents()

    def current(
        self, route: Route, tensors: tuple[Tensor, ...], addresses: list[int], trusted: bool
    ) -> Contents:
        """PyTorch's version counter misses a write through `.data`, so weights are read unless `trusted`."""
        contents, sources = self.contents, addresses[route.sources]
        weights, _, recipe, known_fingerprints, known_stamp, _ = contents
        stamp = (sources, _versions_of(tensors[route.sources])) if trusted else None
        if (is_alike := recipe == route.recipe) and (weights is None or (trusted and stamp == known_stamp)):
            return contents
        fingerprints = route.place.fingerprints(sources, route.source_bytes)
        if not is_alike or fingerprints != known_fingerprints:
            contents = self.contents = Contents()  # The old ones go first, to make room.
            contents = self.contents = Contents(*self._pack(route, tensors), route.recipe, fingerprints)
        if trusted:
            storages = [StorageWeakRef(each.untyped_storage()) for each in tensors[route.sources]]  # type: ignore[no-untyped-call]
            contents = self.contents = contents._replace(stamp=stamp, storages=storages)
        return contents

    @torch.no_grad()
    def _pack(
        self, route: Route, tensors: tuple[Tensor, ...]
    ) -> tuple[_core.PackedWeights | None, Tensor | None]:
        fusion = route.fusion
        weight, bias = (
            (tensors[1].detach(), None) if fusion.eps is None else fusion.folded(tensors, route.geometry)
        )
        self._borrow(0)
        limit = min(weight.nbytes + self._budget.spare, sys.maxsize) if self._budget else sys.maxsize
        packed = route.plan.pack(_core.Tensors((to_dlpack(weight),), False), max(int(limit), 0))
        self._borrow((packed.bytes if packed else 0) - weight.nbytes)
        return packed, bias

    def _borrow(self, size: int) -> None:
        if self._budget:
            self._budget.spare -= size - self._borrowed
        self._borrowed = size
