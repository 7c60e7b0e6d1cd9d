"""Tensors that lie channels last, where the model that computes them expects PyTorch's usual order.

Most operators give the same values in any order, and pass it on to their results. The few that could tell the
difference, such as `view`, first get the tensor put back in place, along with every view of it.
"""

import weakref
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, Protocol

import torch
from torch import Tensor
from torch._C import DisableTorchFunctionSubclass
from torch._ops import OpOverload, OpOverloadPacket
from torch.compiler import is_dynamo_compiling
from torch.nn import functional
from torch.utils._pytree import tree_leaves

shares_memory: Callable[[Tensor, Tensor], bool] = torch._C._is_alias_of  # type: ignore[attr-defined]

_FOREIGN_OPERATOR = "one of torch.ops"
# fmt: off
# These need the usual order, show it, or hand the memory to code that cannot be watched.
_ORDER_MATTERS = {
    "view", "view_as", "reshape", "reshape_as", "flatten", "ravel", "contiguous", "view_as_complex",
    "as_strided", "as_strided_", "as_strided_copy", "as_strided_scatter", "broadcast_tensors", "unbind",
    "resize_", "resize_as_", "set_", "squeeze_", "unsqueeze_", "transpose_", "swapaxes_", "swapdims_", "t_",
    "stride", "is_contiguous", "dim_order", "data_ptr", "storage", "untyped_storage", "storage_offset",
    "data", "detach", "detach_", "numpy", "__array__", "__dlpack__", "share_memory_", "backward", "grad",
    "__reduce_ex__", "__deepcopy__", "__repr__", "__format__", _FOREIGN_OPERATOR,
    # A seed's numbers go to the elements in the order of their addresses.
    "rand_like", "randn_like", "randint_like", "bernoulli", "bernoulli_", "normal", "normal_", "uniform_",
    "poisson", "rrelu", "gumbel_softmax", "alpha_dropout",
    # PyTorch would make its own copy in the usual order.
    "instance_norm",
}
# It would for these too, if the tensor has one spatial axis.
_ORDER_MATTERS_IN_ONE_DIMENSION = {
    "batch_norm", "group_norm", "pad", "interpolate", "conv1d", "conv_transpose1d",
    "max_pool1d", "avg_pool1d", "adaptive_max_pool1d", "adaptive_avg_pool1d",
}
_CONVOLUTIONS = {"conv2d", "conv3d", "conv_transpose2d", "conv_transpose3d"}
_PERMUTATIONS = {
    "permute", "transpose", "movedim", "moveaxis", "swapaxes", "swapdims", "t", "T", "mT", "einsum",
}
_QUESTIONS = {
    "shape", "size", "dim", "ndim", "numel", "dtype", "device", "is_cpu", "is_cuda", "requires_grad",
}
# fmt: on
# The order of these results does not depend on the input's.
_FIXED_ORDER = {"layer_norm", "linear"}
# These take a short cut, since their results are known to lie as their inputs do.
_AFTER_MOST_LAYERS = {functional.batch_norm, functional.hardtanh, functional.hardswish, functional.silu}
# These round alike in any order.
_EXACT = {"relu", "relu_", "leaky_relu", "leaky_relu_"}


class Producer(Protocol):
    writes_channels_last: bool


class Relaid(Tensor):
    #: The layer whose result this is, unless something has read it since.
    producer: Producer | None = None
    #: The tensor that this is a view of.
    parent: "Relaid | None" = None
    #: Each view of this, and the way to take it again.
    views: tuple[tuple["weakref.ref[Relaid]", Callable[[Tensor], Tensor]], ...] = ()

    def dim(self) -> int:
        """Most of torch.nn's modules ask this, so it takes a short cut."""
        with DisableTorchFunctionSubclass():
            return Tensor.dim(self)

    @classmethod
    def __torch_function__(cls, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        with DisableTorchFunctionSubclass():
            if is_dynamo_compiling():
                return func(*args, **kwargs)
            if func in _AFTER_MOST_LAYERS and type(args[0]) is Relaid and args[0].ndim > 3:
                result = func(*args, **kwargs)
                result.__class__, result.producer, args[0].producer = Relaid, None, None
                return result
            if (name := _name_of(func)) in _QUESTIONS:
                return func(*args, **kwargs)
            if args and _KINDS.issuperset(types) and not _order_matters(cls, name, args, kwargs):
                return _watch(func, name, args, kwargs)
        restore_all([args, kwargs])
        return func(*args, **kwargs)


class _Permuted(Relaid):
    """A view with its axes in another order, whose usual strides are therefore not the contiguous ones."""


# Any other subclass of Tensor gets its own turn, with plain tensors.
_KINDS = {Tensor, Relaid, _Permuted}


@lru_cache(1024)
def _name_of(func: Any) -> str:
    if type(func) in (OpOverload, OpOverloadPacket):
        return "" if str(func).startswith("saltern.") else _FOREIGN_OPERATOR
    name = getattr(func, "__name__", "")
    return str(func.__self__.__name__ if name in ("__get__", "__set__") else name)


def _order_matters(kind: type, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    first = args[0]
    if name in _ORDER_MATTERS or (kind is _Permuted and name not in _FIXED_ORDER):
        return True
    if name in _ORDER_MATTERS_IN_ONE_DIMENSION:
        return not isinstance(first, Tensor) or Tensor.dim(first) <= 3
    if name in _CONVOLUTIONS and len(args) > 1:
        # PyTorch would copy the weights into the input's order, and it is quicker to copy the smaller.
        return bool(args[1].numel() > first.numel() and args[1].stride(1) != 1)
    return name == "dropout" and kwargs.get("training", True)


def _watch(func: Any, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Calls the function, and marks those of its results that have taken their order from ours."""
    first = args[0]
    returned = func(*args, **kwargs)
    is_relaid = issubclass(type(first), Relaid)
    if is_relaid and name not in _EXACT:
        first.producer = None
    if returned is first or kwargs.get("out") is not None:
        return returned
    several = type(returned) is not Tensor and isinstance(returned, (tuple, list))
    for index, result in enumerate(returned) if several else ((None, returned),):
        if type(result) is not Tensor or result.layout is not torch.strided:
            continue
        if (is_relaid or isinstance(first, Tensor)) and shares_memory(result, first):
            if is_relaid:
                again = partial(_take_view, func, args[1:], kwargs, index)
                _adopt(first, result, _Permuted if name in _PERMUTATIONS else Relaid, again)
        elif not result.is_contiguous() or (result.dim() >= 3 and result.stride(1) == 1):
            mark(result, first.producer if is_relaid else None)
    return returned


def _take_view(func: Any, args: Any, kwargs: Any, index: int | None, parent: Tensor) -> Any:
    returned = func(parent, *args, **kwargs)
    return returned if index is None else returned[index]


def _adopt(parent: Relaid, view: Any, kind: type, again: Callable[[Tensor], Tensor]) -> None:
    view.__class__, view.parent = kind, parent
    parent.views = (*[each for each in parent.views if each[0]() is not None], (weakref.ref(view), again))


def mark(tensor: Any, producer: Producer | None = None) -> None:
    """Changes the tensor's class in place, since autograd would take a new object for a view of it."""
    tensor.__class__, tensor.producer = Relaid, producer


def restore_all(values: Any) -> None:
    """Puts each relaid tensor among the nested values back into the usual order, as a plain tensor."""
    for value in tree_leaves(values):
        if isinstance(value, Relaid):
            while value.parent is not None:
                value = value.parent  # noqa: PLW2901
            if value.producer is not None:
                value.producer.writes_channels_last = False  # That will spare this copy from now on.
            with DisableTorchFunctionSubclass(), torch.inference_mode(value.is_inference()), torch.no_grad():
                _move(value, value.clone(memory_format=torch.contiguous_format))


def _move(tensor: Any, values: Tensor) -> None:
    views = tensor.views
    for name in ("producer", "parent", "views"):
        vars(tensor).pop(name, None)
    tensor.__class__, tensor.data = Tensor, values
    for reference, again in views:
        if (view := reference()) is not None:
            _move(view, again(values))
