"""Deconvolution, convolution and their gradients, by oneDNN for channels last and otherwise by PyTorch."""

from collections.abc import Callable
from functools import partial

import torch
from family import Family, Peers, Way
from torch import Tensor


class Convolution(Family):
    def __init__(self, operator: str, keys: dict[str, str]) -> None:
        super().__init__(operator, keys)
        self.refuse("dtype", "activation", "bias", "scale", "sum", "weights_layout")
        self.refuse("pad_begin", "pad_end", "auto_pad", "output_shape")
        self.x = self.numbers("shape", 0, 1)
        self.rank = len(self.x) - 2
        self.transposed = operator.startswith("de")
        self.channels_last = "layout" in keys
        self.groups = int(keys.get("groups", 1))
        self.placement = {
            key: self.numbers(key, default, self.rank)
            for key, default in (("stride", 1), ("padding", 0), ("dilation", 1), ("output_padding", 0))
        }
        first, second = self.x[1], int(keys["out_channels"])
        if not self.transposed:
            first, second = second, first
        self.weights = [first, second // self.groups, *self.numbers("kernel", 0, self.rank)]
        self.y = list(
            self.convolve(*(torch.empty(shape, device="meta") for shape in (self.x, self.weights))).shape
        )
        x, y = (
            [shape[0], *shape[2:], shape[1]] if self.channels_last else shape for shape in (self.x, self.y)
        )
        self.input_shapes = {"data": [y, self.weights], "weights": [y, x]}.get(
            operator.rsplit("_", maxsplit=1)[-1], [x, self.weights]
        )

    @staticmethod
    def tables(operator: str, settings: str, device: str = "cpu") -> dict[str, str]:
        if "backward" in operator or "layout" in settings:
            return Family.tables(operator, settings)
        passes = [operator, f"{operator}_backward_data", f"{operator}_backward_weights"]
        tables = {f"{name}, channels last": f"{name} {settings} layout=nhwc" for name in passes}
        first = passes if device == "cuda" else [operator]
        return tables | {f"{name}, channels first": f"{name} {settings}" for name in first}

    def arguments(self) -> tuple[list[int], list[int], list[int], bool, list[int], int]:
        stride, padding, dilation, output_padding = self.placement.values()
        return stride, padding, dilation, self.transposed, output_padding, self.groups

    def convolve(self, x: Tensor, weights: Tensor) -> Tensor:
        return torch.convolution(x, weights, None, *self.arguments())

    def compute(self, first: Tensor, second: Tensor, *, onednn: bool = True, relaid: bool = False) -> Tensor:
        def logical(image: Tensor) -> Tensor:
            if self.channels_last:
                return image.movedim(-1, 1)
            return image.movedim(1, -1).contiguous().movedim(-1, 1) if relaid else image

        def blank(shape: list[int]) -> Tensor:
            """PyTorch takes a gradient's layout from this."""
            if self.channels_last:
                return first.new_empty([shape[0], *shape[2:], shape[1]]).movedim(-1, 1)
            return first.new_empty(shape)

        torch.backends.mkldnn.enabled = onednn  # type: ignore[assignment]
        backward: Callable[..., list[Tensor]] = torch.ops.aten.convolution_backward
        arguments = (None, *self.arguments())
        if self.operator.endswith("weights"):
            weights = blank(self.weights)
            return backward(logical(first), logical(second), weights, *arguments, [False, True, False])[1]
        if self.operator.endswith("data"):
            x = blank(self.x)
            result = backward(logical(first), x, second, *arguments, [True, False, False])[0]
        else:
            result = self.convolve(logical(first), second)
        return result.movedim(1, -1) if self.channels_last else result.contiguous()

    def input_sets(self, peers: Peers, inputs: list[Tensor]) -> list[list[Tensor]]:
        image, weights = inputs
        if self.channels_last and not self.operator.endswith("weights"):
            weights = weights.movedim(1, -1).contiguous().movedim(-1, 1)
        copies = 1 if self.operator.endswith("weights") else peers.copies(weights.nbytes)
        return [[image, weights.clone()] for _ in range(copies)]

    def ways(self, peers: Peers) -> dict[str, dict[str, Way]]:
        if peers.device != "cpu":
            return {"PyTorch": {"cuDNN": self.compute}}
        if self.channels_last:
            return {} if peers.onednn else {"PyTorch": {"default": self.compute}}
        return {
            "PyTorch": {
                "default": self.compute,
                "without oneDNN": partial(self.compute, onednn=False),
                "by channels last": partial(self.compute, relaid=True),
            }
        }

    def onednn_arguments(self) -> list[str]:
        if not self.channels_last:
            return []
        lists = {"x": self.x, "y": self.y, "kernel": self.weights[2:], "groups": [self.groups]}
        lists |= {key: self.placement[key] for key in ("stride", "padding", "dilation")}
        return [
            self.operator,
            *(word for key, values in lists.items() for word in (f"--{key}", *map(str, values))),
        ]
