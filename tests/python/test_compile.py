"""The compile back end: what it fuses, and what it must not."""

import copy
import os
import subprocess
import sys

import pytest
import torch
import torch._inductor.config
from originals import assert_match, results
from test_as_pytorch import strides_that_matter
from torch import nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode
from watching import assert_gives_float64s_result, trained

import saltern
import saltern.torch as ours
from saltern import _core
from saltern.torch._backend import rewrite

X = torch.randn(2, 16, 9, 11, generator=torch.Generator().manual_seed(1))


class Block(nn.Module):
    def __init__(self, body):
        super().__init__()
        self.body = body
        self.a, self.b = nn.Conv2d(16, 16, 3, padding=1), nn.Conv2d(16, 16, 1, bias=False)
        self.up = nn.ConvTranspose2d(16, 16, 3, 1, 1, groups=2)
        self.drop_in = ours.ConvTranspose2d(16, 16, 3, 1, 1)
        self.norm, self.other_norm, self.prelu = nn.BatchNorm2d(16), nn.BatchNorm2d(16), nn.PReLU(16)
        self.prelu.weight.data.uniform_()

    def forward(self, x):
        return self.body(self, x)


def compiled(model, **keywords):
    """The model, and a list that will name the steps which its graph leaves to PyTorch."""
    left = []

    def spying(module, inputs):
        run = rewrite(module, inputs)
        calls = [node.target for node in module.graph.nodes if node.op.startswith("call")]
        names = [
            getattr(each, "__name__", each)
            for each in calls
            if "saltern" not in getattr(each, "__module__", "")
        ]
        left.extend(name for name in names if name not in ("item", "size", "slot", "join"))
        return run

    torch.compiler.reset()
    return torch.compile(model, backend=spying, fullgraph=True, **keywords), left


def residual(m, x):
    y = m.norm(m.a(x))
    y += m.other_norm(m.b(x))
    return y.relu_()


def skip(m, x):
    y = m.a(x).relu()
    return m.b(torch.cat([y, x, m.up(y)], 1)[:, 8:24])


FUSED = {
    **{
        type(activation).__name__: lambda m, x, activation=activation: activation(m.norm(m.a(x)) + x)
        for activation in (
            nn.ReLU(),
            nn.ReLU6(True),
            nn.LeakyReLU(0.3),
            nn.Tanh(),
            nn.Sigmoid(),
            nn.SiLU(),
            nn.GELU(),
            nn.Hardswish(),
        )
    },
    "prelu": lambda m, x: m.prelu(m.b(x) + x),
    "prelu, then a residual": lambda m, x: x + m.prelu(m.norm(m.b(x))),
    "two branches": residual,
    "input activation": lambda m, x: m.a(functional.leaky_relu(x, 0.1)) + x,
    "deconvolutions": lambda m, x: m.other_norm(m.drop_in(m.norm(m.up(x)))).tanh(),
    "one layer, two norms": lambda m, x: m.other_norm(m.a(m.norm(m.a(x)))),
    "dropout": lambda m, x: functional.dropout(m.a(x), training=False).relu(),
    "keywords": lambda m, x: functional.conv2d(x, weight=m.a.weight, padding="same", dilation=[2, 1]).relu(),
    "concatenation": lambda m, x: torch.cat([m.a(x).relu(), x, m.up(x)], dim=1),
    "dense block": lambda m, x: torch.cat([y := m.a(x), m.b(y) + y], 1),
    "lrn": lambda m, x: m.a(functional.local_response_norm(m.b(x), 3, 0.5)),
}


@pytest.mark.parametrize("name", FUSED)
def test_steps_join_the_convolutions_pass(name, forced, monkeypatch):
    original = trained(Block(FUSED[name]))
    run, left = compiled(copy.deepcopy(original))
    assert_gives_float64s_result(run, original, X)
    assert (left, forced["forward"] > 0) == ([], True)
    with torch.no_grad():
        assert (type(y := run(X)), y.stride()) == (torch.Tensor, original(X).stride())

    monkeypatch.setattr(_core.Plan, "why_it_would_lose", lambda *_: "it is slower")
    saltern.clear_cache()
    forced.clear()
    assert_gives_float64s_result(run, original, X)
    assert not forced


def changes_its_input(m, x):
    x += m.a(x)
    return x * 2


def changes_a_view(m, x):
    y = torch.cat([x, x], 1)
    y[:, :16].add_(m.a(x))
    return y


def changes_the_input_between(m, x):
    y = m.a(x)
    x.mul_(2)
    return y.relu() + x


def changes_a_part(m, x):
    y = m.a(x)
    whole = torch.cat([y, x], 1)
    return y.mul_(2), whole


def changes_the_whole(m, x):
    y = m.a(x)
    return torch.cat([y, x], 1).mul_(2), m.b(y)


UNFUSED = {
    "input in place": changes_its_input,
    "view in place": changes_a_view,
    "change between": changes_the_input_between,
    "part in place": changes_a_part,
    "whole in place": changes_the_whole,
    "activated in place": lambda m, x: m.a(x.relu_()),
    "used twice": lambda m, x: (y := m.a(x), m.norm(y)),
    "doubled": lambda m, x: torch.cat([(y := m.a(x)) + y, y, y], 1),
    "repeated part": lambda m, x: torch.cat([y := m.a(x), y], 1),
    "broadcast": lambda m, x: m.a(x) + x[:1, :, :1],
    "number": lambda m, x: m.a(x) + 1,
    "alpha": lambda m, x: torch.add(m.a(x), x, alpha=2),
    "wider type": lambda m, x: m.a(x) + x.double(),
    "norm after activation": lambda m, x: m.norm(m.a(x).relu()).relu(),
    "batch statistics": lambda m, x: functional.batch_norm(m.a(x), None, None, training=True),
    "other clamp": lambda m, x: functional.hardtanh(m.a(x)),
    "other gelu": lambda m, x: functional.gelu(m.a(x) * 3, approximate="tanh"),
    "weights from the input": lambda m, x: functional.conv2d(x, x[:, :, :3, :3]),
    "along the rows": lambda m, x: torch.cat([m.a(x), x], 2),
    "unbatched": lambda m, x: torch.cat([m.a(x[0]).relu(), x[0]], 1),
    "viewed": lambda m, x: m.a(x).relu().view(2, -1),
    "sliced concatenation": skip,
}


@pytest.mark.parametrize("name", UNFUSED)
@torch.no_grad()
def test_what_cannot_be_fused_gives_pytorchs_results_and_side_effects(name, forced):
    original = trained(Block(UNFUSED[name]))
    actual, expected = (
        [x := X.clone(), *torch.utils._pytree.tree_leaves(run(x))]
        for run in (compiled(copy.deepcopy(original))[0], original)
    )
    assert_match(actual, expected)
    assert list(map(strides_that_matter, actual)) == list(map(strides_that_matter, expected))


class Copies(TorchFunctionMode):
    count = 0

    def __torch_function__(self, func, types, args=(), kwargs=None):
        self.count += func in (torch.cat, torch.Tensor.copy_)
        return func(*args, **(kwargs or {}))


@torch.no_grad()
def test_layers_write_straight_into_a_concatenation(monkeypatch):
    copies = Copies()
    join = ours._concatenation.Concatenation.join

    def watched_join(*arguments):
        with copies:
            return join(*arguments)

    monkeypatch.setattr(ours._concatenation.Concatenation, "join", watched_join)
    run, left = compiled(Block(FUSED["concatenation"]))
    run(X)
    assert (copies.count, left) == (1, [])  # Only the part that is the input.


def test_one_dynamic_graph_fuses_and_serves_every_size(work):
    original = trained(
        nn.Sequential(Block(residual), nn.Conv2d(16, 16, 3), nn.ReLU6(), Block(FUSED["dense block"]))
    )
    run, left = compiled(copy.deepcopy(original), dynamic=True)
    assert_gives_float64s_result(run, original, X)
    with torch.compiler.set_stance("fail_on_recompile"):
        assert_gives_float64s_result(run, original, torch.randn(3, 16, 30, 17))
    assert (left, work) == ([], {"pack": 5, "forward": 10})


def test_inductors_freezing_makes_no_difference(work):
    original = trained(Block(residual))
    run, left = compiled(copy.deepcopy(original))
    with torch._inductor.config.patch(freezing=True):
        assert_gives_float64s_result(run, original, X)
    assert (left, work["forward"]) == ([], 2)


@pytest.mark.parametrize("training", [False, True])
def test_gradients_are_pytorchs(training, forced):
    original = nn.Sequential(
        nn.Conv2d(16, 8, 3, bias=False), nn.BatchNorm2d(8), nn.Tanh(), nn.ConvTranspose2d(8, 4, 2, 2)
    )
    run, _ = compiled(copy.deepcopy(trained(original).train(training)))
    assert_match(*[results(each, [X.clone().requires_grad_()]) for each in (run, original)], 1e-4)
    assert_match(run.buffers(), original.buffers())
    assert forced["convolution_backward_weights"] == forced["deconvolution_backward_data"] == 1


@torch.no_grad()
def test_autocast_and_an_optimized_model(forced):
    original = trained(Block(residual))
    with torch.autocast("cpu", torch.bfloat16):
        actual, expected = compiled(ours.optimize(copy.deepcopy(original)))[0](X), original(X)
    assert (actual.dtype, forced["forward"]) == (torch.bfloat16, 2)
    assert_match([actual], [expected], 3e-2)


@pytest.mark.parametrize("keywords", [{"options": {"freeze": True}}, {"mode": "max-autotune"}])
def test_an_unknown_option_is_refused(keywords):
    torch.compiler.reset()
    with pytest.raises(RuntimeError, match="the options frozen and budget"):
        torch.compile(nn.Conv2d(16, 4, 1), backend="saltern", **keywords)(X)


def test_it_needs_no_import_and_no_compiler():
    script = """
import torch
with torch.no_grad():
    model = torch.compile(torch.nn.Conv2d(8, 8, 3), backend="saltern", options={"frozen": True})
    model(torch.ones(1, 8, 9, 9))
"""
    variables = os.environ | {"PATH": "", "CXX": "/nowhere", "SALTERN_VERBOSE": "1"}
    done = subprocess.run(
        [sys.executable, "-c", script], env=variables, capture_output=True, text=True, check=True
    )
    assert "saltern: run | convolution" in done.stderr
