"""Time whole ONNX models in ONNX Runtime, with and without Saltern."""

import argparse
import csv
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy
import onnxruntime
import timm
import torch
from huggingface_hub import hf_hub_download
from model_zoo import MODELS, Example, classifier
from models import median_ms
from numpy.typing import NDArray
from sampling_modules import as_a_model

import saltern.onnx
import saltern.torch

Feeds = list[dict[str, NDArray[Any]]]
Case = tuple[Path, Feeds]

# More lengths than a session keeps plans for, so that every call has a new shape.
SENTENCES = range(20, 140, 8)


def piper() -> Case:
    voice = hf_hub_download("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx")
    feeds: Feeds = []
    for count in SENTENCES:
        phonemes = numpy.random.default_rng(count).integers(14, 70, count)
        ids = numpy.array([[1, 0, *numpy.stack([phonemes, 0 * phonemes], 1).flat, 2]])
        feeds.append(
            {
                "input": ids,
                "input_lengths": numpy.array([ids.size]),
                "scales": numpy.array([0, 1, 0], numpy.float32),
            }
        )
    return Path(voice), feeds


def kokoro() -> Case:
    random = numpy.random.default_rng(1)
    settings = {
        "style": 0.1 * random.standard_normal((1, 256), numpy.float32),
        "speed": numpy.ones(1, numpy.float32),
    }
    model = hf_hub_download("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model.onnx")
    return Path(model), [{"input_ids": random.integers(1, 150, (1, count)), **settings} for count in (30, 60)]


VOICES = {"Piper": piper, "Kokoro": kokoro}


def example_of(name: str) -> Example:
    if name.startswith("deformable/"):
        return as_a_model(name.removeprefix("deformable/"))
    if name.startswith("timm/"):
        model = timm.create_model(name.removeprefix("timm/"))
        return model, (torch.rand(1, *timm.get_pretrained_cfg(name.removeprefix("timm/")).input_size),)  # type: ignore[union-attr]
    return MODELS[name]() if name in MODELS else classifier(name)


def exported(name: str, folder: Path) -> Case:
    torch.manual_seed(1)
    model, inputs = example_of(name)
    # Only `optimize` can swap a correlation's extension for one that exports.
    names = [f"x{index}" for index in range(len(inputs))]
    torch.onnx.export(
        saltern.torch.optimize(model.eval()), inputs, folder / "model.onnx", input_names=names, verbose=False
    )
    return folder / "model.onnx", [{name: each.numpy() for name, each in zip(names, inputs, strict=True)}]


def opened(make: Callable[..., Any], case: Case, threads: int) -> tuple[Callable[[], list[Any]], str]:
    """A call that runs all the feeds, and the seconds to open the session and then to run the first."""
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = threads
    # Otherwise each session's threads would spin during the other's turn.
    settings.add_session_config_entry("session.force_spinning_stop", "1")
    file, feeds = case
    start = time.perf_counter()
    session = make(file, settings)
    ready = time.perf_counter()
    session.run(None, feeds[0])
    return lambda: [
        session.run(None, feed)[0] for feed in feeds
    ], f"{ready - start:.2f} + {time.perf_counter() - ready:.2f}"


def print_row(name: str, *cells: str) -> None:
    print(f"{name:28}", *(f"{cell:>12}" for cell in cells), flush=True)


def race(name: str, case: Case, report: Path, options: argparse.Namespace) -> float:
    """Prints a row, and returns the median of the ratios between neighbouring turns."""
    case[0].read_bytes()  # Otherwise only the first side would wait for the disk.
    theirs, their_start = opened(
        partial(onnxruntime.InferenceSession, providers=["CPUExecutionProvider"]), case, options.threads
    )
    ours, our_start = opened(
        partial(saltern.onnx.session, take=options.take, report=report), case, options.threads
    )
    difference = max(abs(a - b).max() / abs(a).max() for a, b in zip(theirs(), ours(), strict=True))
    turns: list[list[float]] = []
    deadline = time.perf_counter() + options.seconds
    while len(turns) < 5 or time.perf_counter() < deadline:
        turns.append([median_ms(call, 0.05) / len(case[1]) for call in (theirs, ours)])
    before = statistics.median(turn[0] for turn in turns)
    ratio = statistics.median(turn[0] / turn[1] for turn in turns)
    with report.open(newline="") as file:
        runners = [row["runner"] for row in csv.DictReader(file)]
    taken = f"{runners.count('Saltern')}/{len(runners)}"
    print_row(
        name,
        f"{before:.2f}",
        f"{before / ratio:.2f}",
        f"{ratio:.2f}x",
        taken,
        f"{difference:.0e}",
        their_start,
        our_start,
    )
    return ratio


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench-onnx", description=__doc__)
    parser.add_argument(
        "models",
        nargs="*",
        help=f"of {', '.join([*MODELS, *VOICES])}, torchvision's classifiers, timm/NAME, "
        "or deformable/NAME for a layer of bench-sampling",
    )
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)), help="for both sides")
    parser.add_argument("--seconds", type=float, default=5, help="the least time for each model's turns")
    parser.add_argument(
        "--take", choices=["faster", "all"], default="faster", help="which layers Saltern runs"
    )
    options = parser.parse_args()
    if options.threads < 1 or options.seconds <= 0:
        parser.error("--threads and --seconds must be above 0")

    print_row(
        "", "ms alone", "with Saltern", "speed-up", "layers", "difference", "start alone", "with Saltern"
    )
    ratios = []
    for name in options.models or [*MODELS, *VOICES]:
        with tempfile.TemporaryDirectory() as folder:
            case = VOICES[name]() if name in VOICES else exported(name, Path(folder))
            ratios.append(race(name, case, Path(folder, "layers.csv"), options))
    print_row("geometric mean", "", "", f"{statistics.geometric_mean(ratios):.2f}x")


if __name__ == "__main__":
    main()
