"""RAFT's correlation blocks beside a stored volume, and the ways into torchvision's RAFT."""

import copy

import pytest
import torch
from originals import assert_match, results
from torch import nn
from torch.nn import functional
from torchvision.models.optical_flow import raft, raft_small
from torchvision.models.optical_flow._utils import make_coords_grid

import saltern.torch as ours
from saltern import _core
from saltern.torch._backend import rewrite
from saltern.torch.raft import CorrBlock, CorrBlock1D


def inputs_for(shape, b_width=None):
    """No coordinate is whole on any level, where rounding would choose between two slopes."""
    dice = torch.Generator().manual_seed(1)
    a, b = torch.randn(shape, generator=dice), torch.randn(*shape[:3], b_width or shape[3], generator=dice)
    flow = (6 * torch.randn(shape[0], 2, 3, 4, generator=dice)).mul(4).round() / 4 + 0.125
    coords = make_coords_grid(shape[0], *shape[2:]) + functional.interpolate(flow, shape[2:])
    return [each.requires_grad_() for each in (a, b, coords)]


class Looking(nn.Module):
    def __init__(self, block):
        super().__init__()
        self.block = block

    def forward(self, a, b, coords):
        self.block.build_pyramid(a, b)
        return self.block.index_pyramid(coords) + self.block.index_pyramid(coords + 3)


def stored_rows(a, b, coords, levels, radius):
    """RAFT-Stereo's form: a volume for each row."""
    volume, samples = torch.einsum("ncyx,ncyw->nyxw", a, b).flatten(0, 2)[:, None] / a.shape[1] ** 0.5, []
    for level in range(levels):
        places = coords[:, 0].reshape(-1, 1, 1) / 2**level + torch.arange(-radius, radius + 1)
        grid = torch.stack([2 * places / (volume.shape[2] - 1) - 1, torch.zeros_like(places)], -1)
        samples.append(functional.grid_sample(volume[:, None], grid, align_corners=True))
        volume = functional.avg_pool1d(volume, 2)
    return torch.cat(samples, -1).view(len(a), *a.shape[2:], -1).permute(0, 3, 1, 2)


@pytest.mark.parametrize(("levels", "radius"), [(4, 4), (2, 3), (1, 0)])
def test_values_and_gradients_are_torchvisions(levels, radius):
    def mine(a, b, coords):
        block = CorrBlock(a, b, levels, radius)
        return block(coords) + block(coords + 3)

    inputs = inputs_for((2, 24, 17, 43))
    actual = results(mine, inputs)
    assert_match(actual, results(Looking(raft.CorrBlock(num_levels=levels, radius=radius)), inputs), 2e-5)
    assert all(map(torch.equal, actual, results(mine, inputs)))


def test_the_stereo_block_takes_rows_of_another_width():
    inputs = inputs_for((2, 24, 5, 43), b_width=37)
    actual = results(lambda a, b, coords: CorrBlock1D(a, b, 3, 2)(coords), inputs)
    assert_match(actual, results(lambda *tensors: stored_rows(*tensors, 3, 2), inputs), 2e-5)


def test_levels_of_one_pixel_or_none_are_finite():
    inputs = inputs_for((1, 4, 3, 4))
    output, *gradients = results(lambda a, b, coords: CorrBlock(a, b)(coords / 8), inputs)
    assert [bool(level.any()) for level in output.chunk(4, 1)] == [True, True, False, False]
    assert all(each.isfinite().all() for each in (output, *gradients))


@torch.no_grad()
def test_a_block_keeps_the_features_as_they_were_and_makes_one_pyramid(monkeypatch):
    a, b, coords = inputs_for((1, 8, 16, 16))
    block, expected = CorrBlock(a, b), CorrBlock(a, b)(coords)
    for features in (a, b):
        features.zero_()
    assert torch.equal(block(coords), expected)
    monkeypatch.setattr(_core.Plan, "pack", None)
    assert torch.equal(block(coords), expected)


def test_half_precision_features_keep_their_coordinates_exact():
    a, b, coords = inputs_for((1, 8, 16, 600))
    a, b = a.half(), b.half()
    assert torch.equal(CorrBlock(a, b)(coords), CorrBlock(a.float(), b.float())(coords))


def test_coordinates_that_do_not_fit_are_named():
    a, b, coords = inputs_for((1, 8, 16, 16))
    with pytest.raises(ValueError, match="coords has shape 1x1x16x16"):
        CorrBlock(a, b)(coords[:, :1])


def test_the_operators_are_well_formed():
    a, b, coords = inputs_for((1, 4, 8, 9))
    torch.library.opcheck(torch.ops.saltern.snapshot.default, (a,))
    torch.library.opcheck(torch.ops.saltern.correlation_lookup.default, (a, b, coords.detach(), 2, 3, 2))


def compiled(model, **keywords):
    torch.compiler.reset()
    return torch.compile(model, backend=rewrite, fullgraph=True, **keywords)


WAYS = {
    "optimize": ours.optimize,
    "compile": compiled,
    "dynamic": lambda model: compiled(model, dynamic=True),
    "both": lambda model: compiled(ours.optimize(model)),
}


@pytest.mark.parametrize("way", WAYS)
def test_torchvisions_block_stores_no_volume(way, launches):
    original, inputs = Looking(raft.CorrBlock(num_levels=3, radius=2)), inputs_for((2, 8, 16, 19))
    model = WAYS[way](copy.deepcopy(original))
    model(*inputs)
    launches.clear()
    with torch.profiler.profile() as profile:
        actual = results(model, inputs)
    assert_match(actual, results(original, inputs), 2e-5)
    assert launches["correlation_lookup_backward"] == 2
    assert not {"aten::matmul", "aten::grid_sampler"} & {event.name for event in profile.events()}


@torch.no_grad()
def test_the_volume_can_still_be_read_after_a_compiled_call():
    original, (a, b, coords) = Looking(raft.CorrBlock()), inputs_for((1, 8, 17, 19))
    model = copy.deepcopy(original)
    for each in (compiled(model), original):
        each(a, b, coords)
    assert_match([model.block.index_pyramid(coords)], [original.block.index_pyramid(coords)])


@torch.no_grad()
def test_a_graph_may_break_between_two_look_ups():
    def look_twice(block, a, b, coords):
        block.build_pyramid(a, b)
        first = block.index_pyramid(coords)
        torch._dynamo.graph_break()
        return first + block.index_pyramid(coords + 1)

    torch.compiler.reset()
    inputs = inputs_for((1, 8, 16, 19))
    actual = torch.compile(look_twice, backend=rewrite)(raft.CorrBlock(), *inputs)
    assert_match([actual], [look_twice(raft.CorrBlock(), *inputs)])


class Cosines(raft.CorrBlock):
    def _compute_corr_volume(self, fmap1, fmap2):
        return super()._compute_corr_volume(functional.normalize(fmap1), fmap2).tanh()


class MaxPooled(raft.CorrBlock):
    def build_pyramid(self, fmap1, fmap2):
        super().build_pyramid(fmap1, fmap2)
        self.corr_pyramid[1] = functional.max_pool2d(self.corr_pyramid[0], 2)


class Rectified(raft.CorrBlock):
    def index_pyramid(self, centroids_coords):
        self.corr_pyramid[2].relu_()
        return super().index_pyramid(centroids_coords)


@pytest.mark.parametrize("way", ["optimize", "compile"])
@pytest.mark.parametrize("block", [Cosines, MaxPooled, Rectified])
@torch.no_grad()
def test_a_block_with_its_own_volume_is_left_alone(way, block, launches):
    inputs = inputs_for((1, 8, 16, 19))
    assert torch.equal(WAYS[way](Looking(block()))(*inputs), Looking(block())(*inputs))
    assert not launches


@pytest.mark.parametrize("way", ["optimize", "compile"])
@torch.no_grad()
def test_the_whole_of_raft_gives_the_same_flow(way, launches):
    torch.manual_seed(1)
    original, images = raft_small().eval(), torch.rand(2, 1, 3, 128, 136)
    flows = WAYS[way](copy.deepcopy(original))(*images, num_flow_updates=2)
    assert_match(flows, original(*images, num_flow_updates=2), 1e-4)
    assert launches["correlation_lookup"] == 2


def test_explain_times_the_block_though_it_has_no_forward(capsys):
    model = Looking(raft.CorrBlock(num_levels=3, radius=2))
    ours.explain(model, *inputs_for((2, 8, 16, 19)))
    (line,) = [line.split() for line in capsys.readouterr().out.splitlines() if "CorrBlock" in line]
    assert line[2] == "Saltern"
    assert min(map(float, line[3:5])) > 0
    assert not {"build_pyramid", "index_pyramid"} & vars(model.block).keys()
