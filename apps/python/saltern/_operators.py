"""A function for each operator."""

from typing import Any, Unpack

from saltern._call import call
from saltern.keys import (
    Col2Vol,
    ConvolutionBackward,
    ConvolutionForward,
    Correlation,
    CorrelationForward,
    Deformable,
    DeformableBackward,
    Lookup,
    Lrn,
    LrnForward,
    Result,
    Tensor,
    Vol2Col,
    Winograd,
)


def _finished(
    operator: str,
    inputs: tuple[Tensor | None, ...],
    addend: Tensor | None,
    slopes: Tensor | None,
    keys: dict[str, Any],
) -> Result:
    """The library tells a bias, an addend and slopes apart by the keys, which must agree with the names."""
    if (slopes is not None) != (str(keys.get("activation")).lower() == "prelu"):
        raise ValueError(f'{operator}: slopes and activation="prelu" must be given together')
    if addend is not None and keys.get("sum") is None:
        keys["sum"] = 1
    return call(operator, (*inputs, addend if keys.get("sum") != 0 else None, slopes), keys)


def correlation(
    a: Tensor, b: Tensor, slopes: Tensor | None = None, **keys: Unpack[CorrelationForward]
) -> Result:
    """Compare each pixel of `a` with displaced pixels of `b`, both [N, C, H, W], and give the cost volume.

    `convention` names the library whose keys and output to follow. `slopes` are for `activation="prelu"`.
    """
    return call("correlation", (a, b, slopes), dict(keys))


def correlation_backward_data1(grad: Tensor, a: Tensor, b: Tensor, **keys: Unpack[Correlation]) -> Result:
    """The gradient of `a`, from the cost volume's and with `correlation`'s keys."""
    return call("correlation_backward_data1", (grad, a, b), dict(keys))


def correlation_backward_data2(grad: Tensor, a: Tensor, b: Tensor, **keys: Unpack[Correlation]) -> Result:
    """The gradient of `b`, from the cost volume's and with `correlation`'s keys."""
    return call("correlation_backward_data2", (grad, a, b), dict(keys))


def correlation_lookup(a: Tensor, b: Tensor, coords: Tensor, **keys: Unpack[Lookup]) -> Result:
    """RAFT's look-up: each pixel of `a` against a window of `b` around its `coords`, on each level.

    `coords` is [N, 2, H, W] with x first, or [N, 1, H, W] for RAFT-Stereo's form.
    """
    return call("correlation_lookup", (a, b, coords), dict(keys))


def correlation_lookup_backward(
    grad: Tensor, a: Tensor, b: Tensor, coords: Tensor, **keys: Unpack[Lookup]
) -> Result:
    """The gradients of `a` and `b`, as a tuple."""
    return call("correlation_lookup_backward", (grad, a, b, coords), dict(keys))


def deconvolution(
    x: Tensor,
    weights: Tensor,
    bias: Tensor | None = None,
    addend: Tensor | None = None,
    slopes: Tensor | None = None,
    **keys: Unpack[ConvolutionForward],
) -> Result:
    """PyTorch's and ONNX's transposed convolution, over one to three spatial axes.

    The result is activation(scale * (convolved + bias) + sum * addend).
    Weights are [in, out / groups, kernel...].
    """
    return _finished("deconvolution", (x, weights, bias), addend, slopes, dict(keys))


def deconvolution_backward_data(grad: Tensor, weights: Tensor, **keys: Unpack[ConvolutionBackward]) -> Result:
    """The gradient of `deconvolution`'s input. With `output_shape` it needs that input's `shape`."""
    return call("deconvolution_backward_data", (grad, weights), dict(keys))


def deconvolution_backward_weights(grad: Tensor, x: Tensor, **keys: Unpack[ConvolutionBackward]) -> Result:
    """The gradient of `deconvolution`'s weights, or with `bias=True` a tuple of it and the bias's."""
    return call("deconvolution_backward_weights", (grad, x), dict(keys))


def convolution(
    x: Tensor,
    weights: Tensor,
    bias: Tensor | None = None,
    addend: Tensor | None = None,
    slopes: Tensor | None = None,
    **keys: Unpack[ConvolutionForward],
) -> Result:
    """ONNX's Conv, over one to three spatial axes.

    The result is activation(scale * (convolved + bias) + sum * addend).
    Weights are [out, in / groups, kernel...].
    """
    return _finished("convolution", (x, weights, bias), addend, slopes, dict(keys))


def convolution_backward_data(grad: Tensor, weights: Tensor, **keys: Unpack[ConvolutionBackward]) -> Result:
    """The gradient of `convolution`'s input. With a stride it needs that input's `shape`."""
    return call("convolution_backward_data", (grad, weights), dict(keys))


def convolution_backward_weights(grad: Tensor, x: Tensor, **keys: Unpack[ConvolutionBackward]) -> Result:
    """The gradient of `convolution`'s weights, and with `bias=True` the bias's. A stride needs `kernel`."""
    return call("convolution_backward_weights", (grad, x), dict(keys))


def deformable_convolution(
    x: Tensor,
    offset: Tensor,
    weights: Tensor,
    bias: Tensor | None = None,
    mask: Tensor | None = None,
    **keys: Unpack[Deformable],
) -> Result:
    """torchvision's `deform_conv2d` and ONNX's DeformConv. The tensors' shapes give both kinds of group."""
    return call("deformable_convolution", (x, offset, weights, bias, mask), dict(keys, mask=mask is not None))


def deformable_convolution_backward(
    grad: Tensor,
    x: Tensor,
    offset: Tensor,
    weights: Tensor,
    mask: Tensor | None = None,
    **keys: Unpack[DeformableBackward],
) -> Result:
    """The gradients of x, the offset and the weights, then with `bias=True` the bias's, and any mask's."""
    return call(
        "deformable_convolution_backward", (grad, x, offset, weights, mask), dict(keys, mask=mask is not None)
    )


def winograd_convolution(
    x: Tensor,
    weights: Tensor,
    bias: Tensor | None = None,
    slopes: Tensor | None = None,
    **keys: Unpack[Winograd],
) -> Result:
    """A 3x3 convolution with stride 1 in fewer multiplications. Weights are [out, in, 3, 3]."""
    return _finished("winograd_convolution", (x, weights, bias), None, slopes, dict(keys))


def winograd_input(x: Tensor, **keys: Unpack[Winograd]) -> Result:
    """The input's transform V, [(tile + 2)^2, C, tiles]."""
    return call("winograd_input", (x,), dict(keys))


def winograd_filter(weights: Tensor, **keys: Unpack[Winograd]) -> Result:
    """The weights' transform U, [(tile + 2)^2, out, in]."""
    return call("winograd_filter", (weights,), dict(keys))


def winograd_product(u: Tensor, v: Tensor, **keys: Unpack[Winograd]) -> Result:
    """The product M of U and V at each position of a tile, [(tile + 2)^2, out, tiles]."""
    return call("winograd_product", (u, v), dict(keys))


def winograd_output(
    m: Tensor, bias: Tensor | None = None, slopes: Tensor | None = None, **keys: Unpack[Winograd]
) -> Result:
    """The convolution's result from M. It needs the result's `height` and `width`, and any `batch`."""
    return _finished("winograd_output", (m, bias), None, slopes, dict(keys))


def lrn(x: Tensor, **keys: Unpack[LrnForward]) -> Result:
    """Local response normalisation over `size` channels. `workspace=True` gives the divisor's base too."""
    return call("lrn", (x,), dict(keys))


def lrn_backward(grad: Tensor, x: Tensor, workspace: Tensor | None = None, **keys: Unpack[Lrn]) -> Result:
    """The gradient of `lrn`'s input."""
    return call("lrn_backward", (grad, x, workspace), dict(keys))


def vol2col(vol: Tensor, **keys: Unpack[Vol2Col]) -> Result:
    """Each `kernel`-sized patch of a volume as a column: [N, C, kernel..., outputs...]."""
    return call("vol2col", (vol,), dict(keys))


def col2vol(col: Tensor, start: Tensor | None = None, **keys: Unpack[Col2Vol]) -> Result:
    """Add the patches back into a volume of that `shape`, or onto `start`. `average=True` stitches them."""
    return call("col2vol", (col, start), dict(keys))
