"""Takes torchvision's deformable convolution and RAFT's correlation over, without importing torchvision."""

from collections.abc import Callable
from functools import wraps
from inspect import isfunction, unwrap
from typing import Any

from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from saltern.torch._arguments import has_kernels
from saltern.torch._deformable import deform_conv2d
from saltern.torch.raft import CorrBlock

CORR_BLOCK = "torchvision.models.optical_flow.raft.CorrBlock"


def is_deformable_operator(function: Any) -> bool:
    return getattr(function, "_qualified_op_name", None) == "torchvision::deform_conv2d"


def as_deformable_operator(
    x: Tensor, weight: Tensor, offset: Tensor, mask: Tensor, bias: Tensor, *numbers: Any
) -> Tensor:
    """Takes the arguments of `torch.ops.torchvision.deform_conv2d`. The shapes imply its groups."""
    stride, padding, dilation, has_mask = numbers[0:2], numbers[2:4], numbers[4:6], numbers[8]
    return deform_conv2d(x, offset, weight, bias, stride, padding, dilation, mask if has_mask else None)


class _Redirecting(TorchFunctionMode):
    def __torch_function__(self, func: Any, _types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if is_deformable_operator(func) and not kwargs and has_kernels(args[0]):
            return as_deformable_operator(*args)
        return func(*args, **(kwargs or {}))


def calls_deform_conv2d(kind: type) -> bool:
    """Whether one of the class's own methods names that function, or an alias of it."""
    for method in filter(isfunction, map(unwrap, vars(kind).values())):
        for name in method.__code__.co_names:
            named = method.__globals__.get(name)
            if (named.__name__ if isfunction(named) else name) == "deform_conv2d":
                return not getattr(named, "__module__", "").startswith("saltern.")
    return False


def redirected(forward: Callable[..., Any]) -> Callable[..., Any]:
    """A function can only be caught as it is called. That slows every other call, so few modules get this."""

    @wraps(forward)
    def with_salterns(module: nn.Module, *arguments: Any, **keywords: Any) -> Any:
        with _Redirecting():  # type: ignore[no-untyped-call]
            return forward(module, *arguments, **keywords)

    return with_salterns


def corr_block_methods(original: Any) -> dict[str, Any]:
    def build_pyramid(module: Any, fmap1: Tensor, fmap2: Tensor) -> None:
        # A subclass may compare the features in its own way.
        is_usual = type(module)._compute_corr_volume is original._compute_corr_volume
        if is_usual and has_kernels(fmap1):
            module.saltern_block = CorrBlock(fmap1, fmap2, module.num_levels, module.radius)
        else:
            module.saltern_block = None
            original.build_pyramid(module, fmap1, fmap2)

    def index_pyramid(module: Any, centroids_coords: Tensor) -> Any:
        if module.saltern_block is None:
            return original.index_pyramid(module, centroids_coords)
        return module.saltern_block(centroids_coords).to(centroids_coords.dtype)

    return {"build_pyramid": build_pyramid, "index_pyramid": index_pyramid, "saltern_block": None}
