"""In place of the spatial-correlation-sampler package."""

from torch import Tensor, nn

from saltern.keys import PerAxis
from saltern.torch._arguments import per_axis
from saltern.torch._correlation import correlate


def spatial_correlation_sample(
    input1: Tensor,
    input2: Tensor,
    kernel_size: PerAxis = 1,
    patch_size: PerAxis = 1,
    stride: PerAxis = 1,
    padding: PerAxis = 0,
    dilation: PerAxis = 1,
    dilation_patch: PerAxis = 1,
) -> Tensor:
    """Sums of products over channels and a window, for each shift of `input2`: [N, Ph, Pw, OH, OW]."""
    given = {
        "kernel_size": kernel_size,
        "stride": stride,
        "padding": padding,
        "dilation": dilation,
        "patch_size": patch_size,
        "dilation_patch": dilation_patch,
    }
    keys = {name: per_axis(value, 2, name) for name, value in given.items()}
    windows = [keys["kernel_size"], keys["stride"], keys["padding"], keys["dilation"]]
    return correlate(input1, input2, "sampler", keys, keys["patch_size"], windows)


class SpatialCorrelationSampler(nn.Module):
    """`spatial_correlation_sample` as a module."""

    def __init__(
        self,
        kernel_size: PerAxis = 1,
        patch_size: PerAxis = 1,
        stride: PerAxis = 1,
        padding: PerAxis = 0,
        dilation: PerAxis = 1,
        dilation_patch: PerAxis = 1,
    ) -> None:
        super().__init__()
        self.kernel_size = kernel_size
        self.patch_size = patch_size
        self.stride = stride
        self.padding = padding
        self.dilation = dilation
        self.dilation_patch = dilation_patch

    def forward(self, input1: Tensor, input2: Tensor) -> Tensor:
        return spatial_correlation_sample(
            input1,
            input2,
            self.kernel_size,
            self.patch_size,
            self.stride,
            self.padding,
            self.dilation,
            self.dilation_patch,
        )
