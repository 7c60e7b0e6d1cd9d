"""In place of torch.nn's local response normalisation."""

from functools import reduce
from numbers import Integral, Real
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from saltern._plans import settings_of
from saltern.torch._arguments import has_kernels, may_test_sizes
from saltern.torch._launch import launch
from saltern.torch._layout import Layout
from saltern.torch._library import define, exported_as
from saltern.torch._onnx import Node

_CONSTANTS = "SymInt size, float alpha, float beta, float k"
_F32 = torch.finfo(torch.float32)


def _blank(x: Tensor, *_: Any) -> Tensor:
    """PyTorch's last step is an elementwise division, whose result has its axes in the input's order."""
    return x.new_empty(x.shape) if x.is_contiguous() else torch.empty_like(x)


def _normalise(operator: str, images: list[Tensor], size: int, alpha: float, beta: float, k: float) -> Tensor:
    result = _blank(images[-1])
    layout = Layout.of(result)
    keys = {"size": size, "alpha": alpha, "beta": beta, "k": k, "even_window": "torch", "layout": layout.key}
    launch(operator, settings_of(keys), *map(layout.physical, images), out=layout.physical(result))
    return result


def _as_onnx(x: Tensor, size: int, alpha: float, beta: float, k: float) -> Tensor:
    """ONNX Runtime's LRN takes only four axes, an odd size and positive constants."""
    if size % 2 == 0 or alpha == 0 or beta <= 0 or x.dtype != torch.float32:
        squares = functional.pad(x * x, [0, 0] * (x.dim() - 2) + [size // 2, (size - 1) // 2])
        window = reduce(torch.add, [squares[:, first : first - size + 1 or None] for first in range(size)])
        return x / (k + alpha / size * window).pow(beta)
    image = x.unsqueeze(3) if x.dim() == 3 else x.flatten(3) if x.dim() == 5 else x
    node = Node("LRN", {"size": int(size), "alpha": float(alpha), "beta": float(beta), "bias": float(k)})
    result = node([image], image.shape, lambda image: _normalise("lrn", [image], size, alpha, beta, k))
    return result if x.dim() == 4 else result.reshape(x.shape)


_lrn_backward = define(
    f"lrn_backward(Tensor grad, Tensor x, {_CONSTANTS})",
    compute=lambda grad, x, *constants: _normalise("lrn_backward", [grad, x], *constants),
    fake=lambda _grad, x, *_: _blank(x),
)
_lrn = exported_as(
    define(
        f"lrn(Tensor x, {_CONSTANTS})",
        compute=lambda x, *constants: _normalise("lrn", [x], *constants),
        fake=_blank,
        gradients=lambda ctx, grad: (_lrn_backward(grad, *ctx.saved_tensors, *ctx.constants),),
        saved=1,
    ),
    _as_onnx,
)


def _library_takes(size: Any, alpha: Any, beta: Any, k: Any) -> bool:
    """Not tensors, which may need gradients of their own."""
    if not (isinstance(size, Integral) and all(isinstance(each, Real) for each in (alpha, beta, k))):
        return False
    in_range = all(each == 0 or _F32.tiny <= abs(each) <= _F32.max for each in (alpha, beta, k))
    return in_range and int(size) >= 1 and alpha >= 0 and k > 0


def local_response_norm(
    input: Tensor, size: int, alpha: float = 1e-4, beta: float = 0.75, k: float = 1.0
) -> Tensor:
    """`torch.nn.functional.local_response_norm`, which is left whatever Saltern cannot run."""
    ours = has_kernels(input) and input.dim() >= 3 and _library_takes(size, alpha, beta, k)
    if not ours or (may_test_sizes() and input.numel() == 0):
        return functional.local_response_norm(input, size, alpha, beta, k)
    result = _lrn(input.flatten(4) if input.dim() > 5 else input, size, alpha, beta, k)
    return result.view(input.shape) if input.dim() > 5 else result


class LocalResponseNorm(nn.LocalResponseNorm):
    """`torch.nn.LocalResponseNorm`, with the same arguments."""

    def forward(self, input: Tensor) -> Tensor:
        return local_response_norm(input, self.size, self.alpha, self.beta, self.k)
