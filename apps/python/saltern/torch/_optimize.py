"""Puts Saltern into a whole model."""

from typing import Any, TypeVar

from torch import nn
from torch.compiler import is_dynamo_compiling
from torch.nn.modules.conv import _ConvNd

from saltern.torch._convolution import HasLayer
from saltern.torch._layer import Layer
from saltern.torch._packing import DEFAULT_BUDGET, Budget, Packing
from saltern.torch._relaid import restore_all
from saltern.torch._swaps import swap

_Model = TypeVar("_Model", bound=nn.Module)
_POOLS = (nn.MaxPool2d, nn.MaxPool3d, nn.AvgPool2d, nn.AvgPool3d)


def _restore_outputs(_model: nn.Module, _inputs: Any, outputs: Any) -> None:
    if not is_dynamo_compiling():
        restore_all(outputs)


def optimize(
    model: _Model, frozen: bool = False, *, budget: float = DEFAULT_BUDGET, channels_last: bool = True
) -> _Model:
    """Swap the model's convolutions of every kind, LRNs and correlations for Saltern's, in place.

    `frozen` is your word that the weights will not change, so they need not be checked on each call. `budget`
    is the most memory that packed weights may take, as a multiple of the originals'. Without `channels_last`,
    each layer's result lies in memory as PyTorch's would.
    """
    if not isinstance(model, nn.Module):
        raise TypeError(f"optimize takes a torch.nn.Module, and was given a {type(model).__name__}")
    shared = Budget(budget, _weights_bytes(model))
    relays_small = not _is_mobile(model)
    for module in model.modules():
        swap(module)
        if isinstance(module, HasLayer):
            module.saltern_swapped = True
            module.saltern_layer = Layer(Packing(frozen, shared), channels_last, relays_small)
    if _restore_outputs not in model._forward_hooks.values():
        model.register_forward_hook(_restore_outputs)
    return model


def _is_mobile(model: nn.Module) -> bool:
    """Whether it has cheap layers, and few pools, which PyTorch computes slowly in the usual order."""
    pools = [each for each in model.modules() if isinstance(each, _POOLS)]
    return len(pools) <= 1 and any(isinstance(each, _ConvNd) and each.groups > 1 for each in model.modules())


def _weights_bytes(model: nn.Module) -> int:
    """Of its convolutions and deconvolutions. Under weight norm the largest parameter stands for them."""
    layers = [each for each in model.modules() if isinstance(each, _ConvNd)]
    known = [[each for each in layer.parameters() if not nn.parameter.is_lazy(each)] for layer in layers]
    return sum(max([each.nbytes for each in parameters], default=0) for parameters in known)
