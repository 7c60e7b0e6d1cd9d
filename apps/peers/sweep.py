"""Look for speed cliffs on random problems, or with --growth, at ten times the workloads' size."""

import argparse
import json
import math
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from bench import family_for
from family import Peers
from random_layers import FAMILIES, random_problems

ROOT = Path(__file__).resolve().parents[2]
Figures = dict[str, Any]


def time_saltern(problems: list[str], seconds: float) -> list[Figures]:
    with tempfile.NamedTemporaryFile("w") as file:
        print(*problems, sep="\n", file=file, flush=True)
        words = ["bench", "--json", "--file", file.name, "--seconds", str(seconds)]
        output = subprocess.check_output([ROOT / "build/bin/saltern", *words], text=True)
    return [json.loads(line) for line in output.splitlines()]


def pytorch_calls(problem: str) -> list[Callable[[], object]]:
    try:
        family = family_for(problem)
    except NotImplementedError:
        return []
    ways = family.ways(Peers("cpu", compiled=False, extensions=False, onednn=False)).get("PyTorch", {})
    inputs = [torch.rand(shape) for shape in family.input_shapes] if ways else []
    return [partial(way, *inputs) for way in ways.values()]


def time_pytorch(problem: str, to_beat: float) -> float:
    """Its best way's least time. One that is far behind after its first call gets no more."""
    best = math.inf
    for call in pytorch_calls(problem):
        for _ in range(5):
            start = time.perf_counter()
            call()
            ms = 1e3 * (time.perf_counter() - start)
            best = min(best, ms)
            if ms > 20 * to_beat:
                break
    return best


def sweep(problems: list[str]) -> list[Figures]:
    rows = time_saltern(problems, 0.02)
    for row in rows:
        row["pytorch_ms"] = time_pytorch(row["problem"], row["min_ms"])
    # On a shared machine, a loss has to show again.
    for _ in range(2):
        losers = [row for row in rows if row["pytorch_ms"] < row["min_ms"]]
        for row, again in zip(
            losers, time_saltern([row["problem"] for row in losers], 0.05) if losers else [], strict=True
        ):
            row.update(min(row, again, key=lambda figures: figures["min_ms"]))
            row["pytorch_ms"] = min(row["pytorch_ms"], time_pytorch(row["problem"], row["min_ms"]))
    return rows


def report(family: str, rows: list[Figures]) -> None:
    def show(title: str, chosen: list[Figures]) -> None:
        print(title)
        for row in chosen:
            ratio = f"{row['pytorch_ms'] / row['min_ms']:.2f}x" if row["pytorch_ms"] < math.inf else "-"
            figures = f"{row['roofline']:4.0%} {row['min_ms']:8.2f} ms {ratio:>7}"
            print(f"  {figures}  {row['problem']}  ({row['implementation']})")

    paired = [row for row in rows if row["pytorch_ms"] < math.inf]
    losers = sorted(
        (row for row in paired if row["pytorch_ms"] < row["min_ms"]),
        key=lambda row: row["pytorch_ms"] / row["min_ms"],
    )
    mean = (
        statistics.geometric_mean(row["pytorch_ms"] / row["min_ms"] for row in paired) if paired else math.nan
    )
    print(
        f"{family}: median {statistics.median(row['roofline'] for row in rows):.0%} of the roofline;", end=" "
    )
    print(f"{mean:.2f}x PyTorch on the {len(paired)} that it has, and slower on {len(losers)}")
    show("lowest shares of the roofline", sorted(rows, key=lambda row: row["roofline"])[:10])
    show("slower than PyTorch", losers)
    print(flush=True)


def tenfold(problem: str) -> str:
    """Along the first spatial axis, since a larger batch would be too easy."""
    return re.sub(r"(shape=\d+x\d+x)(\d+)", lambda found: f"{found[1]}{10 * int(found[2])}", problem)


def growth() -> None:
    lines = [
        line for line in (ROOT / "workloads.txt").read_text().splitlines() if line.partition("#")[0].strip()
    ]
    rows = time_saltern([variant for line in lines for variant in (line, tenfold(line))], 0.1)
    print(f"{'growth of':16} arithmetic      time   scratch")
    for small, large in zip(rows[::2], rows[1::2], strict=True):
        unit = "gflops" if small["gflops"] > 0 else "gbps"
        work = large[unit] * large["min_ms"] / (small[unit] * small["min_ms"])
        ratios = (work, *(large[key] / small[key] for key in ("min_ms", "scratch_bytes")))
        print(f"{small['name']:17}", *(f"{ratio:8.1f}x" for ratio in ratios))


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev sweep", description=__doc__)
    parser.add_argument("--growth", action="store_true")
    parser.add_argument("--only", default="", help="just the families that match this pattern")
    parser.add_argument("--count", type=int, default=200, help="problems for each family")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.count < 1:
        parser.error("--count must be at least 1")
    torch.set_grad_enabled(False)
    if options.growth:
        growth()
        return
    for family in FAMILIES:
        if re.search(options.only, family.__name__):
            report(family.__name__, sweep(random_problems(family, options.count, options.seed)))


if __name__ == "__main__":
    main()
