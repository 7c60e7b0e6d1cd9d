"""LRN and its gradient, by oneDNN in each of its layouts."""

from collections.abc import Callable
from functools import partial

import torch
from family import Family, Peers, Way
from torch import Tensor


class Lrn(Family):
    def __init__(self, operator: str, keys: dict[str, str]) -> None:
        super().__init__(operator, keys)
        self.refuse("dtype", "workspace")
        if int(keys["size"]) % 2 == 0:
            raise NotImplementedError("oneDNN's kernels disagree about windows of even size")
        self.x = self.numbers("shape", 0, 1)
        batch, channels, *spatial = self.x
        self.layout = keys.get("layout", "nchw")
        block = {"nchw8c": 8, "nchw16c": 16}.get(self.layout, 1)
        if channels % block != 0:
            raise NotImplementedError("the peers are not set up for surplus lanes")
        plain = {"nchw": self.x, "nhwc": [batch, *spatial, channels]}
        shape = plain.get(self.layout, [batch, channels // block, *spatial, block])
        self.input_shapes = [shape] * (1 if operator == "lrn" else 2)

    @staticmethod
    def tables(operator: str, settings: str, device: str = "cpu") -> dict[str, str]:
        if operator != "lrn" or "layout" in settings:
            return Family.tables(operator, settings)
        return {
            f"{name}, {layout}": f"{name} {settings} layout={layout}"
            for name in ("lrn", "lrn_backward")
            for layout in ("nchw", "nhwc", "nchw16c")[: 2 if device == "cuda" else 3]
        }

    def constants(self) -> dict[str, float]:
        return {
            key: float(self.keys.get(key, value))
            for key, value in (("alpha", 1e-4), ("beta", 0.75), ("k", 1))
        }

    def ways(self, peers: Peers) -> dict[str, dict[str, Way]]:
        if (
            (peers.device == "cpu" and peers.onednn)
            or self.operator != "lrn"
            or self.layout != "nchw"
            or "region" in self.keys
        ):
            return {}
        size, (alpha, beta, k) = int(self.keys["size"]), self.constants().values()
        return {
            "PyTorch": {"eager": lambda x: torch.nn.functional.local_response_norm(x, size, alpha, beta, k)}
        }

    def yardsticks(self, device: str) -> dict[str, Callable[[], Tensor]]:
        target, *sources = (torch.ones(self.x, device=device) for _ in range(len(self.input_shapes) + 1))
        if len(sources) == 1:
            return {"copy": partial(target.copy_, sources[0])}
        return {"copy": partial(torch.add, *sources, out=target)}

    def onednn_arguments(self) -> list[str]:
        named = {
            "layout": self.layout,
            "size": self.keys["size"],
            "region": self.keys.get("region", "across"),
        }
        words = [
            word for key, value in (named | self.constants()).items() for word in (f"--{key}", str(value))
        ]
        return [self.operator, *words, "--x", *map(str, self.x)]
