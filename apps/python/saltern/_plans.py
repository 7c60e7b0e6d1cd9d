"""The caches of plans and of the contexts that they run in."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from saltern import _core

MOST_PLANS = 512
MOST_PLACES = 16

Shape = tuple[int, ...]
Settings = tuple[tuple[str, str], ...]


class Workers(NamedTuple):
    """What carries a run out, on whichever device the tensors are."""

    threads: int = 0
    gomp_parallel: int = 0  # The address of that function, to use an OpenMP runtime's threads.
    stream: int = 0


class Planned(NamedTuple):
    plan: _core.Plan
    output_shapes: list[Shape]


def _text(value: object) -> str:
    if isinstance(value, (tuple, list)) or getattr(value, "ndim", 0) == 1:
        assert isinstance(value, Iterable)
        return ",".join(map(str, value))
    return str(value)


def settings_of(keys: Mapping[str, object]) -> Settings:
    """As text, in which 1, 1.0 and True differ. A key whose value is None keeps its default."""
    return tuple(
        [
            (key, str(value) if type(value) is int else _text(value))
            for key, value in keys.items()
            if value is not None
        ]
    )


@cache
def _keep_kernels_loaded(cuda_device: int) -> _core.Place:
    """A CUDA graph may be replayed after its plans are gone, and kernels last while any place does."""
    return _core.Place(cuda_device, 0, 0, 0)


@lru_cache(MOST_PLACES)
def place_for(cuda_device: int | None, workers: Workers) -> _core.Place:
    if cuda_device is not None:
        _keep_kernels_loaded(cuda_device)
    return _core.Place(cuda_device, workers.stream, workers.threads, workers.gomp_parallel)


@lru_cache(MOST_PLANS)
def plan_for(
    operator: str,
    settings: Settings,
    inputs: tuple[tuple[Shape, ...], str, int | None],
    outputs: int,
    workers: Workers,
) -> Planned:
    shapes, dtype, cuda_device = inputs
    plan = _core.Plan(
        place_for(cuda_device, workers), operator, [("dtype", dtype), *settings], shapes, outputs
    )
    return Planned(plan, plan.output_shapes())


#: `saltern.torch` adds its own.
cache_clearers: list[Callable[[], None]] = [plan_for.cache_clear, place_for.cache_clear]


def clear_cache() -> None:
    """Drop the cached plans, and with them Saltern's threads and scratch memory."""
    for clear in cache_clearers:
        clear()
