"""Conv1d, Conv2d and Conv3d beside PyTorch's."""

import copy
import random
from importlib import import_module

import pytest
import torch
from originals import assert_match, results
from test_as_pytorch import any_strides, assert_same_outcome, strides_that_matter
from torch import nn
from torch.fx.experimental.proxy_tensor import make_fx
from torch.nn import functional
from torch.utils.flop_counter import FlopCounterMode

import saltern.torch as ours

KINDS = [f"Conv{kind}{axes}d" for kind in ("", "Transpose") for axes in (1, 2, 3)]


def twins(kind, *arguments, **keywords):
    mine, original = (getattr(package, kind)(*arguments, **keywords) for package in (ours, nn))
    mine.load_state_dict(original.state_dict())
    return mine, original


def assert_matches_float64(mine, original, x, **keywords):
    actual = results(mine, [x.detach().requires_grad_()])
    expected = results(copy.deepcopy(original).double(), [x.detach().double().requires_grad_()])
    assert_match(actual, expected, **keywords)
    with torch.no_grad():
        assert_match([mine(x)], expected[:1], **keywords)


@pytest.fixture
def pytorchs_tests(monkeypatch):
    """Imports a module of them. That would otherwise lock PyTorch's global flags for the other tests."""
    monkeypatch.setattr(torch.backends, "disable_global_flags", lambda: None)
    return lambda name: import_module(f"torch.testing._internal.{name}")


@pytest.mark.parametrize("kind", KINDS)
def test_pytorchs_samples_for_the_module(kind, forced, pytorchs_tests):
    (info,) = [
        each for each in pytorchs_tests("common_modules").module_db if each.module_cls is getattr(nn, kind)
    ]
    for sample in info.module_inputs_func(info, "cpu", torch.float32, requires_grad=False, training=True):
        made = sample.constructor_input
        assert_matches_float64(*twins(kind, *made.args, **made.kwargs), *sample.forward_input.args)
    operator = "deconvolution" if "Transpose" in kind else "convolution"
    assert (
        min(forced[key] for key in ("forward", f"{operator}_backward_data", f"{operator}_backward_weights"))
        > 0
    )


@pytest.mark.parametrize("kind", KINDS)
def test_pytorchs_samples_for_the_function(kind, forced, pytorchs_tests):
    op_db = pytorchs_tests("common_methods_invocations").op_db
    name = kind.lower().replace("transpose", "_transpose")
    (info,) = [each for each in op_db if each.name == f"nn.functional.{name}"]

    def layers_for(sample):
        layers = twins(kind, 1, 1, 1)
        weight, bias = (*sample.args, None)[:2]
        for layer in layers:
            layer.weight = nn.Parameter(weight, weight.is_floating_point())
            layer.bias = None if bias is None else nn.Parameter(bias, bias.is_floating_point())
            for key, value in sample.kwargs.items():
                is_per_axis = key != "groups" and isinstance(value, int)
                setattr(layer, key, (value,) * int(kind[-2]) if is_per_axis else value)
        return layers

    samples = list(info.sample_inputs("cpu", torch.float32))
    for sample in samples:
        assert_matches_float64(*layers_for(sample), sample.input)
    assert forced["forward"] == 2 * len(samples)
    for error in info.error_inputs("cpu") if info.error_inputs_func else []:
        with pytest.raises(error.error_type, match=error.error_regex):
            layers_for(error.sample_input)[0](error.sample_input.input)


def any_convolutions(dice):
    axes, groups = dice.randint(1, 3), dice.choice([1, 1, 2])
    channels = [groups * dice.randint(1, 3) for _ in range(2)]
    mode = dice.choice(["zeros"] * 3 + ["reflect", "replicate", "circular"])
    padding = dice.choice(["same", "valid", 0, 1, [dice.randint(0, 2) for _ in range(axes)]])
    kernel = [dice.randint(1, 4) for _ in range(axes)]
    layers = twins(
        f"Conv{axes}d", *channels, kernel, 1, padding, dice.randint(1, 2), groups, padding_mode=mode
    )
    changes = {"weight": nn.Parameter(any_strides(layers[0].weight.detach(), dice))}
    changes["stride"] = tuple(
        dice.choice([1] * 9 + [0, 2, 2, 3]) for _ in range(dice.choice([axes] * 9 + [1, 2]))
    )
    changes["bias"] = dice.choice([None, *[layers[0].bias] * 9, nn.Parameter(torch.ones(5))])
    for layer in layers:
        for key, value in changes.items():
            setattr(layer, key, value)
    shape = [dice.choice([0, *[1, 2] * 5]), dice.choice([channels[0]] * 15 + [5])]
    shape += [dice.choice([0, *range(1, 12)]) for _ in range(axes)]
    x = torch.randn(shape[dice.random() < 0.2 :], dtype=dice.choice([torch.float32] * 20 + [torch.float64]))
    return *layers, any_strides(x, dice)


@pytest.mark.filterwarnings("ignore:Using padding='same'")
def test_random_layers_take_and_refuse_what_pytorchs_do(forced):
    dice = random.Random(1)
    for index in range(800):
        mine, original, x = any_convolutions(dice)
        with torch.set_grad_enabled(index % 2 == 0):
            assert_same_outcome(mine, original, x, (original, x.shape, x.stride()), strides_that_matter)
    assert forced["forward"] > 250


@pytest.mark.parametrize("channels_last", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_a_layer_of_a_models_size_runs_in_saltern_and_repeats_exactly(kind, channels_last, work):
    axes = int(kind[-2])
    mine, original = twins(kind, 24, 40, 3, padding=1)
    x = torch.randn(2, 24, *{1: [301], 2: [19, 22], 3: [5, 7, 9]}[axes])
    x = x.movedim(1, -1).contiguous().movedim(-1, 1) if channels_last else x
    assert_matches_float64(mine, original, x, share=2e-5)
    assert sorted(work.values()) == [1, 1, 1, 2]  # A pack, each gradient, and two forward passes.
    first, second = (results(mine, [x.requires_grad_()]) for _ in range(2))
    assert all(map(torch.equal, first, second))


def test_each_pass_goes_to_the_faster_library(work):
    mine, original = twins("Conv2d", 128, 128, 3, groups=4)
    assert_matches_float64(mine, original, torch.randn(2, 128, 20, 20))
    assert (work["convolution_backward_data"], work["convolution_backward_weights"]) == (1, 0)
    work.clear()
    assert_matches_float64(*twins("Conv2d", 8, 8, 3), torch.randn(1, 8, 6, 6))
    assert work == {"pack": 1, "forward": 1}  # It is too small to train.


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_sixteen_bits(dtype, forced):
    mine, original = twins("Conv2d", 8, 16, 3, dtype=dtype)
    assert_matches_float64(mine, original, torch.randn(2, 8, 9, 11, dtype=dtype), share=2e-2)
    with torch.autocast("cpu", dtype):
        assert mine.float()(torch.randn(2, 8, 9, 11)).dtype == dtype
    assert forced["forward"] == 3


def test_types_and_devices_that_saltern_lacks(forced):
    for keywords in ({"dtype": torch.float64}, {"dtype": torch.complex64}, {"device": "meta"}):
        assert_same_outcome(
            *twins("Conv2d", 2, 3, 3, **keywords), torch.randn(1, 2, 5, 6, **keywords), keywords
        )
    assert not forced


def penalty(layer, x):
    (first,) = torch.autograd.grad(layer(x.requires_grad_()).square().sum(), x, create_graph=True)
    return torch.autograd.grad(first.square().sum(), layer.weight)[0]


def flops(layer, x):
    with FlopCounterMode(display=False) as counter:
        layer(x)
    return torch.tensor(counter.get_total_flops())


USES = {
    "second gradient": penalty,
    "forward mode": lambda layer, x: torch.func.jvp(layer, (x,), (x + 1,))[1],
    "vmap": lambda layer, x: torch.vmap(layer)(x),
    "jacobian": lambda layer, x: torch.autograd.functional.jacobian(layer, x, vectorize=True),
    "negated view": lambda layer, x: layer(x._neg_view()),
    "autocast": lambda layer, x: torch.tensor(torch.autocast("cpu")(layer.forward)(x).element_size()),
    "counted": flops,
    "symbolic trace": lambda layer, x: torch.fx.symbolic_trace(nn.Sequential(layer))(x),
    "trace": lambda layer, x: make_fx(layer)(x + 1)(x),
    "export": lambda layer, x: torch.export.export(layer, (x + 1,)).module()(x),
}


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning")
@pytest.mark.parametrize("use", USES)
def test_pytorch_sees_the_layer_whenever_it_has_to(use, forced):
    mine, original = twins("Conv2d", 3, 4, 3)
    x = torch.randn(2, 3, 5, 6)
    mine(x)  # What it remembers of this call must not be taken for the next.
    assert_match([USES[use](mine, x.clone())], [USES[use](original, x.clone())])


def test_arguments_may_change_between_calls(forced):
    mine, original = twins("Conv2d", 32, 32, 3)
    x = torch.randn(1, 32, 30, 30)
    for key, value in (("padding", (1, 2)), ("dilation", (2, 1)), ("stride", (2, 2)), ("bias", None)):
        for layer in (mine, original):
            setattr(layer, key, value)
        assert_matches_float64(mine, original, x, share=2e-5)


@torch.no_grad()
def test_the_default_device_and_type_do_not_matter(work):
    mine, x = ours.Conv2d(3, 4, 3), torch.randn(2, 3, 5, 6)
    with torch.device("meta"):
        actual = mine(x)
    assert_match([actual], [functional.conv2d(x, mine.weight, mine.bias)])
    assert work["forward"] == 1
