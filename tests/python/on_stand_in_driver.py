"""The array functions on CUDA's tensors, where no kernel runs. test_stand_in_driver.py runs these cases."""

import ctypes
import sys
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest

import saltern

driver = ctypes.CDLL("libcuda.so.1")
primary = ctypes.c_void_p()
driver.cuDevicePrimaryCtxRetain(ctypes.byref(primary), 0)
driver.cuCtxPushCurrent_v2(primary)
ctypes.pythonapi.PyCapsule_GetPointer.restype = ctypes.c_void_p
ctypes.pythonapi.PyCapsule_GetPointer.argtypes = [ctypes.py_object, ctypes.c_char_p]
driver.stand_in_last_stream.restype = ctypes.c_size_t

SHAPE = (1, 4, 9)


class Array:
    """Some library's array in the stand-in's memory, which is the host's."""

    kind = 2

    def __init__(self, shape=SHAPE, dtype=np.float16):
        address, size = ctypes.c_void_p(), int(np.prod(shape)) * np.dtype(dtype).itemsize
        driver.cuMemAlloc_v2(ctypes.byref(address), ctypes.c_size_t(size + 1))
        self.memory = np.frombuffer((ctypes.c_char * size).from_address(address.value), dtype).reshape(shape)
        self.streams = []

    def __dlpack_device__(self):
        return self.kind, 0

    def __dlpack__(self, *, stream=None):
        self.streams.append(stream)
        capsule = self.memory.__dlpack__()
        tensor = ctypes.pythonapi.PyCapsule_GetPointer(capsule, b"dltensor")
        ctypes.c_int32.from_address(tensor + ctypes.sizeof(ctypes.c_void_p)).value = self.kind
        return capsule


class Tensor(Array):
    """As much of PyTorch's as the array functions use."""

    is_cuda = True
    device = "cuda:0"

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.made = []

    def resolve_neg(self):
        return self

    def new_empty(self, shape, dtype=np.float16):
        self.made.append(Tensor(shape, dtype))
        return self.made[-1]


@pytest.fixture
def _pytorch(monkeypatch):
    torch = MagicMock(Tensor=Tensor, uint8=np.uint8, to_dlpack=Tensor.__dlpack__)
    torch.jit.is_tracing.return_value = False
    torch.autograd.forward_ad.unpack_dual.return_value.tangent = None
    torch.cuda.current_stream.return_value = SimpleNamespace(cuda_stream=77)
    monkeypatch.setitem(sys.modules, "torch", torch)


@pytest.mark.parametrize("kind", [2, 13], ids=["device", "managed"])
def test_another_librarys_arrays_are_handed_over_on_the_default_stream_and_waited_for(kind, monkeypatch):
    monkeypatch.setattr(Array, "kind", kind)
    x, y = Array(), Array()
    saltern.lrn(x, size=5, out=y)
    waits = driver.stand_in_waits()
    assert saltern.lrn(x, size=5, out=y) is y
    assert {*x.streams, *y.streams} == {1}
    assert (driver.stand_in_last_stream(), driver.stand_in_waits()) == (0, waits + 1)


def test_a_caller_gives_the_scratch():
    x, y = Array(), Array()
    size = saltern.device_scratch_bytes("lrn", x, size=5, out=y)
    saltern.lrn(x, size=5, out=y, scratch=Array(size, np.uint8))
    with pytest.raises(ValueError, match=f"needs {size} bytes of scratch"):
        saltern.lrn(x, size=5, out=y, scratch=Array(size - 1, np.uint8))
    with pytest.raises(TypeError, match="CUDA's memory"):
        saltern.lrn(x, size=5, out=y, scratch=np.empty(size, np.uint8))


@pytest.mark.usefixtures("_pytorch")
def test_pytorchs_tensors_bring_their_stream_and_allocator_and_are_not_waited_for():
    x = Tensor()
    saltern.clear_cache()  # Freeing the other cases' scratch counts as a wait.
    waits = driver.stand_in_waits()
    y = saltern.lrn(x, size=5)
    saltern.clear_cache()
    assert (driver.stand_in_last_stream(), driver.stand_in_waits()) == (77, waits)
    result, scratch = x.made
    assert result is y
    assert scratch.memory.nbytes == saltern.device_scratch_bytes("lrn", x, size=5) > 0


@pytest.mark.usefixtures("_pytorch")
def test_another_librarys_array_joins_pytorchs_stream():
    grad = Array(dtype=np.float32)
    saltern.lrn_backward(grad, Tensor(SHAPE, np.float32), size=5, out=Array(dtype=np.float32))
    assert grad.streams == [77]


def test_weights_are_packed_in_the_devices_memory():
    x, weights, y = Array(), Array((4, 4, 1)), Array()
    packed = saltern.pack("convolution", x, weights, out=y)
    weights.streams.clear()
    assert saltern.convolution(x, packed, out=y) is y
    assert (weights.streams, packed.nbytes > 0) == ([], True)
