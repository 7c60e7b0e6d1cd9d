"""What the benchmark needs to know of an operator family."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor

Way = Callable[..., Tensor]

# A result, and a call that computes it again in the peer's own layout.
Prepared = tuple[Tensor, Callable[[], object]]


@dataclass(frozen=True)
class Peers:
    """Which of them can run, and how."""

    device: str
    compiled: bool
    extensions: bool
    onednn: bool = True  # Without it, PyTorch stands in.
    cold: bool = False

    def copies(self, weights_bytes: int) -> int:
        """How many copies of its weights a peer takes turns with, as apps/cli/rehearsal.cpp counts them."""
        return min((256 << 20) // max(weights_bytes, 1) + 1, 4096) if self.cold else 1


class Family:
    """One problem, from its operator and its keys in canonical form."""

    # Gradients whose times are shown beside the forward's, with no peer.
    gradients: ClassVar[list[str]] = []
    input_shapes: list[list[int]]

    def __init__(self, operator: str, keys: dict[str, str]) -> None:
        self.operator = operator
        self.keys = keys

    @staticmethod
    def tables(operator: str, settings: str, device: str = "cpu") -> dict[str, str]:
        """The problems that a workload stands for, by the titles of their tables."""
        return {operator: f"{operator} {settings}"}

    def refuse(self, *keys: str) -> None:
        if unsupported := self.keys.keys() & set(keys):
            raise NotImplementedError(f"the peers are not set up for {', '.join(sorted(unsupported))}")

    def numbers(self, key: str, default: int, rank: int) -> list[int]:
        values = [int(value) for value in self.keys.get(key, str(default)).replace("x", ",").split(",")]
        return values * rank if len(values) == 1 else values

    def random_inputs(self) -> list[Tensor]:
        return [torch.rand(shape) * 2 - 1 for shape in self.input_shapes]

    def input_sets(self, peers: Peers, inputs: list[Tensor]) -> list[list[Tensor]]:
        """The inputs that the ways take turns with."""
        return [inputs]

    def ways(self, peers: Peers) -> dict[str, dict[str, Way]]:
        """For each peer that is called from Python, what to try."""
        raise NotImplementedError

    def prepared(self, peers: Peers, inputs: list[Tensor]) -> dict[str, dict[str, Prepared]]:
        """The same for peers that take their own tensors."""
        return {}

    def yardsticks(self, device: str) -> dict[str, Callable[[], Tensor]]:
        """Plain uses of memory to time beside it, whose results are not compared."""
        return {}

    def onednn_arguments(self) -> list[str]:
        """For onednn/main.cpp, if oneDNN is a peer."""
        return []

    def in_saltern_order(self, result: Tensor) -> Tensor:
        """Not timed."""
        return result
