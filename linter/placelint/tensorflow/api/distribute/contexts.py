"""Which strategy is in force, and for which replica."""

from __future__ import annotations

from collections import defaultdict
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from placelint.graph.devices import UNKNOWN
from placelint.interpreter.modelling import Model, Value
from placelint.source import Stack
from placelint.tensorflow.runtime.graph_builder import GraphBuilder
from placelint.tensorflow.runtime.scopes import replacing
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import Tensor

if TYPE_CHECKING:
    from placelint.tensorflow.api.distribute.strategies import Strategy


@dataclass
class ReplicaRun:
    """One call of `strategy.run`."""

    stack: Stack
    graph: GraphBuilder  # The one in which the replicas start.
    staged_depth: int  # How many conditions and loops on tensors were already open.
    # What each replica has given to reductions so far.
    contributions: defaultdict[int, list[Tensor]] = field(default_factory=lambda: defaultdict(list))


@dataclass(frozen=True)
class StrategyContext(Model):
    """The strategy in force, and the replica that is running.

    It is kept in the list of variable creators. A `tf.function` is traced anew whenever that list differs,
    as the real one is for each strategy and replica.
    """

    strategy: Strategy
    replica: int | None = None  # None across replicas.
    creates: bool = False  # It is the one that `strategy.scope()` opened.
    is_update: bool = False  # Inside `extended.update`, which works on one replica's copies.
    run: ReplicaRun | None = field(default=None, compare=False)

    def __call__(self, create: Value, /, **options: Value) -> Value:
        if not self.creates:
            return create(**options)
        return self.strategy.create_(create, **options | {"use_resource": True})


def context() -> StrategyContext | None:
    for creator in reversed(runtime().variable_creators):
        if type(creator) is StrategyContext:
            return creator
    return None


def running_replica() -> StrategyContext | None:
    """The context, if it is a replica's."""
    now = context()
    return None if now is None or now.replica is None or now.is_update else now


def creating_with(creator: Value) -> AbstractContextManager[None]:
    state = runtime()
    return replacing(state, variable_creators=[*state.variable_creators, creator])


def may_be_in_unseen_strategy() -> bool:
    """Whether a scope that the analysis cannot see is open, which may be a strategy's."""
    frame = runtime().graph.devices or runtime().outermost.devices
    while frame is not None:
        if frame.name.job == UNKNOWN:
            return True
        frame = frame.outer
    return False
