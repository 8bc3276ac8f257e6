"""What all strategies share: their scope, running replicas, and the default strategy."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from types import MethodType

from placelint.interpreter.modelling import (
    MachineFact,
    Model,
    Unknown,
    Value,
    call,
    current,
    more,
    unknown_from,
)
from placelint.source import Stack
from placelint.tensorflow.api.distribute.contexts import (
    ReplicaRun,
    StrategyContext,
    context,
    creating_with,
    may_be_in_unseen_strategy,
)
from placelint.tensorflow.api.distribute.extended import (
    Extended,
    ReplicaContext,
    invoke,
)
from placelint.tensorflow.api.distribute.misuse import (
    check_update,
    is_mixed_with_current,
    require_cross_replica,
)
from placelint.tensorflow.api.distribute.reductions import combined, gathered, reduced
from placelint.tensorflow.api.distribute.values import (
    DistributedValues,
    regroup,
    select,
)
from placelint.tensorflow.runtime.nest import leaves, map_leaves
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import Scope, named, on_device, under_unknown_scope
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tracing import TracedFunction
from placelint.tensorflow.runtime.variables import Variable
from placelint.trace import StrategyUse


@models("python.distribute.distribute_lib.StrategyBase", "distribute.Strategy", subclasses=True)
@models("compat.v2.distribute.Strategy", "compat.v1.distribute.Strategy")
class Strategy(Model):
    """The base of every strategy. A direct instance is one whose devices the analysis cannot see."""

    devices_: Sequence[str] | None = None  # One a replica.
    home_: str | None = None  # Where variables go, if they are not mirrored.
    is_default_ = False
    is_modelled_ = False  # Its class is known, and so are the rules that it enforces, if not its devices.
    mirrors_ = False
    has_replica_threads_ = False
    cross_device_ops_: Value = None
    sums_graphs_with_nccl_ = False
    asked_for_at_: Stack | None = None  # The latest `get_strategy` that returned it.
    use_: StrategyUse

    def __init__(self, /, *_arguments: Value, **_keywords: Value) -> None:
        pass

    def settle_(self, devices: Sequence[str] | None, given: Value = ()) -> None:
        """Ends a modelled strategy's constructor. `devices` is None if unknown; `given` is as passed."""
        state = runtime()
        self.devices_, self.is_modelled_ = devices, True
        self.use_ = StrategyUse(self.shown_, current().stack(), self.mirrors_)
        if isinstance(given, list | tuple):
            self.use_.given_devices = [name for name in given if isinstance(name, str)]
        state.trace.strategies.append(self.use_)
        if state.outermost.is_eager:
            state.startup.start()

    @property
    def may_be_all_gpus_(self) -> bool:
        return all("GPU" in device for device in self.devices_ or ())

    @contextmanager
    def on_own_device_(self, device: str) -> Iterator[None]:
        with on_device(device):
            frame = runtime().graph.devices
            if self.is_modelled_ and frame is not None and frame.scope is not None:
                self.use_.device_scopes.add(frame.scope)
            yield

    def update_scope_(self) -> AbstractContextManager[None]:
        """Where an optimizer's update of one variable runs."""
        if not self.is_seen_:
            return under_unknown_scope()
        return on_device(self.home_) if self.home_ else nullcontext()

    @property
    def is_seen_(self) -> bool:
        """Whether the analysis knows the strategy's devices."""
        return self.devices_ is not None

    @property
    def shown_(self) -> str:
        return "the default strategy" if self.is_default_ else f"a {type(self).__name__}"

    @property
    def extended(self) -> Extended:
        return Extended(self)

    @property
    def num_replicas_in_sync(self) -> int | Unknown:
        return Unknown(MachineFact("the number of replicas")) if self.devices_ is None else len(self.devices_)

    @contextmanager
    def entered_(self) -> Iterator[Strategy]:
        for use in runtime().open_scopes:
            use.is_opaque = True
        if not self.is_default_ and not self.is_seen_:
            self.note_unseen_()
        with ExitStack() as scopes:
            if not self.is_default_ and (is_mixed_with_current(self) or not self.is_seen_):
                scopes.enter_context(under_unknown_scope())
            if context() is None and not self.is_default_:
                scopes.enter_context(creating_with(StrategyContext(self, creates=True)))
            yield self

    def note_unseen_(self) -> None:
        current().lose_sight(
            f"The devices of {self.shown_} are not known, so what runs under it was not checked.",
            "Declare the hardware with `--devices`, or choose another strategy with `--args`.",
        )

    def scope(self) -> Scope:
        return Scope(self.opened_by_user_)

    @contextmanager
    def opened_by_user_(self) -> Iterator[Strategy]:
        if self.is_modelled_ and not self.is_default_ and current().stack() not in self.use_.scopes:
            self.use_.scopes.append(current().stack())
        require_cross_replica(self, "`scope`")
        with self.entered_():
            yield self

    def create_(self, create: Value, colocate_with: Value = None, **options: Value) -> Value:
        """Makes a variable under the strategy's scope. `create` is the next variable creator."""
        with self.variable_device_(colocate_with):
            return self.claim_(create(**options))

    def variable_device_(self, beside: Value) -> AbstractContextManager[None]:
        if self.home_ is None:
            return under_unknown_scope()
        return on_device(beside.device) if isinstance(beside, Variable) else self.on_own_device_(self.home_)

    def claim_(self, variable: Value) -> Value:
        """Notes that this strategy made the variable."""
        if isinstance(variable, Variable):
            vars(variable)["strategy_"] = self
            if self.is_modelled_:
                self.use_.variables.add(variable.handle_.node_)
        return variable

    def run(self, fn: Value, args: Value = (), kwargs: Value = None, options: Value = None) -> Value:
        if not require_cross_replica(self, "`strategy.run`") and self.is_modelled_:
            with under_unknown_scope():
                return Strategy().start_replicas_(fn, args, kwargs)
        if self.is_default_:
            return invoke(fn, args, kwargs)
        with self.entered_():
            return self.start_replicas_(fn, args, kwargs)

    def start_replicas_(self, fn: Value, args: Value, kwargs: Value) -> Value:
        run = ReplicaRun(current().stack(), runtime().graph, current().staged_depth)
        if self.devices_ is not None:
            return self.replicate_(run, fn, args, kwargs)
        with creating_with(StrategyContext(self, 0, run=run)):
            return map_leaves(
                lambda leaf: leaf if leaf is None else unknown_from("a replica's result", leaf),
                invoke(fn, args, kwargs),
            )

    experimental_run_v2 = run

    def replicate_(self, run: ReplicaRun, fn: Value, args: Value, kwargs: Value) -> Value:
        """Calls the function once for each replica, under that replica's device."""
        results = []
        made: defaultdict[str, list[Value]] = defaultdict(list)
        for replica, device in enumerate(self.devices_ or ()):
            with (
                creating_with(StrategyContext(self, replica, run=run)),
                creating_with(_Sharer(made, is_first=not replica)),
                self.on_own_device_(device),
                named(f"replica_{replica}") if replica else nullcontext(),
            ):
                results.append(invoke(fn, args, kwargs, replica))
        return regroup(results)

    def reduce(self, reduce_op: Value, value: Value, axis: Value = None) -> Value:
        require_cross_replica(self, "`strategy.reduce`")
        return reduced(self, value)

    def gather(self, value: Value, axis: Value) -> Value:
        require_cross_replica(self, "`strategy.gather`")
        return gathered(self, value)

    def experimental_local_results(self, value: Value) -> tuple[Value, ...]:
        if isinstance(value, DistributedValues):
            return value.values
        if self.devices_ is None or isinstance(value, Unknown):
            return (value, more()) if self.num_replicas_in_sync != 1 else (value,)
        is_distributed = any(isinstance(leaf, DistributedValues) for leaf in leaves(value))
        return tuple(select(replica, value) for replica in range(len(self.devices_) if is_distributed else 1))

    unwrap = experimental_local_results

    def colocate_vars_with(self, colocate_with_variable: Value) -> Scope:
        return self.extended.colocate_vars_with(colocate_with_variable)

    def experimental_distribute_dataset(self, dataset: Value, options: Value = None) -> Value:
        return dataset if self.is_default_ else Unknown("a distributed dataset")

    def distribute_datasets_from_function(self, dataset_fn: Value, options: Value = None) -> Value:
        with nullcontext() if self.is_default_ else under_unknown_scope():
            return self.experimental_distribute_dataset(call(dataset_fn, _Position(self, 0)))

    experimental_distribute_datasets_from_function = distribute_datasets_from_function

    def experimental_distribute_values_from_function(self, value_fn: Value) -> Value:
        if self.devices_ is None:
            return combined(call(value_fn, _Position(self, Unknown("a replica's number"))))
        return regroup([call(value_fn, _Position(self, replica)) for replica in range(len(self.devices_))])


class _Position(Model):
    """An InputContext or a ValueContext."""

    def __init__(self, strategy: Strategy, replica: Value) -> None:
        self.num_replicas_in_sync, self.replica_id_in_sync_group = strategy.num_replicas_in_sync, replica

    def get_per_replica_batch_size(self, global_batch_size: Value) -> Value:
        return global_batch_size // self.num_replicas_in_sync


class _Sharer(Model):
    """A variable creator that gives the later replicas the variables that the first one made."""

    def __init__(self, made: defaultdict[str, list[Value]], *, is_first: bool) -> None:
        self.made_, self.is_first_ = made, is_first
        self.left_ = {name: list(variables) for name, variables in made.items()}

    def __call__(self, create: Value, /, **options: Value) -> Value:
        name = options["name"] if isinstance(options["name"], str) else ""
        if self.left_.get(name):
            return self.left_[name].pop(0)
        variable = create(**options)
        if self.is_first_:
            self.made_[name].append(variable)
        return variable

    # All are equal, so that a `tf.function` is not traced anew for each call of `run`.

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Sharer)

    def __hash__(self) -> int:
        return 0


class ThreadedStrategy(Strategy):
    """A strategy that runs each replica in a thread. A `tf.function` given to `run` is traced around all."""

    has_replica_threads_ = True

    def start_replicas_(self, fn: Value, args: Value, kwargs: Value) -> Value:
        start = super().start_replicas_
        traced, bound = (fn.__func__, (fn.__self__,)) if isinstance(fn, MethodType) else (fn, ())
        if not isinstance(traced, TracedFunction) or (traced.compiled_ and self.may_be_all_gpus_):
            return start(fn, args, kwargs)
        clones = vars(self).setdefault("clones_", {})
        key = (traced, *map(id, bound))
        if key not in clones:
            body = MethodType(traced.python_function, *bound) if bound else traced.python_function
            clones[key] = TracedFunction(lambda *given: start(body, *given), autograph=traced.autograph_)
            clones[key].name_ = traced.name_
        return clones[key](args, kwargs)

    def guard_(self, variable: Value, options: Mapping[str, Value]) -> Value:
        """Has each assignment to a new variable checked against the context in which it is made."""
        if isinstance(variable, Variable):
            variable.check_update_ = partial(check_update, self, variable, "aggregation" in options)
        return variable


class _DefaultStrategy(Strategy):
    """The one in force outside any scope, which places nothing."""

    devices_ = ("",)
    is_default_ = is_modelled_ = True


def current_strategy() -> Strategy:
    now = context()
    if now is not None:
        return now.strategy
    return Strategy() if may_be_in_unseen_strategy() else runtime().state(_DefaultStrategy)


@models("distribute.get_strategy")
def _get_strategy() -> Strategy:
    strategy = current_strategy()
    strategy.asked_for_at_ = current().stack()
    return strategy


@models("distribute.has_strategy")
def _has_strategy() -> bool | Unknown:
    return context() is not None or (may_be_in_unseen_strategy() and Unknown("whether there is a strategy"))


@models("distribute.in_cross_replica_context")
def _in_cross_replica_context() -> bool | Unknown:
    now = context()
    return _has_strategy() if now is None else now.replica is None or now.is_update


@models("distribute.get_replica_context")
def _get_replica_context() -> ReplicaContext | Unknown | None:
    now = context()
    if now is None:
        return (
            Unknown("a replica context")
            if may_be_in_unseen_strategy()
            else ReplicaContext(current_strategy(), 0)
        )
    return None if now.replica is None or now.is_update else ReplicaContext(now.strategy, now.replica)


@models("distribute.experimental_set_strategy")
def _set_strategy(strategy: Value) -> None:
    state = runtime()
    state.variable_creators = [
        each for each in state.variable_creators if not isinstance(each, StrategyContext)
    ]
    if strategy is not None:
        chosen = strategy if isinstance(strategy, Strategy) else Strategy()
        state.variable_creators += [] if chosen.is_default_ else [StrategyContext(chosen, creates=True)]
