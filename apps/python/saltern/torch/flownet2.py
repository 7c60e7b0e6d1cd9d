"""In place of the `correlation_package` of NVIDIA's FlowNet2, as it has been since August 2018.

PWC-Net has another package of that name, which agrees with this one only for products with `kernel_size=1`.
"""

from torch import Tensor, nn

from saltern.torch._correlation import correlate


class Correlation(nn.Module):
    """Means of products over channels and a window, for each shift of `input2`: [N, D * D, OH, OW].

    As in the original, `corr_multiply` is ignored, and `kernel_size` has a default that cannot be used.
    """

    def __init__(
        self,
        pad_size: int = 0,
        kernel_size: int = 0,
        max_displacement: int = 0,
        stride1: int = 1,
        stride2: int = 2,
        corr_multiply: int = 1,
    ) -> None:
        super().__init__()
        self.pad_size = pad_size
        self.kernel_size = kernel_size
        self.max_displacement = max_displacement
        self.stride1 = stride1
        self.stride2 = stride2
        self.corr_multiply = corr_multiply

    def forward(self, input1: Tensor, input2: Tensor) -> Tensor:
        keys = {
            "pad_size": [self.pad_size],
            "kernel_size": [self.kernel_size],
            "max_displacement": [self.max_displacement],
            "stride1": [self.stride1],
            "stride2": [self.stride2],
        }
        shifts = 2 * (self.max_displacement // max(self.stride2, 1)) + 1
        window = [(self.kernel_size - 1) // 2 * 2 + 1, self.stride1, self.pad_size - self.max_displacement, 1]
        return correlate(
            input1, input2, "flownet2", keys, [shifts * shifts], [[value] * 2 for value in window]
        )
