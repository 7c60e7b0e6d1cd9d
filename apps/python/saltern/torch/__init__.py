"""Saltern in PyTorch: `optimize` for a whole model, and differentiable modules and functions for its parts.

The two classes named `Correlation` are in `saltern.torch.flownet2` and `saltern.torch.mmcv`, and RAFT's
blocks are in `saltern.torch.raft`.
"""

from saltern.torch import flownet2, mmcv, raft
from saltern.torch._convolution import Conv1d, Conv2d, Conv3d
from saltern.torch._deconvolution import ConvTranspose1d, ConvTranspose2d, ConvTranspose3d
from saltern.torch._deformable import DeformConv2d, deform_conv2d
from saltern.torch._explain import explain
from saltern.torch._layer import set_winograd
from saltern.torch._lrn import LocalResponseNorm, local_response_norm
from saltern.torch._optimize import optimize
from saltern.torch._sampler import SpatialCorrelationSampler, spatial_correlation_sample
from saltern.torch._stereo import StereoCostVolume, stereo_cost_volume
from saltern.torch._unfold import fold3d, unfold3d

__all__ = [
    "Conv1d",
    "Conv2d",
    "Conv3d",
    "ConvTranspose1d",
    "ConvTranspose2d",
    "ConvTranspose3d",
    "DeformConv2d",
    "LocalResponseNorm",
    "SpatialCorrelationSampler",
    "StereoCostVolume",
    "deform_conv2d",
    "explain",
    "flownet2",
    "fold3d",
    "local_response_norm",
    "mmcv",
    "optimize",
    "raft",
    "set_winograd",
    "spatial_correlation_sample",
    "stereo_cost_volume",
    "unfold3d",
]
