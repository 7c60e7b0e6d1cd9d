import pytest
import torch
from originals import PAIRS, assert_match, results
from torch.utils._python_dispatch import TorchDispatchMode

import saltern.torch as ours


class Calls(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.seen = []

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        if func.namespace == "saltern":
            self.seen.append((func, args))
        return func(*args, **(kwargs or {}))


@pytest.mark.parametrize("name", PAIRS)
def test_shape_functions_give_the_real_shapes_and_strides(name):
    pair = PAIRS[name]()
    with Calls() as calls:
        results(pair.ours, pair.inputs())
        results(pair.ours, [x.movedim(1, -1).contiguous().movedim(-1, 1) for x in pair.inputs()])
    assert len(calls.seen) >= 4
    for operator, arguments in calls.seen:
        plain = [each.detach() if isinstance(each, torch.Tensor) else each for each in arguments]
        torch.library.opcheck(operator, plain, test_utils=["test_schema", "test_faketensor"])


@pytest.mark.parametrize(
    "name", ["sampler", "mmcv", "flownet2", "stereo", "deconvolution-2d", "lrn", "unfold3d"]
)
def test_one_graph_serves_every_size(name):
    torch.compiler.reset()
    pair = PAIRS[name]()
    compiled = torch.compile(pair.ours, fullgraph=True, dynamic=True, backend="aot_eager")
    inputs = pair.inputs()
    assert_match(results(compiled, inputs), results(pair.ours, inputs))
    wider = [torch.cat([x, x], -1).detach().requires_grad_() for x in inputs]
    with torch.compiler.set_stance("fail_on_recompile"):
        assert_match(results(compiled, wider), results(pair.ours, wider))


# Inductor's cache would reuse loops that it wrote for another processor's vectors.
@torch.compiler.config.patch(force_disable_caches=True)
def test_inductor_compiles_a_network():
    up, norm = ours.ConvTranspose2d(6, 6, 4, 2, 1), ours.LocalResponseNorm(3, 0.5)

    def network(a, b):
        costs = ours.spatial_correlation_sample(norm(up(a)), up(b).relu(), patch_size=3)
        return ours.fold3d(ours.unfold3d(costs, 2), costs.shape[2:], 2)

    inputs = PAIRS["sampler"]().inputs()
    assert_match(results(torch.compile(network, fullgraph=True), inputs), results(network, inputs))


def test_autocast_lowers_a_deconvolution_as_pytorch_does():
    pair = PAIRS["deconvolution-2d"]()
    lowered = torch.autocast("cpu", torch.bfloat16)(pair.ours.forward)
    actual = results(lowered, pair.inputs())
    assert [tensor.dtype for tensor in actual] == [torch.bfloat16, torch.float32]
    assert_match(actual, results(pair.original, pair.inputs())[:2], 2e-2)


def test_autocast_lets_a_correlations_inputs_differ():
    pair = PAIRS["sampler"]()
    a, b = pair.inputs()
    with torch.autocast("cpu", torch.bfloat16):
        assert torch.equal(pair.ours(a.bfloat16(), b), pair.ours(a.bfloat16().float(), b))
        assert pair.ours(a.bfloat16(), b.bfloat16()).dtype == torch.bfloat16
