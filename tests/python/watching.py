"""Fixtures that see what Saltern does under a model, and what the tests of whole models share."""

import copy
from collections import Counter

import pytest
import torch
from originals import assert_match

import saltern
from saltern import _core
from saltern.torch import _gradients, _launch, _layer, _packing, _routes


@pytest.fixture
def work(monkeypatch):
    """Counts Saltern's forward passes, its packs, and its gradients by their operators' names."""
    counts = Counter()

    def counted(owner, name, key):
        original = getattr(owner, name)

        def counting(*arguments):
            counts[key or arguments[0]] += 1
            return original(*arguments)

        monkeypatch.setattr(owner, name, counting)

    counted(_layer, "_compute", "forward")
    counted(_gradients, "launch", None)
    counted(_packing.Packing, "_pack", "pack")
    return counts


@pytest.fixture
def launches(monkeypatch):
    """Counts the runs of the operators under torch.ops.saltern, by the library's names for them."""
    counts, original = Counter(), _launch._planned

    def counting(operator, *arguments):
        counts[operator] += 1
        return original(operator, *arguments)

    monkeypatch.setattr(_launch, "_planned", counting)
    return counts


@pytest.fixture
def forced(monkeypatch, work):
    """The same counts, while Saltern also takes the passes, and relays the results, that would be slower."""
    saltern.clear_cache()
    monkeypatch.setattr(_core.Plan, "why_it_would_lose", lambda *_: "")
    monkeypatch.setattr(_routes, "SMALL_PIXELS", 0)
    yield work
    saltern.clear_cache()


def trained(model):
    """In inference, with batch norms that do something."""
    for module in model.modules():
        if isinstance(module, torch.nn.modules.batchnorm._BatchNorm):
            for tensor in (module.running_mean, module.running_var, *module.parameters()):
                tensor.data.uniform_(0.5, 1.5)
    return model.eval()


@torch.no_grad()
def assert_gives_float64s_result(run, original, *inputs):
    expected = copy.deepcopy(original).double()(*[each.double() for each in inputs])
    assert_match([run(*inputs)], [expected], 5e-5)
