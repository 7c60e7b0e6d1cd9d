"""Recognises the nodes of Dynamo's graphs, in each spelling that PyTorch has for them."""

import operator
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.fx import Node
from torch.nn import functional

from saltern.torch._fusion import Activation
from saltern.torch._relaid import shares_memory

_AXES = (1, 2, 3)
_CONVOLUTIONS = {getattr(torch, f"conv{axes}d") for axes in _AXES}
_DECONVOLUTIONS = {getattr(torch, f"conv_transpose{axes}d") for axes in _AXES}
_PLAIN_ACTIVATIONS = {"relu", "tanh", "sigmoid", "silu"}
# These neither change their inputs, nor return views of them, nor depend on their being dense.
_READERS = {"size", "cat", "concat", "interpolate", "convolve", "join"} | {
    f"{kind}_pool{axes}d" for kind in ("max", "avg") for axes in _AXES
}


def value_of(argument: Any) -> Any:
    """A node's fake tensor or symbolic number, or else the constant itself."""
    return argument.meta.get("example_value") if isinstance(argument, Node) else argument


def name_of(node: Node) -> str:
    """PyTorch's name for what the node calls, the same whether or not it works in place."""
    if node.op == "call_method":
        return str(node.target).removesuffix("_")
    package = (getattr(node.target, "__module__", None) or "").partition(".")[0]
    is_known = node.op == "call_function" and package in ("torch", "_operator", "saltern")
    return getattr(node.target, "__name__", "").removesuffix("_") if is_known else ""


def is_in_place(node: Node) -> bool:
    result, first = value_of(node), value_of(node.args[0])
    return isinstance(first, Tensor) and shares_memory(result, first)


def arguments_of(node: Node, **defaults: Any) -> dict[str, Any]:
    """All but the first, by the names of `defaults`, which are in the order of the function's parameters."""
    return {**defaults, **dict(zip(defaults, node.args[1:], strict=False)), **node.kwargs}


def is_stored(argument: Any) -> bool:
    """Whether it is one of the model's parameters and buffers."""
    if not isinstance(argument, Node):
        return False
    if argument.op == "get_attr":  # Dynamo keeps them in the graph if Inductor's freezing is on.
        return isinstance(value_of(argument), Tensor)
    return argument.op == "placeholder" and (
        isinstance(value_of(argument), torch.nn.Parameter)
        or "_dynamo_static_input_type" in argument.meta.get("tensor_dict", {})
    )


def is_reader(node: Node) -> bool:
    return name_of(node) in _READERS


class Convolution(NamedTuple):
    x: Node
    weight: Node
    bias: Node | None
    geometry: tuple[Any, ...]


def as_convolution(node: Node) -> Convolution | None:
    shared = {"weight": None, "bias": None, "stride": 1, "padding": 0}
    if node.op != "call_function" or not node.args:
        return None
    if node.target in _CONVOLUTIONS:
        given = arguments_of(node, **shared, dilation=1, groups=1)
    elif node.target in _DECONVOLUTIONS:
        given = arguments_of(node, **shared, output_padding=0, groups=1, dilation=1)
    elif node.target is torch.ops.saltern.deconvolution.default:
        given = arguments_of(node, **shared, output_padding=0, dilation=1, groups=1)
    else:
        return None
    given = {key: tuple(value) if isinstance(value, list) else value for key, value in given.items()}
    windows = given["stride"], given["padding"], given["dilation"]
    geometry = *windows, "output_padding" in given, given.get("output_padding", 0), given["groups"]
    return Convolution(node.args[0], given["weight"], given["bias"], geometry)  # type: ignore[arg-type]


def as_norm(node: Node) -> tuple[Any, ...] | None:
    """A batch norm in inference, as its four tensors and then its eps."""
    if node.target is not functional.batch_norm:
        return None
    tensors = {"running_mean": None, "running_var": None, "weight": None, "bias": None}
    given = arguments_of(node, **tensors, training=False, momentum=0.1, eps=1e-5)
    stored = [given[name] for name in tensors]
    folds = given["training"] is False and all(map(is_stored, stored))
    return (*stored, given["eps"]) if folds else None


def _is_zero(argument: Any) -> bool:
    """Dynamo checks on each call that a symbolic number still compares as it did here."""
    return isinstance(value_of(argument), (int, float, torch.SymFloat)) and bool(value_of(argument) == 0)


def as_activation(node: Node) -> Activation | None:
    if "out" in node.kwargs or not node.args:
        return None
    match name := name_of(node):
        case _ if name in _PLAIN_ACTIVATIONS:
            return name, None
        case "hardswish":
            return "hard_swish", None
        case "gelu" if arguments_of(node, approximate="none")["approximate"] == "none":
            return "gelu", None
        case "relu6":
            return "relux", 6.0
        case "hardtanh":
            given = arguments_of(node, min_val=-1.0, max_val=1.0)
            return ("relux", given["max_val"]) if _is_zero(given["min_val"]) else None
        case "leaky_relu":
            return "leaky_relu", arguments_of(node, negative_slope=0.01)["negative_slope"]
        case "prelu":
            slopes = arguments_of(node, weight=None)["weight"]
            return ("prelu", None) if value_of(slopes).shape == value_of(node).shape[1:2] else None
    return None


def as_addend(node: Node, summand: Node) -> Node | None:
    """The sum's other operand, if it has the same shape and nothing would miss a change to it in place."""
    if (name_of(node) != "add" and node.target is not operator.iadd) or node.kwargs or len(node.args) != 2:
        return None
    other = node.args[1] if node.args[0] is summand else node.args[0]
    if not isinstance(other, Node) or other is summand or not isinstance(value := value_of(other), Tensor):
        return None
    if other is node.args[0] and is_in_place(node) and not is_temporary(other):
        return None
    mine = value_of(summand)
    return (
        other
        if (value.dtype, value.device) == (mine.dtype, mine.device) and have_one_shape(value, mine)
        else None
    )


def have_one_shape(one: Tensor, other: Tensor) -> bool:
    return one.dim() == other.dim() and all(bool(a == b) for a, b in zip(one.shape, other.shape, strict=True))


def is_temporary(node: Node) -> bool:
    """Whether a single node is all that can see this one's memory."""
    if len(node.users) != 1 or node.op not in ("call_function", "call_method"):
        return False
    shared = [
        each
        for each in node.all_input_nodes
        if isinstance(value_of(each), Tensor) and shares_memory(value_of(each), value_of(node))
    ]
    return node.target is not operator.getitem and all(map(is_temporary, shared))


def is_identity(node: Node) -> bool:
    return name_of(node) in ("dropout", "dropout1d", "dropout2d", "dropout3d") and (
        node.target is getattr(functional, name_of(node))
        and arguments_of(node, p=0.5, training=True)["training"] is False
    )
