"""Deformable convolution beside torchvision's: the drop-ins, and the ways into a model that uses it."""

import copy
import pickle

import pytest
import torch
import torchvision.ops
from originals import assert_match, results
from torch import nn
from torch.utils.checkpoint import checkpoint
from torchvision.ops import deform_conv2d as aliased

import saltern.torch as ours
from saltern.torch._backend import rewrite

LAYERS = {
    "plain": ((4, 5, 3), {}, 1),
    "padded": ((16, 70, 3), {"padding": 1}, 2),
    "grouped": ((6, 4, (2, 3)), {"stride": (2, 1), "padding": (1, 2), "dilation": (1, 2), "groups": 2}, 3),
    "depthwise": ((6, 6, 3), {"padding": 1, "groups": 6, "bias": False}, 6),
}


def inputs_for(layer, offset_groups, reach=2.0, batch=2):
    """Offsets are multiples of a 64th, so that adding a pixel's place to one rounds nothing."""
    dice = torch.Generator().manual_seed(1)
    x = torch.randn(batch, layer.in_channels, 9, 11, generator=dice)
    size = torch.conv2d(
        x, layer.weight, None, layer.stride, layer.padding, layer.dilation, layer.groups
    ).shape[2:]
    samples = offset_groups * layer.weight[0, 0].numel()
    offset = (64 * reach * torch.randn(batch, 2 * samples, *size, generator=dice)).round() / 64
    return [each.requires_grad_() for each in (x, offset, torch.rand(batch, samples, *size, generator=dice))]


def pair(name):
    arguments, keywords, offset_groups = LAYERS[name]
    layers = []
    for package in (ours, torchvision.ops):
        torch.manual_seed(1)
        layers.append(package.DeformConv2d(*arguments, **keywords))
    return *layers, offset_groups


@pytest.mark.parametrize("name", LAYERS)
@pytest.mark.parametrize("masked", [False, True])
@pytest.mark.parametrize("reach", [0, 2, 30], ids=["whole positions", "near", "mostly outside"])
def test_values_and_gradients_are_torchvisions(name, masked, reach):
    mine, original, offset_groups = pair(name)
    inputs = inputs_for(original, offset_groups, reach)[: 2 + masked]
    actual = results(mine, inputs)
    assert_match(actual, results(original, inputs))
    assert all(map(torch.equal, actual, results(mine, inputs)))


@pytest.mark.parametrize("name", LAYERS)
def test_the_module_starts_and_prints_as_the_original(name):
    mine, original, _ = pair(name)
    torch.testing.assert_close(mine.state_dict(), original.state_dict(), rtol=0, atol=0)
    assert repr(mine) == repr(original)


def test_any_layout_gives_a_contiguous_result():
    mine, original, offset_groups = pair("padded")
    inputs = [
        each.contiguous(memory_format=torch.channels_last) for each in inputs_for(original, offset_groups)
    ]
    actual = results(mine, inputs)
    assert_match(actual, results(original, inputs))
    assert actual[0].is_contiguous()


def test_other_types_and_autocast():
    mine, original, offset_groups = pair("grouped")
    inputs = inputs_for(original, offset_groups)
    expected = original(*inputs)
    with torch.autocast("cpu"):
        assert_match([mine(*inputs)], [expected])
        assert mine(inputs[0].bfloat16(), *inputs[1:]).dtype == torch.bfloat16
    for dtype, share in ((torch.float64, 1e-5), (torch.float16, 4e-3), (torch.bfloat16, 4e-2)):
        result = copy.deepcopy(mine).to(dtype)(*[each.to(dtype) for each in inputs])
        assert result.dtype == dtype
        assert_match([result], [expected], share)


def test_an_empty_batch_gives_the_weights_a_gradient_of_zero():
    mine, original, offset_groups = pair("plain")
    output, *gradients = results(mine, inputs_for(original, offset_groups, batch=0))
    assert output.shape == (0, 5, 7, 9)
    assert not any(each.any() for each in gradients)


@pytest.mark.parametrize("device", ["cpu", "meta"])
def test_tensors_that_do_not_fit_are_named(device):
    mine, original, offset_groups = pair("plain")
    x, offset, mask = (each.to(device) for each in inputs_for(original, offset_groups))
    mine.to(device)
    with pytest.raises(ValueError, match="offset has 17 channels, and must have 18 for each offset group"):
        mine(x, offset[:, 1:])
    with pytest.raises(ValueError, match="offset has shape"):
        mine(x, offset[..., 1:])
    with pytest.raises(ValueError, match="mask has shape"):
        mine(x, offset, mask[:, 1:])


def test_the_operator_is_well_formed():
    _, layer, offset_groups = pair("grouped")
    x, offset, mask = inputs_for(layer, offset_groups)
    for optional in ((layer.bias, mask), (None, None)):
        arguments = x, offset, layer.weight, *optional, layer.stride, layer.padding, layer.dilation
        torch.library.opcheck(torch.ops.saltern.deform_conv2d.default, arguments)


class ByName(nn.Conv2d):
    """As BasicVSR++ and CenterNet's ports call it."""

    def forward(self, x, offset):
        return torchvision.ops.deform_conv2d(x, offset, self.weight, self.bias, padding=1)


class ByAlias(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight, self.masks = nn.Parameter(torch.randn(8, 8, 3, 3) / 8), nn.Conv2d(8, 9, 1)

    def forward(self, x, offset):
        return self.deform(x, offset, self.masks(x).sigmoid())

    def deform(self, x, offset, mask):
        return aliased(x, offset, self.weight, padding=1, mask=mask)


def deformed_sum(xs, offset, weight):
    return sum(aliased(x, offset, weight, padding=1) for x in xs)


class ByFunction(nn.Conv2d):
    def forward(self, x, offset):
        return deformed_sum([x], offset, self.weight) + self.bias[:, None, None]


class Subclass(torchvision.ops.DeformConv2d):
    def forward(self, x, offset):
        return super().forward(x, offset).relu()


class Model(nn.Module):
    def __init__(self):
        super().__init__()
        self.offsets = nn.Conv2d(8, 18, 3, padding=1)
        self.layers = nn.ModuleList(
            [
                torchvision.ops.DeformConv2d(8, 8, 3, padding=1),
                ByName(8, 8, 3),
                ByAlias(),
                ByFunction(8, 8, 3),
                Subclass(8, 8, 3, padding=1),
            ]
        )

    def forward(self, x):
        offset = self.offsets(x)
        for layer in self.layers:
            x = layer(x, offset)
        return x.view(len(x), -1)


def compiled(model):
    torch.compiler.reset()
    return torch.compile(model, backend=rewrite, fullgraph=True)


@pytest.mark.parametrize(
    "convert",
    [
        ours.optimize,
        compiled,
        lambda model: compiled(ours.optimize(model)),
        lambda model: pickle.loads(pickle.dumps(ours.optimize(model))),
    ],
    ids=["optimize", "compile", "both", "pickled"],
)
def test_a_model_that_uses_torchvision_runs_in_saltern(convert, launches):
    torch.manual_seed(1)
    original, inputs = Model(), [torch.randn(2, 8, 9, 11, requires_grad=True)]
    assert_match(results(convert(copy.deepcopy(original)), inputs), results(original, inputs), 1e-4)
    assert (launches["deformable_convolution"], launches["deformable_convolution_backward"]) == (5, 5)


class Checkpointed(ByAlias):
    def forward(self, x, offset):
        return checkpoint(self.deform, x, offset, None, use_reentrant=False)


def test_an_inherited_method_runs_in_saltern_again_from_a_checkpoint(launches):
    original, inputs = Checkpointed(), [torch.randn(1, each, 5, 6, requires_grad=True) for each in (8, 18)]
    del original.masks
    assert_match(results(ours.optimize(copy.deepcopy(original)), inputs), results(original, inputs), 1e-4)
    assert launches["deformable_convolution"] == 2


def test_an_optimised_model_still_runs_in_float64(launches):
    original, x = Model().double(), torch.randn(1, 8, 5, 6, dtype=torch.float64)
    assert torch.equal(ours.optimize(copy.deepcopy(original))(x), original(x))
    assert not launches
