"""In place of `mmcv.ops.Correlation`."""

from torch import Tensor, nn

from saltern.keys import PerAxis
from saltern.torch._sampler import spatial_correlation_sample


class Correlation(nn.Module):
    """The sampler's correlation, with `max_displacement` steps of `dilation_patch` each way."""

    def __init__(
        self,
        kernel_size: PerAxis = 1,
        max_displacement: int = 1,
        stride: PerAxis = 1,
        padding: PerAxis = 0,
        dilation: PerAxis = 1,
        dilation_patch: PerAxis = 1,
    ) -> None:
        super().__init__()
        if max_displacement < 0:
            raise ValueError(f"max_displacement={max_displacement} must be at least 0")
        self.kernel_size = kernel_size
        self.max_displacement = max_displacement
        self.stride = stride
        self.padding = padding
        self.dilation = dilation
        self.dilation_patch = dilation_patch

    def forward(self, input1: Tensor, input2: Tensor) -> Tensor:
        patch_size = 2 * self.max_displacement + 1
        return spatial_correlation_sample(
            input1,
            input2,
            self.kernel_size,
            patch_size,
            self.stride,
            self.padding,
            self.dilation,
            self.dilation_patch,
        )
