"""Runs onednn/main.cpp. It has a process of its own, as Saltern has."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor


@dataclass(frozen=True)
class OnednnLayer:
    """A primitive's options, and the files of its inputs and then of its result."""

    arguments: list[str]
    files: list[Path]

    @staticmethod
    def saved(arguments: list[str], inputs: list[Tensor], folder: Path) -> "OnednnLayer":
        folder.mkdir(exist_ok=True)
        files = [folder / f"{index}.f32" for index in range(len(inputs) + 1)]
        for tensor, file in zip(inputs, files, strict=False):
            tensor.numpy().tofile(file)
        return OnednnLayer(arguments, files)

    def result(self) -> Tensor:
        return torch.from_numpy(np.fromfile(self.files[-1], np.float32))


@dataclass(frozen=True)
class OnednnPeer:
    program: str
    threads: int
    cold: bool

    def run(self, layers: list[OnednnLayer], seconds: float) -> tuple[float, str]:
        """The least time of the layers in sequence, and oneDNN's version and first implementation."""
        words = [self.program, "--seconds", str(seconds), *(["--cold"] if self.cold else [])]
        for layer in layers:
            words.append(" ".join([*layer.arguments, "--files", *(f'"{file}"' for file in layer.files)]))
        settings = {"OMP_NUM_THREADS": str(self.threads), "OMP_PROC_BIND": "true"}
        output = subprocess.check_output(words, text=True, env=os.environ | settings)
        ms, way = output.strip().split(maxsplit=1)
        return float(ms), way
