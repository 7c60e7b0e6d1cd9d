"""The back end of `torch.compile(model, backend="saltern")`.

It rewrites Dynamo's graph, which then runs as ordinary Python. Whatever it does not touch runs as it would
without compiling, autograd included.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.fx import Graph, GraphModule, Node
from torch.fx.node import map_arg
from torch.nn import functional

from saltern._core import Follower
from saltern.torch import _patterns as patterns
from saltern.torch._arguments import has_kernels
from saltern.torch._concatenation import Concatenation
from saltern.torch._fused import convolve, layers_of
from saltern.torch._fusion import Fusion, Operands
from saltern.torch._lrn import local_response_norm
from saltern.torch._packing import DEFAULT_BUDGET, Budget
from saltern.torch._patterns import Convolution, value_of
from saltern.torch._raft_graph import take_raft_correlation
from saltern.torch._relaid import restore_all
from saltern.torch._torchvision import as_deformable_operator, is_deformable_operator


def _neighbours(node: Node, direction: str) -> Iterator[Node]:
    """The nodes that run next, or before, and that might read or change a tensor's values."""
    while (node := getattr(node, direction)).op != "root":
        is_number = isinstance(value_of(node), (int, float, torch.SymInt, torch.SymFloat))
        if node.op not in ("placeholder", "get_attr") and not is_number and patterns.name_of(node) != "size":
            yield node


def _is_inference(node: Node) -> bool:
    value = value_of(node)
    return isinstance(value, Tensor) and value.dtype == torch.float32 and not value.requires_grad


def _fuse_ends(node: Node, layer: Convolution) -> tuple[list[Node], Operands[Node], Fusion]:
    """The nodes that one pass can replace, with its tensors and its steps.

    They have to be consecutive, so that nothing can change a tensor in place between them.
    """
    chain, operands, fusion = [node], Operands(layer.x, layer.weight, layer.bias, (), ()), Fusion()
    if not _is_inference(node) or value_of(node).dim() != value_of(layer.weight).dim():
        return chain, operands, fusion
    terms = int(value_of(layer.weight).numel()) // max(int(value_of(node).shape[1]), 1)
    for after in _neighbours(node, "next"):
        if list(chain[-1].users) != [after] or not _is_inference(after):
            break
        if fusion.can_take(Follower.residual, terms) and (addend := patterns.as_addend(after, chain[-1])):
            fusion = fusion._replace(residual="after" if fusion.activation else "before")
            operands = operands._replace(last=(addend, *operands.last))
        elif after.args[:1] != (chain[-1],):
            break
        elif fusion.can_take(Follower.norm, terms) and (norm := patterns.as_norm(after)):
            fusion, operands = Fusion(eps=norm[4]), operands._replace(norm=norm[:4])
        elif fusion.can_take(Follower.activation, terms) and (activation := patterns.as_activation(after)):
            fusion = fusion._replace(activation=activation)
            slopes = after.all_input_nodes[1:] if activation[0] == "prelu" else []
            operands = operands._replace(last=(*operands.last, *slopes))
        elif not patterns.is_identity(after):
            break
        chain.append(after)

    x = layer.x
    is_private = list(x.users) == [node] and x is next(_neighbours(node, "prev"), None) and _is_inference(x)
    activation = patterns.as_activation(x) if is_private and not isinstance(layer.geometry[1], str) else None
    if activation and activation[0] != "prelu" and not patterns.is_in_place(x):
        return (
            [x, *chain],
            operands._replace(x=x.all_input_nodes[0]),
            fusion._replace(input_activation=activation),
        )
    return chain, operands, fusion


def _lineages(graph: Graph) -> dict[Node, int]:
    """For each node that follows from the parameters alone, a number that says how.

    It is the same in each graph that is traced from one model.
    """
    known: dict[Node, int] = {}
    for node in graph.nodes:
        if patterns.is_stored(node):
            known[node] = hash(node.name)
        elif node.op == "placeholder":
            if not isinstance(value := value_of(node), Tensor) or value.dim() == 0:
                known[node] = 0  # It is a size, or one of a module's numbers.
        elif all(each in known for each in node.all_input_nodes):
            known[node] = hash(f"{node.target}{map_arg(node.args, known.__getitem__)}")
    return known


def _take_convolutions(graph: Graph, frozen: bool, budget: float) -> None:
    lineages = _lineages(graph)
    # Weights that follow from the model's input would have to be packed on each call.
    found = {
        node: layer
        for node in graph.nodes
        if (layer := patterns.as_convolution(node)) and value_of(node).is_cpu and layer.weight in lineages
    }
    stored = [node for node in graph.nodes if patterns.is_stored(node)]
    if not found or not stored:
        return
    weights = {lineages[layer.weight]: value_of(layer.weight) for layer in found.values()}
    size = sum(int(each.numel()) * each.element_size() for each in weights.values())
    with graph.inserting_after(max([stored[0], *graph.find_nodes(op="placeholder")])):
        layers = graph.call_function(layers_of, (stored[0], frozen, budget, size))

    for node in found:
        layer = patterns.as_convolution(node)  # Its input may have been replaced since.
        assert layer
        chain, (x, weight, bias, norm, last), fusion = _fuse_ends(node, layer)
        tensors = (x, weight, *([bias] if bias else []), *norm, *last)
        name = f"{[lineages[each] for each in (weight, *norm)]} {layer.geometry[:3]}"
        with graph.inserting_after(chain[-1]):
            fused = graph.call_function(convolve, (layers, name, tensors, layer.geometry, tuple(fusion)))
        fused.meta["example_value"] = value_of(chain[-1])
        if chain[-1] in lineages:
            lineages[fused] = lineages[chain[-1]]
        chain[-1].replace_all_uses_with(fused)
        for replaced in reversed(chain):
            graph.erase_node(replaced)


def _write_into_concatenation(graph: Graph, node: Node) -> None:
    """A part then shares the result's memory, so whatever else reads it must do so before, and only read."""
    parts: Any = node.args[0] if node.args else None
    given = patterns.arguments_of(node, dim=0)
    if not isinstance(parts, (list, tuple)) or set(given) != {"dim"} or not _is_inference(node):
        return
    whole, values = value_of(node), [value_of(part) for part in parts]
    if whole.dim() < 3 or given["dim"] not in (1, 1 - whole.dim()):
        return
    if not all(
        each.dim() == whole.dim() and each.dtype == whole.dtype and type(each.shape[1]) is int
        for each in values
    ):
        return
    direct = {
        part: position
        for position, part in enumerate(parts)
        if part.target is convolve
        and "slot" not in part.kwargs
        and all(user is node or (user < node and patterns.is_reader(user)) for user in part.users)
    }
    if not direct:
        return
    with graph.inserting_before(min(direct)):
        concatenation = graph.call_function(Concatenation, (tuple([each.shape[1] for each in values]),))
        for part, position in direct.items():
            part.update_kwarg("slot", graph.call_method("slot", (concatenation, position)))
    node.op, node.target, node.kwargs = "call_method", "join", {}
    node.args = concatenation, parts, whole.is_contiguous()


def rewrite(
    module: GraphModule,
    _example_inputs: Sequence[Tensor],
    *,
    mode: str | None = None,
    options: dict[str, Any] | None = None,
) -> Callable[..., Any]:
    """The options are `optimize`'s `frozen` and `budget`."""
    settings = {"frozen": False, "budget": DEFAULT_BUDGET, **(options or {})}
    if mode is not None or len(settings) > 2:
        raise ValueError(
            f'backend="saltern" takes only the options frozen and budget, but got {mode or options}'
        )
    Budget(settings["budget"], 0)  # Refuses a bad one now.

    graph = module.graph
    take_raft_correlation(graph)
    _take_convolutions(graph, bool(settings["frozen"]), settings["budget"])
    for node in list(graph.nodes):
        if patterns.name_of(node) in ("cat", "concat"):
            _write_into_concatenation(graph, node)
        elif node.target is functional.local_response_norm:
            node.target = local_response_norm
        elif is_deformable_operator(node.target) and not node.kwargs and has_kernels(value_of(node)):
            node.target = as_deformable_operator
        elif node.op == "output":
            with graph.inserting_before(node):
                graph.call_function(restore_all, node.args)
    module.recompile()
    return module.forward
