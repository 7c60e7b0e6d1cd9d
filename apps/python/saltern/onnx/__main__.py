"""Say who would run each of a model's layers, and time the model with and without Saltern."""

import argparse
import csv
import statistics
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy
import onnxruntime
from numpy.typing import NDArray

from saltern._table import print_table
from saltern.onnx import session
from saltern.onnx._inputs import Feed, feed_for

_SECONDS = 6
_MOST_TURNS = 50
_ONLY_FATAL_MESSAGES = 4


def _named_shape(text: str) -> tuple[str, list[int]]:
    name, _, shape = text.rpartition("=")
    extents = shape.lower().replace(",", "x").split("x")
    if not name or not all(each.strip().isdecimal() for each in extents):
        raise argparse.ArgumentTypeError(f"{text!r} must be as in image=1x3x224x224")
    return name, [int(each) for each in extents]


def _settings(threads: int) -> onnxruntime.SessionOptions:
    onnxruntime.set_seed(1)  # Both sessions then draw the same noise.
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = threads
    settings.log_severity_level = _ONLY_FATAL_MESSAGES  # It would log each error as well as raise it.
    # Otherwise each session's threads would spin during the other's turn.
    settings.add_session_config_entry("session.force_spinning_stop", "1")
    return settings


def _printable(text: str) -> str:
    return text if text.isprintable() else repr(text)


def _print_layers(report: Path) -> None:
    with report.open(newline="", encoding="utf-8", errors="replace") as file:
        _, *layers = csv.reader(file)
    rows = [
        [*map(_printable, [*cells, reason or "it is faster on layers of this kind"])]
        for *cells, reason in layers
    ]
    print_table([["Layer", "Type", "Weights", "Runs in", "Method", "Why"], *rows])
    taken = sum(not reason for *_, reason in layers)
    print(f"\nSaltern runs {taken} of {len(layers)} layers.")


def _milliseconds(calls: Sequence[Callable[[], object]]) -> list[float]:
    """The median of each, over turns that alternate."""
    times: list[list[float]] = [[] for _ in calls]
    deadline = time.perf_counter() + _SECONDS
    while not times[0] or (time.perf_counter() < deadline and len(times[0]) < _MOST_TURNS):
        for call, own in zip(calls, times, strict=True):
            start = time.perf_counter()
            call()
            own.append(time.perf_counter() - start)
    return [1e3 * statistics.median(own) for own in times]


def _difference(theirs: object, ours: NDArray[Any]) -> str:
    if not isinstance(theirs, numpy.ndarray) or theirs.dtype.kind not in "biuf":
        return "not compared, since it is no tensor of numbers"
    if theirs.shape != ours.shape:
        return f"its shape is {list(ours.shape)}, and {list(theirs.shape)} without Saltern"
    differ = (theirs != ours) & ~(numpy.isnan(theirs) & numpy.isnan(ours))
    largest = numpy.abs(theirs[differ].astype(float) - ours[differ]).max(initial=0)
    scale = numpy.abs(theirs[numpy.isfinite(theirs)].astype(float)).max(initial=0)
    return f"{largest:.2g}, in values up to {scale:.3g}"


def _read_inputs(file: Path | None) -> Feed:
    if file is None:
        return {}
    try:
        with file.open("rb") as opened, numpy.lib.npyio.NpzFile(opened) as arrays:
            return dict(arrays)
    except zipfile.BadZipFile as error:
        raise ValueError(f"--inputs {file} is not as numpy.savez writes it") from error


def _compare(options: argparse.Namespace) -> None:
    theirs = onnxruntime.InferenceSession(
        options.model, _settings(options.threads), ["CPUExecutionProvider"], enable_fallback=False
    )
    feed = feed_for(
        theirs.get_inputs(),
        theirs.get_overridable_initializers(),
        _read_inputs(options.inputs),
        dict(options.shape),
    )
    with tempfile.TemporaryDirectory() as folder:
        ours = session(
            options.model, _settings(options.threads), take=options.take, report=Path(folder, "layers.csv")
        )
        _print_layers(Path(folder, "layers.csv"))
    shapes = ", ".join(
        f"{_printable(name)}={'x'.join(map(str, each.shape)) or 'scalar'}" for name, each in feed.items()
    )
    print("Inputs:", shapes, flush=True)
    try:
        expected = theirs.run(None, feed)
    except Exception as error:
        raise ValueError(
            f"it does not run on {shapes}; give others with --shape or --inputs: {error}"
        ) from error
    actual = ours.run(None, feed)
    before, after = _milliseconds([partial(each.run, None, feed) for each in (theirs, ours)])
    print(
        f"Whole model: {before:.2f} ms in ONNX Runtime alone,"
        f" and {after:.2f} ms with Saltern ({before / after:.2f}x)."
    )
    for port, *results in zip(theirs.get_outputs(), expected, actual, strict=True):
        print(f"Largest difference in {_printable(port.name)}: {_difference(*results)}.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m saltern.onnx", description=__doc__)
    parser.add_argument("model", type=Path, metavar="MODEL.onnx")
    parser.add_argument(
        "--shape",
        type=_named_shape,
        action="append",
        default=[],
        metavar="INPUT=1x3x224x224",
        help="once for each input",
    )
    parser.add_argument(
        "--inputs",
        type=Path,
        metavar="FILE.npz",
        help="arrays by their inputs' names; the others are made up",
    )
    parser.add_argument(
        "--threads", type=int, default=0, help="for both sides; ONNX Runtime's choice by default"
    )
    parser.add_argument(
        "--take", choices=["faster", "all"], default="faster", help="which layers Saltern runs"
    )
    options = parser.parse_args()
    if not 0 <= options.threads <= 1024:
        parser.error(f"--threads {options.threads} must be from 0 to 1024")
    try:
        _compare(options)
    except BrokenPipeError:
        sys.exit(1)
    except Exception as error:  # ONNX Runtime's errors have no common base.
        parser.exit(2, f"{_printable(str(options.model))}: {_printable(' '.join(str(error).split()))}\n")


if __name__ == "__main__":
    main()
