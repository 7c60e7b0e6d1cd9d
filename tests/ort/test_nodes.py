"""Each kind of node, against ONNX Runtime's own kernels. None may cut the stretch that it is in."""

import random
from itertools import product

import numpy as np
import onnxruntime
import pytest
from graphs import Graph, alone, assert_close, assignment, compare, feed_of, with_saltern

CHANNELS = 20
SIZES = {1: [(23,), (300,)], 2: [(9, 14), (21, 17)], 3: [(7, 8, 9)]}


def check_between_layers(nodes, axes=2, opset=19, channels=CHANNELS, note=""):
    """`nodes` takes the graph and a tensor, and gives one with that many channels."""
    graph = Graph(opset)
    x = graph.conv(graph.input(["n", 3, *"zyx"[-axes:]]), 3, CHANNELS, axes=axes)
    # A further reader keeps the first node from being fused.
    y = graph.Add(
        graph.conv(nodes(graph, x), channels, 5, axes=axes),
        graph.conv(graph.GlobalMaxPool(x), CHANNELS, 5, axes=axes),
    )
    stretches, left = compare(
        graph.model(y), *[feed_of((1 + index, 3, *size)) for index, size in enumerate(SIZES[axes])]
    )
    assert (len(stretches), left) == (1, []), note


def per_channel(graph):
    return graph.normal(CHANNELS, 1, 1)


def erf_gate(graph, x):
    return graph.Add(graph.Erf(graph.Div(x, 2**0.5)), 1.0)


ELEMENTWISE = {
    "Relu": lambda g, x: g.Relu(x),
    "LeakyRelu": lambda g, x: g.LeakyRelu(x, alpha=0.3),
    "PRelu": lambda g, x: g.PRelu(x, per_channel(g)),
    "PRelu of one slope": lambda g, x: g.PRelu(x, [-2.0]),
    "Tanh": lambda g, x: g.Tanh(x),
    "Sigmoid": lambda g, x: g.Sigmoid(x),
    "HardSigmoid": lambda g, x: g.HardSigmoid(x, alpha=0.3, beta=0.4),
    "HardSwish": lambda g, x: g.HardSwish(x),
    "hard swish spelt out": lambda g, x: g.Mul(x, g.HardSigmoid(x, alpha=1 / 6)),
    "nearly a hard swish": lambda g, x: g.Mul(x, g.HardSigmoid(x, alpha=0.17)),
    "SiLU": lambda g, x: g.Mul(g.Sigmoid(x), x),
    "a gate from elsewhere": lambda g, x: g.Mul(g.Sigmoid(g.Neg(x)), x),
    "GELU": lambda g, x: g.Mul(g.Mul(x, erf_gate(g, x)), 0.5),
    "GELU halved first": lambda g, x: g.Mul(g.Mul(x, 0.5), erf_gate(g, x)),
    "GELU with its gate halved": lambda g, x: g.Mul(x, g.Mul(0.5, erf_gate(g, x))),
    "ReLU6": lambda g, x: g.Clip(x, 0.0, 1.5),
    "Clip": lambda g, x: g.Clip(x, -0.5, 0.25),
    "Clip from above": lambda g, x: g.Clip(x, "", 0.25),
    "Clip from below": lambda g, x: g.Clip(x, 0.0),
    "BatchNormalization": lambda g, x: g.BatchNormalization(
        x, *g.normal(3, CHANNELS), g.normal(CHANNELS) ** 2, epsilon=0.1
    ),
    "Sub": lambda g, x: g.Sub(per_channel(g), x),
    "Div": lambda g, x: g.Div(x, g.Add(g.Mul(x, x), 1.0)),
    "Max": lambda g, x: g.Max(x, per_channel(g), 0.1),
    "Min": lambda g, x: g.Min(g.Neg(x), x),
    "Sum": lambda g, x: g.Sum(x, g.Tanh(x), x),
    "a mask of pixels": lambda g, x: g.Mul(x, g.conv(x, CHANNELS, 1)),
    "squeeze and excite": lambda g, x: g.Mul(g.Sigmoid(g.conv(g.GlobalAveragePool(x), CHANNELS)), x),
    "ReduceMean": lambda g, x: g.Sub(x, g.Unsqueeze(g.ReduceMean(x, [-1, 2], keepdims=0), [2, -1])),
    "ReduceMax": lambda g, x: g.Sub(x, g.Unsqueeze(g.Squeeze(g.ReduceMax(x, [2, 3]), [3]), [2])),
    "LRN": lambda g, x: g.LRN(x, size=5, alpha=0.5, beta=0.6, bias=2.0),
}


@pytest.mark.parametrize("name", ELEMENTWISE)
def test_elementwise_nodes(name):
    check_between_layers(ELEMENTWISE[name])


@pytest.mark.parametrize("name", ELEMENTWISE)
def test_elementwise_nodes_that_may_be_fused(name):
    check_between_layers(
        lambda g, x: ELEMENTWISE[name](g, g.ConvTranspose(x, g.normal(CHANNELS, CHANNELS, 2, 1) / 6))
    )


def test_older_versions_have_attributes_for_inputs():
    def nodes(g, x):
        x = g.Pad(g.Clip(x, min=-1.0, max=1.0), pads=[0, 0, 1, 2, 0, 0, 0, 1])
        x = g.Concat(*reversed(g.Split(x, axis=1, split=[3, 17], outputs=2)), axis=1)
        x = g.Upsample(g.Slice(x, starts=[1], ends=[-1], axes=[3]), [1.0, 1, 2, 3], mode="linear")
        return g.Sub(x, g.Unsqueeze(g.ReduceMean(x, axes=[2, 3], keepdims=0), axes=[2, 3]))

    check_between_layers(nodes, opset=9)


@pytest.mark.parametrize("seed", range(60))
def test_pools(seed):
    dice, axes = random.Random(seed), 1 + seed % 3
    kernel = [dice.randint(1, 4) for _ in range(axes)]
    keys = {"kernel_shape": kernel, "strides": [dice.randint(1, taps) for taps in kernel]}
    if (kind := dice.randrange(5)) == 0:
        keys["auto_pad"] = dice.choice(["SAME_UPPER", "SAME_LOWER", "VALID"])
    elif kind == 1:
        keys |= {"dilations": [dice.randint(1, 2) for _ in kernel], "ceil_mode": dice.randrange(2)}
    else:
        keys |= {
            "pads": [dice.randrange(taps) for taps in kernel * 2],
            "ceil_mode": dice.randrange(2),
            "strides": [dice.randint(1, 3) for _ in kernel],
        }
    if seed % 2:
        check_between_layers(
            lambda g, x: g.AveragePool(x, count_include_pad=dice.randrange(2), **keys), axes, note=keys
        )
    else:
        check_between_layers(lambda g, x: g.MaxPool(x, **keys), axes, note=keys)


def test_a_window_may_be_a_little_wider_than_the_image():
    keys = {"kernel_shape": [10, 15], "strides": [2, 2]}
    check_between_layers(
        lambda g, x: g.Add(g.MaxPool(x, **keys), g.AveragePool(x, count_include_pad=1, **keys)), opset=18
    )


FILTERS = [{"mode": "linear"}, {"mode": "cubic"}, {"mode": "cubic", "cubic_coeff_a": -0.5}]
FILTERS += [{"nearest_mode": each} for each in ("round_prefer_floor", "round_prefer_ceil", "floor", "ceil")]
ORIGINS = ["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"]


@pytest.mark.parametrize(("keys", "origin"), list(product(FILTERS, ORIGINS)), ids=str)
def test_resizing(keys, origin):
    keys = {**keys, "coordinate_transformation_mode": origin}
    for scales in ([2.0, 2], [0.5, 1.7], [1.0, 3]):
        check_between_layers(
            lambda g, x, scales=scales: g.Resize(x, "", [1.0, 1, *scales], **keys), note=scales
        )
    for sizes in ([1, 28], [13, 6]):
        check_between_layers(
            lambda g, x, sizes=sizes: g.Resize(x, "", "", sizes, axes=[2, 3], **keys), note=sizes
        )


@pytest.mark.parametrize(("mode", "axes"), [("nearest", 1), ("nearest", 3), ("linear", 1), ("linear", 3)])
def test_resizing_rows_and_volumes(mode, axes):
    check_between_layers(lambda g, x: g.Resize(x, "", [1.0, 1, 2, 0.6, 1.5][: 2 + axes], mode=mode), axes)


@pytest.mark.skipif(
    onnxruntime.__version__ < "1.32", reason="older releases let rounding errors decide a tie"
)
@pytest.mark.parametrize("rounding", ["round_prefer_floor", "round_prefer_ceil"])
def test_the_nearest_pixel_is_the_same_at_every_pair_of_sizes(rounding):
    graph = Graph()
    x = graph.Resize(
        graph.conv(graph.input([1, 1, "x"]), 1, axes=1), "", "", graph.input([3], 7), nearest_mode=rounding
    )
    feeds = [
        feed_of((1, 1, extent), np.array([1, 1, size])) for extent, size in product(range(1, 30), repeat=2)
    ]
    assert compare(graph.model(graph.conv(x, 1, axes=1)), *feeds)[1] == []


def test_resizing_many_axes():
    check_between_layers(
        lambda g, x: g.Slice(g.Resize(x, "", [1.0, 2, 2, 2, 2]), [0], [CHANNELS], [1]), axes=3
    )


EMPTY = {
    "padded": lambda g, x: g.conv(g.Pad(x, [0, 0, 0, 2, 0, 0, 0, 1], mode="constant"), 4, taps=3),
    "a padded convolution": lambda g, x: g.Conv(
        g.Sigmoid(x), g.normal(4, 4, 1, 2), g.normal(4), pads=[0, 0, 0, 3]
    ),
    "ReduceMax": lambda g, x: g.conv(g.Relu(g.ReduceMax(x, [2, 3])), 4),
    "ReduceMean": lambda g, x: g.conv(g.ReduceMean(x, [2, 3]), 4),
    "LRN": lambda g, x: g.LRN(x, size=3),
}


@pytest.mark.parametrize("name", EMPTY)
def test_an_image_with_no_pixels(name):
    graph = Graph()
    x = graph.Slice(graph.conv(graph.input([2, 4, 5, "x"]), 4), [3], [99], [3])
    assert compare(graph.model(EMPTY[name](graph, x)), feed_of((2, 4, 5, 3)), feed_of((2, 4, 5, 6)))[1] == []


def test_sizes_that_follow_from_other_tensors():
    """As TorchScript's exporter writes F.interpolate(x, size=skip.shape[2:])."""

    def nodes(g, skip):
        x = g.MaxPool(skip, kernel_shape=[2, 2], strides=[2, 2])
        height, width = (g.Gather(g.Shape(skip), axis) for axis in (2, -1))
        width = g.Div(g.Sub(g.Add(g.Mul(width, 2), 3), 2), 2)
        extents = g.Cast(g.Concat(g.Unsqueeze(height, [0]), g.Reshape(width, [1]), axis=0), to=7)
        sizes = g.Concat(g.Slice(g.Shape(x), [0], [1]), g.Shape(x, start=-3, end=2), extents, axis=0)
        return g.Concat(g.Resize(x, "", "", sizes, mode="linear"), skip, axis=1)

    check_between_layers(nodes, channels=2 * CHANNELS)


@pytest.mark.parametrize(("mode", "axes"), list(product(["constant", "reflect", "edge", "wrap"], [1, 2, 3])))
def test_padding(mode, axes):
    check_between_layers(
        lambda g, x: g.Relu(g.Pad(x, [0, 0, *[3, 0, 1][:axes], 0, 0, *[1, 4, 0][:axes]], mode=mode)), axes
    )


VIEWS = {
    "a reversed slice": lambda g, x: g.Slice(x, [-1, 1], [-(2**63), 2**63 - 1], [1, -1], [-1, 2]),
    "a reversed slice with the other end": lambda g, x: g.Slice(x, [-2], [2**63 - 1], [3], [-1]),
    "uneven parts": lambda g, x: g.Concat(*reversed(g.Split(x, axis=1, num_outputs=3, outputs=3)), axis=1),
    "an empty part": lambda g, x: g.Concat(g.Relu(g.Slice(x, [5], [5], [1])), g.Tanh(x), axis=1),
    "one part twice": lambda g, x: g.Concat(*[g.Relu(x)] * 2, axis=-1),
    "along the batch": lambda g, x: g.Slice(g.Concat(g.Relu(x), x, axis=0), [0], [99], [0], [2]),
    "transposed": lambda g, x: g.Transpose(
        g.MaxPool(g.Transpose(x, perm=[0, 3, 1, 2]), kernel_shape=[1, 2]), perm=[0, 2, 1, 3]
    ),
    "padded channels": lambda g, x: g.Pad(g.Slice(x, [3], [99], [1]), [1, 2], "", [1]),
}


@pytest.mark.parametrize("name", VIEWS)
def test_views(name):
    check_between_layers(VIEWS[name])


@pytest.mark.parametrize("seed", range(120))
def test_convolutions(seed):
    dice, axes, transposed = random.Random(seed), 1 + seed % 3, seed % 2 == 1
    groups, inputs, outputs = dice.choice([1, 1, 2, 5]), dice.randint(1, 7), dice.randint(1, 7)
    kernel, strides, dilations = ([dice.randint(1, most) for _ in range(axes)] for most in (4, 3, 2))
    keys = {"group": groups, "strides": strides, "dilations": dilations}
    spans = [(taps - 1) * gap + 1 for taps, gap in zip(kernel, dilations, strict=True)]
    shape = [2, groups * inputs, *[dice.randint(7, 12) for _ in kernel]]
    if (kind := dice.randrange(4)) == 0:
        keys |= {"auto_pad": dice.choice(["SAME_UPPER", "SAME_LOWER", "VALID"]), "dilations": [1] * axes}
        keys["strides"] = [min(pair) for pair in zip(strides, kernel, strict=True)]
        keys |= (
            {"output_padding": [dice.randrange(stride) for stride in keys["strides"]]} if transposed else {}
        )
    elif kind == 1 and transposed:
        natural = [
            (extent - 1) * stride + span
            for extent, stride, span in zip(shape[2:], strides, spans, strict=True)
        ]
        keys["output_shape"] = [extent - dice.randint(0, 3) for extent in natural]
    else:
        keys["pads"] = [dice.randint(0, 3) for _ in range(2 * axes)]
        keys |= {"output_padding": [dice.randrange(stride) for stride in strides]} if transposed else {}
    graph = Graph(seed=seed)
    weights = graph.normal(
        *((groups * inputs, outputs) if transposed else (groups * outputs, inputs)), *kernel
    )
    y = (graph.ConvTranspose if transposed else graph.Conv)(
        graph.input(shape), weights, *[graph.normal(groups * outputs)] * dice.randrange(2), **keys
    )
    assert compare(graph.model(y), feed_of(shape))[1] == [], keys


def test_columns_take_their_image_shape_at_run_time():
    graph = Graph()
    columns = graph.conv(graph.input([2, 3, "patches"]), 3, 5 * 6, axes=1)
    y = graph.Col2Im(
        columns, graph.input([2], 7), [2, 3], strides=[2, 1], pads=[1, 0, 0, 2], dilations=[1, 2]
    )
    model = graph.model(y)
    feeds = [feed_of((2, 3, 12), np.array(image)) for image in ([5, 6], [7, 5], [8, 5])]
    assert compare(model, *feeds) == ([["Conv", "Col2Im"]], [])
    with pytest.raises(Exception, match=r"node 'Col2Im1'.*must have 2x30x15"):
        with_saltern(model).run(None, feed_of((2, 3, 12), np.array([9, 5])))


@pytest.mark.parametrize("poison", [np.nan, np.inf])
def test_a_value_that_is_not_finite_reaches_the_same_outputs(poison):
    graph = Graph()
    x = graph.conv(graph.input([1, 16, 20, 20]), 16, taps=3)
    y = graph.conv(graph.AveragePool(graph.Sub(graph.LeakyRelu(x), x), kernel_shape=[2, 2]), 16, taps=3)
    feed = feed_of((1, 16, 20, 20))
    feed["x0"][0, 3, 7, 11] = poison
    session = with_saltern(graph.model(y))
    assert_close(session.run(None, feed), alone(graph.model(y)).run(None, feed))
    assert assignment(session)[1] == []
