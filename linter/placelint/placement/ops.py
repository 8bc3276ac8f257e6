"""The op types that the placer treats specially."""

from __future__ import annotations

import re
from typing import Final

from placelint.graph.nodes import Kernels, Node

CALLS: Final = frozenset({"PartitionedCall", "StatefulPartitionedCall"})
BRANCHES: Final = frozenset({"If", "StatelessIf", "Case", "StatelessCase"})
LOOPS: Final = frozenset({"While", "StatelessWhile"})
FUNCTIONAL: Final = CALLS | BRANCHES | LOOPS
VARIABLES: Final = frozenset({"Variable", "VariableV2", "VarHandleOp", "AutoReloadVariable"})
METADATA: Final = frozenset({"Shape", "Size", "Rank"})
IDENTITIES: Final = frozenset({"Identity", "RefIdentity"})
# These cannot keep an input in host memory, so one that forwards a dataset must be on a CPU.
FORWARDERS: Final = (
    IDENTITIES | CALLS | {"_Retval", "Switch", "_SwitchN", "Merge", "Enter", "Exit", "NextIteration"}
)
# The kernels of the plumbing that the runtime adds to a graph.
EVERY_KERNEL: Final[Kernels] = (("GPU", 0), ("CPU", 0), ("XLA_CPU", 0))

_DATASETS_WITH_FUNCTIONS = [
    *("Filter", "FlatMap", "Generator", "Interleave", "Map", "ParallelFilter", "ParallelMap", "Reduce"),
    *(
        prefix + name
        for prefix in ("", "Experimental")
        for name in (
            "GroupByReducer",
            "GroupByWindow",
            "MapAndBatch",
            "ParallelInterleave",
            "Scan",
            "TakeWhile",
        )
    ),
]
# These pass resources on without using them. Branches and loops are lowered before any placement.
EXEMPT: Final = FUNCTIONAL | {
    *(f"{name}Dataset" for name in _DATASETS_WITH_FUNCTIONS),
    *(f"ParallelInterleaveDatasetV{number}" for number in (2, 3, 4)),
    "LegacyParallelInterleaveDatasetV2",
    "ParallelMapDatasetV2",
    "DeleteMultiDeviceIterator",
    "IdentityN",
    "RpcServerRegister",
}
TENSOR_LISTS: Final = frozenset(
    "EmptyTensorList" if name == "Empty" else f"TensorList{name}"
    for name in (
        *("Empty", "Reserve", "FromTensor", "Split", "Scatter", "ScatterV2", "ScatterIntoExistingList"),
        *("PushBack", "PushBackBatch", "PopBack", "Stack", "Concat", "ConcatV2", "ConcatLists"),
        *("GetItem", "SetItem", "Gather"),
    )
)
_CONTAINER = re.compile("Queue|Table|Iterator|Reader")
_DATASET = re.compile(r"Dataset(V[0-9]+)?$|^DatasetFromGraph$")


def is_dataset(node: Node) -> bool:
    return node.dtypes == ("variant",) and _DATASET.search(node.op) is not None


def is_generator(node: Node) -> bool:
    """Whether the op makes one value from nothing, and so is placed with its consumers."""
    return not node.inputs and len(node.dtypes) == 1 and not _is_ref(node.dtypes[0])


def makes_resource(node: Node) -> bool:
    """Whether the op is a variable, a queue or the like, whose device no edge overrides."""
    if node.inputs or len(node.dtypes) != 1:
        return False
    return node.dtypes[0] == "resource" or _is_ref(node.dtypes[0])


def is_variable(node: Node) -> bool:
    return node.op in VARIABLES


def is_stateful_container(node: Node) -> bool:
    """Whether the op is a queue, a table, an iterator or a reader."""
    return makes_resource(node) and _CONTAINER.search(node.op) is not None


def _is_ref(dtype: str | None) -> bool:
    return dtype is not None and dtype.endswith("_ref")
