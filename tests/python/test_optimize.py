"""What `optimize` swaps, what keeps working, and what `explain` says of it."""

import copy
import pickle
import re
from dataclasses import dataclass

import pytest
import torch
from originals import assert_match, flownet2, results
from spatial_correlation_sampler import SpatialCorrelationSampler
from torch import nn
from torch.nn.utils import parametrizations, parametrize
from watching import assert_gives_float64s_result, trained

import saltern.torch as ours

X = torch.randn(2, 16, 20, 22, generator=torch.Generator().manual_seed(1))


class Causal(nn.Conv2d):
    def forward(self, x, gain=2):
        return gain * super().forward(nn.functional.pad(x, (2, 0, 2, 0)))


class Standardised(nn.Conv2d):
    def _conv_forward(self, x, weight, bias):
        return super()._conv_forward(x, weight / weight.std(), bias)


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.features = nn.Sequential(
            nn.Conv2d(16, 32, 3, padding="same"),
            nn.BatchNorm2d(32),
            nn.ReLU(inplace=True),
            nn.LocalResponseNorm(3, 0.5),
            Causal(32, 32, 3),
            nn.MaxPool2d(2),
            Standardised(32, 32, 3, groups=32),
            nn.ConvTranspose2d(32, 16, 4, 2),
        )
        self.head = nn.Linear(16 * 18 * 20, 5)

    def forward(self, x):
        return self.head(self.features(x).view(len(x), -1))


def twins(make=Network, **options):
    original = trained(make())
    return ours.optimize(copy.deepcopy(original), **options), original


def test_layers_are_swapped_in_place(work):
    model = trained(Network())
    original, parameters, modules = copy.deepcopy(model), list(model.parameters()), list(model.modules())
    assert ours.optimize(ours.optimize(model)) is model
    assert all(one is other for one, other in zip(model.parameters(), parameters, strict=True))
    assert (list(model.modules()), repr(model)) == (modules, repr(original))
    assert list(model.state_dict()) == list(original.state_dict())
    kinds = {0: ours.Conv2d, 3: ours.LocalResponseNorm, 4: Causal, 6: ours.Conv2d, 7: ours.ConvTranspose2d}
    assert all(isinstance(model.features[index], kind) for index, kind in kinds.items())
    assert_gives_float64s_result(model, original, X)
    assert work["forward"] == 4


@pytest.mark.parametrize("axes", [1, 2, 3])
@torch.no_grad()
def test_activations_lie_channels_last_between_layers_and_not_after_them(axes, forced):
    kind, seen = getattr(nn, f"Conv{axes}d"), []
    model, original = twins(lambda: nn.Sequential(kind(16, 16, 3), nn.GELU(), kind(16, 16, 3), nn.Tanh()))

    def look(_, inputs):
        with torch._C.DisableTorchFunctionSubclass():
            seen.append(inputs[0].stride(1))

    model[2].register_forward_pre_hook(look)
    x = torch.randn(2, 16, *[9] * axes)
    y = model(x)
    assert (seen, type(y), y.stride()) == ([1], torch.Tensor, original(x).stride())
    ours.optimize(model, channels_last=False)(x)
    assert seen[1] == 7**axes


@pytest.mark.parametrize(
    ("shape", "is_relaid"),
    [((1, 16, 14, 14), False), ((1, 16, 15, 15), True), ((5, 64, 14, 14), True), ((1000, 16, 1, 1), False)],
)
@torch.no_grad()
def test_a_mobile_networks_small_result_is_not_worth_relaying(shape, is_relaid, work):
    model, original = twins(
        lambda: nn.Sequential(nn.Conv2d(shape[1], shape[1], 3, padding=1, groups=shape[1]))
    )
    assert (type(model[0](torch.randn(shape))) is not torch.Tensor) == is_relaid
    assert_gives_float64s_result(model, original, torch.randn(shape))
    assert work["forward"] == 2


@pytest.mark.parametrize(("groups", "pools"), [(1, 0), (16, 2)])
@torch.no_grad()
def test_another_networks_small_result_is_relaid(groups, pools):
    layers = [nn.Conv2d(16, 16, 3, groups=groups), *[nn.MaxPool2d(2) for _ in range(pools)]]
    assert type(ours.optimize(nn.Sequential(*layers))[0](torch.randn(1, 16, 9, 9))) is not torch.Tensor


@torch.no_grad()
def test_a_model_that_is_channels_last_already_stays_so():
    model, original = twins(lambda: nn.Conv2d(16, 8, 3).to(memory_format=torch.channels_last))
    assert model(X).stride() == original(X).stride()


@dataclass
class Wrapped:
    features: torch.Tensor


def test_hooks_and_containers_get_tensors_that_can_be_viewed():
    def flattened(model):
        kept = []
        model.features[2].register_forward_hook(lambda _module, _inputs, output: kept.append(Wrapped(output)))
        model.features[0].register_forward_hook(
            lambda _module, _inputs, output: output.view(2, -1).neg().view_as(output)
        )
        model.features[7].register_full_backward_hook(
            lambda _module, _inputs, outputs: kept.append(Wrapped(outputs[0]))
        )
        model(X).sum().backward()
        return [each.features.view(-1) for each in kept]

    assert_match(*map(flattened, twins()), 1e-4)


def test_it_trains_as_before(work):
    def losses(model):
        torch.manual_seed(2)
        optimiser = torch.optim.SGD(model.train().parameters(), 1e-3, 0.9)
        for _ in range(3):
            optimiser.zero_grad()
            (loss := model(X).square().mean()).backward()
            optimiser.step()
            yield loss.detach()
        yield from (each for name, each in model.named_parameters() if name.endswith("weight"))

    assert_match(*map(losses, twins()), 1e-3)
    assert work["convolution_backward_weights"] > 0
    assert work["pack"] == 0


def test_a_frozen_model_passes_gradients_to_its_input_with_packed_weights(forced):
    models = [each.requires_grad_(False) for each in twins(frozen=True)]
    x = X.clone().requires_grad_()
    assert_match(*[torch.autograd.grad(model(x).sum(), x) for model in models], 1e-4)
    assert forced["pack"] == 4


def test_subclasses_are_pickled():
    model, original = twins()
    twin = pickle.loads(pickle.dumps(model))
    assert type(twin.features[4]) is type(model.features[4])
    assert_gives_float64s_result(twin, original, X)


def test_a_parametrization_can_be_added_or_removed(work):
    original = nn.Sequential(parametrizations.weight_norm(nn.Conv2d(16, 16, 3)), Causal(16, 16, 3))
    model = ours.optimize(copy.deepcopy(original))
    assert not isinstance(original[0], ours.Conv2d)
    parametrizations.weight_norm(model[1])
    assert_gives_float64s_result(model, original, X)
    for layer in model:
        parametrize.remove_parametrizations(layer, "weight")
    assert type(model[0]) is ours.Conv2d
    assert_gives_float64s_result(model, original, X)
    assert work["forward"] == 4


def test_a_lazy_layer_is_swapped_once_it_has_run():
    model = ours.optimize(nn.Sequential(nn.LazyConv2d(4, 3)))
    assert model(X).shape == (2, 4, 18, 20)
    assert type(ours.optimize(model)[0]) is ours.Conv2d


def test_the_samplers_module_is_swapped_and_keeps_its_float64():
    model, original = twins(lambda: SpatialCorrelationSampler(patch_size=3))
    for dtype, is_ours in ((torch.float32, True), (torch.float64, False)):
        inputs = [each.to(dtype).requires_grad_() for each in (X + 1, X.flip(0))]
        assert ("saltern" in model(*inputs).grad_fn.name()) == is_ours
        assert_match(results(model, inputs), results(original, inputs))


def from_package(package, **attributes):
    """The originals have only CUDA kernels. This has their name and their attributes."""
    kind = type(
        "Correlation", (nn.Module,), {"__module__": package, "forward": lambda *_: None, **attributes}
    )
    return ours.optimize(kind())


def test_correlations_are_known_by_their_packages():
    keys = {"pad_size": 2, "kernel_size": 1, "max_displacement": 2, "stride1": 1, "stride2": 2}
    package = "networks.correlation_package.correlation"
    assert_match([from_package(package, **keys, corr_multiply=1)(X, X)], [flownet2(X, X, **keys)])
    assert from_package(package, **keys, corr_multiply=0)(X, X) is None
    assert from_package("my_correlation_package.correlation", **keys, corr_multiply=1)(X, X) is None
    keys = {"kernel_size": 1, "stride": 1, "padding": 0, "dilation": 1, "dilation_patch": 2}
    mmcv = from_package("mmcv.ops.correlation", max_displacement=1, **keys)
    assert_match([mmcv(X, X)], [SpatialCorrelationSampler(patch_size=3, **keys)(X, X)])


def test_another_compiler_or_an_exporter_gets_pytorchs_convolutions():
    model, original = twins()
    assert_gives_float64s_result(torch.compile(model, backend="aot_eager", fullgraph=True), original, X)
    assert "saltern.deconvolution" not in str(torch.export.export(model, (X,)))


def test_it_is_traced_symbolically():
    model, original = twins(
        lambda: nn.Sequential(nn.Conv2d(16, 8, 3), nn.LocalResponseNorm(3), nn.ConvTranspose2d(8, 4, 2))
    )
    assert_gives_float64s_result(torch.fx.symbolic_trace(model), original, X)


def test_something_else_than_a_module_is_refused():
    with pytest.raises(TypeError, match="given a function"):
        ours.optimize(lambda x: x)


@pytest.mark.parametrize("is_optimized", [False, True])
def test_explain_lists_each_layer_and_leaves_the_model_alone(is_optimized, capsys):
    model = nn.Sequential(Network(), nn.Unflatten(1, (5, 1)), nn.Conv1d(5, 2, 1, dtype=torch.float64))
    model[2].register_forward_pre_hook(lambda _, inputs: inputs[0].double())
    model = ours.optimize(model) if is_optimized else model

    def state():
        modules = [
            (type(each), each.training, set(vars(each)), len(each._forward_hooks)) for each in model.modules()
        ]
        return modules, [each.tolist() for each in model.buffers()]

    before = state()
    ours.explain(model, X)
    assert state() == before
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines] == [
        "Layer",
        *[f"0.features.{i}" for i in (0, 3, 4, 6, 7)],
        "2",
        "Whole",
    ]
    assert re.search(r"Standardised +Saltern +sliding +[\d.]+ +[\d.]+ +it is faster", lines[4])
    assert re.search(r"Conv1d +PyTorch +[\d.]+ +[\d.]+ +Saltern has no kernel for torch.float64", lines[6])
