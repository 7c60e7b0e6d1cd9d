"""In place of the correlation blocks of RAFT and RAFT-Stereo. Neither stores a volume."""

from torch import Tensor

from saltern.torch._lookup import look_up, snapshot


class _Block:
    def __init__(self, fmap1: Tensor, fmap2: Tensor, num_levels: int = 4, radius: int = 4) -> None:
        self.num_levels = num_levels
        self.radius = radius
        self._features = snapshot(fmap1), snapshot(fmap2)

    def _look_up(self, coords: Tensor, axes: int) -> Tensor:
        return look_up(*self._features, coords.float(), self.radius, self.num_levels, axes)


class CorrBlock(_Block):
    """Compares two feature maps, [N, C, H, W], around any coordinates."""

    def __call__(self, coords: Tensor) -> Tensor:
        """From [N, 2, H, W] with x first, to [N, num_levels * (2 * radius + 1) ** 2, H, W] in float32."""
        return self._look_up(coords, axes=2)


class CorrBlock1D(_Block):
    """Compares each row of two feature maps, which may differ in width."""

    def __call__(self, coords: Tensor) -> Tensor:
        """From x, which is the first channel, to [N, num_levels * (2 * radius + 1), H, W] in float32."""
        return self._look_up(coords[:, :1], axes=1)
