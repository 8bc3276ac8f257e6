"""Strategies: where each puts variables, and where it runs replicas."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext

from placelint.graph.hardware import LOCALHOST
from placelint.interpreter.modelling import (
    MachineFact,
    Model,
    Unknown,
    Value,
    call,
    current,
    is_vague,
    more,
    unknown_from,
)
from placelint.tensorflow.api.distribute.contexts import (
    StrategyContext,
    context,
    creating_with,
    may_be_in_unseen_strategy,
)
from placelint.tensorflow.api.distribute.extended import (
    Extended,
    ReplicaContext,
    invoke,
    is_mixed_with_current,
)
from placelint.tensorflow.api.distribute.values import (
    DistributedValues,
    MirroredVariable,
    reduced,
    regroup,
    select,
)
from placelint.tensorflow.runtime.emitting import opaque
from placelint.tensorflow.runtime.nest import leaves, map_leaves
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import Scope, colocated, named, on_device, under_unknown_scope
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tracing import TracedFunction
from placelint.tensorflow.runtime.variables import Variable
from placelint.tensorflow.runtime.visible_devices import DeviceConfiguration, logical_counts

_HOST = LOCALHOST._replace(type="CPU", id=0)
_MOST_REPLICAS = 64


def _full_names(devices: Value) -> list[str] | None:
    """None unless every device is known and on this machine."""
    state = runtime()
    if (
        not state.outermost.is_eager
        or state.state(DeviceConfiguration).is_remote
        or may_be_in_unseen_strategy()
    ):
        return None
    if not isinstance(devices, list | tuple) or not 0 < len(devices) <= _MOST_REPLICAS:
        return None
    names = []
    for device in devices:
        text = device.name if getattr(type(device), "is_logical_", False) else device
        if not isinstance(text, str) or is_vague(text):
            return None
        parsed = state.parse_device(text)
        if parsed is None:
            with on_device(text):  # Entering the scope reports the malformed name.
                return None
        if parsed.job not in (None, LOCALHOST.job):
            return None
        names.append(str(_HOST.overlay(parsed)))
    return names


def _local_devices() -> list[str]:
    """Every GPU, or every CPU if there is no GPU. Empty if the number is unknown."""
    counts = logical_counts(for_guard=True)
    cpus, gpus = counts["CPU"], counts.gpus
    kind, count = ("CPU", cpus) if gpus == 0 else ("GPU", gpus)
    return [f"/device:{kind}:{index}" for index in range(count or 0)]


@models("python.distribute.distribute_lib.StrategyBase", "distribute.Strategy", subclasses=True)
@models("compat.v2.distribute.Strategy", "compat.v1.distribute.Strategy")
class Strategy(Model):
    """The base of every strategy. A direct instance is one whose devices the analysis cannot see."""

    devices_: Sequence[str] | None = None  # One a replica.
    home_: str | None = None  # Where variables go, if they are not mirrored.
    is_default_ = False

    def __init__(self, /, *_arguments: Value, **_keywords: Value) -> None:
        pass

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
        return Scope(self.entered_)

    def create_(self, create: Value, colocate_with: Value = None, **options: Value) -> Value:
        """Makes a variable under the strategy's scope. `create` is the next variable creator."""
        with self.variable_device_(colocate_with):
            return self.claim_(create(**options))

    def variable_device_(self, beside: Value) -> AbstractContextManager[None]:
        if self.home_ is None:
            return under_unknown_scope()
        return on_device(beside.device if isinstance(beside, Variable) else self.home_)

    def claim_(self, variable: Value) -> Value:
        """Notes that this strategy made the variable."""
        if isinstance(variable, Variable):
            vars(variable)["strategy_"] = self
        return variable

    def run(self, fn: Value, args: Value = (), kwargs: Value = None, options: Value = None) -> Value:
        if self.is_default_:
            return invoke(fn, args, kwargs)
        with self.entered_():
            if self.devices_ is None:
                with creating_with(StrategyContext(self, 0)):
                    return map_leaves(
                        lambda leaf: leaf if leaf is None else unknown_from("a replica's result", leaf),
                        invoke(fn, args, kwargs),
                    )
            return self.replicate_(fn, args, kwargs)

    experimental_run_v2 = run

    def replicate_(self, fn: Value, args: Value, kwargs: Value) -> Value:
        """Calls the function once for each replica, under that replica's device."""
        results = []
        made: defaultdict[str, list[Value]] = defaultdict(list)
        for replica, device in enumerate(self.devices_ or ()):
            with (
                creating_with(StrategyContext(self, replica)),
                creating_with(_Sharer(made, is_first=not replica)),
                on_device(device),
                named(f"replica_{replica}") if replica else nullcontext(),
            ):
                results.append(invoke(fn, args, kwargs, replica))
        return regroup(results)

    def reduce(self, reduce_op: Value, value: Value, axis: Value = None) -> Value:
        return reduced(value)

    def gather(self, value: Value, axis: Value) -> Value:
        return reduced(value)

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
            return reduced(call(value_fn, _Position(self, Unknown("a replica's number"))))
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


class _ManyDevices(Strategy):
    """A strategy that may have several replicas. A `tf.function` given to `run` is traced around all."""

    def replicate_(self, fn: Value, args: Value, kwargs: Value) -> Value:
        is_on_gpus = all("GPU" in device for device in self.devices_ or ())
        if not isinstance(fn, TracedFunction) or (fn.compiled_ and is_on_gpus):
            return super().replicate_(fn, args, kwargs)
        # One function holds every replica.
        clones = vars(self).setdefault("clones_", {})
        if fn not in clones:
            replicate = super().replicate_
            clones[fn] = TracedFunction(lambda *given: replicate(fn.python_function, *given))
            clones[fn].name_ = fn.name_
        return clones[fn](args, kwargs)


@models("distribute.MirroredStrategy", "contrib.distribute.MirroredStrategy")
class MirroredStrategy(_ManyDevices):
    """Keeps a copy of each variable on each device, and runs a replica on each."""

    def __init__(self, devices: Value = None, *_arguments: Value, **_keywords: Value) -> None:
        self.devices_ = _full_names(_local_devices() if devices is None or devices in ([], ()) else devices)

    def create_(self, create: Value, colocate_with: Value = None, **options: Value) -> Value:
        if self.devices_ is None:
            return super().create_(create, **options)
        copies: list[Variable] = []
        for replica, device in enumerate(self.devices_):
            if copies:
                options["name"] = f"{copies[0].handle_.node_.name}/replica_{replica}/"
                options["initial_value"] = opaque(dtype=copies[0].dtype_)
            with on_device(device):
                copy = self.claim_(create(**options))
            if not isinstance(copy, Variable):
                return copy
            copies.append(copy)
        return MirroredVariable().hold_(copies)


@models("distribute.OneDeviceStrategy")
class OneDeviceStrategy(Strategy):
    """Puts the variables and the only replica on one device."""

    def __init__(self, device: Value) -> None:
        self.devices_ = _full_names([device])
        self.home_ = self.devices_[0] if self.devices_ else None


@models("distribute.experimental.CentralStorageStrategy")
class CentralStorageStrategy(_ManyDevices):
    """Keeps one copy of each variable: on the CPU, or with the replica if there is only one."""

    def __init__(self, compute_devices: Value = None, parameter_device: Value = None) -> None:
        if compute_devices is None:
            compute_devices = _local_devices()
            compute_devices = compute_devices[:1] if "CPU" in "".join(compute_devices) else compute_devices
        devices = _full_names(compute_devices)
        if devices and parameter_device is None:
            parameter_device = devices[0] if len(devices) == 1 else str(_HOST)
        homes = _full_names([parameter_device])
        if devices and homes:
            self.devices_, self.home_ = devices, homes[0]

    @contextmanager
    def variable_device_(self, beside: Value) -> Iterator[None]:
        with colocated(None, True), super().variable_device_(beside):
            yield


class _DefaultStrategy(Strategy):
    """The one in force outside any scope, which places nothing."""

    devices_ = ("",)
    is_default_ = True


def current_strategy() -> Strategy:
    now = context()
    if now is not None:
        return now.strategy
    return Strategy() if may_be_in_unseen_strategy() else runtime().state(_DefaultStrategy)


@models("distribute.get_strategy")
def _get_strategy() -> Strategy:
    return current_strategy()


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


@models("distribute.CrossDeviceOps", subclasses=True)
class _CrossDeviceOps(Model):
    """A way to reduce across devices, such as `NcclAllReduce`. Its ops are not followed."""

    def __init__(self, /, *_arguments: Value, **_keywords: Value) -> None:
        pass
