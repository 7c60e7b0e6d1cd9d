"""Print the relative L2 error of each Winograd tile and of the direct convolution, against float64."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
WAYS = {"Direct": "convolution"} | {f"F({tile},3)": f"winograd_convolution tile={tile}" for tile in (2, 4, 6)}


def stored(values: Array, dtype: str) -> Array:
    """As the type holds them, so that only the operator's own error counts."""
    if dtype == "bf16":
        return (values.astype(np.float32).view(np.uint32) & 0xFFFF0000).view(np.float32).astype(np.float64)
    return values.astype(np.float16 if dtype == "f16" else np.float32).astype(np.float64)


def errors(saltern: str, dtype: str, channels: int, folder: Path) -> list[float]:
    random = np.random.default_rng(channels)
    x = stored(random.standard_normal((1, channels, 26, 26)), dtype)
    weights = stored(random.standard_normal((32, channels, 3, 3)) / np.sqrt(9 * channels), dtype)
    patches = np.lib.stride_tricks.sliding_window_view(x, (3, 3), axis=(2, 3))
    expected = np.einsum("ncyxij,ocij->noyx", patches, weights, optimize=True)
    np.save(folder / "x.npy", x)
    np.save(folder / "w.npy", weights)
    found = []
    for problem in WAYS.values():
        words = [saltern, "run", problem, f"dtype={dtype}", "-i", "x.npy", "-i", "w.npy", "-o", "y.npy"]
        subprocess.run(words, cwd=folder, check=True)
        found.append(float(np.linalg.norm(np.load(folder / "y.npy") - expected) / np.linalg.norm(expected)))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("saltern", type=Path, help="the program")
    saltern = str(parser.parse_args().saltern.resolve())
    print("| Type | Channels |", " | ".join(WAYS), "|\n|---|--:|" + "--:|" * len(WAYS))
    with tempfile.TemporaryDirectory() as folder:
        for dtype in ("f32", "f16", "bf16"):
            for channels in (3, 16, 64, 256, 512) if dtype == "f32" else (3, 512):
                cells = [f"{error:.1e}" for error in errors(saltern, dtype, channels, Path(folder))]
                print(f"| {dtype} | {channels} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
