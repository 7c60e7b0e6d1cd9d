"""In place of torch.nn's local response normalisation."""

from typing import Any

import torch
from torch import Tensor, nn

from saltern._plans import settings_of
from saltern.torch._launch import launch, refuse_tangents
from saltern.torch._layout import Layout


def _normalise(operator: str, images: list[Tensor], size: int, alpha: float, beta: float, k: float) -> Tensor:
    layout = Layout.of(images[-1])
    keys = {"size": size, "alpha": alpha, "beta": beta, "k": k, "even_window": "torch", "layout": layout.key}
    return layout.logical(launch(operator, settings_of(keys), *map(layout.physical, images)))


@torch.library.custom_op("saltern::lrn", mutates_args=())
def _lrn(x: Tensor, size: int, alpha: float, beta: float, k: float) -> Tensor:
    return _normalise("lrn", [x], size, alpha, beta, k)


@_lrn.register_fake
def _(x: Tensor, *_: float) -> Tensor:
    return Layout.of(x).blank(x, x.shape)


@torch.library.custom_op("saltern::lrn_backward", mutates_args=())
def _lrn_backward(grad: Tensor, x: Tensor, size: int, alpha: float, beta: float, k: float) -> Tensor:
    return _normalise("lrn_backward", [grad, x], size, alpha, beta, k)


@_lrn_backward.register_fake
def _(grad: Tensor, x: Tensor, *_: float) -> Tensor:
    return Layout.of(x).blank(x, x.shape)


def _keep(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    ctx.save_for_backward(inputs[0])
    ctx.constants = inputs[1:]


def _differentiate(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
    return _lrn_backward(grad, *ctx.saved_tensors, *ctx.constants), None, None, None, None


_lrn.register_autograd(_differentiate, setup_context=_keep)


def local_response_norm(
    input: Tensor, size: int, alpha: float = 1e-4, beta: float = 0.75, k: float = 1.0
) -> Tensor:
    """`torch.nn.functional.local_response_norm`, with the same arguments."""
    if input.dim() < 3:
        raise ValueError(f"lrn: the input has shape {list(input.shape)}, and must have at least 3 axes")
    refuse_tangents(input)
    result: Tensor = _lrn(input.flatten(4) if input.dim() > 5 else input, size, alpha, beta, k)
    return result.view(input.shape) if input.dim() > 5 else result


class LocalResponseNorm(nn.LocalResponseNorm):
    """`torch.nn.LocalResponseNorm`, with the same arguments."""

    def forward(self, input: Tensor) -> Tensor:
        return local_response_norm(input, self.size, self.alpha, self.beta, self.k)
