"""What a graph that the compile back end has rewritten calls as it runs."""

from collections import defaultdict
from typing import Any

from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

from saltern.torch._concatenation import Slot
from saltern.torch._fusion import Fusion
from saltern.torch._geometry import Geometry
from saltern.torch._layer import Layer, Tensors
from saltern.torch._packing import Budget, Packing

# One graph serves every model of a class, and a model gets a new graph for each new shape. So the layers
# belong to neither: they are kept by the model's first parameter, and die with it.
_models: Any = WeakIdKeyDictionary()


def layers_of(first_parameter: Tensor, frozen: bool, budget: float, weights_bytes: int) -> dict[str, Layer]:
    by_options = _models.get(first_parameter) or _models.setdefault(first_parameter, {})
    options = frozen, budget, weights_bytes
    if options not in by_options:
        shared = Budget(budget, weights_bytes)
        by_options[options] = defaultdict(lambda: Layer(Packing(frozen, shared), channels_last=True))
    layers: dict[str, Layer] = by_options[options]
    return layers


def convolve(
    layers: dict[str, Layer],
    name: str,
    tensors: Tensors,
    geometry: tuple[Any, ...],
    fusion: tuple[Any, ...],
    slot: Slot | None = None,
) -> Tensor:
    result = layers[name].run(tensors, geometry, fusion, slot)
    return Fusion(*fusion).in_pytorch(tensors, Geometry(*geometry)) if result is None else result
