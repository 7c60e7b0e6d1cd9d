"""Deformable convolution and the look-up: exported, and run by ONNX Runtime with and without Saltern."""

import onnxruntime
import pytest
import torch
import torchvision.ops
from graphs import Graph, assignment, compare, feed_of, settings
from test_export import check, export, exporters, run
from torch import nn
from torchvision.models.optical_flow import raft_small

import saltern.onnx
import saltern.torch
from saltern.torch.raft import CorrBlock, CorrBlock1D


@pytest.mark.parametrize(("bias", "mask"), [(False, False), (True, False), (False, True), (True, True)])
def test_the_standard_node_runs_between_convolutions_with_no_conversion(bias, mask, passes):
    graph = Graph()
    x = graph.conv(graph.input(["n", 4, "h", "w"]), 4, 12)
    windows = {"strides": [2, 1], "dilations": [1, 2], "pads": [1, 0, 2, 3]}
    offset, masks = (graph.Conv(x, graph.normal(count * 18, 12, 2, 3) / 4, **windows) for count in (2, 1))
    optional = graph.normal(10) if bias else "", graph.Sigmoid(masks) if mask else ""
    y = graph.DeformConv(x, graph.normal(10, 6, 2, 3), offset, *optional, group=2, offset_group=3, **windows)
    stretches, left = compare(graph.model(graph.conv(y, 10)), feed_of((2, 4, 9, 11)), feed_of((1, 4, 30, 7)))
    assert (len(stretches), left) == (1, [])
    assert {"layout=nhwc" in each for each in passes() if each.startswith("deformable")} == {True}


def test_weights_that_are_an_input_are_read_on_each_run():
    graph = Graph()
    shapes = (1, 4, 6, 7), (5, 4, 3, 3), (1, 18, 4, 5)
    model, feed = graph.model(graph.DeformConv(*map(graph.input, shapes))), feed_of(*shapes)
    assert compare(model, feed, feed | {"x1": -feed["x1"]}, take="faster") == ([["DeformConv"]], [])


def test_offsets_that_do_not_fit_are_named():
    graph = Graph()
    model = graph.model(
        graph.DeformConv(graph.input([1, 4, "h", 7]), graph.normal(5, 4, 3, 3), graph.input([1, 18, 4, 5]))
    )
    with pytest.raises(Exception, match="tensor offset has shape 1x18x4x5"):
        compare(model, feed_of((1, 4, 9, 7), (1, 18, 4, 5)))


class Deforming(nn.Module):
    def __init__(self, package):
        super().__init__()
        self.offsets = nn.Conv2d(6, 54, (2, 3), (2, 1), (1, 2), (1, 2))
        self.first = package.DeformConv2d(6, 4, (2, 3), (2, 1), (1, 2), (1, 2), groups=2, bias=False)
        self.second = package.DeformConv2d(4, 3, 1)

    def forward(self, x):
        offset = self.offsets(x)
        return self.second(self.first(x, offset[:, :36], offset[:, 36:].sigmoid()), offset[:, :2])


class Looking(nn.Module):
    def forward(self, a, b, coords):
        flow, stereo = CorrBlock(a, b, 3, 2), CorrBlock1D(a, b[..., 1:], 2, 3)
        return torch.cat([flow(4 * coords), flow(coords + 5), stereo(4 * coords)], 1)


def assert_saltern_runs(model, inputs, file, node, count):
    session = saltern.onnx.session(file, settings())
    torch.testing.assert_close(run(session, inputs), model(*inputs).detach(), atol=1e-4, rtol=1e-4)
    assert sum(each.startswith(node) for stretch in assignment(session)[0] for each in stretch) == count


@exporters
@pytest.mark.parametrize("package", [saltern.torch, torchvision.ops], ids=["drop-in", "optimised"])
def test_a_deformable_convolution_becomes_the_standard_node(package, dynamo, tmp_path):
    model, file = saltern.torch.optimize(Deforming(package)), tmp_path / "model.onnx"
    exported = check(model, [(2, 6, 9, 11)], file, dynamo)
    assert {each.domain for each in exported.graph.node} == {""}
    assert_saltern_runs(model, [torch.randn(1, 6, 12, 7)], file, "DeformConv", 2)


@exporters
@pytest.mark.parametrize("opset", [17, 21])
def test_a_look_up_becomes_a_function(dynamo, opset, tmp_path):
    shapes, file = [(2, 6, 9, 11), (2, 6, 9, 11), (2, 2, 9, 11)], tmp_path / "model.onnx"
    assert len(check(Looking(), shapes, file, dynamo, opset_version=opset).functions) == 2
    assert_saltern_runs(Looking(), [torch.randn(shape) for shape in shapes], file, "CorrelationLookup", 3)


@exporters
def test_too_old_an_opset_for_the_standard_node_is_named(dynamo, tmp_path):
    with pytest.raises(Exception, match="DeformConv: opset_version=18 must be at least 19"):
        export(
            Deforming(saltern.torch),
            (torch.randn(2, 6, 9, 11),),
            tmp_path / "model.onnx",
            dynamo,
            opset_version=18,
        )


class Flow(nn.Module):
    def __init__(self):
        super().__init__()
        self.raft = raft_small()

    def forward(self, first, second):
        return self.raft(first, second, num_flow_updates=2)[-1]


def test_an_optimised_raft_exports_its_look_ups(tmp_path):
    torch.manual_seed(1)
    model, images = saltern.torch.optimize(Flow().eval()), tuple(torch.rand(2, 1, 3, 128, 136))
    torch.onnx.export(model, images, tmp_path / "raft.onnx", dynamo=False)
    alone = run(onnxruntime.InferenceSession(tmp_path / "raft.onnx"), images)
    torch.testing.assert_close(alone, model(*images).detach(), atol=1e-4, rtol=1e-4)
    assert_saltern_runs(model, images, tmp_path / "raft.onnx", "CorrelationLookup", 2)
