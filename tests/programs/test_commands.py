import json
import re
import shlex

import numpy as np
import pytest

WORKLOADS = """# Two layers
flow correlation shape=1x4x9x17 pad_size=1
back correlation_backward_data1 shape=1x2x5x6
"""


def test_list_names_what_impl_takes(saltern):
    names = re.findall(
        r"^ +(\S+/general) +cpu +manual +every problem", saltern("list", "correlation"), re.MULTILINE
    )
    assert "1 passed, 0 failed" in saltern("check", "correlation shape=1x2x5x6", "--impl", names[-1])


def test_bench_prints_only_json_when_asked(saltern, tmp_path):
    (tmp_path / "layers.txt").write_text(WORKLOADS)
    output = saltern("bench", "--file", "layers.txt", "--json", "--seconds", 0, "--threads", 2)
    flow, back = map(json.loads, output.splitlines())
    assert flow["problem"] == "correlation shape=1x4x9x17 pad_size=1"
    assert back["threads"] == 2
    assert 0 < flow["min_ms"] <= flow["median_ms"]
    assert flow["gflops"] == pytest.approx(2 * 4 * 9 * 17 * 9 / flow["min_ms"] / 1e6)


@pytest.mark.parametrize("cold", [[], ["--cold"]])
def test_bench_times_layers_in_sequence(saltern, tmp_path, cold):
    (tmp_path / "net.txt").write_text(
        "wide convolution shape=1x64x20x20 out_channels=64 kernel=3 sum=1 layout=nhwc\n"
        "deep convolution shape=1x64x18x18 out_channels=64 groups=64 kernel=3 dtype=bf16\n"
        "norm lrn shape=1x64x16x16 size=5\n"
    )
    words = ["bench", "--file", "net.txt", "--sequence", *cold, "--seconds", 0]
    layers = [json.loads(line) for line in saltern(*words, "--json").splitlines()]
    assert [layer["method"][:2] for layer in layers] == ["F(", "sl", ""]
    assert 0 < sum(layer["min_ms"] for layer in layers) <= layers[0]["sequence_min_ms"]
    assert "The whole sequence" in saltern(*words)


def test_bench_times_a_layer_with_cold_weights_or_with_none(saltern):
    for problem in ("convolution shape=1x8x9x9 out_channels=8 kernel=3", "lrn shape=1x8x9x9 size=5"):
        assert json.loads(saltern("bench", problem, "--cold", "--json", "--seconds", 0))["min_ms"] > 0


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + WORKLOADS,
        WORKLOADS.replace("\n", "\r\n"),
        WORKLOADS.replace("\n", "\r"),
        WORKLOADS.replace(" ", "\t").replace("\n", " \n\n"),
        WORKLOADS.replace("correlation", "Correlation").replace("shape", "SHAPE").rstrip(),
    ],
)
def test_workload_files_as_people_save_them(saltern, tmp_path, text):
    (tmp_path / "clean.txt").write_text(WORKLOADS)
    (tmp_path / "saved.txt").write_bytes(text.encode())
    assert saltern("check", "--file", "saved.txt") == saltern("check", "--file", "clean.txt")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (WORKLOADS.encode("utf-16"), "UTF-16"),
        (b"# nothing\n", "no problem"),
        (WORKLOADS.replace("pad_size=1", "pad_size=x").encode(), "layers.txt:2: correlation: pad_size=x"),
    ],
)
def test_a_bad_workload_file_names_its_cause(saltern, tmp_path, content, cause):
    (tmp_path / "layers.txt").write_bytes(content)
    assert cause in saltern("bench", "--file", "layers.txt", status=2)


@pytest.mark.parametrize("command", ["list", "run", "check", "bench"])
def test_the_examples_in_help_work(saltern, tmp_path, command):
    (tmp_path / "workloads.txt").write_text(WORKLOADS)
    for name, channels in (("a", 2), ("b", 2), ("grad", 9)):
        np.save(tmp_path / f"{name}.npy", np.ones((1, channels, 5, 6)))
    examples = re.findall(r"^ +saltern (.*)", saltern(command, "--help"), re.MULTILINE)
    assert examples
    for example in examples:
        saltern(*shlex.split(example))
