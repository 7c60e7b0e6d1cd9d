"""Builds small ONNX models, and runs them in ONNX Runtime with and without Saltern."""

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

import saltern.onnx


class Graph:
    """`graph.Relu(x)` adds a node, and returns its output's name. An array or a list becomes a constant."""

    def __init__(self, opset=19, seed=0):
        self.opset, self.random = opset, np.random.default_rng(seed)
        self.nodes, self.inputs, self.constants = [], [], []

    def input(self, shape, dtype=TensorProto.FLOAT):
        self.inputs.append(helper.make_tensor_value_info(f"x{len(self.inputs)}", dtype, shape))
        return self.inputs[-1].name

    def normal(self, *shape):
        return self.random.standard_normal(shape, np.float32)

    def constant(self, values):
        values = np.asarray(values, np.float32 if np.asarray(values).dtype == np.float64 else None)
        self.constants.append(numpy_helper.from_array(values, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def __getattr__(self, operator):
        def add(*inputs, outputs=1, **attributes):
            names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
            results = [f"t{len(self.nodes)}_{index}" for index in range(outputs)]
            attributes.setdefault("name", f"{operator}{len(self.nodes)}")
            self.nodes.append(helper.make_node(operator, names, results, **attributes))
            return results[0] if outputs == 1 else results

        return add

    def conv(self, x, inputs, outputs=None, taps=1, axes=2, **attributes):
        """With a bias. It keeps the image's size, and about the size of its values."""
        outputs, inputs = outputs or inputs, inputs // attributes.get("group", 1)
        weights = self.normal(outputs, inputs, *[taps] * axes) / (inputs * taps**axes) ** 0.5
        return self.Conv(x, weights, self.normal(outputs), pads=[taps // 2] * 2 * axes, **attributes)

    def model(self, *outputs):
        results = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(self.nodes, "test", self.inputs, results, self.constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", self.opset)], ir_version=9)


def settings(threads=2):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    return options


def with_saltern(model, **options):
    return saltern.onnx.session(model.SerializeToString(), settings(), **{"take": "all", **options})


def alone(model):
    options = settings()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])


def assignment(session):
    """The types of the nodes in each of Saltern's stretches, and of those that are left to ONNX Runtime."""
    stretches, left = [], []
    for part in session.get_provider_graph_assignment_info():
        types = [node.op_type for node in part.get_nodes()]
        stretches.append(types) if part.ep_name == "SalternExecutionProvider" else left.extend(types)
    return stretches, left


def feed_of(*shapes):
    random = np.random.default_rng(1)
    return {
        f"x{index}": each if isinstance(each, np.ndarray) else random.standard_normal(each, np.float32)
        for index, each in enumerate(shapes)
    }


def assert_close(actual, expected):
    for ours, theirs in zip(actual, expected, strict=True):
        largest = np.abs(theirs[np.isfinite(theirs)]).max(initial=0)
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=2e-5 * largest, strict=True)


def compare(model, *feeds, **options):
    """Returns the assignment. Each feed runs twice, for the same bits."""
    ours, theirs = with_saltern(model, **options), alone(model)
    for feed in feeds:
        results = ours.run(None, feed)
        assert_close(results, theirs.run(None, feed))
        assert [each.tobytes() for each in ours.run(None, feed)] == [each.tobytes() for each in results]
    return assignment(ours)


def passes_in(capfd):
    """The problems that Saltern has run, which it logs under SALTERN_VERBOSE."""
    return [
        line.split(" | ")[1]
        for line in capfd.readouterr().err.splitlines()
        if line.startswith("saltern: run")
    ]
