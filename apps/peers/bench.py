"""Time Saltern beside its peers on a workload file. `./dev bench` installs the peers and runs this."""

import argparse
import json
import math
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from correlation import Correlation

FAMILIES = {"correlation": Correlation}
GRADIENTS = {"correlation": ["correlation_backward_data1", "correlation_backward_data2"]}

# A way that is this much slower than its peer's best after one round cannot win, and is not timed again.
HOPELESS = 3


@dataclass
class Row:
    """A workload's best times, in milliseconds."""

    name: str
    saltern: float = math.inf
    gflops: float = 0
    peak: float = 0
    gradients: dict[str, float] = field(default_factory=dict)
    peers: dict[str, dict[str, float]] = field(default_factory=dict)

    def best(self, peer: str) -> tuple[float, str]:
        return min((ms, way) for way, ms in self.peers[peer].items())


def with_tf32(allowed: bool, function: Callable[..., torch.Tensor], *inputs: torch.Tensor) -> torch.Tensor:
    """For cuBLAS and cuDNN both."""
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = allowed
    return function(*inputs)


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        # PyTorch has no OpenCL back end.
        self.device = "cuda" if options.backend == "cuda" else "cpu"

    def saltern(self, command: str, *arguments: str) -> list[dict[str, Any]]:
        where = ["--backend", self.options.backend, "--threads", str(self.options.threads)]
        words = [self.options.saltern, command, *where, *arguments]
        done = subprocess.run(words, stdout=subprocess.PIPE, text=True, check=False)
        if done.returncode != 0:
            sys.exit(done.returncode)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def time_saltern(self, problem: str) -> dict[str, Any]:
        return self.saltern("bench", problem, "--json", "--seconds", str(self.options.seconds))[0]

    def time_peer(self, call: Callable[[], torch.Tensor]) -> float:
        best, deadline = math.inf, time.perf_counter() + self.options.seconds
        while best == math.inf or time.perf_counter() < deadline:
            start = time.perf_counter()
            call()
            if self.device == "cuda":
                torch.cuda.synchronize()
            best = min(best, 1e3 * (time.perf_counter() - start))
        return best

    def result_of(self, problem: str, inputs: list[torch.Tensor]) -> torch.Tensor:
        with tempfile.TemporaryDirectory() as folder:
            arguments = []
            for index, tensor in enumerate(inputs):
                np.save(f"{folder}/{index}.npy", tensor.numpy())
                arguments += ["-i", f"{folder}/{index}.npy"]
            self.saltern("run", problem, *arguments, "-o", f"{folder}/out.npy")
            return torch.from_numpy(np.load(f"{folder}/out.npy"))

    def peer_calls(self, problem: str) -> dict[tuple[str, str], Callable[[], torch.Tensor]]:
        """The peers' ways, each checked against Saltern's result, which also warms it up."""
        operator, *settings = problem.split()
        if operator not in FAMILIES:
            raise NotImplementedError(f"no peer is set up for {operator}")
        family = FAMILIES[operator](dict(setting.split("=") for setting in settings))
        inputs = [torch.rand(shape) * 2 - 1 for shape in family.input_shapes]
        expected = self.result_of(problem, inputs)
        calls: dict[tuple[str, str], Callable[[], torch.Tensor]] = {}
        inputs = [tensor.to(self.device) for tensor in inputs]
        peers = family.ways(compiled=not self.options.eager, extension=self.options.backend == "cpu")
        if self.device == "cuda":
            peers["PyTorch TF32"] = peers["PyTorch"]
        for peer, ways in peers.items():
            for way, function in ways.items():
                tf32 = peer.endswith("TF32")
                calls[peer, way] = partial(with_tf32, tf32, function, *inputs)
                result = family.in_saltern_order(calls[peer, way]()).reshape(expected.shape).cpu()
                tolerance = (1e-2 if tf32 else 1e-4) * float(expected.abs().max())
                torch.testing.assert_close(result, expected, rtol=0, atol=tolerance)
        return calls

    def measure(self, name: str, problem: str) -> Row:
        """Takes turns, so that a busy spell on the machine does not fall on one side."""
        row = Row(name)
        operator, settings = problem.split(maxsplit=1)
        try:
            calls = self.peer_calls(problem)
        except NotImplementedError as reason:
            print(f"{name}: {reason}", file=sys.stderr)
            calls = {}
        for turn in range(self.options.rounds):
            figures = self.time_saltern(problem)
            row.saltern = min(row.saltern, figures["min_ms"])
            row.gflops = max(row.gflops, figures["gflops"])
            row.peak = max(row.peak, figures["peak_gflops"])
            for gradient in GRADIENTS.get(operator, []) if "activation" not in settings else []:
                ms = self.time_saltern(f"{gradient} {settings}")["min_ms"]
                row.gradients[gradient] = min(ms, row.gradients.get(gradient, math.inf))
            for (peer, way), call in calls.items():
                times = row.peers.setdefault(peer, {})
                if turn == 0 or times[way] < HOPELESS * min(times.values()):
                    times[way] = min(self.time_peer(call), times.get(way, math.inf))
        return row


def print_table(rows: list[Row], devices: str) -> None:
    peers = list(dict.fromkeys(peer for row in rows for peer in row.peers))
    peak = max(row.peak for row in rows)
    table = [["layer", "Saltern ms", "of peak", "gradients ms"]]
    table[0] += [heading for peer in peers for heading in (f"{peer} ms", "ratio")] + ["PyTorch's best way"]
    for row in rows:
        gradients = " / ".join(f"{ms:.3f}" for ms in row.gradients.values())
        cells = [row.name, f"{row.saltern:.3f}", f"{row.gflops / peak:.0%}", gradients]
        for peer in peers:
            ms = row.best(peer)[0] if peer in row.peers else None
            cells += [f"{ms:.2f}", f"{ms / row.saltern:.1f}x"] if ms else ["-", "-"]
        table.append([*cells, row.best("PyTorch")[1] if row.peers else "-"])
    means = ["geometric mean", "", "", ""]
    for peer in peers:
        ratios = [row.best(peer)[0] / row.saltern for row in rows if peer in row.peers]
        means += ["", f"{statistics.geometric_mean(ratios):.1f}x"]
    table.append([*means, ""])

    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for first, *middle, last in table:
        print(first.ljust(widths[0]), *map(str.rjust, middle, widths[1:]), last, sep="  ")
    print(f"\n{devices}; measured peak {peak:.0f} GFLOP/s.")


def main() -> None:
    root = Path(__file__).resolve().parent.parent.parent
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("file", nargs="?", default=str(root / "workloads.txt"), help="default: workloads.txt")
    parser.add_argument("--saltern", default=str(root / "build/bin/saltern"), help="the program to time")
    parser.add_argument("--backend", choices=["cpu", "cuda", "opencl"], default="cpu")
    parser.add_argument(
        "--eager", action="store_true", help="leave out torch.compile, which is slow to start"
    )
    parser.add_argument("--threads", type=int, default=torch.get_num_threads(), help="for both sides")
    parser.add_argument("--rounds", type=int, default=5, help="turns for each side; the best time counts")
    parser.add_argument("--seconds", type=float, default=0.3, help="the length of a turn")
    options = parser.parse_args()
    if options.threads < 1 or options.rounds < 1:
        parser.error("--threads and --rounds must be at least 1")
    torch.set_num_threads(options.threads)
    torch.set_grad_enabled(False)
    torch.backends.cudnn.benchmark = True
    torch.manual_seed(1)

    bench = Bench(options)
    workloads = bench.saltern("bench", "--file", options.file, "--json", "--seconds", "0")
    rows = []
    for number, workload in enumerate(workloads, 1):
        name = workload["name"] or workload["problem"]
        print(f"[{number}/{len(workloads)}] {name}", file=sys.stderr)
        torch.compiler.reset()
        rows.append(bench.measure(name, workload["problem"]))
    peer_device = torch.cuda.get_device_name() if bench.device == "cuda" else "cpu"
    devices = f"Saltern on {workloads[0]['device']}, PyTorch {torch.__version__} on {peer_device}"
    print_table(rows, f"{devices}, {options.threads} threads")


if __name__ == "__main__":
    main()
