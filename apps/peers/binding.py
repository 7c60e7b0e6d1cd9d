"""Time the Python package: a call's overhead, the flow layers, and whole published networks."""

import argparse
import copy
import json
import math
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import ptlflow
import spatial_correlation_sampler as sampler
import torch
from torch import Tensor, nn

import saltern
import saltern.torch
from saltern import _threads

ROOT = Path(__file__).resolve().parents[2]


def least_ms(calls: list[Callable[[], object]], rounds: int, repeats: int = 1) -> list[float]:
    """The calls take turns."""
    best = [math.inf] * len(calls)
    for _ in range(rounds):
        for index, call in enumerate(calls):
            for _ in range(repeats):
                start = time.perf_counter()
                call()
                best[index] = min(best[index], 1e3 * (time.perf_counter() - start))
    return best


def library_figures(*arguments: str) -> list[dict[str, Any]]:
    output = subprocess.check_output([ROOT / "build/bin/saltern", "bench", "--json", *arguments], text=True)
    return [json.loads(line) for line in output.splitlines()]


def overhead() -> None:
    x = np.ones((1, 1, 1, 1), np.float32)
    (python,) = least_ms([lambda: saltern.correlation(x, x, max_displacement=4, pad_size=4)], 20000)
    (library,) = library_figures("correlation shape=1x1x1x1 max_displacement=4 pad_size=4")
    print(f"A NumPy call: {1e3 * python:.1f} us, of which {1e3 * library['min_ms']:.1f} are the library's.\n")


def train_step(module: nn.Module, a: Tensor, b: Tensor, grad: Tensor) -> tuple[Tensor, ...]:
    return torch.autograd.grad(module(a, b), [a, b], grad)


def layers(rounds: int) -> None:
    print("forward and backward   Saltern ms  sampler ms   ratio")
    for line in (ROOT / "workloads.txt").read_text().splitlines():
        if line.split()[1:2] != ["correlation"] or "stereo" in line:
            continue
        name, _, *settings = line.split()
        keys = dict(setting.split("=") for setting in settings)
        reach, stride, step = (int(keys.get(key, 1)) for key in ("max_displacement", "stride1", "stride2"))
        modules = [
            package.SpatialCorrelationSampler(1, 2 * (reach // step) + 1, stride, 0, 1, step)
            for package in (saltern.torch, sampler)
        ]
        a, b = (torch.randn(*map(int, keys["shape"].split("x")), requires_grad=True) for _ in range(2))
        steps = [partial(train_step, module, a, b, torch.randn_like(modules[0](a, b))) for module in modules]
        (ours,), (theirs,) = least_ms([steps[0]], rounds, 10), least_ms([steps[1]], rounds)
        print(f"{name:22} {ours:10.2f} {theirs:11.1f} {theirs / ours:6.0f}x")
    print()


def ported(network: nn.Module) -> nn.Module:
    """What changing the import gives."""
    network = copy.deepcopy(network)
    modules = [
        module for module in network.modules() if isinstance(module, sampler.SpatialCorrelationSampler)
    ]
    if not modules:
        sys.exit(f"{type(network).__name__} has no SpatialCorrelationSampler module to replace")
    for module in modules:
        module.__class__ = saltern.torch.SpatialCorrelationSampler
    return network


def flow_and_gradients(network: nn.Module, images: Tensor, *, train: bool = True) -> tuple[Tensor, Tensor]:
    with torch.set_grad_enabled(train):
        flow = network({"images": images})["flows"]
    if not train:
        return flow, flow
    gradients = torch.autograd.grad(flow.square().mean(), list(network.parameters()), allow_unused=True)
    return flow.detach(), torch.cat([each.flatten() for each in gradients if each is not None])


def on_own_threads(call: Callable[[], object]) -> None:
    """As a library that did not borrow PyTorch's would run."""
    borrow, _threads._gomp_parallel = _threads._gomp_parallel, int  # type: ignore[assignment]
    call()
    _threads._gomp_parallel = borrow


def time_inside(network: nn.Module, call: Callable[[], object], rounds: int) -> float:
    """The least time of one pass's correlations."""
    times: list[float] = []
    hooks = []
    for module in network.modules():
        if isinstance(module, saltern.torch.SpatialCorrelationSampler):
            hooks.append(module.register_forward_pre_hook(lambda *_: times.append(-time.perf_counter())))
            hooks.append(module.register_forward_hook(lambda *_: times.append(time.perf_counter())))
    best = math.inf
    for _ in range(rounds):
        times.clear()
        call()
        best = min(best, 1e3 * math.fsum(times))
    for hook in hooks:
        hook.remove()
    return best


def whole_network(name: str, rounds: int) -> None:
    torch.manual_seed(1)
    original = ptlflow.get_model(name).eval()
    networks = [ported(original), original]
    images = torch.rand(1, 2, 3, 384, 512)
    actual, expected = (flow_and_gradients(network, images) for network in networks)
    errors = [float((one - other).norm() / other.norm()) for one, other in zip(actual, expected, strict=True)]
    print(f"{name}: flow differs by {errors[0]:.1e} and gradients by {errors[1]:.1e}, in relative L2")
    for title, train in (("inference", False), ("training", True)):
        ours, theirs = least_ms(
            [partial(flow_and_gradients, each, images, train=train) for each in networks], rounds
        )
        print(f"  {title}: {ours:.0f} ms, and {theirs:.0f} with the sampler: {theirs / ours:.2f}x")
    infer = partial(flow_and_gradients, networks[0], images, train=False)
    borrowed, own = (
        time_inside(networks[0], call, 2 * rounds) for call in (infer, partial(on_own_threads, infer))
    )
    print(
        f"  its correlations: {borrowed:.2f} ms on PyTorch's threads, and {own:.2f} on Saltern's own",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench-python", description=__doc__)
    parser.add_argument("networks", nargs="*", default=["pwcnet", "liteflownet"], help="ptlflow's names")
    parser.add_argument("--rounds", type=int, default=3, help="turns for each side; the best time counts")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    overhead()
    layers(options.rounds)
    for name in options.networks:
        whole_network(name, options.rounds)


if __name__ == "__main__":
    main()
