"""Gives a module Saltern's class in place, so that its parameters, hooks and attributes stay as they are."""

from collections.abc import Callable
from functools import cache
from typing import Any

from torch import Tensor, nn
from torch.nn.utils import parametrize

from saltern.torch import _convolution, _deconvolution, _torchvision, flownet2, mmcv
from saltern.torch._arguments import has_kernels
from saltern.torch._deformable import DeformConv2d
from saltern.torch._lrn import LocalResponseNorm
from saltern.torch._sampler import SpatialCorrelationSampler

_DROP_INS: dict[type, type] = {
    nn.Conv1d: _convolution.Conv1d,
    nn.Conv2d: _convolution.Conv2d,
    nn.Conv3d: _convolution.Conv3d,
    nn.ConvTranspose1d: _deconvolution.ConvTranspose1d,
    nn.ConvTranspose2d: _deconvolution.ConvTranspose2d,
    nn.ConvTranspose3d: _deconvolution.ConvTranspose3d,
    nn.LocalResponseNorm: LocalResponseNorm,
}

# Other packages' classes are known by the end of their names, so that none has to be imported.
_CORRELATIONS: dict[str, tuple[Any, Callable[[Any], bool]]] = {
    "spatial_correlation_sampler.SpatialCorrelationSampler": (SpatialCorrelationSampler, lambda _: True),
    "mmcv.ops.correlation.Correlation": (mmcv.Correlation, lambda _: True),
    # PWC-Net has a package of this name too, which agrees with FlowNet2's only on these.
    "correlation_package.correlation.Correlation": (
        flownet2.Correlation,
        lambda module: module.kernel_size == module.corr_multiply == 1,
    ),
}
_OURS = (*_DROP_INS.values(), DeformConv2d, *[ours for ours, _ in _CORRELATIONS.values()])


def _blank(original: type) -> Any:
    return object.__new__(_counterpart(original))  # type: ignore[arg-type]


def _derived(original: type, bases: tuple[type, ...], **members: Any) -> type:
    """Pickle could not import a class that is made here, so it is told to make it again."""

    def reduce(module: nn.Module, _protocol: int) -> tuple[Any, ...]:
        return _blank, (original,), module.__getstate__()  # type: ignore[no-untyped-call]

    names = {"__module__": original.__module__, "__qualname__": original.__qualname__}
    return type(
        original.__name__, bases, {**names, "__reduce_ex__": reduce, "saltern_original": original, **members}
    )


def _correlation(original: Any, ours: Any, agrees: Callable[[Any], bool]) -> type:
    def forward(module: nn.Module, input1: Tensor, input2: Tensor) -> Any:
        kind = ours if has_kernels(input1) and agrees(module) else original
        return kind.forward(module, input1, input2)

    return _derived(original, (original,), forward=forward)


@cache
def _counterpart(kind: type) -> type | None:
    """A subclass goes in front of its base's counterpart, so its overrides run, and reach that by `super`."""
    if kind in _DROP_INS:
        return _DROP_INS[kind]
    name = f"{kind.__module__}.{kind.__name__}"
    if name == _torchvision.CORR_BLOCK:
        return _derived(kind, (kind,), **_torchvision.corr_block_members(kind))
    for ending, (ours, agrees) in _CORRELATIONS.items():
        if f".{name}".endswith(f".{ending}"):
            return _correlation(kind, ours, agrees)
    base = next(filter(None, map(_counterpart, kind.__bases__)), None)
    if issubclass(kind, nn.Module) and (methods := _torchvision.redirected_methods(kind)):
        return _derived(kind, (kind, base) if base else (kind,), **methods)
    return base and _derived(kind, (kind, base))


def is_swapped(module: nn.Module) -> bool:
    return isinstance(module, _OURS) or hasattr(module, "saltern_original")


def _change_class(module: nn.Module, change: Callable[[type], type | None]) -> None:
    kind = type(module)
    if not parametrize.is_parametrized(module):
        module.__class__ = change(kind) or kind
    elif base := change(kind.__bases__[0]):
        # Removing a parametrization edits this class, and then falls back on its first base.
        module.__class__ = type(kind.__name__, (base,), dict(vars(kind)))


def swap(module: nn.Module) -> None:
    """Leaves the module alone if it has no counterpart, is Saltern's already, or is lazy and has not run."""
    if not is_swapped(module) and not getattr(module, "cls_to_become", None):
        _change_class(module, _counterpart)


def unswap(module: nn.Module) -> None:
    originals = {ours: original for original, ours in _DROP_INS.items()}
    _change_class(module, lambda kind: originals.get(kind) or getattr(kind, "saltern_original", None))
