"""Each module exports through both exporters, to a file that ONNX Runtime runs alone, at any size."""

import warnings

import onnx
import onnxruntime
import pytest
import torch
from torch import nn
from torch.nn import functional

import saltern.torch
from saltern.torch import flownet2, mmcv

exporters = pytest.mark.parametrize("dynamo", [True, False], ids=["dynamo", "torchscript"])


def export(model, inputs, file, dynamo, **options):
    """Every axis but the channels is dynamic."""
    axes = [[0, *range(2, each.dim())] for each in inputs]
    names = [f"x{index}" for index in range(len(inputs))]
    if dynamo:
        options["dynamic_shapes"] = [dict.fromkeys(each, torch.export.Dim.DYNAMIC) for each in axes]
    else:
        options["dynamic_axes"] = {
            name: {axis: f"n{axis}" for axis in each} for name, each in zip(names, axes, strict=True)
        }
    with warnings.catch_warnings():
        warnings.simplefilter("error", torch.jit.TracerWarning)
        warnings.filterwarnings("ignore", module=".*torchvision")  # Its own function tests a size.
        torch.onnx.export(
            model.eval(), inputs, file, dynamo=dynamo, input_names=names, verbose=False, **options
        )
    onnx.checker.check_model(file, full_check=True)
    return onnx.load(file)


def run(session, inputs):
    feed = {port.name: each.numpy() for port, each in zip(session.get_inputs(), inputs, strict=True)}
    return torch.from_numpy(session.run(None, feed)[0])


def check(model, shapes, file, dynamo, **options):
    torch.manual_seed(1)
    exported = export(model, tuple(torch.randn(shape) for shape in shapes), file, dynamo, **options)
    larger = [
        torch.randn(n + 1, c, *[extent + 4 + 4 * axis for axis, extent in enumerate(rest)])
        for n, c, *rest in shapes
    ]
    torch.testing.assert_close(
        run(onnxruntime.InferenceSession(file), larger), model(*larger).detach(), atol=2e-5, rtol=2e-5
    )
    return exported


class Patches(nn.Module):
    def forward(self, x):
        windows = {"kernel_size": (2, 3, 2), "dilation": (1, 1, 2), "padding": (1, 0, 2), "stride": (2, 1, 3)}
        return saltern.torch.fold3d(saltern.torch.unfold3d(x, **windows).sin(), x.shape[2:], **windows)


STANDARD = {
    "Conv1d": (lambda: saltern.torch.Conv1d(4, 6, 3, 2, 1), (2, 4, 9), "Conv"),
    "Conv2d": (lambda: saltern.torch.Conv2d(4, 6, 3, padding=1, groups=2), (2, 4, 7, 9), "Conv"),
    "Conv3d": (lambda: saltern.torch.Conv3d(4, 6, 2), (2, 4, 5, 6, 7), "Conv"),
    "ConvTranspose1d": (
        lambda: saltern.torch.ConvTranspose1d(4, 6, 4, 2, bias=False),
        (2, 4, 9),
        "ConvTranspose",
    ),
    "ConvTranspose2d": (
        lambda: saltern.torch.ConvTranspose2d(4, 6, 3, 2, 1, 1, 2),
        (2, 4, 7, 9),
        "ConvTranspose",
    ),
    "ConvTranspose3d": (
        lambda: saltern.torch.ConvTranspose3d(4, 6, 2, dilation=2),
        (2, 4, 5, 6, 7),
        "ConvTranspose",
    ),
    "LRN": (lambda: saltern.torch.LocalResponseNorm(3, 0.5, 0.6, 2), (2, 6, 7, 9), "LRN"),
    "LRN of rows": (lambda: saltern.torch.LocalResponseNorm(5, 0.5), (2, 6, 9), "LRN"),
    "LRN of volumes": (lambda: saltern.torch.LocalResponseNorm(3, 0.5), (2, 6, 3, 4, 5), "LRN"),
    "even LRN": (lambda: saltern.torch.LocalResponseNorm(4, 0.5), (2, 6, 7, 9), "Pow"),
    "patches": (Patches, (2, 2, 5, 6, 7), "Col2Im"),
}


@exporters
@pytest.mark.parametrize("name", STANDARD)
def test_layers_that_onnx_has_become_standard_nodes(name, dynamo, tmp_path):
    make, shape, node = STANDARD[name]
    model = check(make(), [shape], tmp_path / "model.onnx", dynamo)
    assert node in {each.op_type for each in model.graph.node}
    assert {each.domain for each in model.graph.node} == {""}


class Correlations(nn.Module):
    """One export for them all, since each takes a second."""

    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList(
            [
                saltern.torch.SpatialCorrelationSampler(patch_size=5),
                saltern.torch.SpatialCorrelationSampler((2, 3), (4, 3), (2, 1), (1, 3), (2, 1), (2, 3)),
                mmcv.Correlation(max_displacement=2, dilation_patch=2),
                flownet2.Correlation(4, 1, 4, 1, 2),
                flownet2.Correlation(1, 3, 3, 2, 2),
                flownet2.Correlation(5, 4, 2, 1, 1),
                saltern.torch.StereoCostVolume(20, 3),
                saltern.torch.StereoCostVolume(2),
            ]
        )

    def forward(self, a, b):
        return torch.cat([layer(a, b).flatten() for layer in self.layers])


@exporters
@pytest.mark.parametrize("opset", [17, 21])
def test_a_correlation_becomes_a_function(dynamo, opset, tmp_path):
    model = check(Correlations(), [(2, 6, 11, 13)] * 2, tmp_path / "model.onnx", dynamo, opset_version=opset)
    calls = [each.op_type for each in model.graph.node if each.domain == "saltern"]
    assert sorted(calls) == sorted(each.name for each in model.functions)
    assert len(calls) == 8


def test_the_function_is_there_with_no_optimising_and_after_more_of_it():
    inputs = tuple(torch.randn(2, 1, 3, 4, 5))
    program = torch.onnx.export(mmcv.Correlation().eval(), inputs, optimize=False, verbose=False)
    assert len(program.model_proto.functions) == 1
    program.optimize()
    assert len(program.model_proto.functions) == 1


def test_too_old_an_opset_is_named(tmp_path):
    file, images = tmp_path / "model.onnx", tuple(torch.randn(2, 1, 3, 4, 5))
    with pytest.raises(ValueError, match="Correlation: opset_version=12 must be at least 13"):
        export(mmcv.Correlation(), images, file, False, opset_version=12)
    with pytest.raises(ValueError, match="Col2Im: opset_version=17 must be at least 18"):
        export(Patches(), (torch.randn(2, 2, 5, 6, 7),), file, False, opset_version=17)
    assert not file.exists()


@exporters
@pytest.mark.parametrize("opset", [17, 20])
def test_a_correlation_may_be_the_whole_model(dynamo, opset, tmp_path):
    check(mmcv.Correlation(), [(2, 3, 4, 5)] * 2, tmp_path / "model.onnx", dynamo, opset_version=opset)


class NeedsExtents(nn.Module):
    def forward(self, a, b):
        costs = functional.instance_norm(flownet2.Correlation(1, 1, 1, 1, 1)(a, b))
        return functional.adaptive_avg_pool2d(saltern.torch.local_response_norm(costs, 3), 2)


def test_torchscripts_exporter_still_knows_fixed_extents(tmp_path):
    inputs = tuple(torch.randn(2, 1, 3, 8, 6))
    torch.onnx.export(NeedsExtents(), inputs, tmp_path / "model.onnx", dynamo=False)
    torch.testing.assert_close(
        run(onnxruntime.InferenceSession(tmp_path / "model.onnx"), inputs), NeedsExtents()(*inputs)
    )


class Small(nn.Module):
    def __init__(self):
        super().__init__()
        self.features = nn.Sequential(
            nn.Conv2d(3, 16, 3, padding=1), nn.ReLU(), nn.LocalResponseNorm(5), nn.MaxPool2d(2)
        )
        self.costs = mmcv.Correlation()
        self.up = nn.ConvTranspose2d(9, 2, 4, 2, 1)

    def forward(self, a, b):
        return self.up(self.costs(self.features(a), self.features(b)).flatten(1, 2))


@exporters
@pytest.mark.parametrize("frozen", [False, True])
def test_an_optimised_model_exports_after_it_has_run(dynamo, frozen, tmp_path):
    model = saltern.torch.optimize(Small().eval(), frozen)
    model(*torch.randn(2, 2, 3, 16, 20))
    check(model, [(2, 3, 16, 20)] * 2, tmp_path / "model.onnx", dynamo)


@pytest.mark.parametrize("strict", [False, True])
def test_a_program_from_torch_export_converts_even_in_inference_mode(strict):
    model, inputs = (
        saltern.torch.optimize(Small().eval()),
        (torch.randn(2, 3, 16, 20), torch.randn(2, 3, 16, 20)),
    )
    with torch.inference_mode():
        program = torch.onnx.export(torch.export.export(model, inputs, strict=strict), verbose=False)
        session = onnxruntime.InferenceSession(program.model_proto.SerializeToString())
        torch.testing.assert_close(run(session, inputs), model(*inputs), atol=2e-5, rtol=2e-5)
