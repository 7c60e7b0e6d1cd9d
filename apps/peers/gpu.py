"""Time Saltern beside PyTorch and spatial-correlation-sampler on a CUDA device, by the device's own clock."""

import argparse
import importlib.util
import re
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import torch
from bench import assert_same, family_for, family_of
from correlation import Correlation
from family import Family, Peers
from torch import Tensor

import saltern

Call = Callable[[], object]
# For each peer, its best time in microseconds and the way that gave it.
Times = dict[str, tuple[float, str]]

DEVICE = "cuda"
CALLS = 10
REPLAYS = 5


def median_between_events(enqueue: Call) -> float:
    """The device is kept busy until all is queued, so the host's time does not count."""
    times = []
    for _ in range(REPLAYS):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))  # type: ignore[no-untyped-call]
        torch.cuda._sleep(3_000_000)  # type: ignore[no-untyped-call]
        start.record()
        enqueue()
        end.record()
        end.synchronize()
        times.append(1e3 * start.elapsed_time(end))
    return float(statistics.median(times))


def in_a_graph(call: Call) -> float:
    call()
    graph, side = torch.cuda.CUDAGraph(), torch.cuda.Stream()  # type: ignore[no-untyped-call]
    torch.cuda.synchronize()
    # `torch.cuda.graph` would collect garbage and empty the cache each time.
    with torch.cuda.stream(side):
        call()
        side.synchronize()
        graph.capture_begin()
        for _ in range(CALLS):
            call()
        graph.capture_end()
    return median_between_events(graph.replay) / CALLS


def on_the_stream(call: Call) -> float:
    """The sampler launches on the default stream, which cannot be captured."""
    call()
    return median_between_events(lambda: [call() for _ in range(CALLS)]) / CALLS


def with_tf32(allowed: bool, way: Callable[..., Tensor], inputs: list[Tensor]) -> Tensor:
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = allowed
    return way(*inputs)


def ours(problem: str, inputs: list[Tensor], operator: str = "") -> Callable[[], Tensor]:
    own, *settings = problem.split()
    return partial(saltern.run, operator or own, *inputs, **dict(setting.split("=") for setting in settings))


def measure(problem: str, family: Family, peers: Peers) -> Times:
    inputs = [each.to(DEVICE) for each in family.random_inputs()]
    expected = ours(problem, inputs)()
    times: Times = {"Saltern": (in_a_graph(ours(problem, inputs)), "")}
    for peer, ways in family.ways(peers).items():
        for way, function in ways.items():
            for tf32 in (False, True) if way == "cuDNN" else (False,):
                call = partial(with_tf32, tf32, function, family.input_sets(peers, inputs)[0])
                assert_same(family.in_saltern_order(call()), expected, 1e-2 if tf32 else 1e-4)
                name = {"torch.compile": "PyTorch"}.get(peer, peer) + " TF32" * tf32
                time = (on_the_stream if peer == "sampler" else in_a_graph)(call)
                times[name] = min(
                    times.get(name, (time, way)), (time, "compiled" if "compile" in peer else way)
                )
    for name, plain in family.yardsticks(DEVICE).items():
        times[name] = in_a_graph(plain), ""
    return times


def measure_with_gradients(problem: str, family: Correlation) -> Times:
    """The forward and both gradients."""
    a, b = (torch.rand(family.shape, device=DEVICE) for _ in range(2))
    grad = torch.rand_like(ours(problem, [a, b])())
    calls = [ours(problem, [a, b]), *(ours(problem, [grad, a, b], name) for name in family.gradients)]
    times: Times = {"Saltern": (in_a_graph(lambda: [call() for call in calls]), "")}
    if "sampler" in family.ways(Peers("cuda", compiled=False, extensions=has_sampler())):
        leaves = [image.detach().requires_grad_() for image in (a, b)]

        @torch.enable_grad()
        def step() -> tuple[Tensor, ...]:
            costs = family.unscaled_sampler(*leaves)
            return torch.autograd.grad(costs, leaves, grad.view(costs.shape))

        for gradient, call in zip(step(), calls[1:], strict=True):
            assert_same(gradient * family.scale, call())
        times["sampler"] = on_the_stream(step), ""
    return times


def has_sampler() -> bool:
    return importlib.util.find_spec("spatial_correlation_sampler") is not None


def measurements(line: str, peers: Peers) -> Iterator[tuple[str, Callable[[], Times]]]:
    """Each table that the workload belongs in, and what times it."""
    _, operator, settings = line.split(maxsplit=2)
    for title, problem in family_of(operator).tables(operator, settings, "cuda").items():
        family = family_for(problem)
        yield title, partial(measure, problem, family, peers)
        if isinstance(family, Correlation):
            yield f"{title} with gradients", partial(measure_with_gradients, problem, family)


def print_table(title: str, rows: dict[str, Times]) -> None:
    """Each peer has its time, and that over Saltern's."""
    peers = [
        peer for peer in dict.fromkeys(peer for times in rows.values() for peer in times) if peer != "Saltern"
    ]
    ratios: dict[str, list[float]] = {peer: [] for peer in peers}
    print(f"{title:50}{'Saltern us':>11}", *(f"{peer + ' us':>24}" for peer in peers))
    for name, times in rows.items():
        cells = []
        for peer in peers:
            if peer in times:
                ratios[peer].append(times[peer][0] / times["Saltern"][0])
            cells.append(f"{times[peer][0]:15.1f}{ratios[peer][-1]:8.2f}x" if peer in times else f"{'-':>24}")
        print(f"  {name:48}{times['Saltern'][0]:11.1f}", *cells, times.get("PyTorch", (0, ""))[1])
    print(
        f"  {'geometric mean':59}", *(f"{statistics.geometric_mean(each):23.2f}x" for each in ratios.values())
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="workload files")
    parser.add_argument("--only", default="", help="just the tables whose titles match this pattern")
    parser.add_argument(
        "--eager", action="store_true", help="leave out torch.compile, which is slow to start"
    )
    options = parser.parse_args()
    torch.set_grad_enabled(False)
    torch.backends.cudnn.benchmark = True
    torch.manual_seed(1)

    peers = Peers("cuda", compiled=not options.eager, extensions=has_sampler())
    lines = [
        line.partition("#")[0].strip() for file in options.files for line in file.read_text().splitlines()
    ]
    tables: dict[str, list[tuple[str, Callable[[], Times]]]] = {}
    for line in filter(None, lines):
        for title, timer in measurements(line, peers):
            tables.setdefault(title, []).append((line.split()[0], timer))
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    for title, timers in tables.items():
        if re.search(options.only, title):
            rows = {}
            for name, timer in timers:
                torch.compiler.reset()
                rows[name] = timer()
            print_table(title, rows)


if __name__ == "__main__":
    main()
