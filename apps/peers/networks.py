"""Time networks' convolutions in sequence, beside ONNX Runtime's time for the whole of each model."""

import argparse
import json
import os
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from network_graphs import NETWORKS, Network

ROOT = Path(__file__).resolve().parents[2]


def time_saltern(file: Path, options: argparse.Namespace, *mode: str) -> list[dict[str, Any]]:
    words = ["bench", "--json", "--file", str(file), "--threads", str(options.threads), *mode]
    output = subprocess.check_output([ROOT / "build/bin/saltern", *words], text=True)
    return [json.loads(line) for line in output.splitlines()]


def time_onnxruntime(model: onnx.ModelProto, options: argparse.Namespace) -> float:
    """The median. The session ends with the turn, so that its threads do not spin during Saltern's."""
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = options.threads
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), settings, providers=["CPUExecutionProvider"]
    )
    inputs = {"image": np.random.default_rng(2).random((1, 3, 224, 224), np.float32)}
    times: list[float] = []
    deadline = time.perf_counter() + options.seconds
    while not times or time.perf_counter() < deadline:
        start = time.perf_counter()
        session.run(None, inputs)
        times.append(1e3 * (time.perf_counter() - start))
    return statistics.median(times)


def time_round(file: Path, model: onnx.ModelProto, options: argparse.Namespace) -> tuple[float, float, float]:
    """The layers each alone, the layers in sequence, and ONNX Runtime's whole model."""
    alone = sum(layer["median_ms"] for layer in time_saltern(file, options, "--seconds", "0.05"))
    in_sequence = time_saltern(file, options, "--sequence", "--seconds", str(options.seconds))
    return alone, in_sequence[0]["sequence_median_ms"], time_onnxruntime(model, options)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench-networks", description=__doc__)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)), help="for both sides")
    parser.add_argument("--rounds", type=int, default=5, help="turns for each side; the least median counts")
    parser.add_argument("--seconds", type=float, default=1, help="the length of a turn")
    options = parser.parse_args()
    if options.threads < 1 or options.rounds < 1:
        parser.error("--threads and --rounds must be at least 1")

    print(f"{'ms':12} each alone  in sequence  ONNX Runtime  ratio")
    for name, add_layers in NETWORKS.items():
        network = Network()
        model = network.with_classifier(add_layers(network))
        file = ROOT / "build" / f"{name}.txt"
        file.write_text(
            "".join(f"layer-{number} {problem}\n" for number, problem in enumerate(network.problems, 1))
        )
        rounds = [time_round(file, model, options) for _ in range(options.rounds)]
        alone, ours, theirs = map(min, zip(*rounds, strict=True))
        print(f"{name:12} {alone:10.2f} {ours:12.2f} {theirs:13.2f} {theirs / ours:5.2f}x", flush=True)
    print(f"ONNX Runtime {onnxruntime.__version__}, {options.threads} threads. The layers are in build/.")


if __name__ == "__main__":
    main()
