"""A convolution in autograd's graph. Each of its three passes goes to whichever library is faster at it."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from saltern._core import Use
from saltern._plans import plan_for
from saltern._threads import pytorchs_workers
from saltern.torch._arguments import is_plain, is_watched
from saltern.torch._geometry import Geometry
from saltern.torch._launch import TYPE_NAMES, launch
from saltern.torch._layout import Layout


def _gradient(of_weight: bool, grad: Tensor, x: Tensor, weight: Tensor, geometry: Geometry) -> Tensor | None:
    """None where PyTorch is faster."""
    layout = Layout.of(x if x.shape[1] > 1 else grad)
    if of_weight:
        operator, inputs = (
            f"{geometry.operator}_backward_weights",
            (layout.physical(grad), layout.physical(x)),
        )
    else:
        operator, inputs = f"{geometry.operator}_backward_data", (layout.physical(grad), weight)
    settings = geometry.settings(layout, shape=tuple(x.shape), kernel=tuple(weight.shape[2:]))
    description = tuple([tuple(each.shape) for each in inputs]), TYPE_NAMES[x.dtype], None
    if plan_for(operator, settings, description, 1, pytorchs_workers()).plan.why_it_would_lose(Use.training):
        return None
    result = launch(operator, settings, *inputs)
    return result if of_weight else layout.logical(result)


class Convolution(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, geometry: Geometry, compute: Callable[[], Tensor], *tensors: Tensor) -> Tensor:
        """The tensors are x, the weight and any bias."""
        ctx.save_for_backward(*tensors[:2])
        ctx.geometry, ctx.bias_shape = geometry, tensors[2].shape if tensors[2:] else None
        return compute()

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        (grad,), (x, weight) = grads, ctx.saved_tensors
        needed = [*ctx.needs_input_grad[2:], False][:3]
        results: list[Tensor | None] = [None, None, None]
        with torch._C.DisableTorchFunctionSubclass():
            # Only PyTorch's gradients can be differentiated again, or batched.
            if all(map(is_plain, (grad, x, weight))) and not torch.is_grad_enabled() and not is_watched():
                tensors = grad.detach(), x.detach(), weight.detach()
                results[:2] = [
                    _gradient(index == 1, *tensors, ctx.geometry) if needed[index] else None
                    for index in (0, 1)
                ]
            left = [wanted and result is None for wanted, result in zip(needed, results, strict=True)]
            if left[0] or left[1]:
                theirs = torch.ops.aten.convolution_backward(
                    grad, x, weight, ctx.bias_shape, *ctx.geometry, left
                )
                results = [theirs[index] if left[index] else results[index] for index in range(3)]
            elif left[2]:
                results[2] = grad.sum([0, *range(2, grad.dim())])
        return None, None, *results[: len(ctx.needs_input_grad) - 2]
