"""Each module of saltern.torch beside what it stands in for."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from spatial_correlation_sampler import SpatialCorrelationSampler
from torch import nn
from torch.nn import functional

import saltern.torch as ours


@dataclass
class Pair:
    ours: Callable
    original: Callable
    shapes: list

    def inputs(self):
        dice = torch.Generator().manual_seed(1)
        return [torch.randn(shape, generator=dice).requires_grad_() for shape in self.shapes]


def shifted_products(a, b, shifts):
    """[N, C, shifts, H, W] of a at (y, x) and b at (y + dy, x + dx)."""
    height, width = a.shape[2:]
    moved = [
        functional.pad(b, [abs(dx)] * 2 + [abs(dy)] * 2)[..., abs(dy) + dy :, abs(dx) + dx :]
        for dy, dx in shifts
    ]
    return torch.stack([a * each[..., :height, :width] for each in moved], 2)


def flownet2(a, b, pad_size, kernel_size, max_displacement, stride1, stride2):
    """The original is only for CUDA. Its first window is centred `max_displacement` into the padding."""
    radius, reach = (kernel_size - 1) // 2, max_displacement // stride2 * stride2
    steps = range(-reach, reach + 1, stride2)
    costs = shifted_products(a, b, [(dy, dx) for dy in steps for dx in steps]).mean(1)
    margin = pad_size - max_displacement
    costs = functional.pad(costs, [margin + radius, margin - radius] * 2)
    return functional.avg_pool2d(costs, 2 * radius + 1, stride1, divisor_override=kernel_size**2)


def stereo(left, right, disparities, groups):
    return (
        shifted_products(left, right, [(0, -d) for d in range(disparities)])
        .unflatten(1, (groups, -1))
        .mean(2)
    )


def unfold3d(x, kernel_size, dilation, padding, stride):
    x = functional.pad(x, [side for side in padding[::-1] for _ in range(2)])
    for axis in range(3):
        span = dilation[axis] * (kernel_size[axis] - 1) + 1
        x = x.unfold(2 + axis, span, stride[axis])[..., :: dilation[axis]]
    return x.permute(0, 1, 5, 6, 7, 2, 3, 4).flatten(5).flatten(1, 4)


def fold3d(col, output_size, **windows):
    volume = col.new_zeros(col.shape[0], col.shape[1] // 12, *output_size)
    return torch.func.vjp(partial(unfold3d, **windows), volume)[1](col)[0]


def deconvolutions(axes, shape, *arguments, **keywords):
    torch.manual_seed(1)
    mine, original = (
        getattr(package, f"ConvTranspose{axes}d")(*arguments, **keywords) for package in (ours, nn)
    )
    mine.load_state_dict(original.state_dict())
    return Pair(mine, original, [shape])


def samplers(*arguments):
    return Pair(ours.SpatialCorrelationSampler(*arguments), SpatialCorrelationSampler(*arguments), IMAGES)


def flownets(*arguments):
    return Pair(ours.flownet2.Correlation(*arguments), lambda a, b: flownet2(a, b, *arguments), IMAGES)


def norms(shape, *arguments):
    return Pair(ours.LocalResponseNorm(*arguments), nn.LocalResponseNorm(*arguments), [shape])


IMAGES = [(2, 6, 11, 19)] * 2
WINDOWS = {"kernel_size": (2, 3, 2), "dilation": (1, 2, 3), "padding": (1, 0, 2), "stride": (3, 1, 2)}
PAIRS = {
    "sampler": lambda: samplers(1, 9),
    "sampler-windows": lambda: samplers((3, 2), (5, 4), (2, 1), (1, 2), (1, 2), (2, 3)),
    "mmcv": lambda: Pair(
        ours.mmcv.Correlation(3, 2, 2, 1, 1, 2), SpatialCorrelationSampler(3, 5, 2, 1, 1, 2), IMAGES
    ),
    "flownet2": lambda: flownets(6, 1, 6, 1, 2),
    "flownet2-windows": lambda: flownets(5, 3, 4, 2, 3),
    "flownet2-even": lambda: flownets(2, 4, 3, 1, 1),
    "stereo": lambda: Pair(ours.StereoCostVolume(7, 2), partial(stereo, disparities=7, groups=2), IMAGES),
    "deconvolution-1d": lambda: deconvolutions(1, (2, 6, 19), 6, 4, 3, 2, 1, 2, dilation=3, bias=False),
    "deconvolution-2d": lambda: deconvolutions(2, IMAGES[0], 6, 4, (4, 3), (2, 3), (1, 0), (0, 2), groups=2),
    "deconvolution-3d": lambda: deconvolutions(3, (2, 3, 4, 5, 6), 3, 7, 2, 2),
    "deconvolution-unbatched": lambda: deconvolutions(2, (6, 5, 7), 6, 4, 3),
    "lrn": lambda: norms(IMAGES[0], 5, 0.9),
    "lrn-even": lambda: norms((2, 7, 19), 4, 0.9, 0.6, 2.0),
    "lrn-4d": lambda: norms((2, 5, 2, 3, 4, 5), 3, 0.9),
    "unfold3d": lambda: Pair(
        partial(ours.unfold3d, **WINDOWS), partial(unfold3d, **WINDOWS), [(2, 3, 6, 7, 9)]
    ),
    "fold3d": lambda: Pair(
        *(partial(fold, output_size=(6, 7, 9), **WINDOWS) for fold in (ours.fold3d, fold3d)), [(2, 36, 45)]
    ),
}


def results(function, inputs):
    """The output, and the gradients of the inputs and of any parameters."""
    output = function(*inputs)
    weights = torch.randn(output.shape, generator=torch.Generator().manual_seed(2)).to(output)
    parameters = function.parameters() if isinstance(function, nn.Module) else []
    return output, *torch.autograd.grad(output, [*inputs, *parameters], weights)


def assert_match(actual, expected, share=1e-5):
    for one, other in zip(actual, expected, strict=True):
        torch.testing.assert_close(
            one, other, rtol=0, atol=share * other.abs().max().item(), check_dtype=False
        )
