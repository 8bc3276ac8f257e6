"""How one op got its device, as steps that each point at a line."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from placelint.graph.devices import ANYWHERE, UNSET, DeviceName, parse_python
from placelint.graph.nodes import DeviceScope, Node
from placelint.output.survey import PlacedOp, Survey, name_of, prominence
from placelint.output.terminal import counted
from placelint.placement import ops
from placelint.placement.results import Conflict, Pin, Tie
from placelint.source import HOLE, Site
from placelint.tensorflow import catalog
from placelint.tensorflow.runtime.pruning import COMPILED

_MOST_CALLERS = 4
_MOST_TIES = 10
_MOST_MEMBERS_RANKED = 50
_INPUTS = {"resource": "as a resource input", "ref": "by reference", "dataset": "as its dataset"}


class ReasonStep(NamedTuple):
    text: str  # Names from the program are between backquotes.
    site: Site | None = None


class Explanation(NamedTuple):
    title: str
    steps: tuple[ReasonStep, ...]


def explain(survey: Survey, op: PlacedOp) -> Explanation:
    node = op.node
    callers = islice(dict.fromkeys(node.stack.sites()), 1, _MOST_CALLERS + 1)
    steps = [
        ReasonStep("A library call here makes it." if node.internal else "It is made here.", node.stack.site),
        *(ReasonStep("That line is reached from here.", site) for site in callers),
        *(_Reasoner(survey, op).steps() if op.compiled_call is None else _compiled(survey, op.compiled_call)),
    ]
    if refusal := survey.refusal(op):
        steps.append(ReasonStep(f"TensorFlow raises. {refusal}", node.stack.site))
        outcome = f"fails on {device.short}" if (device := survey.device(op)) else "fails"
    elif op.device is not None:
        outcome = f"is placed on {op.device.short}"
    elif survey.conflict(op):
        outcome = "cannot be placed"
    elif assumed := survey.assumed_device(op):
        outcome = f"would be on {assumed.short}, depending on the hardware"
    else:
        outcome = "has no known device"
    return Explanation(
        f"`{op.name}` ({node.op}) {outcome}",
        tuple(dict.fromkeys(ReasonStep(text.replace(HOLE, "?"), site) for text, site in steps)),
    )


def _compiled(survey: Survey, call: PlacedOp) -> Iterator[ReasonStep]:
    node = call.node
    text = f"XLA compiles `{node.functions[0].name}` for one device, whatever the scopes inside it."
    yield ReasonStep(text, node.attrs[COMPILED].site)
    yield ReasonStep("That is the device of this call, and what follows is about the call.", node.stack.site)
    yield from _Reasoner(survey, call).steps()


def missing_kernel(node: Node, device_type: str | None, version: str) -> str:
    """Ends a sentence whose subject is the op."""
    if device_type in dict(node.kernels or ()):
        return "handles data that cannot leave host memory"
    known = catalog.load(version)
    dtype = node.attrs.get(known.type_attr(node.op) or "")
    is_by_dtype = isinstance(dtype, str) and known.kernels(node.op, {}) is None
    kernel = f"{device_type or ''} kernel".lstrip() + (f" for {dtype}" if is_by_dtype else "")
    return f"has no {kernel}{'' if device_type else ' on any device that fits'}"


class _Reasoner:
    def __init__(self, survey: Survey, op: PlacedOp) -> None:
        self._survey, self._op = survey, op
        self._node, self._execution = op.node, op.execution
        self._workings = survey.workings(op)
        self._group = self._workings.group(op.node)

    def steps(self) -> Iterator[ReasonStep]:
        survey, op, node = self._survey, self._op, self._node
        conflict = survey.conflict(op)
        if conflict is None and node in self._execution.assigned:
            yield from self._placed_earlier()
            return
        yield from _scopes(node)
        if conflict is None and (resource := survey.eager_resource(op)):
            yield ReasonStep(
                f"An eager op runs where its resource is, whatever the scope, and it uses `{resource.name}`.",
                resource.node.stack.site,
            )
            yield from _pinned(Pin(resource.node, resource.node.requested, "resource"))
            yield from _Reasoner(survey, resource)._choice()
            return
        yield _request(node)
        if len(self._group.members) > 1:
            yield self._company()
        if conflict is not None:
            yield from self._failure(conflict)
        else:
            if not self._chooses_for_itself():
                yield from self._pins(self._group.suppliers())
            yield from self._set_aside()
            yield from self._choice()

    def _company(self) -> ReasonStep:
        members = self._group.members
        other = max(
            (each for each in members[:_MOST_MEMBERS_RANKED] if each is not self._node), key=prominence
        )
        rest = f" and {counted(len(members) - 2, 'other op')}" if members[2:] else ""
        return ReasonStep(f"It must share a device with `{name_of(other)}`{rest}: its colocation group.")

    def _chooses_for_itself(self) -> bool:
        """Whether its own scopes account for the group's device."""
        node = self._node
        is_led = node.colocation_scopes or node.ref_inputs or any(i.dtype == "resource" for i in node.inputs)
        return not is_led and node.requested == self._group.constraint.requested

    def _placed_earlier(self) -> Iterator[ReasonStep]:
        first = self._survey.first_placed(self._node)
        if first is None or first.node in first.execution.assigned:
            yield ReasonStep(
                "It stands for a value from outside the function, and keeps that value's device."
            )
            return
        if first.node.op != self._node.op:
            yield ReasonStep(
                f"It stands for `{first.name}`, and what follows is about that.", first.node.stack.site
            )
        yield from _Reasoner(self._survey, first).steps()
        if first.execution.kind == "session":
            yield ReasonStep("This run fixes its device, and later runs keep it.", first.execution.stack.site)

    def _pins(self, pins: Iterable[Pin]) -> Iterator[ReasonStep]:
        for pin in pins:
            is_own_request = pin.why == "requested" and pin.device == self._node.requested
            if pin.node is not self._node and not is_own_request:
                yield from self._route(pin.node)
                yield from _pinned(pin)

    def _route(self, end: Node) -> Iterator[ReasonStep]:
        return _ties(self._workings.path(self._node, end))

    def _set_aside(self) -> Iterator[ReasonStep]:
        """The requests and colocations that did not hold."""
        node, wanted = self._node, self._group.constraint.requested
        is_outranked = False
        for notice in self._execution.placement.notices:
            if notice.kind == "colocation-dropped" and notice.node is node:
                yield from self._pins(notice.pins)
                if notice.culprit is not None:
                    yield self._no_kernel(notice.culprit, notice.wanted.type)
                yield self._soft("drops its colocation, which cannot be met")
            elif notice.kind == "request-outranked" and self._workings.group(notice.node) is self._group:
                is_outranked = True
                yield from self._pins([Pin(notice.node, notice.wanted, "requested"), *notice.pins])
                yield self._soft("sets aside a request that another member of the group contradicts")
                break
        if not is_outranked and not node.requested.matches(wanted):
            yield ReasonStep(
                f"A resource's device wins, so the request for {node.requested.short} is set aside."
            )

    def _choice(self) -> Iterator[ReasonStep]:
        device = self._op.device or self._survey.assumed_device(self._op)
        candidates, wanted = self._workings.candidates(self._node), self._group.constraint.requested
        if device is None or candidates is None:
            yield self._doubt()
            return
        if self._op.device is None:
            yield ReasonStep(
                "No hardware is declared, and the device depends on it: give `--devices`, or `devices` in "
                "the configuration. The rest assumes a GPU and every device that the program asks for."
            )
        present = {each.type for each in self._workings.finder.matching(wanted)}
        if not wanted.matches(device):
            if not present:
                yield ReasonStep(f"There is no {wanted.short} here.")
            elif culprit := self._group.lacking(present):
                yield from self._route(culprit)
                yield self._no_kernel(culprit, wanted.type)
            yield self._soft(f"moves it from {wanted.short} to {device.short}")
            return
        if device.type != "GPU" and "GPU" in present and (culprit := self._group.lacking({"GPU"})):
            yield from self._route(culprit)
            yield self._no_kernel(culprit, "GPU")
        if any(len(devices) > 1 for devices in candidates.lists):
            yield self._preference(device, candidates.default)
        elif None in (wanted.type, wanted.id):
            yield ReasonStep(f"{device.short} is the only device that fits.")
        else:
            yield ReasonStep(f"{device.short} is there, and has the kernels that are needed.")
        if self._execution.strict_conflicts and self._fails_when_strict():
            yield ReasonStep("It fails to place if soft placement is off, which the source does not settle.")

    def _fails_when_strict(self) -> bool:
        group_of = self._workings.group
        return any(group_of(conflict.node) is self._group for conflict in self._execution.strict_conflicts)

    def _preference(self, device: DeviceName, default: DeviceName | None) -> ReasonStep:
        node, devices = self._node, self._execution.placement.devices
        consumers = self._workings.consumers.get(node, ())
        is_alone = len(self._group.members) == 1
        if ops.is_generator(node) and consumers and (is_alone or device != default):
            placed = devices if self._op.device else self._workings.devices
            if all(placed.get(consumer) == device for consumer in consumers):
                user = consumers[0]
                text = (
                    f"An op with no inputs goes with its users, and `{name_of(user)}` is on {device.short}."
                )
                return ReasonStep(text, user.stack.site)
        if device != default:
            if node.inputs and node.op in ops.METADATA | ops.IDENTITIES and is_alone:
                source = node.inputs[0].node
                text = f"{node.op} goes with its input, and `{name_of(source)}` is on {device.short}."
                return ReasonStep(text, source.stack.site)
            return ReasonStep(
                f"Another member of the group goes with an op on {device.short}, and takes it along."
            )
        if device == self._execution.default_device:
            return ReasonStep(
                f"It takes {device.short}, the device of this call.", self._execution.stack.site
            )
        is_open = self._group.constraint.requested.type is None
        if is_open and device.type != "GPU" and "GPU" in dict(self._group.constraint.types):
            fitting = self._workings.finder.matching(self._group.constraint.requested)
            if any(each.type == "GPU" for each in fitting):
                return ReasonStep(
                    f"Its {device.type} kernel has priority over its GPU kernel: {device.short}."
                )
        order = "GPUs before CPUs, then by name" if is_open else "by name"
        if self._workings.finder.rules.prefers_own_task and not self._execution.is_local:
            order = order.replace("by name", "the session's own task, then by name")
        return ReasonStep(f"By default it takes the first device that fits ({order}): {device.short}.")

    def _doubt(self) -> ReasonStep:
        constraint = self._group.constraint
        if not constraint.requested.is_known:
            return ReasonStep(
                "The source does not settle which device is asked for, or whether the op is made."
            )
        if not constraint.exact_types:
            return ReasonStep("The device depends on kernels that are not known, as when a dtype is not.")
        return ReasonStep("The device depends on another op, whose device is not known.")

    def _failure(self, conflict: Conflict) -> Iterator[ReasonStep]:
        if conflict.ends is None:
            yield from self._pins(conflict.pins)
            yield from self._route(conflict.culprit or conflict.node)
        else:
            yield from _ties(conflict.chain)
            yield from (step for pin in conflict.pins for step in _pinned(pin))
        if conflict.culprit is not None:
            yield self._no_kernel(conflict.culprit, conflict.wanted.type)
        if conflict.kind == "missing-device":
            yield ReasonStep(
                f"There is no {conflict.pins[0].device.short if conflict.pins else 'such device'} here."
            )
        elif conflict.kind == "malformed-device":
            yield ReasonStep(f"`{conflict.node.malformed}` is not a device name.", conflict.node.stack.site)
        elif conflict.culprit is None:
            yield ReasonStep("No device satisfies all of these.")
        remedy = "Soft placement would place it." if conflict.soft_helps else "Soft placement does not help."
        yield ReasonStep(f"TensorFlow raises ({conflict.kind}). {remedy}", self._execution.stack.site)

    def _no_kernel(self, node: Node, device_type: str | None) -> ReasonStep:
        lack = missing_kernel(node, device_type, self._survey.trace.version)
        return ReasonStep(f"`{name_of(node)}` ({node.op}) {lack}.", node.stack.site)

    def _soft(self, action: str) -> ReasonStep:
        if self._execution.soft is None:
            return ReasonStep(f"If soft placement is on, it {action}. The source does not settle that.")
        return ReasonStep(f"Soft placement is on, and {action}.", self._execution.configured_at)


def scopes_around(node: Node) -> list[DeviceScope]:
    """Outermost first."""
    scopes, scope = [], node.device_scope
    while scope is not None:
        scopes.append(scope)
        scope = scope.outer
    return scopes[::-1]


def _is_function(scope: DeviceScope) -> bool:
    return scope.shown.endswith(">")


def _described(scope: DeviceScope) -> str:
    if _is_function(scope):
        return f"the device function `{scope.shown.partition('<')[0]}`"
    return f"the device scope `{scope.shown}`" if scope.shown else "an empty device scope"


def _scopes(node: Node) -> Iterator[ReasonStep]:
    opened = [(_described(scope), scope.by_user, scope.stack.site) for scope in scopes_around(node)]
    opened += [
        (f"`colocate_with({name_of(scope.anchor)})`", scope.by_user, scope.stack.site)
        for scope in node.colocation_scopes
    ]
    for text, by_user, site in opened:
        yield ReasonStep(f"It is inside {text}{'' if by_user else ', which a library opens'}.", site)


def _request(node: Node) -> ReasonStep:
    if node.malformed is not None:
        return ReasonStep(f"It asks for `{node.malformed}`.")
    if node.requested == UNSET:
        return ReasonStep("It asks for no device.")
    if node.requested == ANYWHERE:
        return ReasonStep("What it asks for is not known.")
    anchor = next((each for each in node.colocated_with if each is not node), None)
    is_copied = anchor is not None and anchor.requested == node.requested
    return ReasonStep(
        f"It asks for {node.requested.short}{', as the op that it is colocated with does' * is_copied}."
    )


def _pinned(pin: Pin) -> Iterator[ReasonStep]:
    node, name = pin.node, name_of(pin.node)
    if pin.device == UNSET:
        return
    if pin.why == "assigned":
        yield ReasonStep(
            f"`{name}` was placed on {pin.device.short} earlier, and cannot move.", node.stack.site
        )
        return
    scopes = [scope for scope in scopes_around(node) if _may_supply(scope, pin.device)]
    if scopes:
        text = f"`{name}` is pinned to {pin.device.short} by {_described(scopes[-1])}."
        yield ReasonStep(text, scopes[-1].stack.site)
    else:
        yield ReasonStep(f"`{name}` is pinned to {pin.device.short}.", node.stack.site)


def _may_supply(scope: DeviceScope, device: DeviceName) -> bool:
    name = None if _is_function(scope) else parse_python(scope.shown)
    return name is None or (name != UNSET and name.matches(device))


def _ties(ties: Iterable[Tie]) -> Iterator[ReasonStep]:
    steps = [_tie(tie) for tie in ties]
    if len(steps) > _MOST_TIES:
        kept = _MOST_TIES // 2
        steps[kept:-kept] = [
            ReasonStep(f"The chain goes on through {counted(len(steps) - 2 * kept, 'more tie')}.")
        ]
    return iter(steps)


def _tie(tie: Tie) -> ReasonStep:
    source, target, site = name_of(tie.source), name_of(tie.target), tie.target.stack.site
    if tie.kind == "colocation":
        anchors = (tie.source, tie.source.attrs.get("origin"))
        site = next(
            (each.stack.site for each in tie.target.colocation_scopes if each.anchor in anchors), site
        )
        return ReasonStep(f"`{target}` is colocated with `{source}`.", site)
    if tie.kind == "call":
        return ReasonStep(f"A function call passes `{source}` on as `{target}`.", site)
    return ReasonStep(f"`{target}` takes `{source}` {_INPUTS[tie.kind]}.", site)
