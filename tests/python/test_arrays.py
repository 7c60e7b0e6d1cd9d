"""The functions on NumPy arrays and DLPack tensors. The kernels' own numbers are the C++ suites' business."""

import re
import subprocess
import sys
import threading
import typing
from functools import partial

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

import saltern as package
from saltern import _plans

FLOW = {"max_displacement": 2, "pad_size": 2}
IMAGE = (2, 3, 7, 9)
UP = {"stride": (2, 1), "padding": 1}
CALLS = {
    "correlation": ([IMAGE, IMAGE, (25,)], FLOW | {"activation": "prelu"}),
    "correlation_backward_data1": ([(2, 25, 7, 9), IMAGE, IMAGE], FLOW),
    "correlation_backward_data2": ([(2, 25, 7, 9), IMAGE, IMAGE], FLOW | {"is_multiply": False}),
    "correlation_lookup": ([IMAGE, (2, 3, 5, 6), (2, 2, 7, 9)], {"radius": 1, "levels": 2}),
    "correlation_lookup_backward": ([(2, 6, 7, 9), IMAGE, IMAGE, (2, 1, 7, 9)], {"radius": 1, "levels": 2}),
    "deformable_convolution": ([IMAGE, (2, 24, 3, 9), (5, 3, 4, 3), (5,), (2, 12, 3, 9)], UP),
    "deformable_convolution_backward": ([(2, 6, 3, 9), IMAGE, (2, 72, 3, 9), (6, 1, 4, 3)], UP),
    "deconvolution": ([IMAGE, (3, 5, 4, 3), (5,)], UP | {"scale": 0.3}),
    "deconvolution_backward_data": ([(2, 5, 14, 9), (3, 5, 4, 3)], UP),
    "deconvolution_backward_weights": ([(2, 5, 14, 9), IMAGE], UP),
    "convolution": ([(2, 7, 9, 3), (5, 3, 4, 3)], UP | {"layout": "nhwc"}),
    "convolution_backward_data": ([(2, 5, 3, 9), (5, 3, 4, 3)], UP | {"shape": IMAGE}),
    "convolution_backward_weights": ([(2, 5, 3, 9), IMAGE], UP | {"kernel": [4, 3]}),
    "winograd_convolution": ([IMAGE, (5, 3, 3, 3), (5,)], {"padding": "same", "tile": 4}),
    "winograd_input": ([IMAGE], {}),
    "winograd_filter": ([(5, 3, 3, 3)], {"tile": 6}),
    "winograd_product": ([(16, 5, 3), (16, 3, 24)], {}),
    "winograd_output": ([(16, 5, 24), (5,)], {"batch": 2, "height": 5, "width": 7}),
    "lrn": ([IMAGE], {"size": 3, "alpha": 0.7}),
    "lrn_backward": ([IMAGE, IMAGE], {"size": 2, "alpha": 2}),
    "vol2col": ([IMAGE], {"kernel": (2, 3)}),
    "col2vol": ([(2, 3, 2, 3, 6, 7), IMAGE], {"average": True}),
}
RESULTS = {"correlation_lookup_backward": 2, "deformable_convolution_backward": 3}


def random(*shapes, dtype=np.float32):
    dice = np.random.default_rng(1)
    return [dice.uniform(-1, 1, shape).astype(dtype) for shape in shapes]


def reversed_and_spread(array):
    spread = np.full([2 * extent for extent in array.shape], np.nan, array.dtype)
    view = spread[(slice(None, None, -2),) * array.ndim]
    view[...] = array
    return view


def packed_field(array):
    records = np.zeros(array.shape, [("tag", "u1"), ("value", array.dtype)])
    records["value"] = array
    return records["value"]


class OnlyDlpack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


@pytest.mark.parametrize("name", package.operators())
def test_each_operator_gives_what_the_command_line_gives(name, saltern, tmp_path):
    shapes, keys = CALLS[name]
    inputs = random(*shapes)
    words = [f"{key}={','.join(map(str, np.ravel(value)))}" for key, value in keys.items()]
    for index, array in enumerate(inputs):
        np.save(tmp_path / f"{index}.npy", array)
        words += ["-i", f"{index}.npy"]
    files = [f"out{index}.npy" for index in range(RESULTS.get(name, 1))]
    saltern("run", name, *words, *[word for file in files for word in ("-o", file)])
    expected = [np.load(tmp_path / file) for file in files]

    def assert_expected(results, check):
        for result, wanted in zip(results if len(files) > 1 else [results], expected, strict=True):
            check(result, wanted)

    function, nearly = getattr(package, name), partial(assert_allclose, rtol=0, atol=1e-5, equal_nan=False)
    assert function.__doc__
    assert_expected(function(*inputs, **keys), partial(assert_array_equal, strict=True))
    assert_expected(package.run(name, *inputs, **keys), assert_array_equal)
    for disguise in (reversed_and_spread, np.asfortranarray, packed_field, OnlyDlpack, torch.from_numpy):
        assert_expected(function(*map(disguise, inputs), **keys), nearly)
    blanks = tuple(reversed_and_spread(np.full_like(each, np.nan)) for each in expected)
    out = blanks if len(files) > 1 else blanks[0]
    assert function(*inputs, out=out, **keys) is out
    assert_expected(out, nearly)


@pytest.mark.parametrize("name", package.operators())
def test_the_types_name_every_key(name):
    shapes, keys = CALLS[name]
    function = getattr(package, name)
    with pytest.raises(ValueError, match="unheard_of") as refusal:
        function(*random(*shapes), **keys, unheard_of=1)
    known = set(re.search(r"keys are (.*)", str(refusal.value))[1].split(", "))
    hints = typing.get_type_hints(function)
    typed = typing.get_type_hints(typing.get_args(hints["keys"])[0])
    assert known - {"dtype", "accumulate"} <= typed.keys() | hints.keys()


def test_read_only_and_broadcast_inputs():
    a, b = random(IMAGE, (1, 3, 1, 9))
    b = np.broadcast_to(b, IMAGE)
    assert_allclose(package.correlation(a, b, max_displacement=0)[:, 0], (a * b).mean(1), atol=1e-6)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_the_result_has_the_inputs_type(dtype):
    (x,) = random((1, 1, 5), dtype=dtype)
    assert_array_equal(package.vol2col(x, kernel=1)[:, :, 0], x, strict=True)


def test_pytorch_tensors_give_pytorch_tensors():
    x = torch.rand(1, 1, 5, dtype=torch.bfloat16)
    assert torch.equal(package.vol2col(x, kernel=1)[:, :, 0], x)
    with pytest.raises(ValueError, match="give out="):
        package.vol2col(OnlyDlpack(x), kernel=1)


def test_second_outputs_come_as_a_tuple():
    x, grad = random(IMAGE, (2, 5, 14, 9))
    y, omega = package.lrn(x, size=3, alpha=2, workspace=True)
    assert_allclose(y, x * omega**-0.75, atol=1e-6)
    _, of_bias = package.deconvolution_backward_weights(grad, x, bias=True, **UP)
    assert_allclose(of_bias, grad.sum((0, 2, 3)), atol=1e-4)


def test_an_addend_without_a_bias():
    x, weights, addend = random(IMAGE, (3, 5, 4, 3), (2, 5, 14, 9))
    plain = package.deconvolution(x, weights, **UP)
    assert_allclose(package.deconvolution(x, weights, addend=addend, **UP), plain + addend, atol=1e-5)


def test_keys_may_be_numpys_numbers_or_none():
    (x,) = random(IMAGE)
    typed = package.vol2col(x, kernel=np.array([2, 3]), stride=np.int64(2), padding=None)
    assert_array_equal(typed, package.vol2col(x, kernel=(2, 3), stride=2))


def test_an_empty_batch():
    empty = np.empty((0, 3, 7, 9), np.float32)
    assert package.correlation(empty, empty, **FLOW).shape == (0, 25, 7, 9)


(X,) = random(IMAGE)


@pytest.mark.parametrize(
    ("error", "message", "b", "keys"),
    [
        (ValueError, "stride1=0", X, {"stride1": 0}),
        (ValueError, r"pad_size=2\.0", X, {"pad_size": 2.0}),
        (ValueError, "pad_size=1 stride1=2", X, {"pad_size": "1 stride1=2"}),
        (ValueError, "tensor b has shape 1x3x7x9", X[:1], {}),
        (ValueError, "tensor b holds f16", X.astype(np.float16), {}),
        (ValueError, "requires a gradient", torch.zeros(IMAGE, requires_grad=True), {}),
        (ValueError, "overlaps input a", X, {"max_displacement": 0, "out": X[:, :1]}),
        (ValueError, "tensor out has shape", X, {"out": np.empty(3, np.float32)}),
        (TypeError, "an input of type list", [1.0], {}),
        (TypeError, "byte order", X.astype(">f4"), {}),
        (TypeError, "writable", X, {"out": np.broadcast_to(np.float32(0), (2, 9, 5, 7))}),
        (NotImplementedError, "the types are f32", X.astype(np.int32), {}),
    ],
)
def test_errors_name_the_cause(error, message, b, keys):
    package.correlation(X, X, pad_size=2)
    with pytest.raises(error, match=message):
        package.correlation(X, b, **keys)


@pytest.mark.parametrize(
    "function", [package.deconvolution, package.convolution, package.winograd_convolution]
)
def test_slopes_and_a_bias_are_not_taken_for_each_other(function):
    x, weights, vector = random((1, 2, 5, 5), (2, 2, 3, 3), (2,))
    for keys in ({"slopes": vector}, {"bias": vector, "activation": "prelu"}):
        with pytest.raises(ValueError, match="given together"):
            function(x, weights, **keys)


def test_autograd_learns_of_a_write_through_out():
    leaf, saved = torch.ones(1, 3, 4, requires_grad=True), torch.ones(1, 3, 4)
    total = (leaf * saved).sum()
    package.lrn(saved * 5, size=3, out=saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        total.backward()
    with pytest.raises(ValueError, match="must not require a gradient"):
        package.lrn(saved, size=3, out=leaf)


def test_a_negation_that_torch_has_put_off():
    x = torch.rand(1, 3, 4)
    assert_array_equal(package.lrn(torch.complex(x, x).conj().imag, size=3), package.lrn(-x, size=3))


def test_plans_are_cached_within_a_bound():
    package.clear_cache()
    for k in [*range(1, _plans.MOST_PLANS + 9), _plans.MOST_PLANS]:
        package.lrn(X, size=3, k=k)
    assert _plans.plan_for.cache_info().currsize == _plans.MOST_PLANS
    assert _plans.plan_for.cache_info().hits == 1


def test_other_threads_run_during_a_call():
    (x,) = random((1, 1024, 64, 128))
    out = np.full((1, 441, 64, 128), np.nan, np.float32)
    call = threading.Thread(
        target=package.correlation,
        args=(x, x),
        kwargs={"max_displacement": 10, "pad_size": 10, "kernel_size": 1, "out": out},
    )
    half_written = False
    call.start()
    while call.is_alive() and not half_written:
        unwritten = np.isnan(out[0, ::55, ::21, 0])
        half_written = unwritten.any() and not unwritten.all()
    call.join()
    assert half_written


def test_the_thread_count_is_obeyed_and_pytorch_is_not_imported():
    script = """
import os, sys, numpy, saltern
x = numpy.ones((1, 64, 64, 64), numpy.float32)
before = len(os.listdir("/proc/self/task"))
saltern.set_num_threads(4)
saltern.correlation(x, x)
print(len(os.listdir("/proc/self/task")) - before, "torch" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "3 False\n"
    with pytest.raises(ValueError, match="threads=-1"):
        package.set_num_threads(-1)
