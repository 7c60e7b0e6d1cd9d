"""Print the manual's tables of errors against float64: of convolution's methods, and of Winograd's tiles."""

import argparse
import json
import math
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
WAYS = {"Direct": "convolution winograd=false"} | {
    f"F({tile},3)": f"winograd_convolution tile={tile}" for tile in (2, 4, 6)
}


def stored(values: Array, dtype: str) -> Array:
    """As the type holds them, so that only the operator's own error counts."""
    if dtype == "bf16":
        return (values.astype(np.float32).view(np.uint32) & 0xFFFF0000).view(np.float32).astype(np.float64)
    return values.astype(np.float16 if dtype == "f16" else np.float32).astype(np.float64)


@dataclass(frozen=True)
class Program:
    path: str
    folder: Path

    def run(self, *words: str) -> str:
        return subprocess.check_output([self.path, *words], cwd=self.folder, text=True)

    def save_layer(self, image: list[int], weights: list[int], dtype: str = "f32") -> Array:
        """Saves normally distributed tensors, and returns their exact convolution."""
        random = np.random.default_rng(image[1])
        x = stored(random.standard_normal(image), dtype)
        w = stored(random.standard_normal(weights) / math.sqrt(math.prod(weights[1:])), dtype)
        np.save(self.folder / "x.npy", x)
        np.save(self.folder / "w.npy", w)
        patches = np.lib.stride_tricks.sliding_window_view(x, weights[2:], axis=(2, 3))
        result: Array = np.einsum("ncyxij,ocij->noyx", patches, w, optimize=True)
        return result

    def result(self, problem: str, dtype: str = "f32") -> Array:
        self.run("run", problem, f"dtype={dtype}", "-i", "x.npy", "-i", "w.npy", "-o", "y.npy")
        result: Array = np.load(self.folder / "y.npy")
        return result


def print_methods(program: Program) -> None:
    """Each method's worst layer, of those that choose it."""
    kernels = [(size, size) for size in (2, 3, 4, 5, 7)] + [(1, size) for size in (2, 3, 4, 5, 7, 11)]
    layers = [
        (
            channels,
            kernel,
            outputs if kernel[0] > 1 else 1,
            outputs * (1 if kernel[0] > 1 else outputs // 2),
            allowed,
        )
        for kernel in kernels
        for channels in (32, 96, 256, 512)
        for outputs, allowed in ((6, "true"), (8, "true"), (12, "true"), (30, "true"), (12, "false"))
    ]
    problems = [
        f"convolution shape=1x{channels}x{rows + kernel[0] - 1}x{columns + kernel[1] - 1} out_channels=128 "
        f"kernel={kernel[0]},{kernel[1]} winograd={allowed}"
        for channels, kernel, rows, columns, allowed in layers
    ]
    (program.folder / "layers.txt").write_text("\n".join(problems))
    plans = program.run("bench", "--file", "layers.txt", "--json", "--seconds", "0").splitlines()
    worst: dict[str, float] = {}
    for (channels, kernel, rows, columns, _), problem, plan in zip(layers, problems, plans, strict=True):
        expected = program.save_layer(
            [1, channels, rows + kernel[0] - 1, columns + kernel[1] - 1], [128, channels, *kernel]
        )
        error = float(np.abs(program.result(problem) - expected).max() / np.abs(expected).max())
        method = json.loads(plan)["method"]
        worst[method] = max(error, worst.get(method, 0))
    print("| Method | Largest error |\n|---|--:|")
    for method, error in sorted(worst.items(), key=lambda found: found[1]):
        print(f"| `{method}` | {error:.1e} |")


def print_tiles(program: Program) -> None:
    print("| Type | Channels |", " | ".join(WAYS), "|\n|---|--:|" + "--:|" * len(WAYS))
    for dtype in ("f32", "f16", "bf16"):
        for channels in (3, 16, 64, 256, 512) if dtype == "f32" else (3, 512):
            expected = program.save_layer([1, channels, 26, 26], [32, channels, 3, 3], dtype)
            errors = [np.linalg.norm(program.result(problem, dtype) - expected) for problem in WAYS.values()]
            print(
                f"| {dtype} | {channels} |",
                *(f"{error / np.linalg.norm(expected):.1e} |" for error in errors),
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("saltern", type=Path, help="the program")
    with tempfile.TemporaryDirectory() as folder:
        program = Program(str(parser.parse_args().saltern.resolve()), Path(folder))
        print_methods(program)
        print()
        print_tiles(program)


if __name__ == "__main__":
    main()
