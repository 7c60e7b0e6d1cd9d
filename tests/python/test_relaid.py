"""A model cannot tell that its activations lie channels last."""

import copy
import io
import random

import numpy as np
import pytest
import torch
from originals import assert_match
from test_as_pytorch import strides_that_matter
from torch import nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

import saltern.torch as ours

pytestmark = pytest.mark.usefixtures("forced")

# Each takes one earlier tensor, and may raise.
STEPS = {
    "relu": torch.relu,
    "scale": lambda x: 2 * x + 1,
    "add in place": lambda x: x.add_(1),
    "fill a slice": lambda x: (x.__setitem__((..., 0), 3), x)[1],
    "channels": lambda x: x[:, 1:],
    "columns": lambda x: x[..., 1:],
    "item": lambda x: x[0],
    "chunk": lambda x: x.chunk(2, 1)[-1],
    "unsqueeze": lambda x: x.unsqueeze(1),
    "transpose": lambda x: x.transpose(1, 2),
    "channels to the end": lambda x: x.movedim(1, -1),
    "channels back": lambda x: x.movedim(-1, 1),
    "view": lambda x: x.view(len(x), -1),
    "view all": lambda x: x.view(-1),
    "reshape": lambda x: x.reshape(len(x), x.shape[1], -1),
    "contiguous": lambda x: x.contiguous(),
    "as_strided": lambda x: x.as_strided((2, 2), (1, 2)),
    "clone": lambda x: x.clone(),
    "detach": lambda x: x.detach(),
    "cat": lambda x: torch.cat([x, x], 1),
    "mean": lambda x: x.mean(-1, keepdim=True),
    "softmax": lambda x: x.softmax(1),
    "layer norm": lambda x: functional.layer_norm(x, x.shape[-1:], eps=0.5),
    "pool": lambda x: functional.adaptive_avg_pool2d(x, 2),
    "pad": lambda x: functional.pad(x, (1, 0)),
    "noise": lambda x: x + torch.randn_like(x),
    "dropout": functional.dropout,
    "small kernel": lambda x: functional.conv2d(x, torch.ones(2, x.shape[1], 2, 2)),
    "large kernel": lambda x: functional.conv2d(x, torch.ones(40, x.shape[1], 2, 2)),
    "double": lambda x: x.double(),
}


def play(layer, x, program):
    """Every tensor that the program made, and None for a step that raised."""
    torch.manual_seed(1)
    tensors = [layer(x)]
    for name, back in program:
        made = [each for each in tensors if each is not None]
        try:
            tensors.append(STEPS[name](made[max(len(made) - back, 0)]))
        except (RuntimeError, IndexError, ValueError):
            tensors.append(None)
    return tensors


def relaying(layer):
    """The hook that restores a model's outputs is on the model, and the layer is called alone."""
    return ours.optimize(nn.Sequential(copy.deepcopy(layer)))[0]


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode, torch.enable_grad])
def test_random_programs_give_the_same_values_strides_and_aliases(mode):
    dice = random.Random(1)
    for _ in range(300):
        axes = dice.randint(1, 3)
        original, x = getattr(nn, f"Conv{axes}d")(3, 4, 1), torch.randn(2, 3, *[5, 3, 6][:axes])
        program = [(dice.choice(list(STEPS)), dice.choice([1, 1, 2, 3])) for _ in range(6)]
        mine = relaying(original)
        with mode():
            played = [play(layer, x, program) for layer in (mine, original)]
        assert type(play(relaying(original), x, [])[0]) is not torch.Tensor
        assert [each is None for each in played[0]] == [each is None for each in played[1]], (axes, program)
        actual, expected = ([each for each in tensors if each is not None] for tensors in played)
        for one, other in zip(actual, expected, strict=True):
            assert torch.allclose(one.detach(), other.detach(), 1e-4, 1e-4), (axes, program)
            assert not one.numel() or strides_that_matter(one) == strides_that_matter(other), (axes, program)


@pytest.mark.parametrize("reentrant", [False, True])
def test_gradients_pass_through_a_tensor_that_was_put_back(reentrant):
    def gradients(layer):
        def block(x):
            y = layer(x)
            half = y[:, 2:]
            y.view(2, -1).mul_(3)
            return layer(half.repeat(1, 2, 1, 1).tanh())

        x = torch.linspace(-1, 1, 240).view(2, 4, 5, 6).requires_grad_()
        y = checkpoint(block, layer(x), use_reentrant=reentrant)
        y.backward(torch.linspace(0, 1, 240).view(y.shape))
        return x.grad, layer.weight.grad

    original = nn.Conv2d(4, 4, 3, padding=1)
    assert_match(gradients(relaying(original)), gradients(original))


def saved_and_loaded(tensor):
    torch.save(tensor, file := io.BytesIO())
    return torch.load(io.BytesIO(file.getvalue()))


@pytest.mark.parametrize(
    "leave", [saved_and_loaded, copy.deepcopy, np.asarray, np.from_dlpack, lambda x: x.data]
)
def test_a_tensor_leaves_pytorch_in_the_usual_order(leave):
    original, x = nn.Conv2d(3, 4, 1), torch.randn(2, 3, 5, 6)
    with torch.inference_mode():
        y = relaying(original)(x).relu()
    left = torch.as_tensor(leave(y))
    assert (type(left), left.is_contiguous()) == (torch.Tensor, True)
    assert_match([left], [original(x).relu()])


@torch.no_grad()
def test_a_layer_whose_result_is_always_put_back_stops_relaying_it():
    layer, x = relaying(nn.Conv1d(3, 4, 1)), torch.randn(2, 3, 50)
    first = functional.max_pool1d(layer(x).relu(), 2)
    assert type(layer(x)) is torch.Tensor
    assert torch.equal(functional.max_pool1d(layer(x).relu(), 2), first)


def test_another_subclass_keeps_its_own_behaviour():
    class Tagged(torch.Tensor):
        pass

    y = relaying(nn.Conv2d(3, 4, 1))(torch.randn(2, 3, 5, 6))
    assert type(y + torch.ones(6).as_subclass(Tagged)) is Tagged


@torch.no_grad()
def test_a_compiled_function_takes_a_relaid_tensor():
    original, x = nn.Conv2d(3, 4, 1), torch.randn(2, 3, 5, 6)
    flat = torch.compile(lambda y: y.relu().view(2, -1), backend="aot_eager")
    assert_match([flat(relaying(original)(x))], [flat(original(x))])
