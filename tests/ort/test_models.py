"""Whole models: a published voice, which is downloaded, and a PWC-Net that is exported here."""

from itertools import pairwise

import numpy as np
import onnxruntime
import pytest
import torch
from graphs import assignment, settings
from huggingface_hub import hf_hub_download
from spatial_correlation_sampler import SpatialCorrelationSampler
from test_export import Correlations, export, exporters, run
from torch import nn
from torch.nn import functional

import saltern.onnx
import saltern.torch


def test_a_piper_voice_gives_the_same_samples(passes):
    voice = hf_hub_download("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx")
    theirs, ours = onnxruntime.InferenceSession(voice, settings()), saltern.onnx.session(voice, settings())
    for count in (3, 40, 111):
        # Piper puts a pause after each phoneme, and marks the start and the end.
        phonemes = np.random.default_rng(count).integers(14, 70, count)
        ids = np.array([[1, 0, *np.stack([phonemes, 0 * phonemes], 1).flat, 2]])
        feed = {
            "input": ids,
            "input_lengths": np.array([ids.size]),
            "scales": np.array([0, 1, 0], np.float32),
        }
        np.testing.assert_allclose(
            ours.run(None, feed)[0], theirs.run(None, feed)[0], rtol=0, atol=1e-3, strict=True
        )
        assert sum(each.startswith("deconvolution") for each in passes()) == 3


def layer(inputs, outputs, stride=1, dilation=1):
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation), nn.LeakyReLU(0.1))


class PwcNet(nn.Module):
    """Sun, Yang, Liu and Kautz's network, with three levels and narrower decoders."""

    def __init__(self, widths=(16, 32, 64), growth=(32, 24, 16)):
        super().__init__()
        self.pyramid = nn.ModuleList(
            nn.Sequential(layer(a, b, 2), layer(b, b)) for a, b in pairwise((3, *widths))
        )
        self.correlation = SpatialCorrelationSampler(patch_size=9)
        starts = [81, *[81 + width + 4 for width in widths[-2::-1]]]
        self.decoders = nn.ModuleList(
            nn.ModuleList(layer(start + sum(growth[:index]), width) for index, width in enumerate(growth))
            for start in starts
        )
        ends = [start + sum(growth) for start in starts]
        self.flows = nn.ModuleList(nn.Conv2d(end, 2, 3, padding=1) for end in ends)
        self.up_flows = nn.ModuleList(nn.ConvTranspose2d(2, 2, 4, 2, 1) for _ in ends[1:])
        self.up_features = nn.ModuleList(nn.ConvTranspose2d(end, 2, 4, 2, 1) for end in ends[:-1])
        self.context = nn.Sequential(
            layer(ends[-1], 32), layer(32, 32, dilation=2), nn.Conv2d(32, 2, 3, padding=1)
        )

    def forward(self, first, second):
        levels = [(first, second)]
        for level in self.pyramid:
            levels.append([level(image) for image in levels[-1]])
        x = flow = None
        for index, (a, b) in enumerate(levels[:0:-1]):
            context, moved = [], b
            if index:
                context = [a, self.up_flows[index - 1](flow), self.up_features[index - 1](x)]
                moved = self.warped(b, context[1])
            x = torch.cat(
                [functional.leaky_relu(self.correlation(a, moved).flatten(1, 2) / 16, 0.1), *context], 1
            )
            for dense in self.decoders[index]:
                x = torch.cat([dense(x), x], 1)
            flow = self.flows[index](x)
        return functional.interpolate(flow + self.context(x), scale_factor=2, mode="bilinear")

    @staticmethod
    def warped(image, flow):
        y, x = torch.meshgrid(torch.arange(image.shape[2]), torch.arange(image.shape[3]), indexing="ij")
        grid = torch.stack(
            [(x + flow[:, 0]) / (image.shape[3] - 1), (y + flow[:, 1]) / (image.shape[2] - 1)], -1
        )
        return functional.grid_sample(image, 2 * grid - 1, align_corners=True)


@exporters
@torch.no_grad()
def test_an_exported_pwc_net_matches_pytorch_in_both(dynamo, tmp_path, passes):
    torch.manual_seed(1)
    model, inputs = PwcNet().eval(), tuple(torch.randn(2, 1, 3, 96, 160))
    expected = model(*inputs)
    export(
        saltern.torch.optimize(model),
        tuple(torch.randn(2, 2, 3, 64, 48)),
        file := tmp_path / "model.onnx",
        dynamo,
    )
    passes()
    ours = saltern.onnx.session(file, settings())
    for session in (onnxruntime.InferenceSession(file, settings()), ours):
        assert (run(session, inputs) - expected).abs().max() <= 1e-4 * expected.abs().max()
    assert sum(each.startswith("correlation") for each in passes()) == 3
    assert "ReduceSum" not in assignment(ours)[1]


def test_a_correlation_with_keys_that_are_not_known_runs_by_its_body(tmp_path, passes):
    layer, inputs = saltern.torch.mmcv.Correlation(), tuple(torch.randn(2, 2, 6, 11, 13))
    model = export(layer, inputs, tmp_path / "model.onnx", dynamo=False)
    (call,) = [node for node in model.graph.node if node.domain == "saltern"]
    call.attribute[0].s += b" later=1"
    expected = layer(*inputs)
    passes()
    torch.testing.assert_close(run(saltern.onnx.session(model.SerializeToString()), inputs), expected)
    assert passes() == []


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16])
def test_each_convention_of_correlation_runs_in_saltern_if_it_is_f32(dtype, tmp_path, passes):
    model, inputs = Correlations(), tuple(torch.randn(2, 3, 6, 14, 9).to(dtype))
    export(model, tuple(torch.randn(2, 2, 6, 11, 13).to(dtype)), tmp_path / "model.onnx", dynamo=False)
    expected = model(*inputs)
    passes()
    actual = run(saltern.onnx.session(tmp_path / "model.onnx", settings(), take="all"), inputs)
    assert (actual - expected).abs().max() <= 10 * torch.finfo(dtype).eps * expected.abs().max()
    assert len(passes()) == (8 if dtype == torch.float32 else 0)
