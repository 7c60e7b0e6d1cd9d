"""Winograd's convolution, beside oneDNN's direct one and ncnn's Winograd."""

import itertools

import numpy as np
import torch
from convolution import Convolution
from family import Family, Peers, Prepared
from torch import Tensor


class Winograd(Convolution):
    def __init__(self, operator: str, keys: dict[str, str]) -> None:
        if operator != "winograd_convolution":
            raise NotImplementedError(f"no peer is set up for {operator}")
        padding = keys.get("padding", "valid")
        numbers = {"valid": "0", "same": "1", "full": "2"}
        super().__init__("convolution", keys | {"kernel": "3", "padding": numbers.get(padding, padding)})
        self.refuse("padding_total")

    @staticmethod
    def tables(operator: str, settings: str, device: str = "cpu") -> dict[str, str]:
        if operator != "winograd_convolution" or "layout" in settings:
            return Family.tables(operator, settings)
        problem = f"{operator} {settings}"
        return {
            f"{operator}, channels last": f"{problem} layout=nhwc",
            f"{operator}, channels first": problem,
        }

    def prepared(self, peers: Peers, inputs: list[Tensor]) -> dict[str, dict[str, Prepared]]:
        x, weights = inputs
        if not self.channels_last or not peers.extensions:
            return {}
        images = x.movedim(-1, 1).contiguous()
        return {"ncnn": {f"F({tile},3)": self.by_ncnn(peers, images, weights, tile) for tile in (2, 4, 6)}}

    def by_ncnn(self, peers: Peers, images: Tensor, weights: Tensor, tile: int) -> Prepared:
        """It has no batch, and takes channels in packs, which are made before it is timed."""
        import ncnn  # noqa: PLC0415  A GPU machine need not have it.

        options = ncnn.Option()
        options.num_threads = torch.get_num_threads()
        options.use_bf16_storage = options.use_fp16_storage = options.use_fp16_packed = False
        options.use_fp16_arithmetic = False
        for size in (2, 4, 6):
            setattr(options, f"use_winograd{size}3_convolution", size == tile)
        options.workspace_allocator = pool = ncnn.PoolAllocator()

        top, left = self.placement["padding"]
        parameters = ncnn.ParamDict()
        for key, value in {0: len(weights), 1: 3, 4: left, 14: top, 6: weights.numel()}.items():
            parameters.set(key, value)

        def new_layer() -> ncnn.Layer:
            layer = ncnn.create_layer("Convolution")
            layer.load_param(parameters)
            model = ncnn.Mat(weights.flatten().numpy()).clone()
            layer.load_model(ncnn.ModelBinFromMatArray(model))
            layer.create_pipeline(options)
            return layer

        transformed_bytes = weights.nbytes * (tile + 2) ** 2 // 9
        layers = itertools.cycle([new_layer() for _ in range(peers.copies(transformed_bytes))])

        def repacked(image: ncnn.Mat, pack: int) -> ncnn.Mat:
            result = ncnn.Mat()
            ncnn.convert_packing(image, result, pack, ncnn.Option())
            return result

        widest = 16 if "AVX512" in torch.backends.cpu.get_cpu_capability() else 8
        pack = next(pack for pack in (widest, 8, 4, 1) if images.shape[1] % pack == 0)
        inputs = [repacked(ncnn.Mat(image.numpy()).clone(), pack) for image in images]
        outputs = [ncnn.Mat() for _ in inputs]

        def run(_kept_alive: object = pool) -> None:
            layer = next(layers)
            for image, output in zip(inputs, outputs, strict=True):
                layer.forward(bottom_blob=image, top_blob=output, opt=options)

        run()
        result = torch.from_numpy(np.stack([np.array(repacked(output, 1)) for output in outputs]))
        return result.movedim(1, -1), run
