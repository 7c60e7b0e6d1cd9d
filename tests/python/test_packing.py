"""Weights are packed once, and again whenever they change."""

import copy
import gc
import pickle
import threading
import weakref

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.utils import parametrizations, prune
from watching import assert_gives_float64s_result, trained

import saltern
import saltern.torch as ours
from saltern.torch._packing import Packing

X = torch.randn(2, 32, 24, 24, generator=torch.Generator().manual_seed(1))


def network():
    return trained(
        nn.Sequential(nn.Conv2d(32, 32, 3), nn.BatchNorm2d(32), nn.ReLU(), nn.ConvTranspose2d(32, 32, 4, 2))
    )


def compiled(model, **options):
    return torch.compile(model, backend="saltern", options=options)


WAYS = {"optimize": ours.optimize, "compile": compiled}


def step(model):
    for parameter in model.parameters():
        parameter.grad = torch.ones_like(parameter)
    torch.optim.SGD(model.parameters(), 0.01).step()


def replace_data(model):
    model[0].weight.data = model[0].weight.data.flip(0)


def transpose_in_place(model):
    model[0].weight.data = model[0].weight.data.transpose(2, 3)


COUNTED_CHANGES = {
    "step": step,
    "load": lambda model: model.load_state_dict(
        {key: value + 1 for key, value in model.state_dict().items()}
    ),
    "to": lambda model: model.half().float(),
    "layout": lambda model: model.to(memory_format=torch.channels_last),
    "parameter": lambda model: setattr(model[0], "weight", nn.Parameter(model[0].weight.detach() * 2)),
    "replace data": replace_data,
    "transpose": transpose_in_place,
    "statistics": lambda model: model[1].running_mean.add_(1),
}
HIDDEN_CHANGES = {
    "one element": lambda model: model[3].weight.data[-1, -1, -1, -1].add_(1),
    "numpy": lambda model: model[0].weight.detach().numpy()[17].fill(0.5),
    "bias": lambda model: model[0].bias.data.add_(1),
    "variance": lambda model: model[1].running_var.data.mul_(2),
    "gain": lambda model: model[1].weight.data.neg_(),
}


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize("way", WAYS)
def test_a_change_is_never_missed(way, frozen, work):
    torch.compiler.reset()
    original = network()
    model = copy.deepcopy(original)
    run = WAYS[way](model, frozen=frozen)
    for name, change in (COUNTED_CHANGES | ({} if frozen else HIDDEN_CHANGES)).items():
        assert_gives_float64s_result(run, original, X)
        for each in (model, original):
            change(each)
        assert_gives_float64s_result(run, original, X)
        work.clear()
        assert_gives_float64s_result(run, original, X)
        assert work == {"forward": 2}, name


@pytest.mark.parametrize("way", WAYS)
def test_frozen_weights_may_be_replaced_by_others_at_the_same_address(way):
    """The allocator often does that to `model.half().float()`."""
    torch.compiler.reset()
    original = network()
    model = copy.deepcopy(original)
    run, memory = WAYS[way](model, frozen=True), original[0].weight.detach().numpy()
    for _ in range(3):
        model[0].weight.data = torch.empty(0)
        memory *= -2
        model[0].weight.data = torch.from_numpy(memory)
        assert_gives_float64s_result(run, original, X)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    "derive",
    [
        parametrizations.weight_norm,
        nn.utils.weight_norm,
        lambda layer: prune.l1_unstructured(layer, "weight", 0.5),
    ],
)
@torch.no_grad()
def test_derived_weights_are_packed_once_for_each_value(derive, way, work):
    torch.compiler.reset()
    layer = derive(nn.Conv2d(32, 32, 3))
    run = WAYS[way](nn.Sequential(layer), frozen=True)
    for changes in range(3):
        for _ in range(2):
            actual = run(X)
            torch.testing.assert_close(actual, torch.conv2d(X, layer.weight, layer.bias), atol=1e-4, rtol=0)
        assert work["pack"] == changes + 1
        list(layer.parameters())[-1].data[3].neg_()


@pytest.mark.parametrize("way", WAYS)
def test_other_shapes_need_no_new_pack(way, work):
    torch.compiler.reset()
    original = network()
    run = WAYS[way](copy.deepcopy(original), frozen=True)
    for shape in ((2, 32, 40, 40), (2, 32, 9, 31), (3, 32, 5, 5), (1, 32, 64, 50)):
        assert_gives_float64s_result(run, original, torch.randn(shape))
    assert work == {"pack": 2, "forward": 8}


def packings():
    gc.collect()
    return [each for each in gc.get_objects() if type(each) is Packing and each.contents.weights]


@pytest.mark.parametrize("way", WAYS)
@torch.no_grad()
def test_packed_weights_die_with_their_model(way):
    torch.compiler.reset()
    before = len(packings())
    run = WAYS[way](network())
    result = run(X)
    assert len(packings()) == before + 2
    del run
    assert len(packings()) == before
    assert result.isfinite().all()


@torch.no_grad()
def test_no_cycle_keeps_them_until_a_collection():
    layer = ours.Conv2d(32, 32, 3)
    layer(X)
    packing = weakref.ref(layer.saltern_layer.packing)
    del layer
    assert packing() is None


def test_two_models_of_one_class_keep_their_own_weights(work):
    torch.compiler.reset()
    originals = [network(), network()]
    runs = [compiled(copy.deepcopy(each), frozen=True) for each in originals]
    for index in (0, 1, 0, 1):
        assert_gives_float64s_result(runs[index], originals[index], X)
    assert work["pack"] == 4


def test_they_are_never_pickled_or_copied(work):
    original = network()
    model = ours.optimize(copy.deepcopy(original), frozen=True)
    size = len(pickle.dumps(model))
    assert_gives_float64s_result(model, original, X)
    assert len(pickle.dumps(model)) == size
    for twin in (pickle.loads(pickle.dumps(model)), copy.deepcopy(model)):
        assert twin[0].saltern_layer.packing.frozen
        assert_gives_float64s_result(twin, original, X)
    assert work["pack"] == 6


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("options", "least", "most"),
    [({}, 3, 5), ({"budget": 3}, 2, 3), ({"budget": 1}, 1, 1), ({"budget": 0}, 0, 0), ({"budget": 99}, 5, 9)],
)
def test_the_budget_bounds_their_memory(way, options, least, most):
    torch.compiler.reset()
    original = nn.Sequential(*[nn.Conv2d(64, 64, 3, padding=1) for _ in range(3)])
    others = packings()
    run = WAYS[way](copy.deepcopy(original), **options)
    assert_gives_float64s_result(run, original, torch.randn(1, 64, 48, 48))
    used = sum(each.contents.weights.bytes for each in packings() if each not in others)
    assert least <= used / (3 * original[0].weight.nbytes) <= most


@pytest.mark.parametrize("budget", [-1, float("nan")])
def test_a_bad_budget_is_refused_before_anything_changes(budget):
    model = network()
    with pytest.raises(ValueError, match="budget="):
        ours.optimize(model, budget=budget)
    assert type(model[0]) is nn.Conv2d


def test_a_model_made_in_inference_mode(work):
    with torch.inference_mode():
        original = network()
        assert_gives_float64s_result(ours.optimize(copy.deepcopy(original), frozen=True), original, X)
    assert work["forward"] == 2


def test_threads_share_a_model():
    original = network()
    model, done = ours.optimize(copy.deepcopy(original)), []

    def serve(side):
        for _ in range(10):
            assert_gives_float64s_result(model, original, torch.randn(1, 32, side, 12))
        done.append(side)

    servers = [threading.Thread(target=serve, args=(side,)) for side in (7, 13, 30)]
    for server in servers:
        server.start()
    for server in servers:
        server.join()
    assert len(done) == 3


@pytest.mark.parametrize("operator", ["convolution", "deconvolution", "winograd_convolution"])
@pytest.mark.parametrize("convert", [np.asarray, torch.from_numpy])
def test_an_array_function_takes_packed_weights(operator, convert):
    dice = np.random.default_rng(1)
    x, weights, bias = (convert(dice.random(shape, np.float32)) for shape in ((2, 8, 9, 11), (8, 8, 3, 3), 8))
    expected = saltern.run(operator, x, weights, bias)
    packed = saltern.pack(operator, x, weights, bias)
    weights[:] = 0
    assert packed.nbytes >= weights.nbytes
    np.testing.assert_allclose(getattr(saltern, operator)(x, packed, bias), expected, rtol=1e-4)
    np.testing.assert_allclose(saltern.run(operator, x[:1], packed, bias), expected[:1], rtol=1e-4)


def test_packed_weights_in_the_wrong_place_are_refused():
    x, weights = np.ones((1, 4, 5, 5), np.float32), np.ones((4, 4, 3, 3), np.float32)
    packed = saltern.pack("convolution", x, weights)
    with pytest.raises(ValueError, match="was given convolution weights"):
        saltern.deconvolution(x, packed)
    with pytest.raises(TypeError, match="Packed"):
        saltern.convolution(packed, weights)
    with pytest.raises(ValueError, match="no weights to pack"):
        saltern.pack("lrn", x, size=3)
