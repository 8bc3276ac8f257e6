"""What happened on one path through a program. Models record it, and rules read it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from placelint.graph.devices import DeviceName
from placelint.graph.hardware import DeviceSet, Hardware
from placelint.graph.nodes import ColocationScope, DeviceScope, Function, Node, Output
from placelint.placement.results import Conflict, Placement
from placelint.source import Site, Stack


@dataclass(eq=False)
class Execution:
    """One run of the placer."""

    # "unrun" is a graph that is built and run nowhere in sight.
    kind: Literal["session", "unrun", "eager", "function"]
    stack: Stack  # The call that made TensorFlow place the ops.
    nodes: Sequence[Node]
    devices: DeviceSet
    soft: bool | None  # None if the source does not settle it; `placement` is then the soft one.
    placement: Placement
    strict_conflicts: Sequence[Conflict] = ()  # If `soft` is None, what fails only when it is off.
    configured_at: Site | None = None  # The session's constructor, or the call that set `soft`.
    is_local: bool = False  # It sees one machine, as a session with no target does.
    is_expected: bool = False  # The program catches the failure and carries on.
    has_assumed_devices: bool = False  # `devices` stands in for hardware that is not known.
    assigned: Mapping[Node, DeviceName] = field(default_factory=dict)  # What earlier runs had fixed.
    default_device: DeviceName | None = None  # For a function, its caller's device.
    call: Node | None = None  # For a function, the op that calls it.


class Rejection(NamedTuple):
    """An argument that TensorFlow's Python refuses before any placement."""

    reason: Literal[
        "malformed-name",  # `text` is the name.
        "function-as-device",  # Eager code and TensorFlow 2's `tf.device` take no device function.
        "not-a-device",  # `text` is the kind of value given.
        "not-an-op",  # `colocate_with` got None, or the kind of value in `text`.
        "outside-strategy",  # `variable` was made outside the strategy that uses it; `text` is the user.
        "mixed-strategies",  # `text` says which two.
        "needs-scope",  # `text` makes a strategy's variables while its scope is closed.
        "restored-outside",  # `text` restores an optimizer's slots while their strategy's scope is closed.
    ]
    stack: Stack
    text: str = ""
    variable: Node | None = None


class Resource(NamedTuple):
    variable: Node
    device: DeviceName
    # "no-kernel": its dtype has no kernel on the device that it would otherwise be on.
    why: Literal["requested", "default", "no-kernel", "absent-device"]


class XlaChoice(NamedTuple):
    """Why a function is compiled."""

    site: Site  # Where `keyword` was set, or left to Keras.
    is_automatic: bool = False  # Keras chose to compile, because it saw a GPU.
    owner: Literal["function", "model", "optimizer"] = "function"
    keyword: Literal["jit_compile", "experimental_compile"] = "jit_compile"


class CompiledCall(NamedTuple):
    """A call of a function that XLA compiles for one device."""

    name: str
    stack: Stack
    device: DeviceName
    device_scope: DeviceScope | None  # The caller's scope, if that chose the device.
    compiled_at: Site  # Where `jit_compile` was set, or left to Keras.
    is_automatic: bool  # Keras chose to compile, because it saw a GPU.
    resources: tuple[Resource, ...]
    choice: XlaChoice | None = None


class Uncompilable(NamedTuple):
    """Something in a compiled function that XLA refuses."""

    # An op with no kernel, or a string that enters or leaves; `node` then makes the string.
    kind: Literal["op", "argument", "result"]
    node: Node
    gradient_of: Node | None = None


class Compilation(NamedTuple):
    """A function that XLA was given, whether or not its device is known."""

    body: Function  # As traced, before any pruning.
    stack: Stack
    device: DeviceName
    choice: XlaChoice
    refused: tuple[Uncompilable, ...]


class RefusedLayout(NamedTuple):
    """A convolution or pooling with channels first that is run on a CPU."""

    node: Node
    device: DeviceName
    stack: Stack  # The call that runs it.


SetupReason: TypeAlias = Literal[
    "too-late",
    "growth-differs",  # `detail` gives each GPU's setting.
    "not-physical",  # `detail` is the kind of value given.
    "wrong-type",  # `detail` is the type of device needed.
    "split-card",
    "memory-limit",  # `detail` is the type of the device that is split.
]


class SetupFailure(NamedTuple):
    """A setting of the devices that TensorFlow refuses."""

    reason: SetupReason
    setting: str  # In words, such as "memory growth".
    stack: Stack
    started_at: Stack | None = None  # What started the runtime.
    is_caught: bool = False  # The program carries on without the setting.
    detail: str = ""


class DeviceIndex(NamedTuple):
    """An index into a list of devices, with no handler for its absence."""

    stack: Stack
    listed_at: Site
    device_type: str
    needed: int  # The least length that has the index.
    present: int | None  # The list's length, if that is certainly too short.
    checked_by: str | None = None  # The library function that looks in the list, if the program does not.


@dataclass(eq=False)
class ScopeUse:
    """One call of `tf.device` or `colocate_with` by the user's code, and what happened inside."""

    kind: Literal["device", "colocation"]
    stack: Stack
    is_resolved: bool  # The device or the target was identified.
    is_discarded: bool = False  # The call is a statement of its own, so nothing can enter it.
    scope: DeviceScope | ColocationScope | None = None  # Set once it is entered, if it names something.
    is_entered: bool = False
    is_left: bool = False
    ops: int = 0  # Made inside it.
    is_opaque: bool = False  # It surrounded code that was not followed, or an undecided condition.
    session_runs: list[Site] = field(default_factory=list)
    lazy_layers: list[Site] = field(default_factory=list)  # Constructors of layers that build later.


@dataclass(eq=False)
class DeviceFunctionUse:
    """A device function that the user wrote, and what it did with the variables that it was shown."""

    name: str
    defined_at: Site
    scope: DeviceScope
    compared_types: set[str] = field(default_factory=set)  # The strings that it compared `op.type` with.
    variables: list[Node] = field(default_factory=list)  # Those for which no such comparison held.


@dataclass(eq=False)
class StrategyUse:
    """One distribution strategy, and what was done under it."""

    shown: str  # Such as "a MirroredStrategy".
    stack: Stack  # Its constructor.
    mirrors: bool  # Each replica's device has a copy of its variables.
    scopes: list[Stack] = field(default_factory=list)  # Each `with strategy.scope()`, in the order entered.
    device_scopes: set[DeviceScope] = field(default_factory=set)  # Those that it opened for its devices.
    variables: set[Node] = field(default_factory=set)
    given_devices: Sequence[str] = ()  # The names that its constructor was given.


class Made(NamedTuple):
    """Where an object that a strategy may use was made or loaded."""

    kind: str  # "model", "optimizer", "metric", "variable" or "default strategy".
    stack: Stack

    def statement_for(self, strategy: StrategyUse) -> Site:
        """The call that makes the object, in the innermost function that also leads to the scope."""
        own = list(self.stack.sites())[::-1]
        scope = list((strategy.scopes or [strategy.stack])[0].sites())[::-1]
        parted = (ours for ours, theirs in zip(own, scope, strict=False) if ours != theirs)
        return next((site for site in parted), self.stack.site)


class Outsider(NamedTuple):
    """An object that TensorFlow rejects because it was made outside a strategy's scope."""

    made: Made
    strategy: StrategyUse
    rejection: Rejection


ContextReason: TypeAlias = Literal[
    "nested-graph",  # A replica synchronises in a graph other than the one that it started in.
    "inside-replica",
    "outside-replica",
    "summed-outside-replica",
    "no-aggregation",
    "loss-reduction",
    "gradient-accumulation",
]


class WrongContext(NamedTuple):
    """A call that TensorFlow's Python refuses in replica context, or in cross-replica context."""

    reason: ContextReason
    stack: Stack
    call: str  # What to call it in a message.
    strategy: StrategyUse
    run_at: Stack | None  # The `strategy.run` around it.


class SessionRun(NamedTuple):
    """What one `Session.run` asks for."""

    stack: Stack
    fetched: tuple[Node, ...]
    fed: frozenset[Output]


class Reduction(NamedTuple):
    """A value that a strategy combines across its replicas, whichever ops do the work."""

    kind: Literal["all-reduce", "all-gather", "reduce", "gather"]
    stack: Stack
    subject: Node | None  # What makes the first replica's value, or the variable whose gradient it is.
    is_gradient: bool
    replicas: tuple[DeviceName, ...]
    destinations: tuple[DeviceName, ...]  # Empty if they are not known.
    spans_workers: bool  # The replicas of other processes take part.
    after: Node  # The latest op of the graph in which it happens.


@dataclass(eq=False)
class Trace:
    version: str
    hardware: Hardware | None  # As declared.
    executions: list[Execution] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    compiled_calls: list[CompiledCall] = field(default_factory=list)
    scopes: list[ScopeUse] = field(default_factory=list)
    device_functions: list[DeviceFunctionUse] = field(default_factory=list)
    compilations: list[Compilation] = field(default_factory=list)
    refused_layouts: list[RefusedLayout] = field(default_factory=list)
    setup_failures: list[SetupFailure] = field(default_factory=list)
    device_indices: list[DeviceIndex] = field(default_factory=list)
    strategies: list[StrategyUse] = field(default_factory=list)
    outsiders: list[Outsider] = field(default_factory=list)
    owners: dict[Node, Made] = field(default_factory=dict)  # Of variables that replicas use and do not own.
    wrong_contexts: list[WrongContext] = field(default_factory=list)
    # The literal that a string of this trace came from, if the program passed it along unchanged.
    literal_of: Callable[[str], Site | None] = field(default=lambda text: None, repr=False)
    # These three are recorded only for `place`.
    session_runs: list[SessionRun] = field(default_factory=list)
    reductions: list[Reduction] = field(default_factory=list)
    limits_hit: list[tuple[Site, str]] = field(default_factory=list)
