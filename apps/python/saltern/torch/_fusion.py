"""The steps around a convolution that its pass can take on, in inference."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, Literal, NamedTuple, TypeVar

import torch
from torch import Tensor
from torch.nn import functional

from saltern._core import Follower, can_fuse
from saltern.torch._geometry import Geometry

#: An activation's name, and its number if it has one.
Activation = tuple[str, Any]
_Item = TypeVar("_Item")

_NUMBER_KEYS = {"relux": "relux_max_limit", "leaky_relu": "slope"}
_ACTIVATIONS: dict[str, Callable[..., Tensor]] = {
    "relu": torch.relu,
    "relux": lambda x, limit: x.clamp(0, limit),
    "leaky_relu": functional.leaky_relu,
    "prelu": torch.prelu,
    "tanh": torch.tanh,
    "sigmoid": torch.sigmoid,
    "silu": functional.silu,
    "gelu": functional.gelu,
    "hard_swish": functional.hardswish,
}


class Operands(NamedTuple, Generic[_Item]):
    """A pass's tensors, which are passed as one tuple in this order. Any but the first two may be absent."""

    x: _Item
    weight: _Item
    bias: _Item | None
    #: A batch norm's mean, variance, weight and bias.
    norm: Sequence[_Item]
    #: The addend, and then the slopes.
    last: Sequence[_Item]


def _keys_of(activation: Activation | None, prefix: str = "") -> dict[str, object]:
    name, number = activation or (None, None)
    return {f"{prefix}activation": name, prefix + _NUMBER_KEYS.get(name or "", "slope"): number}


def _activated(x: Tensor, activation: Activation | None, slopes: Tensor | None = None) -> Tensor:
    if activation is None:
        return x
    name, number = activation
    return _ACTIVATIONS[name](x, *([slopes] if name == "prelu" else [] if number is None else [number]))


class Fusion(NamedTuple):
    input_activation: Activation | None = None
    #: Of a batch norm.
    eps: Any = None
    #: When a residual is added, relative to the activation.
    residual: Literal["before", "after"] | None = None
    activation: Activation | None = None

    def can_take(self, follower: Follower, terms: int) -> bool:
        steps = {
            Follower.norm: self.eps,
            Follower.residual: self.residual,
            Follower.activation: self.activation,
        }
        return can_fuse([kind for kind, step in steps.items() if step is not None], follower, terms)

    def keys(self) -> dict[str, object]:
        residual = {"sum": 1, "sum_after_activation": self.residual == "after"} if self.residual else {}
        return {**_keys_of(self.input_activation, "input_"), **_keys_of(self.activation), **residual}

    def operands(self, tensors: Sequence[_Item]) -> Operands[_Item]:
        last = len(tensors) - (self.residual is not None) - (self.activation == ("prelu", None))
        norm = last - (0 if self.eps is None else 4)
        return Operands(
            tensors[0], tensors[1], tensors[2] if norm > 2 else None, tensors[norm:last], tensors[last:]
        )

    def folded(self, tensors: Sequence[Tensor], geometry: Geometry) -> tuple[Tensor, Tensor]:
        """The weights and the bias with which the layer alone gives the batch norm's result."""
        _, weight, bias, (mean, variance, gain, offset), _ = self.operands(tensors)
        scale = gain * (variance + self.eps).rsqrt()
        shift = offset + scale * (-mean if bias is None else bias - mean)
        outputs = [1, -1] if geometry.transposed else [-1, 1]
        scales = scale.view(geometry.groups, *outputs, *[1] * (weight.dim() - 2))
        return (torch.unflatten(weight, 0, (geometry.groups, -1)) * scales).flatten(0, 1), shift.contiguous()

    def in_pytorch(self, tensors: Sequence[Tensor], geometry: Geometry) -> Tensor:
        x, weight, bias, norm, last = self.operands(tensors)
        y = geometry.in_pytorch(_activated(x, self.input_activation), weight, bias)
        y = functional.batch_norm(y, *norm, eps=self.eps) if norm else y  # type: ignore[arg-type, misc]
        y = _activated(y + last[0] if self.residual == "before" else y, self.activation, tensors[-1])
        return y + last[0] if self.residual == "after" else y
