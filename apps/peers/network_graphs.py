"""Published networks with random weights, each as an ONNX model and as its convolutions' problems.

Batch norms are folded into the biases, as they are when a model is exported for inference.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper


class Image(NamedTuple):
    name: str
    channels: int
    size: int


class Network:
    def __init__(self) -> None:
        self.input = Image("image", 3, 224)
        self.problems: list[str] = []
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._random = np.random.default_rng(1)

    def _node(self, operator: str, *inputs: str, **attributes: int | list[int]) -> str:
        name = f"node{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name]))
        self._nodes[-1].attribute.extend(helper.make_attribute(*each) for each in attributes.items())
        return name

    def _constant(self, values: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(values.astype(np.float32), name))
        return name

    def _weights(self, *shape: int) -> str:
        return self._constant(self._random.standard_normal(shape) / np.sqrt(np.prod(shape[1:])))

    def convolve(
        self,
        x: Image,
        channels: int,
        kernel: int,
        stride: int = 1,
        *,
        groups: int = 1,
        residual: Image | None = None,
        activation: str = "relu",
    ) -> Image:
        """The activation is relu, relu6 or none."""
        weights = self._weights(channels, x.channels // groups, kernel, kernel)
        y = self._node(
            "Conv",
            x.name,
            weights,
            self._weights(channels),
            strides=[stride] * 2,
            pads=[kernel // 2] * 4,
            group=groups,
        )
        if residual:
            y = self._node("Add", y, residual.name)
        if activation == "relu":
            y = self._node("Relu", y)
        elif activation == "relu6":
            y = self._node("Clip", y, self._constant(np.array(0)), self._constant(np.array(6)))
        self.problems.append(
            f"convolution shape=1x{x.channels}x{x.size}x{x.size} layout=nhwc out_channels={channels} "
            f"groups={groups} kernel={kernel} stride={stride} padding={kernel // 2} bias=true "
            f"sum={int(bool(residual))} activation={activation.replace('relu6', 'relux relux_max_limit=6')}"
        )
        return Image(y, channels, -(-x.size // stride))

    def max_pool(self, x: Image) -> Image:
        y = self._node("MaxPool", x.name, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        return Image(y, x.channels, x.size // 2)

    def with_classifier(self, x: Image) -> onnx.ModelProto:
        features = self._node("Flatten", self._node("GlobalAveragePool", x.name))
        logits = self._node("Gemm", features, self._weights(1000, x.channels), transB=1)
        image = helper.make_tensor_value_info(self.input.name, onnx.TensorProto.FLOAT, [1, 3, 224, 224])
        result = helper.make_tensor_value_info(logits, onnx.TensorProto.FLOAT, [1, 1000])
        graph = helper.make_graph(self._nodes, "network", [image], [result], self._constants)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def resnet(net: Network, depths: list[int], *, bottleneck: bool) -> Image:
    x = net.max_pool(net.convolve(net.input, 64, 7, 2))
    for stage, depth in enumerate(depths):
        width = 64 << stage
        channels = 4 * width if bottleneck else width
        for block in range(depth):
            stride = 2 if stage > 0 and block == 0 else 1
            shortcut = (
                x if x.channels == channels else net.convolve(x, channels, 1, stride, activation="none")
            )
            y = net.convolve(net.convolve(x, width, 1) if bottleneck else x, width, 3, stride)
            x = net.convolve(y, channels, 1 if bottleneck else 3, residual=shortcut)
    return x


def mobilenet_v2(net: Network) -> Image:
    x = net.convolve(net.input, 32, 3, 2, activation="relu6")
    stages = [
        (1, 16, 1, 1),
        (6, 24, 2, 2),
        (6, 32, 3, 2),
        (6, 64, 4, 2),
        (6, 96, 3, 1),
        (6, 160, 3, 2),
        (6, 320, 1, 1),
    ]
    for expansion, channels, blocks, stride in stages:
        for block in range(blocks):
            wide = expansion * x.channels
            y = x if expansion == 1 else net.convolve(x, wide, 1, activation="relu6")
            y = net.convolve(y, wide, 3, stride if block == 0 else 1, groups=wide, activation="relu6")
            x = net.convolve(y, channels, 1, residual=x if block > 0 else None, activation="none")
    return net.convolve(x, 1280, 1, activation="relu6")


#: Each adds its layers to a network, and returns the last feature map.
NETWORKS: dict[str, Callable[[Network], Image]] = {
    "ResNet-18": lambda net: resnet(net, [2, 2, 2, 2], bottleneck=False),
    "ResNet-50": lambda net: resnet(net, [3, 4, 6, 3], bottleneck=True),
    "MobileNetV2": mobilenet_v2,
}
