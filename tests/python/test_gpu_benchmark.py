"""The GPU benchmark cannot be timed here, but all its calls and comparisons also work on a CPU."""

import importlib

import pytest

LAYERS = """
flow    correlation shape=1x4x9x11 max_displacement=2 stride2=2 pad_size=2
stereo  correlation shape=1x4x5x9 convention=stereo disparities=3 groups=2
up      deconvolution shape=2x4x5x6 out_channels=3 kernel=4 stride=2 padding=1
square  winograd_convolution shape=1x4x6x7 out_channels=5 padding=same
deform  deformable_convolution shape=1x4x5x6 out_channels=3 kernel=3 padding=1 offset_groups=2 mask=true
raft    correlation_lookup shape=1x4x8x9
norm    lrn shape=1x6x4x5 size=5
volume  vol2col shape=1x2x4x5x6 kernel=3 padding=1
"""


@pytest.fixture
def gpu(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "apps/peers")
    module = importlib.import_module("gpu")
    monkeypatch.setattr(module, "DEVICE", "cpu")
    for timer in ("in_a_graph", "on_the_stream"):
        monkeypatch.setattr(module, timer, lambda call: [call(), 2.0][-1])
    return module


def test_each_peer_agrees_with_saltern_and_gets_a_column(gpu, capsys):
    for line in LAYERS.strip().splitlines():
        for title, measure in gpu.measurements(line, gpu.Peers("cuda", compiled=False, extensions=True)):
            gpu.print_table(title, {line.split()[0]: measure()})
    printed = capsys.readouterr().out
    assert [
        peer
        for peer in ("sampler", "PyTorch TF32", "copy", "fill", "torchvision")
        if f"{peer} us" not in printed
    ] == []


def test_the_drop_ins_that_sample_get_their_tables(gpu, monkeypatch, capsys):
    module = importlib.import_module("sampling_modules")
    monkeypatch.setattr(module, "LAYERS", {"small": "shape=1x4x5x6 out_channels=3"})
    monkeypatch.setattr(module, "IMAGES", {"small": (128, 136)})
    monkeypatch.setattr(
        module, "best_times", lambda _device, _rounds, *calls: [[call(), 2.0][-1] for call in calls]
    )
    module.layers_table(gpu.DEVICE, 1)
    module.images_table("cpu:0", 1)  # By that name, it starts no process to measure the memory.
    assert capsys.readouterr().out.count("1.00x") == 5


def test_each_workload_has_a_table(gpu, root):
    lines = [line for file in root.glob("workloads*.txt") for line in file.read_text().splitlines()]
    workloads = [line for line in lines if line and not line.startswith("#")]
    peers = gpu.Peers("cuda", compiled=False, extensions=False)
    assert {bool(list(gpu.measurements(line, peers))) for line in workloads} == {True}
