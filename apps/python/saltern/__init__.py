"""Convolutions of several kinds, correlations, LRN and vol2col, on NumPy arrays and DLPack tensors.

Each function takes the operator's tensors, then its problem keys as keywords, and `out=` for tensors to write
into. `saltern.torch` has differentiable modules.
"""

from saltern._call import Packed, device_scratch_bytes, pack, run
from saltern._core import operators
from saltern._operators import (
    col2vol,
    convolution,
    convolution_backward_data,
    convolution_backward_weights,
    correlation,
    correlation_backward_data1,
    correlation_backward_data2,
    correlation_lookup,
    correlation_lookup_backward,
    deconvolution,
    deconvolution_backward_data,
    deconvolution_backward_weights,
    deformable_convolution,
    deformable_convolution_backward,
    lrn,
    lrn_backward,
    vol2col,
    winograd_convolution,
    winograd_filter,
    winograd_input,
    winograd_output,
    winograd_product,
)
from saltern._plans import clear_cache
from saltern._threads import set_num_threads

__all__ = [
    "Packed",
    "clear_cache",
    "col2vol",
    "convolution",
    "convolution_backward_data",
    "convolution_backward_weights",
    "correlation",
    "correlation_backward_data1",
    "correlation_backward_data2",
    "correlation_lookup",
    "correlation_lookup_backward",
    "deconvolution",
    "deconvolution_backward_data",
    "deconvolution_backward_weights",
    "deformable_convolution",
    "deformable_convolution_backward",
    "device_scratch_bytes",
    "lrn",
    "lrn_backward",
    "operators",
    "pack",
    "run",
    "set_num_threads",
    "vol2col",
    "winograd_convolution",
    "winograd_filter",
    "winograd_input",
    "winograd_output",
    "winograd_product",
]
