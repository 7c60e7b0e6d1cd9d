"""Differentiable PyTorch modules and functions, which also work under torch.compile and autocast.

The two classes named `Correlation` are in `saltern.torch.flownet2` and `saltern.torch.mmcv`.
"""

from saltern.torch import flownet2, mmcv
from saltern.torch._deconvolution import ConvTranspose1d, ConvTranspose2d, ConvTranspose3d
from saltern.torch._deconvolution_operators import set_winograd
from saltern.torch._lrn import LocalResponseNorm, local_response_norm
from saltern.torch._sampler import SpatialCorrelationSampler, spatial_correlation_sample
from saltern.torch._stereo import StereoCostVolume, stereo_cost_volume
from saltern.torch._unfold import fold3d, unfold3d

__all__ = [
    "ConvTranspose1d",
    "ConvTranspose2d",
    "ConvTranspose3d",
    "LocalResponseNorm",
    "SpatialCorrelationSampler",
    "StereoCostVolume",
    "flownet2",
    "fold3d",
    "local_response_norm",
    "mmcv",
    "set_winograd",
    "spatial_correlation_sample",
    "stereo_cost_volume",
    "unfold3d",
]
