"""The ops with which a strategy combines its replicas' values and sends the result back."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from placelint.graph.devices import UNSET
from placelint.interpreter.modelling import Model, Value
from placelint.placement.ops import EVERY_KERNEL
from placelint.tensorflow.api.distribute.contexts import context, running_replica
from placelint.tensorflow.api.distribute.reduction_notes import note_across_replicas
from placelint.tensorflow.api.distribute.values import PerReplica
from placelint.tensorflow.runtime.emitting import add_node, opaque, output_of
from placelint.tensorflow.runtime.graph_builder import OPAQUE
from placelint.tensorflow.runtime.nest import map_leaves
from placelint.tensorflow.runtime.partial_ops import sketch
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import colocated, on_device
from placelint.tensorflow.runtime.state import internal, runtime
from placelint.tensorflow.runtime.tensors import Operand, Tensor
from placelint.tensorflow.runtime.variables import Variable

if TYPE_CHECKING:
    from placelint.tensorflow.api.distribute.strategies import Strategy

_COLLECTIVE = "CollectiveReduceV2"


@models("distribute.CrossDeviceOps", subclasses=True)
class CrossDeviceOps(Model):
    """A way to reduce across devices, such as a hierarchical copy. Its packing and its ops vary."""

    uses_nccl_ = False

    def __init__(self, /, *_arguments: Value, **_keywords: Value) -> None:
        pass


@models("python.distribute.cross_device_ops.AllReduceCrossDeviceOps")
class AllReduceCrossDeviceOps(CrossDeviceOps):
    """Reduces with the algorithm that it is given."""

    def __init__(self, all_reduce_alg: Value = "nccl", *_arguments: Value, **_keywords: Value) -> None:
        self.uses_nccl_ = isinstance(all_reduce_alg, str) and all_reduce_alg == "nccl"


@models("distribute.NcclAllReduce")
class NcclAllReduce(CrossDeviceOps):
    """Reduces with NCCL, whose ops have only GPU kernels."""

    uses_nccl_ = True


@models("distribute.ReductionToOneDevice")
class ReductionToOneDevice(CrossDeviceOps):
    """Adds the values up on one device, and copies the sum to the others."""

    device_: Value = None

    def __init__(self, reduce_to_device: Value = None, accumulation_fn: Value = None) -> None:
        self.device_ = reduce_to_device


def _op(op: str, inputs: Sequence[Tensor], device: Value) -> Tensor:
    """Which kernel does the work depends on the library, so the op is taken to run anywhere."""
    with colocated(None, True), on_device(device):
        node = add_node(op, inputs, [inputs[0].dtype_], f"reduction/{op}", EVERY_KERNEL, internal=True)
    node.attrs["gradient"] = lambda incoming: [opaque(incoming) for _ in inputs]
    return output_of(node)


def _is_followed(strategy: Strategy, parts: Sequence[Value]) -> bool:
    graph = runtime().graph
    return (
        strategy.cross_device_ops_.__class__ in (type(None), ReductionToOneDevice)
        and 1 < len(parts) == len(strategy.devices_ or ())
        and all(isinstance(part, Tensor) and part.graph_ is graph for part in parts)
    )


def _combine(strategy: Strategy, parts: Sequence[Tensor], destination: Value) -> Tensor:
    if strategy.cross_device_ops_ is not None:
        chosen = strategy.cross_device_ops_.device_
        return _op("AddN", parts, destination if chosen is None else chosen)
    pairs = zip(parts, strategy.devices_ or (), strict=True)
    first, *_ = [_op(_COLLECTIVE, [part], device) for part, device in pairs]
    first.node_.attrs["sources"] = [part.output_ for part in parts[1:]]
    return first


def _somehow(parts: Sequence[Value]) -> Tensor | None:
    if parts[0] is None:
        return None
    return opaque(*parts, dtype=getattr(parts[0], "dtype_", None) if isinstance(parts[0], Operand) else None)


def _parts(leaf: Value) -> Sequence[Value]:
    return leaf.values if isinstance(leaf, PerReplica) else (leaf,)


def combined(structure: Value) -> Value:
    """The replicas' values joined by ops that are not followed."""
    return map_leaves(lambda leaf: _somehow(_parts(leaf)), structure)


def gathered(strategy: Strategy, structure: Value) -> Value:
    """Across replicas: their values joined on the caller's device or the host."""
    note_across_replicas(strategy, "gather", structure, _devices_of(None))
    return combined(structure)


def reduced(strategy: Strategy, structure: Value, destinations: Value = None) -> Value:
    """Across replicas: their values combined, on the destinations, or the caller's device or the host."""
    devices = _devices_of(destinations)
    note_across_replicas(strategy, "reduce", structure, devices)

    def reduce(leaf: Value) -> Tensor | None:
        parts = _parts(leaf)
        if not devices or not _is_followed(strategy, parts):
            return _somehow(parts)
        total = _combine(strategy, parts, devices[0])
        copies = [_op("Identity", [total], device) for device in devices]
        return copies[0] if len(copies) == 1 else _somehow(copies)

    return map_leaves(reduce, structure)


def _devices_of(destinations: Value) -> list[str]:
    if destinations is None:
        frame = runtime().graph.devices
        return ["/device:CPU:0" if frame is None or frame.merged == UNSET else ""]
    if isinstance(destinations, str):
        return [destinations]
    holders = getattr(destinations, "values", None) if isinstance(destinations, Model) else None
    holders = holders if isinstance(holders, tuple) else (destinations,)
    return [each.device for each in holders] if all(isinstance(h, Tensor | Variable) for h in holders) else []


def sum_with_nccl(gradients: Sequence[Value]) -> None:
    """In a graph the replicas' devices are not followed, but NCCL's op needs a GPU wherever it goes."""
    now = context()
    dense = [each for each in gradients if isinstance(each, Tensor) and each.node_.op != OPAQUE]
    if now is not None and now.strategy.sums_graphs_with_nccl_ and dense:
        with colocated(None, True), on_device(None), internal():
            sketch("NcclAllReduce", dense[:1], dense[0].dtype_, T=dense[0].dtype_)


def all_reduced(structure: Value) -> Value:
    """In a replica: its values combined with those of the others."""
    now = running_replica()
    if now is None or now.run is None or now.replica is None:
        return combined(structure)
    strategy, run, replica = now.strategy, now.run, now.replica
    devices = strategy.devices_ or ()

    def reduce(leaf: Value) -> Tensor | None:
        if len(devices) < 2 or not isinstance(leaf, Tensor):
            return _somehow([leaf])
        if strategy.cross_device_ops_ is None:
            return _op(_COLLECTIVE, [leaf], devices[replica])
        # Replicas are followed one after another, so only the last has all the values in hand.
        run.contributions[replica].append(leaf)
        turn = len(run.contributions[replica]) - 1
        parts = [given[turn] for given in run.contributions.values() if turn < len(given)]
        if not _is_followed(strategy, parts):
            return _somehow([leaf])
        total = _combine(strategy, parts, devices[0])
        return [_op("Identity", [total], device) for device in devices][replica]

    return map_leaves(reduce, structure)
