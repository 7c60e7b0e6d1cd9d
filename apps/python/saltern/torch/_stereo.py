"""The group-wise cost volume of GwcNet and the stereo networks that follow it."""

from torch import Tensor, nn

from saltern.torch._correlation import correlate


def stereo_cost_volume(left: Tensor, right: Tensor, disparities: int, groups: int = 1) -> Tensor:
    """[N, groups, disparities, H, W]: a group's mean product of `left` at x and `right` at x - d."""
    keys = {"disparities": [disparities], "groups": [groups]}
    return correlate(left, right, "stereo", keys, [groups, disparities], [[1, 1], [1, 1], [0, 0], [1, 1]])


class StereoCostVolume(nn.Module):
    """`stereo_cost_volume` as a module."""

    def __init__(self, disparities: int, groups: int = 1) -> None:
        super().__init__()
        self.disparities = disparities
        self.groups = groups

    def forward(self, left: Tensor, right: Tensor) -> Tensor:
        return stereo_cost_volume(left, right, self.disparities, self.groups)
