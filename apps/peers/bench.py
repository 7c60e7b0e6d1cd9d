"""Time Saltern beside its peers on a workload file. `./dev bench` installs the peers and runs this."""

import argparse
import itertools
import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from convolution import Convolution
from correlation import Correlation
from family import Family, Peers, Way
from lrn import Lrn
from onednn_peer import OnednnLayer, OnednnPeer
from sampling import Deformable, Lookup
from vol2col import Vol2Col
from winograd import Winograd

FAMILIES: dict[str, type[Family]] = {
    "correlation": Correlation,
    "convolution": Convolution,
    "deconvolution": Convolution,
    "correlation_lookup": Lookup,
    "deformable": Deformable,
    "winograd": Winograd,
    "lrn": Lrn,
    "vol2col": Vol2Col,
    "col2vol": Vol2Col,
}

# A way that is this much slower than its peer's best after one round cannot win, and is not timed again.
HOPELESS = 3

# Takes one turn, and gives the least time in milliseconds.
Timer = Callable[[], float]


@dataclass
class Row:
    """A workload's best times, in milliseconds."""

    name: str
    saltern: float = math.inf
    method: str = ""
    gflops: float = 0
    peak: float = 0
    gradients: dict[str, float] = field(default_factory=dict)
    peers: dict[str, dict[str, float]] = field(default_factory=dict)

    def best(self, peer: str) -> tuple[float, str]:
        return min((ms, way) for way, ms in self.peers[peer].items())


def family_of(operator: str) -> type[Family]:
    return FAMILIES.get(operator) or FAMILIES.get(operator.split("_", maxsplit=1)[0], Family)


def family_for(problem: str) -> Family:
    operator, *settings = problem.split()
    if family_of(operator) is Family or (
        operator.startswith(("correlation", "deformable")) and "backward" in operator
    ):
        raise NotImplementedError(f"no peer is set up for {operator}")
    return family_of(operator)(operator, dict(setting.split("=") for setting in settings))


def assert_same(result: torch.Tensor, expected: torch.Tensor, share: float = 1e-4) -> None:
    tolerance = share * float(expected.abs().max())
    torch.testing.assert_close(
        result.reshape(expected.shape).to(expected.device), expected, rtol=0, atol=tolerance
    )


def on_the_next(function: Way, inputs: Iterator[list[torch.Tensor]]) -> torch.Tensor:
    return function(*next(inputs))


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.folder = folder
        self.onednn = OnednnPeer(options.onednn, options.threads, options.cold)

    def saltern(self, command: str, *arguments: str) -> list[dict[str, Any]]:
        where = ["--backend", self.options.backend, "--threads", str(self.options.threads)]
        where += ["--max-isa", self.options.max_isa]
        words = [self.options.saltern, command, *where, *arguments]
        done = subprocess.run(words, stdout=subprocess.PIPE, text=True, check=False)
        if done.returncode != 0:
            sys.exit(done.returncode)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def time_saltern(self, *what: str) -> dict[str, Any]:
        cold = ["--cold"] if self.options.cold else []
        return self.saltern("bench", *what, *cold, "--json", "--seconds", str(self.options.seconds))[0]

    def time_peer(self, call: Callable[[], object]) -> float:
        best, deadline = math.inf, time.perf_counter() + self.options.seconds
        while best == math.inf or time.perf_counter() < deadline:
            start = time.perf_counter()
            call()
            best = min(best, 1e3 * (time.perf_counter() - start))
        return best

    def result_of(self, problem: str, inputs: list[torch.Tensor]) -> torch.Tensor:
        arguments = []
        for index, tensor in enumerate(inputs):
            np.save(self.folder / f"{index}.npy", tensor.numpy())
            arguments += ["-i", str(self.folder / f"{index}.npy")]
        self.saltern("run", problem, *arguments, "-o", str(self.folder / "out.npy"))
        return torch.from_numpy(np.load(self.folder / "out.npy"))

    def onednn_timer(self, layers: list[OnednnLayer], expected: list[torch.Tensor]) -> tuple[str, Timer]:
        way = self.onednn.run(layers, 0)[1]
        for layer, result in zip(layers, expected, strict=True):
            assert_same(layer.result(), result)
        return way, lambda: self.onednn.run(layers, self.options.seconds)[0]

    def peer_timers(self, problem: str) -> dict[tuple[str, str], Timer]:
        """The peers' ways, each checked against Saltern's result, which also warms it up."""
        family = family_for(problem)
        inputs = family.random_inputs()
        expected = self.result_of(problem, inputs)
        timers: dict[tuple[str, str], Timer] = {}
        if self.options.onednn and (arguments := family.onednn_arguments()):
            way, timer = self.onednn_timer([OnednnLayer.saved(arguments, inputs, self.folder)], [expected])
            timers["oneDNN", way] = timer
        # The extensions cannot be limited to an instruction set.
        extensions = self.options.backend == "cpu" and self.options.max_isa == "avx512"
        available = Peers("cpu", not self.options.eager, extensions, cold=self.options.cold)
        for peer, prepared in family.prepared(available, inputs).items():
            for way, (result, again) in prepared.items():
                assert_same(result, expected)
                timers[peer, way] = partial(self.time_peer, again)
        peers = family.ways(available)
        input_sets = itertools.cycle(family.input_sets(available, inputs) if peers else [])
        for peer, ways in peers.items():
            for way, function in ways.items():
                call = partial(on_the_next, function, input_sets)
                assert_same(family.in_saltern_order(call()), expected)
                timers[peer, way] = partial(self.time_peer, call)
        for name, plain in family.yardsticks("cpu").items():
            timers[name, ""] = partial(self.time_peer, plain)
        return timers

    def measure(self, name: str, problem: str) -> Row:
        """Takes turns, so that a busy spell on the machine does not fall on one side."""
        row = Row(name)
        operator, settings = problem.split(maxsplit=1)
        try:
            timers = self.peer_timers(problem)
        except NotImplementedError as reason:
            print(f"{name}: {reason}", file=sys.stderr)
            timers = {}
        for turn in range(self.options.rounds):
            figures = self.time_saltern(problem)
            row.saltern = min(row.saltern, figures["min_ms"])
            row.method = figures["method"]
            row.gflops = max(row.gflops, figures["gflops"])
            row.peak = max(row.peak, figures["peak_gflops"])
            for gradient in family_of(operator).gradients if timers else []:
                ms = self.time_saltern(f"{gradient} {settings}")["min_ms"]
                row.gradients[gradient] = min(ms, row.gradients.get(gradient, math.inf))
            for (peer, way), timer in timers.items():
                times = row.peers.setdefault(peer, {})
                if turn == 0 or times[way] < HOPELESS * min(times.values()):
                    times[way] = min(timer(), times.get(way, math.inf))
        return row

    def measure_sequence(self, problems: list[str]) -> Row:
        """The layers one after another, beside oneDNN's."""
        layers, expected = [], []
        for number, problem in enumerate(problems):
            family = family_for(problem)
            if not self.options.onednn or not (arguments := family.onednn_arguments()):
                raise NotImplementedError(
                    f"a sequence needs oneDNN, and convolutions with layout=nhwc: {problem}"
                )
            inputs = family.random_inputs()
            layers.append(OnednnLayer.saved(arguments, inputs, self.folder / str(number)))
            expected.append(self.result_of(problem, inputs))
        way, timer = self.onednn_timer(layers, expected)
        row = Row(Path(self.options.file).name, peers={"oneDNN": {way: math.inf}})
        for _ in range(self.options.rounds):
            figures = self.time_saltern("--sequence", "--file", self.options.file)
            row.saltern = min(row.saltern, figures["sequence_min_ms"])
            row.peers["oneDNN"][way] = min(row.peers["oneDNN"][way], timer())
        return row


def print_table(title: str, rows: list[Row]) -> None:
    peers = list(dict.fromkeys(peer for row in rows for peer in row.peers))
    peak = max(row.peak for row in rows)
    table = [
        [
            title,
            "method",
            "Saltern ms",
            "of peak",
            "gradients ms" if any(row.gradients for row in rows) else "",
        ]
    ]
    table[0] += [heading for peer in peers for heading in (f"{peer} ms", "ratio")]
    table[0].append(f"{peers[0]}'s best way" if peers else "")
    for row in rows:
        gradients = " / ".join(f"{ms:.3f}" for ms in row.gradients.values())
        cells = [row.name, row.method, f"{row.saltern:.3f}", f"{row.gflops / peak:.0%}", gradients]
        for peer in peers:
            ms = row.best(peer)[0] if peer in row.peers else None
            cells += [f"{ms:.3f}", f"{ms / row.saltern:.2f}x"] if ms else ["-", "-"]
        table.append([*cells, row.best(peers[0])[1] if peers and peers[0] in row.peers else "-"])
    means = ["geometric mean", "", "", "", ""]
    for peer in peers:
        ratios = [row.best(peer)[0] / row.saltern for row in rows if peer in row.peers]
        means += ["", f"{statistics.geometric_mean(ratios):.2f}x"]
    table.append([*means, ""])

    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for first, *middle, last in table:
        print(first.ljust(widths[0]), *map(str.rjust, middle, widths[1:]), last, sep="  ")
    print()


def main() -> None:
    root = Path(__file__).resolve().parent.parent.parent
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("file", nargs="?", default=str(root / "workloads.txt"), help="default: workloads.txt")
    parser.add_argument("--saltern", default=str(root / "build/bin/saltern"), help="the program to time")
    parser.add_argument("--onednn", help="the program that times oneDNN")
    parser.add_argument("--only", default="", help="just the tables whose titles match this pattern")
    parser.add_argument(
        "--max-isa", choices=["avx2", "avx512"], default="avx512", help="for Saltern and oneDNN"
    )
    parser.add_argument(
        "--backend", choices=["cpu", "opencl"], default="cpu", help="for Saltern; bench-gpu has CUDA"
    )
    parser.add_argument(
        "--eager", action="store_true", help="leave out torch.compile, which is slow to start"
    )
    parser.add_argument("--threads", type=int, default=torch.get_num_threads(), help="for both sides")
    parser.add_argument("--rounds", type=int, default=5, help="turns for each side; the best time counts")
    parser.add_argument("--seconds", type=float, default=0.3, help="the length of a turn")
    parser.add_argument("--cold", action="store_true", help="keep each side's weights out of the cache")
    parser.add_argument("--sequence", action="store_true", help="time the file's layers one after another")
    options = parser.parse_args()
    if options.threads < 1 or options.rounds < 1:
        parser.error("--threads and --rounds must be at least 1")
    if options.max_isa == "avx2":
        os.environ["ONEDNN_MAX_CPU_ISA"] = "AVX2"
    torch.set_num_threads(options.threads)
    torch.set_grad_enabled(False)
    torch.manual_seed(1)

    tables: dict[str, list[Row]] = {}
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(options, Path(folder))
        workloads = bench.saltern("bench", "--file", options.file, "--json", "--seconds", "0")
        if options.sequence:
            try:
                row = bench.measure_sequence([workload["problem"] for workload in workloads])
            except NotImplementedError as reason:
                sys.exit(str(reason))
            ms, way = row.best("oneDNN")
            print(
                f"{row.name}: Saltern {row.saltern:.3f} ms, oneDNN {way} {ms:.3f} ms, {ms / row.saltern:.2f}x"
            )
            return
        for number, workload in enumerate(workloads, 1):
            name = workload["name"] or workload["problem"]
            print(f"[{number}/{len(workloads)}] {name}", file=sys.stderr)
            torch.compiler.reset()
            operator, settings = workload["problem"].split(maxsplit=1)
            for title, problem in family_of(operator).tables(operator, settings).items():
                if re.search(options.only, title):
                    tables.setdefault(title, []).append(bench.measure(name, problem))
    for title, rows in tables.items():
        print_table(title, rows)
    peak = max((row.peak for rows in tables.values() for row in rows), default=0)
    print(f"Saltern on {workloads[0]['device']}, PyTorch {torch.__version__} on cpu,", end=" ")
    print(f"{options.threads} threads; measured peak {peak:.0f} GFLOP/s.")


if __name__ == "__main__":
    main()
