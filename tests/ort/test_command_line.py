"""python -m saltern.onnx"""

import re
import subprocess
import sys

import numpy as np
import onnx
import pytest
from graphs import Graph


@pytest.fixture
def command(tmp_path):
    graph = Graph()
    x = graph.conv(
        graph.input(["n", 32, "y", "x"]), 32, taps=3, strides=[1, 1], name='a "first",\n\x1b[2Jlayer'
    )
    y = graph.conv(
        graph.Sin(graph.MaxPool(x, kernel_shape=[4, 4], strides=[4, 4])),
        32,
        48,
        taps=3,
        group=16,
        name="narrow",
    )
    onnx.save(graph.model(graph.Add(y, graph.RandomNormalLike(y))), tmp_path / "model.onnx")

    def run(*words, status=0):
        done = subprocess.run(
            [sys.executable, "-m", "saltern.onnx", *words],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == status, done.stderr
        return done.stdout if status == 0 else done.stderr

    return run


def test_it_lists_the_layers_and_compares_the_whole_model(command):
    _, first, second, _, count, inputs, times, difference = command("model.onnx").splitlines()
    assert re.match(r"""'a "first",\\n\\x1b\[2Jlayer' +Conv +32x32x3x3 +Saltern +F\(""", first)
    assert re.match("narrow +Conv +48x2x3x3 +ONNX Runtime +its channels leave", second)
    assert (count, inputs) == ("Saltern runs 1 of 2 layers.", "Inputs: x0=1x32x256x256")
    assert re.fullmatch(
        r"Whole model: \S+ ms in ONNX Runtime alone, and \S+ ms with Saltern \(\S+x\).", times
    )
    # Both sessions draw the same noise.
    assert 0 < float(re.match(r"Largest difference in \w+: (\S+),", difference)[1]) < 1e-3


def test_it_takes_shapes_or_arrays(command, tmp_path):
    assert "Inputs: x0=2x32x8x12" in command("model.onnx", "--shape", "x0=2,32X8x12", "--threads", "1")
    np.savez(tmp_path / "given.npz", x0=np.full((1, 32, 4, 8), np.nan, np.float32))
    assert re.search(
        r"runs 2 of 2.*x0=1x32x4x8.*: 0, in values",
        command("model.onnx", "--inputs", "given.npz", "--take", "all"),
        re.DOTALL,
    )


def test_an_input_may_have_its_channels_last_or_a_default(command, tmp_path):
    graph = Graph()
    model = graph.model(graph.conv(graph.Transpose(graph.input(["n", "y", "x", 3]), perm=[0, 3, 1, 2]), 3))
    model.graph.input.append(onnx.helper.make_tensor_value_info("c1", onnx.TensorProto.FLOAT, [3]))
    onnx.save(model, tmp_path / "last.onnx")
    np.savez(tmp_path / "given.npz", c1=np.ones(3, np.float32))
    assert "Inputs: x0=1x256x256x3, c1=3" in command("last.onnx", "--inputs", "given.npz")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["none.onnx"], "File doesn't exist"),
        (["notes.txt"], "Protobuf parsing failed"),
        (["model.onnx", "--shape", "image=1x3"], "has no input 'image'; it has 'x0'"),
        (["model.onnx", "--shape", "x0=1x3"], "does not run on x0=1x3; give others"),
        (["model.onnx", "--inputs", "notes.txt"], "notes.txt is not as numpy.savez writes it"),
    ],
)
def test_an_error_is_one_line_that_names_its_cause(command, tmp_path, words, message):
    (tmp_path / "notes.txt").write_text("no model")
    (line,) = command(*words, status=2).splitlines()
    assert message in line
