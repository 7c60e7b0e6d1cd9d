"""Shows what `optimize` does to each layer of a model, and what that gains."""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from torch import nn

from saltern._table import print_table
from saltern.torch._convolution import HasLayer
from saltern.torch._optimize import optimize
from saltern.torch._swaps import is_swapped, unswap
from saltern.torch._torchvision import CORR_BLOCK_METHODS

LEAST_RUNS = 3
SECONDS = 0.5


@contextmanager
def _restored_afterwards(model: nn.Module) -> Iterator[None]:
    modules = [(module, type(module), dict(vars(module))) for module in model.modules()]
    hooks = dict(model._forward_hooks)
    try:
        yield
    finally:
        for module, kind, attributes in modules:
            module.__class__, module.__dict__ = kind, attributes
        model._forward_hooks.clear()
        model._forward_hooks.update(hooks)


def _milliseconds(run: Callable[[], object], modules: list[nn.Module]) -> tuple[float, list[float]]:
    """The whole model's median time, and each module's within it, where its weights are not in the cache."""
    totals: dict[nn.Module, float] = defaultdict(float)

    def start(module: nn.Module, *_: Any) -> None:
        totals[module] -= time.perf_counter()

    def stop(module: nn.Module, *_: Any) -> None:
        totals[module] += time.perf_counter()

    def timed(method: Any, *arguments: Any, **keywords: Any) -> Any:
        start(method.__self__)
        result = method(*arguments, **keywords)
        stop(method.__self__)
        return result

    run()
    runs: list[list[float]] = []
    with ExitStack() as hooks:
        for module in modules:
            hooks.enter_context(module.register_forward_pre_hook(start))
            hooks.enter_context(module.register_forward_hook(stop, prepend=True))
            for name in filter(partial(hasattr, module), CORR_BLOCK_METHODS):
                vars(module)[name] = partial(timed, getattr(module, name))
                hooks.callback(vars(module).pop, name)
        deadline = time.perf_counter() + SECONDS
        while len(runs) < LEAST_RUNS or time.perf_counter() < deadline:
            totals.clear()
            began = time.perf_counter()
            run()
            runs.append([time.perf_counter() - began, *[totals[module] for module in modules]])
    whole, *each = [1e3 * statistics.median(column) for column in zip(*runs, strict=True)]
    return whole, each


def _choice(module: nn.Module) -> tuple[str, str, str]:
    """Who ran the module, why, and by which method."""
    if not isinstance(module, HasLayer):
        return "Saltern", "it has one kernel for the whole layer", ""
    route, packed = module.saltern_layer.latest.route, module.saltern_layer.packing.contents.weights
    if isinstance(route, str) or packed is None:
        return "PyTorch", route if isinstance(route, str) else "its packed weights do not fit the budget", ""
    return "Saltern", "it is faster on layers of this kind", route.plan.method(packed) or ""


def explain(model: nn.Module, *inputs: Any, **keywords: Any) -> None:
    """Print each layer that Saltern knows, who runs it and why, its method, and its time in both libraries.

    The model runs in inference on these inputs, and is then left as it was. One that has not been through
    `optimize` is shown as it would be with `frozen=True`.
    """

    def run() -> object:
        return model(*inputs, **keywords)

    with _restored_afterwards(model), torch.no_grad(), torch.compiler.set_stance("force_eager"):
        model.eval()
        if not any(getattr(module, "saltern_swapped", False) for module in model.modules()):
            optimize(model, frozen=True)
        layers = {name or "model": module for name, module in model.named_modules() if is_swapped(module)}
        modules = list(layers.values())
        our_whole, ours = _milliseconds(run, modules)
        choices = [_choice(module) for module in modules]
        for module in modules:
            unswap(module)
        their_whole, theirs = _milliseconds(run, modules)

    rows = [["Layer", "Type", "Runs in", "Method", "PyTorch ms", "Optimised ms", "Why"]]
    for (name, module), (who, why, method), before, after in zip(
        layers.items(), choices, theirs, ours, strict=True
    ):
        rows.append([name, type(module).__name__, who, method, f"{before:.3f}", f"{after:.3f}", why])
    rows.append(["Whole model", "", "", "", f"{their_whole:.3f}", f"{our_whole:.3f}", ""])
    print_table(rows, numbers=range(4, 6))
