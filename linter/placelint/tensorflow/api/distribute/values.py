"""Values that have one part for each replica."""

from __future__ import annotations

from collections.abc import Sequence

from placelint.graph.devices import UNSET, parse_python
from placelint.interpreter.modelling import Model, Unknown, Value, collect
from placelint.tensorflow.api.distribute.contexts import context
from placelint.tensorflow.runtime.nest import leaves, map_leaves
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import on_device
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import Operation, Tensor
from placelint.tensorflow.runtime.variables import ResourceVariable, Variable


@models("distribute.DistributedValues", "python.distribute.values.DistributedValues")
class DistributedValues(Model):
    """The base of the values that have one part for each replica."""

    values: tuple[Value, ...]


@models("python.distribute.values.PerReplica")
class PerReplica(DistributedValues):
    """What `strategy.run` returns if the replicas' results differ."""

    def __init__(self, values: Value) -> None:
        self.values = tuple(collect(values))


class VariableWrapper(ResourceVariable):
    """Stands for another variable, which may depend on where it is used."""

    def __init__(self, /, *_arguments: Value, **_keywords: Value) -> None:
        """Unlike a user's subclass, it makes no variable of its own."""

    @property
    def inner_(self) -> Variable:
        raise NotImplementedError

    @property
    def handle_(self) -> Tensor:  # type: ignore[override]
        return self.inner_.handle_

    def as_tensor_(self) -> Tensor:
        return self.inner_.as_tensor_()

    def update_(self, ref_op: str, resource_op: str, *values: Value, **options: Value) -> Value:
        return self.inner_.update_(ref_op, resource_op, *values, **options)

    def updated_by_(self, op: Operation) -> Variable:
        return self.inner_.updated_by_(op)


@models("python.distribute.values.MirroredVariable", "python.distribute.values.DistributedVariable")
class MirroredVariable(VariableWrapper, DistributedValues):
    """A replica uses its own copy. Other code reads the copy on its device, and writes all."""

    def hold_(self, copies: Sequence[Variable]) -> MirroredVariable:
        """Sets the copies. `__init__` cannot: Python calls it again on what `tf.Variable(...)` returns."""
        self.values = tuple(copies)
        vars(self).update({name: value for name, value in vars(copies[0]).items() if name != "handle_"})
        return self

    @property
    def name(self) -> str:
        return str(self.values[0].name)

    @property
    def inner_(self) -> Variable:
        copies: tuple[Variable, ...] = self.values
        now = context()
        if now is not None and now.replica is not None:
            return copies[now.replica if now.replica < len(copies) else 0]
        frame = runtime().graph.devices
        here = (frame and frame.merged) or UNSET
        places = ((copy, parse_python(copy.device) or UNSET) for copy in copies)
        return next((copy for copy, place in places if place[3:] == here[3:]), copies[0])

    def update_(self, ref_op: str, resource_op: str, *values: Value, **options: Value) -> Value:
        if self.check_update_ is not None:
            self.check_update_(resource_op)
        now = context()
        if now is not None and now.replica is not None:
            return super().update_(ref_op, resource_op, *values, **options)
        for copy in self.values:
            with on_device(copy.device):
                copy.update_(ref_op, resource_op, *values, **options)
        return self


def select(replica: int, structure: Value) -> Value:
    """What one replica sees of a function's arguments."""

    def part(leaf: Value) -> Value:
        if not isinstance(leaf, PerReplica):
            return leaf
        return leaf.values[replica] if replica < len(leaf.values) else Unknown("a replica's value")

    is_distributed = any(isinstance(leaf, PerReplica) for leaf in leaves(structure))
    return map_leaves(part, structure) if is_distributed else structure


def regroup(results: Sequence[Value]) -> Value:
    """One structure from those that the replicas returned."""
    columns = [leaves(result) for result in results]
    if len(results) == 1 or len({len(column) for column in columns}) > 1:
        return results[0]
    rows = iter(zip(*columns, strict=True))

    def join(first: Value) -> Value:
        row = next(rows)
        return first if isinstance(first, Unknown) or all(each is first for each in row) else PerReplica(row)

    return map_leaves(join, results[0])
