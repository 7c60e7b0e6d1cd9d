"""A published model on real photographs. timm downloads its weights, and scikit-image ships the pictures."""

import copy
from importlib.metadata import distribution

import pytest
import timm
import torch
from PIL import Image

import saltern.torch

# ImageNet's classes for a cat, an espresso and a motorcycle.
PHOTOGRAPHS = {"chelsea.png": range(281, 286), "coffee.png": [967, 968], "motorcycle_left.png": [665, 670]}
WAYS = {
    "optimize": saltern.torch.optimize,
    "compile": lambda model: torch.compile(model, backend="saltern", options={"frozen": True}),
}


@pytest.fixture(scope="module")
def resnet():
    return timm.create_model("resnet18.a1_in1k", pretrained=True).eval()


@pytest.mark.parametrize("way", WAYS)
@torch.no_grad()
def test_resnet_18_gives_the_same_logits(resnet, way, work):
    prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(resnet))
    model = WAYS[way](copy.deepcopy(resnet))
    for name, classes in PHOTOGRAPHS.items():
        with Image.open(distribution("scikit-image").locate_file(f"skimage/data/{name}")) as photograph:
            x = prepare(photograph.convert("RGB"))[None]
        actual, expected = model(x), resnet(x)
        assert (actual - expected).abs().max() <= 1e-4 * expected.abs().max()
        assert actual.argmax().item() in classes
    assert work == {"pack": 20, "forward": 20 * len(PHOTOGRAPHS)}
