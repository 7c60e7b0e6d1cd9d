"""Puts the look-up in place of the correlation block of torchvision's RAFT, in one of Dynamo's graphs.

Dynamo has inlined the block's two methods. Their nodes are known by the source lines that they came from.
"""

import math
import re
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor
from torch.fx import Graph, Node
from torch.nn import functional
from torch.utils._pytree import tree_map_only

from saltern.torch._arguments import has_kernels
from saltern.torch._lookup import look_up, snapshot
from saltern.torch._patterns import name_of, value_of

_FRAME = re.compile(r'File "(.*)", line \d+, in (\w+)')
_FOLDER = "torchvision/models/optical_flow/"


class _StoredVolume:
    """A level of the volume that the block keeps as an attribute. It is only computed if it is read.

    It is no tensor, since a later graph would take one for an input, and never ask for its values.
    """

    def __init__(self, a: Tensor, b: Tensor, level: int) -> None:
        self.sources = a, b, level
        self.values: Tensor | None = None

    @torch.compiler.disable  # type: ignore[untyped-decorator]
    def computed(self) -> Tensor:
        if self.values is None:
            a, b, level = self.sources
            pooled = functional.avg_pool2d(b, 2**level)
            volume = a.flatten(2).mT @ pooled.flatten(2) / math.sqrt(a.shape[1])
            self.values = volume.view(-1, 1, *pooled.shape[2:])
        return self.values

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.computed(), name)

    @classmethod
    @torch.compiler.disable  # type: ignore[untyped-decorator]
    def __torch_function__(cls, func: Any, _types: Any, args: Any = (), kwargs: Any = None) -> Any:
        args, kwargs = tree_map_only(cls, cls.computed, (args, kwargs or {}))
        return func(*args, **kwargs)


def _is_from(method: str, node: Node) -> bool:
    """Not if it came through a subclass's override."""
    is_inside = False
    for file, function in _FRAME.findall(node.meta.get("stack_trace") or ""):
        is_inside = _FOLDER in file and (is_inside or function == method)
    return is_inside


def _steps_to(result: Node, method: str) -> dict[str, list[Node]]:
    """The nodes of one call of the method that lead to its result, by their names and in order."""
    found, waiting = set(), [result]
    while waiting:
        if (node := waiting.pop()) not in found and _is_from(method, node):
            found.add(node)
            waiting += node.all_input_nodes
    return {
        name: sorted(node for node in found if name_of(node) == name)
        for name in ("view", "permute", "matmul", "grid_sample")
    }


def _is_the_blocks(node: Node) -> bool:
    return _is_from("build_pyramid", node) or _is_from("index_pyramid", node)


def _are_as_built(volumes: list[Node]) -> bool:
    """Whether no other code has replaced a level, or might have changed one."""
    are_pooled = all(
        name_of(level) == "avg_pool2d" and level.args[0] is before for before, level in pairwise(volumes)
    )
    others = [node for volume in volumes for node in (volume, *volume.users) if node.op != "output"]
    return name_of(volumes[0]) == "reshape" and are_pooled and all(map(_is_the_blocks, others))


def take_raft_correlation(graph: Graph) -> None:
    """A look-up in a pyramid that another graph has built is left as it is."""
    snapshots: dict[Node, list[Node]] = {}
    results = [
        node for node in graph.nodes if name_of(node) == "contiguous" and _is_from("index_pyramid", node)
    ]
    for result in results:
        indexing = _steps_to(result, "index_pyramid")
        volumes = [sampling.all_input_nodes[0] for sampling in indexing["grid_sample"]]
        if not (volumes and _are_as_built(volumes) and has_kernels(value_of(result))):
            continue
        if not (building := _steps_to(volumes[0], "build_pyramid"))["matmul"]:
            continue
        if volumes[0] not in snapshots:
            with graph.inserting_before(building["matmul"][0]):
                features = snapshots[volumes[0]] = [
                    graph.call_function(snapshot, view.args[:1]) for view in building["view"][:2]
                ]
                for level, volume in enumerate(volumes):
                    stand_in = graph.call_function(_StoredVolume, (*features, level))
                    volume.replace_all_uses_with(stand_in, delete_user_cb=lambda user: user.op == "output")

        radius = math.isqrt(int(value_of(result).shape[1]) // len(volumes)) // 2
        with graph.inserting_before(result):
            coords = graph.call_method("float", indexing["permute"][0].args[:1])
            samples = graph.call_function(look_up, (*snapshots[volumes[0]], coords, radius, len(volumes), 2))
            converted = graph.call_method("to", (samples, value_of(result).dtype))
        converted.meta["example_value"] = value_of(result)
        result.replace_all_uses_with(converted)

    for node in reversed(graph.nodes) if snapshots else ():
        if node.op.startswith("call") and not node.users and _is_the_blocks(node):
            graph.erase_node(node)
