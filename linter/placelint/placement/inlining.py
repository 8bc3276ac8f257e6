"""Expands calls, branches and loops into their graph, as TensorFlow does before it places one."""

from __future__ import annotations

from collections.abc import Sequence

from placelint.graph.devices import UNSET, DeviceName
from placelint.graph.nodes import Function, Node, Output, copy_of
from placelint.graph.placer_rules import PLACER_RULES
from placelint.placement import names, ops
from placelint.source import record_of

# Past either limit a call stays a call, which hides its body and causes no conflict.
MAX_DEPTH = 64
MAX_NODES = 300_000


def inline_calls(nodes: Sequence[Node], version: str, *, keep_calls: bool = False) -> list[Node]:
    """A copy of the graph with its functions expanded. A session expands only branches and loops.

    Each new node has `attrs["origin"]`: the node that it copies, or the call that it is plumbing for.
    """
    inliner = _Inliner(version, keep_calls)
    if not any(map(inliner.expands, nodes)):
        return list(nodes)
    inliner.copy(nodes, UNSET, inliner.top)
    return inliner.finish()


class _Scope:
    """What the nodes of one graph, or of one expansion of a function, have become."""

    def __init__(self) -> None:
        self.nodes: dict[Node, Node] = {}
        self.results: dict[Output, Output] = {}

    def output(self, original: Output) -> Output:
        node, position = original
        return self.results.get(original) or record_of(Output, (self.nodes.get(node, node), position))


class _Inliner:
    """TensorFlow's lowering of function calls, If, Case and While into plain ops."""

    def __init__(self, version: str, keep_calls: bool) -> None:
        self.top = _Scope()
        self._rules = PLACER_RULES[version]
        self._expanded = ops.FUNCTIONAL - ops.CALLS if keep_calls else ops.FUNCTIONAL
        self._made: list[Node] = []
        self._unwired: list[tuple[Node, Node, _Scope]] = []
        self._active: list[Function] = []

    def expands(self, node: Node) -> bool:
        if node.op not in self._expanded or not node.functions or node.attrs.get("_XlaMustCompile"):
            return False
        if len(self._active) >= MAX_DEPTH or len(self._made) >= MAX_NODES:
            return False
        given = len(node.inputs) - (node.op in ops.BRANCHES)
        if node.op in ops.LOOPS and (len(node.functions) != 2 or given != len(node.dtypes)):
            return False
        producers = node.functions[1:] if node.op in ops.LOOPS else node.functions
        return all(len(body.results) == len(node.dtypes) for body in producers) and all(
            len(body.arguments) == given and body not in self._active for body in node.functions
        )

    def copy(self, nodes: Sequence[Node], caller: DeviceName, scope: _Scope) -> None:
        for node in nodes:
            if node in scope.nodes:
                continue
            requested = self._inherit(caller, node.requested)
            if self.expands(node):
                self._expand(node, requested, scope)
                continue
            standalone = not (node.inputs or node.control_inputs or set(node.colocated_with) - {node})
            if standalone and scope is self.top:
                copied = node
            else:
                copied = copy_of(node)
                copied.requested, copied.attrs = requested, {"origin": node} | node.attrs
                self._unwired.append((copied, node, scope))
            scope.nodes[node] = copied
            self._made.append(copied)

    def finish(self) -> list[Node]:
        """Wires the copies up, last of all because an input or an anchor may come later in its graph."""
        for copied, node, scope in self._unwired:
            copied.inputs = [scope.output(output) for output in node.inputs]
            copied.control_inputs = tuple(scope.nodes.get(source, source) for source in node.control_inputs)
            copied.colocated_with = self._anchors(node, scope)
        return self._made

    def _anchors(self, node: Node, scope: _Scope) -> tuple[Node, ...]:
        return tuple(scope.nodes.get(a) or self.top.nodes.get(a, a) for a in node.colocated_with)

    def _inherit(self, caller: DeviceName, own: DeviceName) -> DeviceName:
        """An unpinned op takes its caller's device. A pinned one may take only the task."""
        if caller == UNSET or own == UNSET or self._rules.inlined_ops_inherit_whole_device:
            return own if caller == UNSET else caller.overlay(own)
        pinned = names.address(caller).overlay(own)
        return names.either(pinned, caller) if names.may_equal(own, UNSET) else pinned

    def _add(
        self, call: Node, op: str, inputs: Sequence[Output], device: DeviceName, anchors: Sequence[Node] = ()
    ) -> Node:
        """Adds plumbing that passes its first input on."""
        node = Node(
            call.name,
            op,
            call.stack,
            list(inputs),
            (inputs[0].dtype,) if inputs else (),
            ops.EVERY_KERNEL,
            device,
            colocated_with=tuple(anchors),
            device_scope=call.device_scope,
            colocation_scopes=call.colocation_scopes,
            attrs={"origin": call},
            internal=True,
        )
        self._made.append(node)
        return node

    def _follow(self, call: Node, op: str, source: Output, *, pinned: bool, colocated: bool) -> Output:
        """Adds plumbing that takes its device from `source` and not from the call."""
        device = source.node.requested if pinned else UNSET
        node = self._add(call, op, [source], device, [source.node] if colocated else [])
        node.device_scope, node.colocation_scopes = source.node.device_scope if pinned else None, ()
        return Output(node)

    def _expand(self, call: Node, device: DeviceName, scope: _Scope) -> None:
        inputs = [scope.output(output) for output in call.inputs]
        if call.op in ops.CALLS:
            results = self._call(call, call.functions[0], inputs, device)
        elif call.op in ops.BRANCHES:
            results = self._branch(call, inputs[1:], device, self._anchors(call, scope))
        else:
            results = self._loop(call, inputs, device)
        scope.results.update((Output(call, position), result) for position, result in enumerate(results))
        # The call itself remains, without its colocation, for control edges to wait on.
        remains = scope.nodes[call] = self._add(call, "NoOp", [], device)
        remains.malformed, remains.internal = call.malformed, call.internal

    def _call(self, call: Node, body: Function, inputs: Sequence[Output], device: DeviceName) -> list[Output]:
        scope = _Scope()
        colocated = self._rules.colocates_inlined_plumbing
        for argument, given in zip(body.arguments, inputs, strict=True):
            scope.nodes[argument] = self._follow(
                call, "Identity", given, pinned=True, colocated=colocated
            ).node
        self._active.append(body)
        self.copy(body.nodes, device, scope)
        self._active.pop()
        return [
            self._follow(call, "Identity", scope.output(result), pinned=False, colocated=colocated)
            for result in body.results
        ]

    def _branch(
        self, call: Node, inputs: Sequence[Output], device: DeviceName, anchors: Sequence[Node]
    ) -> list[Output]:
        if not self._rules.colocates_inlined_plumbing:
            anchors = ()
            switches = [Output(self._add(call, "Switch", [given], device)) for given in inputs]
        else:
            switches = [self._follow(call, "Switch", given, pinned=True, colocated=True) for given in inputs]
        arms = [self._call(call, body, switches, device) for body in call.functions]
        return [
            Output(self._add(call, "Merge", results, device, anchors)) for results in zip(*arms, strict=True)
        ]

    def _loop(self, call: Node, inputs: Sequence[Output], device: DeviceName) -> list[Output]:
        condition, body = call.functions
        entered = [self._follow(call, "Enter", given, pinned=True, colocated=False) for given in inputs]
        self._call(call, condition, entered, device)
        results = self._call(call, body, entered, device)
        exits = []
        for given, entry, result in zip(inputs, entered, results, strict=True):
            # A resource is the same on every turn, so what leaves the loop is what entered it.
            if given.dtype == "resource":
                exits.append(given)
            else:
                exits.append(Output(self._add(call, "Exit", [result], entry.node.requested)))
        return exits
