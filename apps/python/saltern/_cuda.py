"""Keeps a call on CUDA's tensors in order with their own library's work, and in its memory."""

import sys
from collections.abc import Iterable
from typing import Any

from saltern import _core

_DLPACK_CUDA = (2, 13)  # Device memory, and managed memory.
_DLPACK_DEFAULT_STREAM = 1  # The protocol has no stream 0.


def is_pytorchs(tensor: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(tensor, torch.Tensor)


def is_on_cuda(tensor: Any) -> bool:  # noqa: ANN401
    if is_pytorchs(tensor):
        return bool(tensor.is_cuda)
    return hasattr(tensor, "__dlpack_device__") and tensor.__dlpack_device__()[0] in _DLPACK_CUDA


class Stream:
    """PyTorch's current stream if any of the tensors is PyTorch's, and otherwise the default stream."""

    def __init__(self, tensors: Iterable[Any]) -> None:
        pytorchs = [tensor for tensor in tensors if is_pytorchs(tensor) and tensor.is_cuda]
        self._host = pytorchs[0] if pytorchs else None
        self.handle: int = (
            sys.modules["torch"].cuda.current_stream(pytorchs[0].device).cuda_stream if pytorchs else 0
        )
        self._has_guests = False

    def shared(self, tensor: Any) -> object:  # noqa: ANN401
        """What Saltern takes the tensor as. Its library first makes this stream wait for it."""
        if is_pytorchs(tensor):
            return sys.modules["torch"].to_dlpack(tensor)
        if not is_on_cuda(tensor):
            return tensor
        self._has_guests = True
        return tensor.__dlpack__(stream=self.handle or _DLPACK_DEFAULT_STREAM)

    def run(
        self,
        plan: _core.Plan,
        inputs: _core.Tensors,
        outputs: tuple[object, ...],
        scratch: object,
        packed: _core.PackedWeights | None,
    ) -> None:
        """Without scratch, it takes some from PyTorch's allocator, or failing that, the plan's own."""
        if scratch is None and self._host is not None:
            size = plan.device_scratch_bytes(inputs, tuple(map(self.shared, outputs)), packed)
            scratch = self._host.new_empty(size, dtype=sys.modules["torch"].uint8)
        plan.run(
            inputs,
            tuple(map(self.shared, outputs)),
            None if scratch is None else self.shared(scratch),
            packed,
        )
        # The protocol has no way to make another library's stream wait for the results.
        if self._has_guests:
            plan.wait()
