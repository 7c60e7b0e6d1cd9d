"""One call of any operator, from tensors and keywords to results."""

import sys
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from saltern import _core
from saltern._cuda import Stream, is_on_cuda, is_pytorchs
from saltern._plans import Shape, Workers, plan_for, settings_of
from saltern._threads import workers_for
from saltern.keys import Result, Tensor

_NUMPY_TYPES = {"f16": np.float16, "f32": np.float32, "f64": np.float64}


@dataclass(frozen=True)
class Packed:
    """Weights as the kernels read them, from `saltern.pack`. Later changes to the originals miss them."""

    _weights: _core.PackedWeights
    _position: int
    shape: Shape

    @property
    def nbytes(self) -> int:
        return self._weights.bytes

    def __dlpack__(self) -> object:
        raise TypeError("packed weights can only take the place of an operator's weights")


def _being_traced() -> bool:
    """A tracer of PyTorch's would not see the call, and would keep its result as a constant."""
    torch = sys.modules.get("torch")
    proxies = sys.modules.get("torch.fx.experimental.proxy_tensor")
    return bool((torch and torch.jit.is_tracing()) or (proxies and proxies.get_proxy_mode()))


def _is_differentiated(tensor: Any) -> bool:  # noqa: ANN401
    if (
        is_pytorchs(tensor)
        and sys.modules["torch"].autograd.forward_ad.unpack_dual(tensor).tangent is not None
    ):
        return True
    return bool(getattr(tensor, "requires_grad", False))


def _readable(tensor: Any) -> object:  # noqa: ANN401
    if isinstance(tensor, np.ndarray):
        # DLPack has no strides that split an element, as a field of a packed record may.
        return tensor if tensor.flags.aligned else tensor.copy()
    if _is_differentiated(tensor):
        raise ValueError("an input requires a gradient, or has a tangent: use saltern.torch, or detach it")
    # DLPack cannot say that PyTorch has put off a negation.
    return tensor.resolve_neg() if is_pytorchs(tensor) else tensor


def _claim(output: Any) -> None:  # noqa: ANN401
    """Does what the tensor's own library would before a write in place."""
    if isinstance(output, np.ndarray):
        if not (output.flags.writeable and output.flags.aligned):
            raise TypeError("out must be writable and aligned")
    elif is_pytorchs(output):
        if _is_differentiated(output) or output.is_neg():
            raise ValueError("out must not require a gradient, or be a negated view")
        sys.modules["torch"].autograd.graph.increment_version(output)


def _blank(first: Any, shape: Shape, dtype: str, cuda_device: int | None) -> object:  # noqa: ANN401
    if is_pytorchs(first):
        return first.new_empty(shape)
    if cuda_device is not None or dtype not in _NUMPY_TYPES:
        raise ValueError("NumPy cannot hold a result in bf16 or in CUDA's memory: give out=")
    return np.empty(shape, _NUMPY_TYPES[dtype])


def _packed_among(inputs: tuple[Tensor | None, ...]) -> Packed | None:
    for position, each in enumerate(inputs):
        if isinstance(each, Packed) and position == each._position:
            return each
    return None


class _Prepared(NamedTuple):
    plan: _core.Plan
    inputs: _core.Tensors
    outputs: tuple[object, ...]
    stream: Stream | None
    packed: _core.PackedWeights | None


def _prepare(operator: str, inputs: tuple[Tensor | None, ...], keys: dict[str, Any]) -> _Prepared:
    if _being_traced():
        raise RuntimeError(f"saltern.{operator} cannot be traced or exported: use saltern.torch")
    out = keys.pop("out", None)
    outputs = out if isinstance(out, tuple) else (out,)
    packed = _packed_among(inputs)
    given = [_readable(tensor) for tensor in inputs if tensor is not None and tensor is not packed]
    stream = Stream([*given, *outputs]) if given and is_on_cuda(given[0]) else None
    tensors = _core.Tensors(tuple(map(stream.shared, given) if stream else given), False)
    input_shapes, dtype, cuda_device = tensors.description()
    if packed:
        input_shapes = (*input_shapes[: packed._position], packed.shape, *input_shapes[packed._position :])
    workers = Workers(stream=stream.handle) if stream else workers_for(pytorchs_tensors=is_pytorchs(given[0]))
    description = input_shapes, dtype, cuda_device
    plan, shapes = plan_for(operator, settings_of(keys), description, len(outputs), workers)
    if out is None:
        outputs = tuple([_blank(given[0], shape, dtype, cuda_device) for shape in shapes])
    else:
        for output in outputs:
            _claim(output)
    return _Prepared(plan, tensors, outputs, stream, packed._weights if packed else None)


def call(operator: str, inputs: tuple[Tensor | None, ...], keys: dict[str, Any]) -> Result:
    """Inputs that are None are left out. `keys` is used up."""
    scratch = keys.pop("scratch", None)
    plan, tensors, outputs, stream, packed = _prepare(operator, inputs, keys)
    if stream:
        stream.run(plan, tensors, outputs, scratch, packed)
    else:
        plan.run(tensors, outputs, scratch, packed)
    return outputs[0] if len(outputs) == 1 else outputs


def run(operator: str, /, *inputs: Tensor, **keys: object) -> Result:
    """Run an operator by its name, on the inputs that `saltern run` takes, in the same order."""
    return call(operator, inputs, keys)


def device_scratch_bytes(operator: str, /, *inputs: Tensor, **keys: object) -> int:
    """How large a `scratch` the same call of `run` needs. It is zero on the CPU."""
    plan, tensors, outputs, stream, packed = _prepare(operator, inputs, keys)
    return plan.device_scratch_bytes(tensors, tuple(map(stream.shared, outputs)), packed) if stream else 0


def pack(operator: str, /, *inputs: Tensor, **keys: object) -> Packed:
    """Pack the weights of the same call of `run`, to pass in their place to any number of calls.

    Those calls may have other batch and image sizes. A look-up packs `b`, whose sizes are then fixed.
    """
    plan, tensors, _, stream, packed = _prepare(operator, inputs, keys)
    position = plan.weights_index()
    if position is None or packed:
        raise ValueError(f"{operator}: has no weights to pack, or they are packed already")
    weights = _readable(inputs[position])
    packed = plan.pack(_core.Tensors((stream.shared(weights) if stream else weights,), False), sys.maxsize)
    assert packed
    return Packed(packed, position, tensors.description()[0][position])
