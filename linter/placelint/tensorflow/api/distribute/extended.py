"""`strategy.extended` and replica contexts."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING

from placelint.interpreter.modelling import (
    ANY_KEYWORDS,
    MachineFact,
    Model,
    TensorValue,
    Unknown,
    Value,
    apply,
    more,
)
from placelint.tensorflow.api.distribute.contexts import (
    StrategyContext,
    context,
    creating_with,
    may_be_in_unseen_strategy,
    running_replica,
)
from placelint.tensorflow.api.distribute.misuse import (
    is_mixed_with_current,
    require_cross_replica,
    require_made_by,
    require_scope,
    synchronise,
    was_made_by,
)
from placelint.tensorflow.api.distribute.reduction_notes import note_in_replica
from placelint.tensorflow.api.distribute.reductions import all_reduced, combined, reduced
from placelint.tensorflow.api.distribute.values import MirroredVariable, regroup, select
from placelint.tensorflow.runtime.scopes import Scope, colocated, on_device, under_unknown_scope
from placelint.trace import Made

if TYPE_CHECKING:
    from placelint.tensorflow.api.distribute.strategies import Strategy


def invoke(function: Value, args: Value, kwargs: Value, replica: int = 0, first: Value = ()) -> Value:
    """Calls the user's function with one replica's part of each argument, after those in `first`."""
    arguments = select(replica, list(args)) if isinstance(args, list | tuple) else [more()]
    keywords = kwargs if isinstance(kwargs, dict) else {} if kwargs is None else {ANY_KEYWORDS: None}
    keywords = {key if isinstance(key, str) else ANY_KEYWORDS: value for key, value in keywords.items()}
    return apply(function, [*first, *arguments], select(replica, keywords))


class _Beside(Model):
    """The variable creator of `colocate_vars_with`."""

    def __init__(self, variable: Value) -> None:
        self.variable_ = variable

    def __call__(self, create: Value, /, **options: Value) -> Value:
        return create(**options | {"colocate_with": self.variable_})


class Extended(Model):
    """`strategy.extended`, through which optimizers place their slots and updates."""

    def __init__(self, strategy: Strategy) -> None:
        self.strategy_ = strategy

    @property
    def worker_devices(self) -> tuple[str, ...] | Unknown:
        devices = self.strategy_.devices_
        return (
            tuple(devices)
            if devices and not self.strategy_.is_default_
            else Unknown(MachineFact("the replicas' devices"))
        )

    @property
    def parameter_devices(self) -> tuple[str, ...] | Unknown:
        home = self.strategy_.home_
        return (home,) if home else self.worker_devices

    def variable_created_in_scope(self, v: Value) -> bool | Unknown:
        verdict = was_made_by(self.strategy_, v)
        return Unknown("a variable's strategy") if verdict is None else verdict

    def beside_(self, variable: Value, user: str, made: Made | None = None) -> AbstractContextManager[None]:
        """New variables go where this one is. `user` names the caller, and `made` holds the strategy."""
        strategy = self.strategy_
        if is_mixed_with_current(strategy, made):
            return under_unknown_scope()
        if strategy.is_default_:
            return under_unknown_scope() if may_be_in_unseen_strategy() else colocated(variable)
        if not (
            require_made_by(strategy, variable, user) and require_scope(strategy, user) and strategy.is_seen_
        ):
            return under_unknown_scope()
        return creating_with(_Beside(variable))

    def colocate_vars_with(self, colocate_with_variable: Value) -> Scope:
        manager = self.beside_(colocate_with_variable, "`colocate_vars_with`")
        return Scope(lambda: manager)

    @contextmanager
    def updating_(self, variable: Value) -> Iterator[None]:
        """Surrounds one replica's change to a variable."""
        strategy, replica = self.strategy_, running_replica()
        if context() is None and strategy.is_seen_ and isinstance(variable, MirroredVariable):
            # Outside `run`, each copy is updated by itself. The last is the one that may be far from a slot.
            with self.on_copy_(variable, len(variable.values) - 1):
                yield
        elif replica is None:
            with strategy.update_scope_():
                yield
        else:
            update = StrategyContext(replica.strategy, replica.replica, is_update=True)
            with replica.strategy.update_scope_(), creating_with(update):
                yield

    @contextmanager
    def on_copy_(self, variable: MirroredVariable, replica: int) -> Iterator[None]:
        update = StrategyContext(self.strategy_, replica, is_update=True)
        with on_device(variable.values[replica].device), creating_with(update):
            yield

    def update(
        self, var: Value, fn: Value, args: Value = (), kwargs: Value = None, group: Value = True
    ) -> Value:
        synchronise("`extended.update`")
        results = []
        if isinstance(var, MirroredVariable):
            for replica, copy in enumerate(var.values):
                with self.on_copy_(var, replica):
                    results.append(invoke(fn, args, kwargs, replica, [copy]))
        else:
            with self.updating_(var):
                results.append(invoke(fn, args, kwargs, first=[var]))
        return tuple(results) if group is False else regroup(results)

    def call_for_each_replica(self, fn: Value, args: Value = (), kwargs: Value = None) -> Value:
        return self.strategy_.run(fn, args, kwargs)

    def reduce_to(self, reduce_op: Value, value: Value, destinations: Value, options: Value = None) -> Value:
        require_cross_replica(self.strategy_, "`reduce_to`")
        return reduced(self.strategy_, value, destinations)

    def batch_reduce_to(
        self, reduce_op: Value, value_destination_pairs: Value, *_: Value, **__: Value
    ) -> list[Value] | Unknown:
        require_cross_replica(self.strategy_, "`batch_reduce_to`")
        pairs = value_destination_pairs
        if not isinstance(pairs, list | tuple):
            return Unknown("tensors")
        return [reduced(self.strategy_, pair[0], pair[1]) for pair in pairs]

    def read_var(self, v: Value) -> Value:
        return v.read_value()


class ReplicaContext(Model):
    """What `get_replica_context` returns inside `strategy.run`."""

    def __init__(self, strategy: Strategy, replica: int) -> None:
        self.strategy, self.replica_ = strategy, replica
        self.num_replicas_in_sync = strategy.num_replicas_in_sync

    @property
    def replica_id_in_sync_group(self) -> Unknown:
        return Unknown(TensorValue())

    @property
    def devices(self) -> tuple[str] | Unknown:
        devices = self.strategy.extended.worker_devices
        return devices if isinstance(devices, Unknown) else (devices[self.replica_],)

    @contextmanager
    def across_replicas_(self) -> Iterator[None]:
        if self.strategy.is_default_:
            yield
            return
        # The call really runs in the thread that called `run`, under that thread's scopes.
        with creating_with(StrategyContext(self.strategy)), under_unknown_scope():
            yield

    def merge_call(self, merge_fn: Value, args: Value = (), kwargs: Value = None) -> Value:
        synchronise("`merge_call`", even_under_xla=True)
        with self.across_replicas_():
            return select(self.replica_, invoke(merge_fn, args, kwargs, first=[self.strategy]))

    def all_reduce(self, reduce_op: Value, value: Value, options: Value = None) -> Value:
        synchronise("`all_reduce`")
        note_in_replica("all-reduce", value)
        return value if self.strategy.is_default_ else all_reduced(value)

    def all_gather(self, value: Value, axis: Value, options: Value = None) -> Value:
        synchronise("`all_gather`")
        note_in_replica("all-gather", value)
        return combined(value)
