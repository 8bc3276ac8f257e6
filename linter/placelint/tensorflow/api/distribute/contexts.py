"""Which strategy is in force, and for which replica."""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from placelint.graph.devices import UNKNOWN
from placelint.interpreter.modelling import Model, Value
from placelint.tensorflow.runtime.scopes import replacing
from placelint.tensorflow.runtime.state import runtime

if TYPE_CHECKING:
    from placelint.tensorflow.api.distribute.strategies import Strategy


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

    def __call__(self, create: Value, /, **options: Value) -> Value:
        if not self.creates:
            return create(**options)
        return self.strategy.create_(create, **options | {"use_resource": True})


def context() -> StrategyContext | None:
    creators = runtime().variable_creators
    return next((each for each in reversed(creators) if isinstance(each, StrategyContext)), None)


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
