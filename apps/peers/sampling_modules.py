"""Time the drop-ins for deformable convolution and RAFT's look-up beside torchvision's, in PyTorch."""

import argparse
import copy
import math
import multiprocessing
import re
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import torch
import torchvision
from bench import assert_same, family_for
from sampling import Deformable, coordinates, flow_with_edges
from torch import Tensor, nn
from torchvision.models.optical_flow import raft

import saltern.torch
from saltern._table import print_table

LAYERS = {
    "centernet-2": "shape=1x64x128x128 out_channels=64",
    "centernet-4": "shape=1x256x32x32 out_channels=256",
    "basicvsr": "shape=1x128x64x112 out_channels=64 offset_groups=16",
    "edvr": "shape=5x64x64x64 out_channels=64 offset_groups=8",
    "resnet-3": "shape=1x128x100x168 out_channels=128",
    "resnet-4-down": "shape=1x256x100x168 out_channels=256 stride=2",
    "resnet-5": "shape=1x512x25x42 out_channels=512",
    "resnet-5-small": "shape=1x512x7x7 out_channels=512",
    "resnext-3": "shape=2x256x28x28 out_channels=256 groups=32",
}
#: The sizes of the images, whose features are an eighth as high and wide.
IMAGES = {"Sintel": (440, 1024), "KITTI": (376, 1248), "720p": (720, 1280), "1080p": (1080, 1920)}
ITERATIONS = 12
Call = Callable[[], object]


def best_times(device: str, rounds: int, *calls: Call) -> list[float]:
    """In milliseconds. The calls take turns, so that a busy spell does not fall on one of them."""
    best = [math.inf] * len(calls)
    for index, call in list(enumerate(calls)) * rounds:
        deadline = time.perf_counter() + 0.1
        while (start := time.perf_counter()) < deadline:
            call()
            torch.get_device_module(device).synchronize()
            best[index] = min(best[index], 1e3 * (time.perf_counter() - start))
    return best


@torch.enable_grad()
def training_step(forward: Callable[..., Tensor], inputs: list[Tensor], grad: Tensor) -> tuple[Tensor, ...]:
    leaves = [each.detach().requires_grad_() for each in inputs]
    return torch.autograd.grad(forward(*leaves), leaves, grad)


def layer_named(name: str) -> Deformable:
    layer = family_for(f"deformable_convolution {LAYERS[name]} kernel=3 padding=1 mask=true")
    assert isinstance(layer, Deformable)
    return layer


def as_a_model(name: str) -> tuple[nn.Module, tuple[Tensor, ...]]:
    layer = layer_named(name)
    x, offset, weights, mask = layer.random_inputs()
    module = torchvision.ops.DeformConv2d(
        x.shape[1], len(weights), 3, groups=layer.groups, bias=False, **layer.windows
    )
    return module, (x, offset, mask)


def time_layer(layer: Deformable, device: str, rounds: int) -> list[float]:
    inputs = [each.to(device) for each in layer.random_inputs()]
    ours, theirs = (partial(layer.by, package) for package in (saltern.torch, torchvision.ops))
    assert_same(result := ours(*inputs), theirs(*inputs))
    forward = [partial(way, *inputs) for way in (ours, theirs)]
    training = [partial(training_step, way, inputs, torch.rand_like(result)) for way in (ours, theirs)]
    return best_times(device, rounds, *forward, *training, partial(layer.convolve, inputs[0], inputs[2]))


def look_ups(block: nn.Module, a: Tensor, b: Tensor, steps: list[Tensor]) -> Tensor:
    block.build_pyramid(a, b)  # type: ignore[operator]
    for coords in steps:
        samples: Tensor = block.index_pyramid(coords)  # type: ignore[operator]
    return samples


def both_look_ups(size: tuple[int, int], device: str) -> Iterator[Callable[[], Tensor]]:
    """Saltern's and then torchvision's. The flow comes nearer to its final one with each iteration."""
    torch.manual_seed(1)
    a, b = torch.randn(2, 1, 256, size[0] // 8, size[1] // 8)
    flow = flow_with_edges(a)
    steps = [coordinates(a, flow * (1 - 0.5**step)).to(device) for step in range(1, ITERATIONS + 1)]
    for block in (saltern.torch.optimize(raft.CorrBlock()), raft.CorrBlock()):
        # A copy of the block lets its volume go after each call.
        yield partial(lambda block: look_ups(copy.copy(block), a.to(device), b.to(device), steps), block)


def peak_megabytes(size: tuple[int, int], side: int) -> float:
    """How far the look-ups raise this process's resident memory. It must be a new process."""

    def kilobytes(field: str) -> int:
        return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])

    call = list(both_look_ups(size, "cpu"))[side]
    before = kilobytes("VmRSS")
    call()
    return (kilobytes("VmHWM") - before) * 1024 / 1e6


def beside(ours: float, theirs: float) -> list[str]:
    return [f"{ours:.2f}", f"{theirs:.1f}", f"{theirs / ours:.1f}x"]


def layers_table(device: str, rounds: int) -> None:
    theirs_and_ratio = "torchvision ms", "Speed-up"
    rows = [["Layer", "Forward ms", *theirs_and_ratio, "Training ms", *theirs_and_ratio, "Over plain"]]
    ratios = []
    for name in LAYERS:
        forward, theirs, step, their_step, plain = time_layer(layer_named(name), device, rounds)
        ratios.append((theirs / forward, their_step / step, forward / plain))
        compared = *beside(forward, theirs), *beside(step, their_step)
        rows.append([name, *compared, f"{forward / plain:.2f}x"])
    means = [f"{statistics.geometric_mean(column):.2f}x" for column in zip(*ratios, strict=True)]
    print_table([*rows, ["Geometric mean", "", "", means[0], "", "", *means[1:]]], numbers=range(1, 8))


def images_table(device: str, rounds: int) -> None:
    rows = [[f"{ITERATIONS} look-ups", "ms", "torchvision ms", "Speed-up", "MB", "torchvision MB"]]
    ratios = []
    for name, size in IMAGES.items():
        ours, theirs = both_look_ups(size, device)
        assert_same(ours(), theirs())
        mine, their = best_times(device, rounds, ours, theirs)
        ratios.append(their / mine)
        rows.append([name, *beside(mine, their), "-", "-"])
        if device == "cpu":
            with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
                rows[-1][-2:] = [f"{pool.apply(peak_megabytes, (size, side)):.0f}" for side in (0, 1)]
    print_table(
        [*rows, ["Geometric mean", "", "", f"{statistics.geometric_mean(ratios):.2f}x", "", ""]],
        numbers=range(1, 6),
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench-sampling", description=__doc__)
    parser.add_argument("--only", choices=["deformable", "lookup"], help="just one of the two tables")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--rounds", type=int, default=3, help="turns for each side; the best time counts")
    options = parser.parse_args()
    torch.set_grad_enabled(False)
    torch.manual_seed(1)
    for name, table in (("deformable", layers_table), ("lookup", images_table)):
        if options.only in (None, name):
            table(options.device, options.rounds)
            print()
    print(f"torchvision {torchvision.__version__} on {options.device}, {torch.get_num_threads()} threads.")


if __name__ == "__main__":
    main()
