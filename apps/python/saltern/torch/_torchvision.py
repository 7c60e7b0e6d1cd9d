"""Takes torchvision's deformable convolution and RAFT's correlation over, without importing torchvision."""

from collections.abc import Iterator
from functools import wraps
from inspect import iscode, isfunction, ismodule, unwrap
from types import CodeType, FunctionType
from typing import Any

from torch import Tensor
from torch.overrides import TorchFunctionMode

from saltern.torch._arguments import has_kernels
from saltern.torch._deformable import deform_conv2d
from saltern.torch.raft import CorrBlock

CORR_BLOCK = "torchvision.models.optical_flow.raft.CorrBlock"
#: RAFT calls these, and never the block itself.
CORR_BLOCK_METHODS = "build_pyramid", "index_pyramid"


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


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in filter(iscode, code.co_consts):
        yield from _names_in(inner)


def _calls_deform_conv2d(method: Any, depth: int = 3) -> bool:
    """Under any name, and by itself or through that many other functions. Saltern's own does not count."""
    function = unwrap(method)
    if not isfunction(function) or str(function.__module__).startswith(("torch.", "saltern.")):
        return False
    names, scope = set(_names_in(function.__code__)), function.__globals__
    is_attribute = "deform_conv2d" in names and not isfunction(scope.get("deform_conv2d"))
    if is_attribute or function.__name__ == "deform_conv2d":
        return True
    scopes = [scope, *[vars(each) for each in map(scope.get, names) if ismodule(each)]]
    callees = filter(isfunction, (each.get(name) for each in scopes for name in names))
    return depth >= 0 and any(_calls_deform_conv2d(callee, depth - 1) for callee in callees)


def _redirected(method: Any) -> Any:
    if isinstance(method, (staticmethod, classmethod)):
        return type(method)(_redirected(method.__func__))

    @wraps(method)
    def with_salterns(*arguments: Any, **keywords: Any) -> Any:
        with _Redirecting():
            return method(*arguments, **keywords)

    return with_salterns


def redirected_methods(kind: type) -> dict[str, Any]:
    """Stand-ins for the class's own methods that call `deform_conv2d`.

    A function can only be caught as it is called. That slows every other call, so no other method gets this.
    """
    methods = {
        name: each
        for name, each in vars(kind).items()
        if isinstance(each, (FunctionType, staticmethod, classmethod))
    }
    return {name: _redirected(each) for name, each in methods.items() if _calls_deform_conv2d(each)}


def corr_block_members(original: Any) -> dict[str, Any]:
    def build_pyramid(module: Any, fmap1: Tensor, fmap2: Tensor) -> None:
        kind = type(module)
        # An override may change the volume, or read it.
        is_usual = kind.build_pyramid is build_pyramid and kind.index_pyramid is index_pyramid
        if is_usual and kind._compute_corr_volume is original._compute_corr_volume and has_kernels(fmap1):
            module.corr_pyramid = []
            module.saltern_block = CorrBlock(fmap1, fmap2, module.num_levels, module.radius)
        else:
            module.saltern_block = None
            original.build_pyramid(module, fmap1, fmap2)

    def index_pyramid(module: Any, centroids_coords: Tensor) -> Any:
        if module.saltern_block is None:
            return original.index_pyramid(module, centroids_coords)
        return module.saltern_block(centroids_coords).to(centroids_coords.dtype)

    return {"build_pyramid": build_pyramid, "index_pyramid": index_pyramid, "saltern_block": None}
