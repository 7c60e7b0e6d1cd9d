"""The drop-ins take and refuse what PyTorch's own layers do, and their results have the same strides."""

import random
import warnings

import pytest
import torch
from originals import PAIRS, assert_match, results
from torch import nn
from torch.autograd import forward_ad
from torch.func import jvp
from torch.utils.checkpoint import checkpoint

import saltern
import saltern.torch as ours

ONE_OF_EACH = ["sampler", "deconvolution-2d", "lrn", "unfold3d", "fold3d"]
trace_as_for_onnx = torch.jit._get_trace_graph


def outcome(layer, x):
    try:
        return layer(x)
    except (RuntimeError, ValueError, TypeError, IndexError, AssertionError):
        return None


def strides_that_matter(tensor):
    return [stride for stride, extent in zip(tensor.stride(), tensor.shape, strict=True) if extent > 1]


def assert_same_outcome(mine, original, x, context, strides=torch.Tensor.stride):
    actual, expected = outcome(mine, x), outcome(original, x)
    assert (actual is None) == (expected is None), context
    if expected is not None:
        assert (actual.shape, strides(actual), actual.dtype) == (
            expected.shape,
            strides(expected),
            expected.dtype,
        ), context
        if not x.is_meta:
            torch.testing.assert_close(actual, expected, atol=1e-5, rtol=1e-5, equal_nan=True)


def any_strides(tensor, dice):
    axes = list(range(tensor.dim()))
    order = dice.choice([axes, [0, *axes[2:], 1], dice.sample(axes, len(axes))])
    return tensor.permute(order).contiguous().permute([order.index(axis) for axis in axes])


def any_deconvolutions(dice, device):
    axes, groups = dice.randint(1, 3), dice.choice([1, 1, 2])
    channels = [groups * dice.randint(1, 2) for _ in range(2)]
    dtype = dice.choice([torch.float32] * 5 + [torch.float64])
    kinds = [getattr(package, f"ConvTranspose{axes}d") for package in (ours, nn)]
    kernel = dice.randint(1, 3)
    layers = [kind(*channels, kernel, groups=groups, dtype=dtype, device=device) for kind in kinds]
    changes = {"weight": nn.Parameter(any_strides(layers[0].weight.detach(), dice)), "bias": layers[0].bias}
    changes["padding_mode"] = dice.choice(["zeros"] * 20 + ["circular"])
    for key, usual in (("stride", 2), ("padding", 0), ("output_padding", 0), ("dilation", 1)):
        length = dice.choice([axes] * 9 + [1, 2])
        changes[key] = tuple(dice.choice([usual] * 20 + [-1, 0, 1, 1, 1, 2, 3]) for _ in range(length))
    for layer in layers:
        for key, value in changes.items():
            setattr(layer, key, value)
    shape = [dice.choice([0, 1, 1, 2, 2]), dice.choice([channels[0]] * 15 + [3])]
    shape += [dice.choice([0, *[1, 2, 3, 4] * 5]) for _ in range(axes)]
    x = torch.randn(
        shape[dice.random() < 0.2 :], device=device, dtype=dice.choice([dtype] * 20 + [torch.float16])
    )
    return *layers, any_strides(x, dice), changes


@pytest.mark.parametrize(("device", "count"), [("cpu", 1000), ("meta", 100)])
def test_random_deconvolutions(device, count):
    dice = random.Random(1)
    for _ in range(count):
        mine, original, x, changes = any_deconvolutions(dice, device)
        assert_same_outcome(mine, original, x, (changes, x.shape, x.stride()))


def test_random_deconvolutions_when_compiled():
    dice = random.Random(2)
    for _ in range(8):
        torch.compiler.reset()
        mine, original, x, changes = any_deconvolutions(dice, "cpu")
        compiled = [torch.compile(layer, backend="aot_eager", fullgraph=True) for layer in (mine, original)]
        assert_same_outcome(*compiled, x, (changes, x.shape, x.stride()))


def test_random_normalisations():
    dice = random.Random(3)
    for _ in range(500):
        constants = [
            dice.choice([0, 1, 2, 3, 3, 9]),
            dice.choice([-0.01, 0, 0.5, 0.5]),
            0.75,
            dice.choice([0, 1, 2.0]),
        ]
        shape = [dice.choice([0, *[1, 2, 3] * 9]) for _ in range(dice.randint(2, 6))]
        x = any_strides(torch.randn(shape, dtype=dice.choice([torch.float32] * 5 + [torch.float64])), dice)
        original = nn.LocalResponseNorm(*constants)
        if outcome(original, x) is None:
            x = x.contiguous()  # PyTorch stumbles over some orders of the spatial axes.
        assert_same_outcome(
            ours.LocalResponseNorm(*constants),
            original,
            x,
            (constants, x.shape, x.stride()),
            strides_that_matter,
        )


@pytest.mark.parametrize("name", ["alpha", "beta", "k"])
def test_a_learnt_constant_gets_its_gradient(name):
    pair = PAIRS["lrn"]()
    for layer in (pair.ours, pair.original):
        setattr(layer, name, nn.Parameter(torch.tensor(0.6)))
    assert_match(results(pair.ours, pair.inputs()), results(pair.original, pair.inputs()))


@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_checkpointing(name):
    pair = PAIRS[name]()
    actual = results(lambda *inputs: checkpoint(pair.ours, *inputs, use_reentrant=False), pair.inputs())
    assert_match(actual, results(pair.original, pair.inputs())[: len(actual)])


@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_a_tangent_is_refused_at_any_depth(name):
    pair = PAIRS[name]()
    x, *others = [each.detach() for each in pair.inputs()]
    one = torch.tensor(1.0)

    def by_gain(x):
        return jvp(lambda gain: gain * pair.ours(x, *others), (one,), (one,))[1]

    for function in (lambda x: pair.ours(x, *others), by_gain):
        with pytest.raises(NotImplementedError, match="forward-mode"):
            jvp(function, (x,), (x,))


@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_a_gradients_tangent_is_never_dropped(name, forced):
    pair = PAIRS[name]()
    x, *others = pair.inputs()
    y = pair.ours(x, *others)
    with forward_ad.dual_level():
        dual = forward_ad.make_dual(y.detach(), y.detach())
        if name == "deconvolution-2d":
            gradient, tangent = forward_ad.unpack_dual(*torch.autograd.grad(y, x, dual))
            assert_match([tangent], [gradient])
        else:
            with pytest.raises(NotImplementedError, match="forward-mode"):
                torch.autograd.grad(y, x, dual)


def test_forward_mode_passes_by_a_layer_that_it_does_not_reach():
    pair = PAIRS["lrn"]()
    x, one = pair.inputs()[0].detach(), torch.tensor(1.0)
    assert_match([jvp(lambda gain: gain * pair.ours(x), (one,), (one,))[1]], [pair.original(x)])


@pytest.mark.parametrize("name", ["sampler", "lrn"])
def test_a_second_gradient_is_refused_where_there_is_none(name):
    pair = PAIRS[name]()
    inputs = pair.inputs()
    first = torch.autograd.grad(pair.ours(*inputs).sum(), inputs, create_graph=True)
    with pytest.raises(NotImplementedError, match="only first gradients"):
        first[0].sum().backward()


def test_an_empty_crop_correlates_as_in_the_original():
    pair = PAIRS["sampler"]()
    crops = [x[:, :, 2:2] for x in pair.inputs()]
    assert [each.shape for each in results(pair.ours, crops)] == [(2, 9, 9, 0, 19), *[crops[0].shape] * 2]


@pytest.mark.parametrize(
    "call",
    [
        lambda x: ours.spatial_correlation_sample(x, x, stride=0),
        lambda x: ours.spatial_correlation_sample(x, x[:, 1:]),
        lambda x: ours.stereo_cost_volume(x, x, 4, 3),
        lambda x: ours.unfold3d(x, 2, dilation=0),
    ],
)
def test_meta_tensors_are_refused_as_real_ones_are(call):
    for device in ("cpu", "meta"):
        with pytest.raises(ValueError, match=r"correlation|vol2col"):
            call(torch.zeros(1, 4, 5, 6, device=device))


@pytest.mark.parametrize("name", ["deconvolution-2d", "lrn"])
def test_a_module_is_traced_without_a_warning(name):
    pair = PAIRS[name]()
    with warnings.catch_warnings(action="error", category=torch.jit.TracerWarning):
        graph, _ = trace_as_for_onnx(pair.ours, tuple(pair.inputs()))
    assert "saltern::" in str(graph)


class WithArrayFunction(nn.Module):
    def forward(self, x):
        return saltern.lrn(x.relu(), size=3) + 1


@pytest.mark.parametrize(
    "trace",
    [
        trace_as_for_onnx,
        lambda model, inputs: torch.export.export(model, inputs, strict=False),
        lambda model, inputs: torch.fx.experimental.proxy_tensor.make_fx(model)(*inputs),
    ],
)
def test_an_array_function_refuses_to_be_traced(trace):
    with pytest.raises(RuntimeError, match="cannot be traced"):
        trace(WithArrayFunction(), (torch.ones(1, 4, 5),))


def test_an_array_function_refuses_a_tangent():
    x = torch.ones(1, 4, 5)
    with forward_ad.dual_level(), pytest.raises(ValueError, match="tangent"):
        saltern.lrn(forward_ad.make_dual(x, x), size=3)


def test_an_array_function_runs_between_compiled_graphs():
    compiled = torch.compile(WithArrayFunction(), backend="aot_eager")
    for x in torch.randn(2, 1, 4, 5):
        assert torch.equal(compiled(x), WithArrayFunction()(x))


@pytest.mark.parametrize(("kernel", "channels"), [(3, 16), (4, 2), (4, 128)])
def test_a_nan_reaches_the_outputs_that_it_does_in_pytorch(kernel, channels):
    layer = ours.ConvTranspose2d(128, channels, kernel, 2, 1)
    x = torch.randn(2, 128, 30, 30)
    x[0, 0, 4, 4] = torch.nan
    expected = nn.functional.conv_transpose2d(x.double(), layer.weight.double(), layer.bias.double(), 2, 1)
    assert torch.equal(layer(x).isnan(), expected.isnan())


def test_winograds_method_can_be_switched_off():
    layer = ours.ConvTranspose2d(128, 128, 4, 2, 1, bias=False).requires_grad_(False)
    x = torch.randn(4, 128, 30, 30)
    plain = saltern.deconvolution(x, layer.weight, stride=2, padding=1, winograd=False)
    exact = nn.functional.conv_transpose2d(x.double(), layer.weight.double(), None, 2, 1)
    for result in (plain, layer(x)):
        assert (result - exact).abs().max() <= 2e-5 * exact.abs().max()
    assert 0 < (layer(x) - plain).abs().max() <= 2e-5 * plain.abs().max()
    ours.set_winograd(False)
    try:
        assert torch.equal(layer(x), plain)
    finally:
        ours.set_winograd(True)
