"""Types for the operators' arguments. The manual's page on each operator says what its keys mean."""

from collections.abc import Sequence
from typing import Any, Literal, Protocol, TypeAlias, TypedDict


class Tensor(Protocol):
    """A NumPy array, or anything else that supports DLPack."""

    def __dlpack__(self) -> object: ...


#: `out` if given, a PyTorch tensor if the first input is one, and else a NumPy array. Several are a tuple.
Result: TypeAlias = Any
#: One number for every spatial axis, or one for each.
PerAxis: TypeAlias = int | Sequence[int]
#: The activations that take no tensor.
ActivationName: TypeAlias = Literal[
    "none", "relu", "relux", "leaky_relu", "tanh", "sigmoid", "silu", "gelu", "hard_swish"
]


class Common(TypedDict, total=False):
    out: Tensor | tuple[Tensor, ...] | None
    scratch: Tensor | None
    shape: Sequence[int]
    layout: str


class Activation(TypedDict, total=False):
    activation: ActivationName | Literal["prelu"]
    relux_max_limit: float
    slope: float


class Correlation(Common, total=False):
    convention: Literal["megengine", "flownet2", "sampler", "mmcv", "stereo", "general"]
    kernel_size: PerAxis
    max_displacement: PerAxis
    stride1: int
    stride2: int
    pad_size: int
    is_multiply: bool
    patch_size: PerAxis
    stride: PerAxis
    padding: PerAxis
    dilation: PerAxis
    dilation_patch: PerAxis
    disparities: int
    groups: int
    output: PerAxis
    window: PerAxis
    count: PerAxis
    step: PerAxis
    origin: PerAxis
    first: PerAxis
    scale: float


class CorrelationForward(Correlation, Activation):
    pass


class Lookup(Common, total=False):
    radius: int
    levels: int
    axes: Literal[1, 2]
    b_size: PerAxis


class Windows(Common, total=False):
    kernel: PerAxis
    stride: PerAxis
    dilation: PerAxis
    padding: PerAxis
    pad_begin: PerAxis
    pad_end: PerAxis


class Weighted(Windows, total=False):
    out_channels: int
    auto_pad: Literal["notset", "same_upper", "same_lower", "valid"]
    groups: int
    weights_layout: Literal["torch", "onednn", "onednn_ungrouped"]
    winograd: bool


class Deformable(Weighted, total=False):
    offset_groups: int


class DeformableBackward(Deformable, total=False):
    bias: bool


class Convolution(Weighted, total=False):
    output_padding: PerAxis
    output_shape: PerAxis
    scale: float
    sum: float
    sum_after_activation: bool


class ConvolutionForward(Convolution, Activation, total=False):
    input_activation: ActivationName
    input_relux_max_limit: float
    input_slope: float


class ConvolutionBackward(Convolution, total=False):
    bias: bool


class Winograd(Common, Activation, total=False):
    kernel: PerAxis
    tile: Literal[2, 4, 6]
    padding: Literal["valid", "same", "full"] | PerAxis
    padding_total: PerAxis
    out_channels: int
    tiles: int
    batch: int
    height: int
    width: int


class Lrn(Common, total=False):
    size: int
    alpha: float
    beta: float
    k: float
    region: Literal["across", "within"]
    even_window: Literal["onnx", "torch", "onednn"]


class LrnForward(Lrn, total=False):
    workspace: bool


class Vol2Col(Windows, total=False):
    output_begin: PerAxis
    output_count: PerAxis


class Col2Vol(Vol2Col, total=False):
    average: bool
