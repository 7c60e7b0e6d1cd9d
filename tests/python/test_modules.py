import inspect

import pytest
import spatial_correlation_sampler
import torch
from originals import PAIRS, assert_match, results
from torch import nn

import saltern.torch as ours

X = torch.zeros(1, 4, 5, 6)


@pytest.mark.parametrize("name", PAIRS)
def test_outputs_and_gradients_match_the_originals(name):
    pair = PAIRS[name]()
    expected = results(pair.original, pair.inputs())
    assert_match(results(pair.ours, pair.inputs()), expected)
    channels_last = [x.movedim(1, -1).contiguous().movedim(-1, 1) for x in pair.inputs()]
    assert_match(results(pair.ours, channels_last), expected)


@pytest.mark.parametrize("name", ["SpatialCorrelationSampler", "spatial_correlation_sample"])
def test_the_samplers_arguments(name):
    mine, original = (
        [
            (parameter.name, parameter.default)
            for parameter in inspect.signature(getattr(package, name)).parameters.values()
        ]
        for package in (ours, spatial_correlation_sampler)
    )
    assert mine == original


@pytest.mark.parametrize("name", ["deconvolution-2d", "lrn"])
def test_channels_last_stays_so(name):
    pair = PAIRS[name]()
    result = pair.ours(pair.inputs()[0].contiguous(memory_format=torch.channels_last))
    assert result.is_contiguous(memory_format=torch.channels_last)


@pytest.mark.parametrize("name", ["sampler", "deconvolution-2d", "lrn", "unfold3d"])
def test_a_result_can_be_changed_in_place(name):
    pair = PAIRS[name]()
    inputs = [x.movedim(1, -1).contiguous().movedim(-1, 1) for x in pair.inputs()]
    mine, original = (
        torch.autograd.grad(module(*inputs).mul_(2).square().sum(), inputs)
        for module in (pair.ours, pair.original)
    )
    assert_match(mine, original)


@pytest.mark.parametrize(
    "x", [torch.ones(2, 5, 4).mT, torch.ones(2, 8, 1, 1)[:, :4], torch.ones(2, 4, 1, 1).expand(2, 4, 5, 6)]
)
def test_other_strides_give_a_contiguous_result(x):
    kind = ours.ConvTranspose1d if x.dim() == 3 else ours.ConvTranspose2d
    assert kind(4, 2, 3)(x).is_contiguous()


def test_the_meta_device_gives_shapes():
    x = torch.empty(2, 4, 3, 3, device="meta")
    assert ours.ConvTranspose2d(4, 2, 3, device="meta")(x).shape == (2, 2, 5, 5)


def test_a_pair_may_be_an_array():
    assert ours.spatial_correlation_sample(X, X, patch_size=torch.tensor([3, 5])).shape == (1, 3, 5, 5, 6)


@pytest.mark.parametrize("name", ["sampler", "deconvolution-2d", "lrn", "unfold3d"])
def test_a_sum_whose_gradient_has_no_strides(name):
    pair = PAIRS[name]()
    inputs = pair.inputs()
    ones = torch.ones_like(pair.original(*inputs))
    assert_match(
        torch.autograd.grad(pair.ours(*inputs).sum(), inputs),
        torch.autograd.grad(pair.original(*inputs), inputs, ones),
    )


def test_output_size_picks_the_padding():
    pair = PAIRS["deconvolution-2d"]()
    (x,) = pair.inputs()
    assert_match([pair.ours(x, output_size=[23, 58])], [pair.original(x, output_size=[23, 58])])


@pytest.mark.parametrize("name", ["deconvolution-1d", "deconvolution-2d"])
def test_a_gradient_penalty(name):
    pair = PAIRS[name]()

    def of_penalty(module):
        leaves = [*pair.inputs(), module.weight]
        first = torch.autograd.grad(module(leaves[0]).square().sum(), leaves, create_graph=True)
        return torch.autograd.grad(sum(gradient.square().sum() for gradient in first), leaves)

    assert_match(of_penalty(pair.ours), of_penalty(pair.original))


def test_folding_is_differentiable_twice():
    volume = torch.rand(1, 3, 3, 4, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradgradcheck(
        lambda x: ours.fold3d(ours.unfold3d(x, 2).square(), (3, 3, 4), 2), volume
    )


@pytest.mark.parametrize("name", ["sampler", "deconvolution-2d", "lrn", "unfold3d"])
def test_inference_mode_and_an_empty_batch(name):
    pair = PAIRS[name]()
    with torch.inference_mode():
        assert pair.ours(*[x[:0] for x in pair.inputs()]).shape == (0, *pair.ours(*pair.inputs()).shape[1:])


@pytest.mark.parametrize(
    ("message", "call"),
    [
        ("stride=0", lambda: ours.spatial_correlation_sample(X, X, stride=0)),
        ("padding=.1, 2, 3. must be", lambda: ours.spatial_correlation_sample(X, X, padding=(1, 2, 3))),
        ("the output is empty", lambda: ours.spatial_correlation_sample(X, X, kernel_size=9)),
        ("must be .N, C, H, W.", lambda: ours.spatial_correlation_sample(X[0], X[0])),
        ("kernel_size=0", lambda: ours.flownet2.Correlation()(X, X)),
        ("max_displacement=-1", lambda: ours.mmcv.Correlation(max_displacement=-1)),
        ("groups=3 must divide", lambda: ours.stereo_cost_volume(X, X, 4, 3)),
        ("4 or 5 axes", lambda: ours.unfold3d(X[0], 2)),
        ("a multiple of 8, 27", lambda: ours.fold3d(X[0], 4, 2)),
    ],
)
def test_errors_name_the_cause(message, call):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_modules_are_torchs_own_kind():
    assert isinstance(ours.ConvTranspose2d(1, 1, 1), nn.ConvTranspose2d), "Weight initialisers look for it."
