"""Which nodes Saltern takes, what it fuses, and where tensors lie."""

import csv
import random

import numpy as np
import pytest
from graphs import Graph, compare, feed_of, with_saltern
from onnx import TensorProto, helper


def grow(graph, dice, tensors):
    """Adds a random node on some of the tensors, which are pairs of a name and its channels."""
    x, channels = dice.choice(tensors[-4:] if dice.random() < 0.8 else tensors)
    like, _ = dice.choice([each for each in tensors if each[1] == channels])
    parts, width = dice.choices(tensors, k=dice.randint(1, 3)), dice.choice([4, 16, 19])
    swapped = [0, 1, 3, 2]
    return dice.choice([
        *[lambda: (graph.conv(x, channels, width, dice.choice([1, 3])), width)] * 3,
        *[lambda: (graph.Add(*dice.sample([graph.conv(x, channels), like], 2)), channels)] * 2,
        lambda: (graph.Add(graph.conv(x, channels, taps=3, group=channels), like), channels),
        lambda: (graph.Add(graph.conv(graph.GlobalAveragePool(x), channels), like), channels),
        lambda: (graph.Add(graph.conv(x, channels), graph.GlobalAveragePool(like)), channels),
        lambda: (graph.Add(x, like), channels),
        lambda: (graph.Mul(graph.Sigmoid(x), like), channels),
        lambda: (graph.Relu(x), channels),
        lambda: (graph.PRelu(x, graph.normal(channels, 1, 1)), channels),
        *[lambda: (graph.Concat(*[name for name, _ in parts], axis=1), sum(count for _, count in parts))] * 2,
        lambda: (graph.Slice(x, [channels // 3], [channels], [1]), channels - channels // 3),
        lambda: (graph.Transpose(x, perm=swapped), channels),
        lambda: (graph.MaxPool(x, kernel_shape=[3, 3], pads=[1] * 4), channels),
        lambda: (graph.Abs(x), channels),  # This one is ONNX Runtime's.
    ])()  # fmt: skip


@pytest.mark.parametrize("seed", range(200))
def test_random_graphs(seed):
    dice, graph = random.Random(seed), Graph(seed=seed)
    tensors = [(graph.input(["n", 16, "side", "side"]), 16)]
    tensors.append((graph.conv(tensors[0][0], 16), 16))
    for _ in range(dice.randint(3, 25)):
        tensors.append(grow(graph, dice, tensors))
    read = {name for node in graph.nodes for name in node.input}
    outputs = [name for name, _ in tensors[1:] if name not in read or dice.random() < 0.1]
    feeds = [feed_of((batch, 16, side, side)) for batch, side in ((2, 5), (1, 1), (1, 23))]
    _, left = compare(graph.model(*outputs), *feeds, take="all")
    assert "Conv" not in left


def test_a_dense_block():
    graph = Graph()
    features = [graph.conv(graph.input([1, 3, 9, 9]), 3, 8)]
    for count in range(1, 5):
        features.append(graph.conv(graph.Relu(graph.Concat(*features, axis=1)), 8 * count, 8, 3))
    stretches, left = compare(
        graph.model(graph.conv(graph.Concat(*features, axis=1), 40)), feed_of((1, 3, 9, 9))
    )
    assert (len(stretches), left) == (1, [])


def test_a_concatenation_of_which_only_the_shape_is_read():
    """Its memory is last read before its second part is written."""
    graph = Graph()
    first = graph.conv(graph.input(["n", 8, "y", "x"]), 8)
    wide = graph.Tanh(graph.conv(first, 8, 16))
    shape = graph.Shape(graph.Concat(first, graph.conv(graph.conv(wide, 16), 16, 8), axis=1))
    kept = graph.conv(graph.Resize(graph.conv(wide, 16), "", "", shape), 16)
    assert len(compare(graph.model(kept, shape), feed_of((1, 8, 30, 30)))[0]) == 1


def test_a_layer_takes_on_what_the_pytorch_back_end_would(passes):
    graph = Graph()
    x = graph.input([1, 8, "y", "x"])
    first = graph.Relu(graph.Add(x, graph.conv(graph.LeakyRelu(x, alpha=0.25), 8)))
    second = graph.conv(first, 8)
    second = graph.Add(graph.Mul(second, graph.Sigmoid(second)), first)
    y = graph.Tanh(graph.PRelu(graph.conv(second, 8), graph.normal(8, 1, 1)))
    compare(graph.model(y), feed_of((1, 8, 3, 5)))
    fused = [
        {key for key in each.split() if "activation" in key or "sum" in key or "slope" in key}
        for each in passes()
    ]
    assert fused[:3] == [
        {"input_activation=leaky_relu", "input_slope=0.25", "sum=1", "activation=relu"},
        {"activation=silu", "sum=1", "sum_after_activation=true"},
        {"activation=prelu"},
    ]


def test_a_long_sum_leaves_out_a_residual_that_follows_its_activation(passes):
    graph = Graph()
    x = graph.input([1, 256, 4, 4])
    compare(graph.model(graph.Add(graph.Relu(graph.conv(x, 256, taps=3)), x)), feed_of((1, 256, 4, 4)))
    assert passes()[0].endswith("bias=true activation=relu")


def test_nodes_at_the_ends_that_gain_nothing_stay():
    graph = Graph()
    x = graph.MaxPool(graph.Mul(graph.input([1, 3, 8, 8]), graph.input([1, 3, 1, 8])), kernel_shape=[2, 2])
    y = graph.Resize(graph.Relu(graph.conv(x, 3, 8)), "", [1.0, 1, 4, 4])
    stretches, left = compare(graph.model(y), feed_of((1, 3, 8, 8), (1, 3, 1, 8)))
    assert (stretches, sorted(left)) == ([["Conv", "Relu"]], ["MaxPool", "Mul", "Resize"])


def in_a_branch(graph, x):
    branch = helper.make_graph(
        [helper.make_node("Conv", [x, graph.constant(graph.normal(4, 4, 1, 1))], ["y"], "odd")],
        "branch",
        [],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
    )
    other = helper.make_graph(
        [helper.make_node("Neg", [x], ["z"])],
        "other",
        [],
        [helper.make_tensor_value_info("z", TensorProto.FLOAT, None)],
    )
    return graph.If(graph.Greater(graph.ReduceMax(x, keepdims=0), 0.0), then_branch=branch, else_branch=other)


def in_half_precision(graph, x):
    y = graph.Conv(graph.Cast(x, to=TensorProto.FLOAT16), np.zeros((4, 4, 1, 1), np.float16), name="odd")
    return graph.Add(graph.Cast(y, to=TensorProto.FLOAT), x)


def on_integers(graph, x):
    y = graph.ConvInteger(
        graph.Cast(graph.Greater(x, 0.5), to=TensorProto.UINT8), np.ones((4, 4, 1, 1), np.uint8), name="odd"
    )
    return graph.Cast(y, to=TensorProto.FLOAT)


LEFT = {
    "it is in a subgraph": in_a_branch,
    "its tensors are not f32": in_half_precision,
    "it is quantised": on_integers,
    "it is quantised ": lambda g, x: g.Conv(
        x, g.DequantizeLinear(np.ones((4, 4, 1, 1), np.int8), 0.5), name="odd"
    ),
    "its weights are not constant": lambda g, x: g.Conv(
        x, g.Transpose(g.Concat(*[g.GlobalMaxPool(x)] * 4, axis=0), perm=[1, 0, 2, 3]), name="odd"
    ),
    "ONNX Runtime has its own rule for SAME padding with so long a stride": lambda g, x: g.Conv(
        x, g.normal(4, 4, 1, 1), auto_pad="SAME_UPPER", strides=[4, 4], name="odd"
    ),
}


def verdicts(model, folder, **options):
    with_saltern(model, report=folder / "layers.csv", **options)
    with (folder / "layers.csv").open(newline="") as file:
        return {row["node"]: (row["runner"], row["reason"]) for row in csv.DictReader(file)}


@pytest.mark.parametrize("reason", LEFT)
def test_anything_else_stays_and_the_report_says_why(reason, tmp_path):
    graph = Graph()
    model = graph.model(
        graph.conv(
            LEFT[reason](graph, graph.conv(graph.input([1, 4, 8, 8]), 4, name="first")), 4, name="last"
        )
    )
    compare(model, feed_of((1, 4, 8, 8)))
    assert verdicts(model, tmp_path) == {
        "first": ("Saltern", ""),
        "odd": ("ONNX Runtime", reason.strip()),
        "last": ("Saltern", ""),
    }


def test_the_reason_stands_when_onnx_runtime_asks_again(tmp_path):
    """It has no kernel for a HardSwish, so it expands that and partitions the graph once more."""
    graph = Graph()
    model = graph.model(graph.HardSwish(graph.conv(graph.input([1, 16, 2, 2]), 16, name="layer")))
    assert verdicts(model, tmp_path, take="faster") == {
        "layer": ("ONNX Runtime", "its stretch of the model would be no faster")
    }


def test_weights_that_an_input_can_override_stay(tmp_path):
    graph = Graph()
    model = graph.model(graph.conv(graph.input([1, 4, 8, 8]), 4))
    model.graph.input.append(helper.make_tensor_value_info("c0", TensorProto.FLOAT, [4, 4, 1, 1]))
    assert compare(model, {**feed_of((1, 4, 8, 8)), "c0": graph.normal(4, 4, 1, 1)}) == ([], ["Conv"])


def test_a_bias_may_be_an_input():
    graph = Graph()
    y = graph.Conv(graph.input([1, 4, 8]), graph.normal(5, 4, 3), graph.input([5]))
    assert (
        compare(graph.model(y), feed_of((1, 4, 8), (5,)), feed_of((1, 4, 8), np.ones(5, np.float32)))[1] == []
    )


@pytest.mark.parametrize(
    ("shape", "keys", "reason"),
    [
        ([1, 64, 56, 56], {"taps": 3}, ""),
        ([1, 64, "y", "x"], {"taps": 3}, ""),
        (None, {"taps": 7, "axes": 1}, ""),
        ([1, 64, 3, 3], {}, "its stretch of the model would be no faster"),
        ([1, 16, 50000], {"axes": 1}, "its stretch of the model would be no faster"),
        ([1, 63, 56, 56], {"taps": 3, "group": 21}, "its channels leave the vectors mostly empty"),
    ],
)
def test_by_default_only_what_gains_is_taken(shape, keys, reason, tmp_path):
    graph = Graph()
    model = graph.model(graph.conv(graph.input(shape), shape[1] if shape else 64, name="layer", **keys))
    assert verdicts(model, tmp_path, take="faster")["layer"][1] == reason
