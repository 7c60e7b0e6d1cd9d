"""Time whole models with `saltern.torch`, beside eager PyTorch, its own compiler and ONNX Runtime."""

import argparse
import copy
import math
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import onnxruntime
import torch
import torch._inductor.config
from model_zoo import MODELS, UNet, classifier
from torch import Tensor, nn

import saltern.torch

Call = Callable[[], Any]
Inputs = tuple[Tensor, ...]


def eager(model: nn.Module, inputs: Inputs) -> Call:
    return partial(model, *inputs)


def channels_last(model: nn.Module, inputs: Inputs, way: Callable[..., Call] = eager) -> Call:
    order = torch.channels_last
    relaid = [each.contiguous(memory_format=order) if each.dim() == 4 else each for each in inputs]
    return way(model.to(memory_format=order), relaid)


def optimized(model: nn.Module, inputs: Inputs, *, frozen: bool) -> Call:
    return partial(saltern.torch.optimize(model, frozen), *inputs)


def compiled(model: nn.Module, inputs: Inputs, *, frozen: bool) -> Call:
    """Only `optimize` can swap a correlation's extension."""
    model = saltern.torch.optimize(model, frozen) if "Sampler" in repr(model) else model
    return partial(torch.compile(model, backend="saltern", options={"frozen": frozen}), *inputs)


def inductor(model: nn.Module, inputs: Inputs) -> Call:
    run = torch.compile(model)

    def call() -> object:
        with torch._inductor.config.patch(freezing=True):
            return run(*inputs)

    return call


def in_onnxruntime(model: nn.Module, inputs: Inputs) -> Call | None:
    if "Sampler" in repr(model):
        return None  # Without Saltern, the sampler's extension cannot be exported.
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = torch.get_num_threads()
    settings.add_session_config_entry(
        "session.force_spinning_stop", "1"
    )  # Or they would spin in others' turns.
    with tempfile.TemporaryDirectory() as folder:
        torch.onnx.export(
            model, inputs, file := Path(folder, "model.onnx"), verbose=False, external_data=False
        )
        session = onnxruntime.InferenceSession(file, settings, providers=["CPUExecutionProvider"])
    feed = {port.name: each.numpy() for port, each in zip(session.get_inputs(), inputs, strict=True)}
    return lambda: torch.from_numpy(session.run(None, feed)[0])


EAGER: dict[str, Callable[..., Call | None]] = {"first": eager, "last": channels_last}
OURS: dict[str, Callable[..., Call | None]] = {
    "compile, frozen": partial(compiled, frozen=True),
    "compile": partial(compiled, frozen=False),
    "optimize, frozen": partial(optimized, frozen=True),
    "optimize": partial(optimized, frozen=False),
}
PEERS: dict[str, Callable[..., Call | None]] = {
    "Inductor": partial(channels_last, way=inductor),
    "ONNX Runtime": in_onnxruntime,
}


def median_ms(call: Call, seconds: float) -> float:
    times: list[float] = []
    while sum(times) < seconds:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def race(calls: dict[str, Call], options: argparse.Namespace) -> dict[str, float]:
    """Checks each result against the first's. Then they take turns, and each one's least median counts."""
    results = [call() for call in calls.values()]
    for name, result in zip(calls, results, strict=True):
        error = float((result - results[0]).abs().max() / results[0].abs().max())
        assert error < options.tolerance, (
            f"{name} differs from eager PyTorch by {error:.1e} of its largest value"
        )
    best = dict.fromkeys(calls, math.inf)
    for _ in range(options.rounds):
        for name, call in calls.items():
            best[name] = min(best[name], median_ms(call, options.seconds))
    return best


def print_row(name: str, times: dict[str, float], columns: list[str]) -> dict[str, float]:
    """Returns each column's speed-up over eager PyTorch in its better layout."""
    baseline = min(times[layout] for layout in EAGER)
    ratios = {column: baseline / times[column] for column in columns if column in times}
    cells = [f"{times[column]:.1f} ({ratios[column]:.2f}x)" if column in times else "-" for column in columns]
    print(f"{name:22}{baseline:9.1f}", *(f"{cell:>17}" for cell in cells), flush=True)
    return ratios


@torch.no_grad()
def time_inference(name: str, ways: dict[str, Any], options: argparse.Namespace) -> dict[str, float]:
    torch.manual_seed(1)
    torch.compiler.reset()
    model, inputs = MODELS[name]() if name in MODELS else classifier(name)
    calls = {way: make(copy.deepcopy(model.eval()), inputs) for way, make in ways.items()}
    return race({way: call for way, call in calls.items() if call}, options)


def time_training(options: argparse.Namespace) -> dict[str, float]:
    def step(model: nn.Module, forward: Call, optimiser: torch.optim.Optimizer) -> Tensor:
        optimiser.zero_grad()
        loss: Tensor = forward().square().mean()
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        return loss.detach()

    original, inputs = UNet(), (torch.rand(2, 3, 128, 128),)
    calls: dict[str, Call] = {}
    for way, make in {**EAGER, **{name: OURS[name] for name in ("compile", "optimize")}}.items():
        forward = make(model := copy.deepcopy(original), inputs)
        assert forward
        calls[way] = partial(step, model, forward, torch.optim.SGD(model.parameters(), 1e-4))
    return race(calls, options)


@torch.no_grad()
def print_tiny_calls(options: argparse.Namespace) -> None:
    x = torch.rand(1, 8, 4, 4)
    for taps in (1, 3):
        theirs = nn.Conv2d(8, 8, taps, padding=taps // 2)
        ours = saltern.torch.Conv2d(8, 8, taps, padding=taps // 2)
        ours.load_state_dict(theirs.state_dict())
        times = race({"torch.nn": partial(theirs, x), "saltern.torch": partial(ours, x)}, options)
        print(
            f"A tiny {taps}x{taps} Conv2d:", *(f"{1e3 * ms:.1f} us in {name}." for name, ms in times.items())
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench-models", description=__doc__)
    parser.add_argument("models", nargs="*", help=f"of {', '.join(MODELS)}, or torchvision's classifiers")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)), help="for every side")
    parser.add_argument("--rounds", type=int, default=5, help="turns for each side; the least median counts")
    parser.add_argument("--seconds", type=float, default=0.3, help="the least length of a turn")
    parser.add_argument("--tolerance", type=float, default=1e-3, help="as a share of the largest output")
    parser.add_argument("--eager", action="store_true", help="leave out Inductor and ONNX Runtime")
    options = parser.parse_args()
    if options.threads < 1 or options.rounds < 1 or options.seconds <= 0:
        parser.error("--threads, --rounds and --seconds must be above 0")
    torch.set_num_threads(options.threads)

    contenders = OURS if options.eager else OURS | PEERS
    columns = list(contenders)
    print(f"{'ms':22}{'eager':>9}", *(f"{column:>17}" for column in columns))
    rows = [
        print_row(name, time_inference(name, EAGER | contenders, options), columns)
        for name in options.models or MODELS
    ]
    means = [[row[column] for row in rows if column in row] for column in columns]
    print(
        f"{'geometric mean':31}",
        *(f"{statistics.geometric_mean(each or [math.nan]):16.2f}x" for each in means),
    )
    if not options.models:
        print_row("U-Net, training step", time_training(options), columns)
        print_tiny_calls(options)


if __name__ == "__main__":
    main()
