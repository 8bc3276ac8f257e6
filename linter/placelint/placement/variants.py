"""Variant tensors that cannot leave host memory: a list of strings, and a dataset or lock passed on."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from placelint.graph.nodes import Node
from placelint.placement import ops

_HOST_DTYPES = ("string", "resource")


def host_bound(nodes: Sequence[Node], is_assigned: Callable[[Node], bool]) -> Iterator[tuple[Node, bool]]:
    """The ops that may take such a tensor, each with whether it surely does."""
    on_host: dict[Node, bool | None] = {}  # For the makers and users of lists; None if unknown.
    # Only those of this graph: an eager op is placed with no regard to what made its inputs.
    uncopyable: set[Node] = set()
    for node in nodes:
        if "variant" in node.dtypes and (node.op == "MutexLock" or ops.is_dataset(node)):
            uncopyable.add(node)
        if node.op in ops.TENSOR_LISTS and node.attrs.get("element_dtype", "variant") != "variant":
            element = node.attrs["element_dtype"]
            on_host[node] = None if element is None else element in _HOST_DTYPES
        sources = [
            source
            for source, position in node.inputs
            if "variant" in source.dtypes and source.dtypes[position : position + 1] == ("variant",)
        ]
        if not sources:
            continue
        lists = [source for source in sources if source in on_host]
        if lists and node not in on_host:
            on_host[node] = on_host[lists[-1]]
        verdict = on_host.get(node, False)
        if node.op in ops.FORWARDERS and not uncopyable.isdisjoint(sources):
            verdict = verdict or not is_assigned(node)
        if verdict is not False:
            yield node, bool(verdict)
