"""Which ops of a traced function are left once TensorFlow has inlined calls, pruned and folded constants."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from typing import Final

from placelint.graph.nodes import Function, Node, Output
from placelint.interpreter.modelling import current
from placelint.placement.ops import BRANCHES, CALLS, LOOPS
from placelint.tensorflow.runtime.graph_builder import OPAQUE
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.unseen_code import Contact, UnseenCodeNotes

COMPILED: Final = "_XlaMustCompile"
# Their results depend only on shapes, which are known by the time that a function runs.
_READ_ONLY_SHAPES = frozenset({"Shape", "ShapeN", "Size", "Rank", "ZerosLike", "OnesLike", "VariableShape"})
_READS = frozenset({"ReadVariableOp", "ResourceGather", "ResourceGatherNd"})
# Nothing waits for these, so one whose result is unused may be dropped from a nested function.
_UNORDERED = ("Random", "Multinomial", "TruncatedNormal", "ParameterizedTruncatedNormal", "CudnnRNN")
# An op is folded only if the shape of its result is known first. An inlined function's ops skip that test.
_SHAPED_BY_VALUES = (
    *("Segment", "SparseSegment", "UniqueWithCounts"),
    *("StringSplit", "RaggedRange", "PyFuncStateless"),
)
_MOST_EXPANDED = 200_000


class Certainty(IntEnum):
    """How sure it is that a value is needed, or that it is no constant."""

    NO = 0
    MAYBE = 1
    SURELY = 2


def survivors(body: Function, *, is_compiled: bool) -> dict[Node, Certainty]:
    """The ops of a function, and of those that it calls, that XLA is given or that a plain call runs.

    XLA takes both branches of a `cond`. A plain call runs one, and leaves compiled functions whole.
    """
    if is_compiled and runtime().behaviour.xla_checks_ops_as_traced:
        return dict.fromkeys(every_op(body), Certainty.SURELY)
    return _Pruner(is_compiled).prune(body)


def _edges(node: Node) -> Iterator[tuple[Output, Certainty]]:
    """The values that an op reads."""
    if node.op not in _READ_ONLY_SHAPES and "is_shape" not in node.attrs:
        sure = Certainty.MAYBE if node.op == OPAQUE else Certainty.SURELY
        yield from ((given, sure) for given in node.inputs)
        yield from ((given, Certainty.SURELY) for given in node.attrs.get("reads", ()))
        for key in ("sources", "may_read"):
            yield from ((given, Certainty.MAYBE) for given in node.attrs.get(key, ()))


def _folding_fails(body: Function) -> bool:
    """TensorFlow folds all constants in one run, which fails if a result needs a constant branch or loop."""
    constants = _constants(body, frozenset(), {})
    spoilt: set[Node] = set()
    for node in body.nodes:
        if node.op in BRANCHES | LOOPS and all(_is_among(given, constants) for given in node.inputs):
            inside = (inner for each in node.functions for inner in every_op(each))
            if not any(inner.stateful and not inner.functions for inner in inside):
                spoilt.add(node)
        elif node.op not in CALLS and any(
            given.node in spoilt for given, sure in _edges(node) if sure is Certainty.SURELY
        ):
            spoilt.add(node)
    return any(result.node in spoilt for result in body.results)


def _constants(
    body: Function, arguments: frozenset[Node], known: dict[tuple[Function, frozenset[Node]], set[Node]]
) -> set[Node]:
    """The ops that surely depend on nothing but constants, given the arguments that are constant."""
    if (body, arguments) in known:
        return known[body, arguments]
    found = known[body, arguments] = set(arguments)
    for node in body.nodes:
        if node.op in CALLS and node.functions:
            callee = node.functions[0]
            pairs = zip(callee.arguments, node.inputs, strict=False)
            inside = _constants(callee, frozenset(a for a, given in pairs if _is_among(given, found)), known)
            if all(_is_among(result, inside) for result in callee.results):
                found.add(node)
        elif not (
            node.stateful
            or node.functions
            or node.op in ("_Arg", OPAQUE)
            or node.op.startswith(_SHAPED_BY_VALUES)
        ) and all(_is_among(given, found) for given, _ in _edges(node)):
            found.add(node)
    return found


def _is_among(value: Output, constants: set[Node]) -> bool:
    return value.node in constants or value.node.op == "Const"


def _passes_through(body: Function, position: int) -> bool:
    if position >= len(body.results):
        return True
    node = body.results[position].node
    while node.op == "Identity" and node.inputs:
        node = node.inputs[0].node
    return node is body.arguments[position]


class _Expansion:
    """One use of a function. A function that is called twice may get a constant only once."""

    def __init__(self, body: Function, call: Node | None, outer: _Expansion | None) -> None:
        self.body, self.call, self.outer = body, call, outer
        given = [] if call is None else call.inputs[call.op in BRANCHES :]
        self.given = dict(zip(body.arguments, given, strict=False))
        self.is_inlined = call is not None and call.op in CALLS
        self.inner: dict[Node, list[_Expansion]] = {}
        self.varying: dict[Node, Certainty] = {}
        self.effects: list[Node] = []  # The ops that are kept though nothing uses them.
        self.needed: dict[tuple[Node, int | None], Certainty] = {}

    def varies(self, output: Output) -> Certainty:
        node = output.node
        if node.op in CALLS and node in self.inner:
            (callee,) = self.inner[node]
            varies = callee.varies(callee.body.results[output.position])
            # Shape inference stops at a call, so what follows one may not be folded.
            return varies if self.is_inlined else max(varies, Certainty.MAYBE)
        return self.varying.get(node, Certainty.NO if node.op == "Const" else Certainty.MAYBE)


class _Pruner:
    """A forward pass finds what is constant, and a backward pass what is needed."""

    def __init__(self, is_compiled: bool) -> None:
        self._is_compiled = is_compiled
        self._keeps_unused = is_compiled and runtime().behaviour.xla_gets_unused_ops
        self._folds = True
        self._expanded = 0
        self._pending: list[tuple[_Expansion, Node, int | None, Certainty]] = []
        self._stateful: dict[Function, bool] = {}
        self._kept: dict[Node, Certainty] = {}

    def prune(self, body: Function) -> dict[Node, Certainty]:
        self._folds = not (self._is_compiled and _folding_fails(body))
        self._need_all(self._expand(body, None, None), Certainty.SURELY)
        while self._pending:
            self._visit(*self._pending.pop())
        current().spend(self._expanded // 8)
        return self._kept

    def _expand(self, body: Function, call: Node | None, outer: _Expansion | None) -> _Expansion:
        here = _Expansion(body, call, outer)
        self._expanded += len(body.nodes)
        for position, argument in enumerate(body.arguments):
            if (
                call is None
                or outer is None
                or argument not in here.given
                or (call.op in LOOPS and not _passes_through(call.functions[-1], position))
            ):
                here.varying[argument] = Certainty.SURELY
            else:
                here.varying[argument] = outer.varies(here.given[argument])
        for node in body.nodes:
            if node.op != "_Arg":
                self._add(node, here)
        return here

    def _add(self, node: Node, here: _Expansion) -> None:
        inputs = [here.varies(given) for given, _ in _edges(node)]
        varies = max(inputs, default=Certainty.NO)
        if node.op == OPAQUE:
            varies = max(varies, Certainty.SURELY if node.attrs.get("varies") else Certainty.MAYBE)
        elif node.op in CALLS | BRANCHES | LOOPS:
            varies = max(varies, Certainty.MAYBE)
            if self._expanded > _MOST_EXPANDED:
                current().hit_limit(f"a function expands to more than {_MOST_EXPANDED} ops")
            elif self._is_compiled or not node.attrs.get(COMPILED):
                here.inner[node] = [self._expand(each, node, here) for each in node.functions]
            if self._has_effects(node):
                here.effects.append(node)
        elif node.stateful:
            varies = Certainty.SURELY
            if node.op not in _READS and (here.outer is None or not node.op.startswith(_UNORDERED)):
                here.effects.append(node)
        elif self._is_left_unfolded(node, here):
            varies = Certainty.SURELY
        elif not here.is_inlined and node.op == "RaggedTensorToTensor":  # Its shape may be given.
            varies = max(varies, Certainty.MAYBE)
        here.varying[node] = varies

    def _is_left_unfolded(self, node: Node, here: _Expansion) -> bool:
        if here.outer is None and not self._folds:
            return node.op != "Const"
        return not here.is_inlined and node.op.startswith(_SHAPED_BY_VALUES)

    def _is_stateful(self, body: Function) -> bool:
        """Even reading a variable keeps the branch, the loop or the call that does it."""
        if body not in self._stateful:
            self._stateful[body] = any(map(self._has_effects, body.nodes))
        return self._stateful[body]

    def _has_effects(self, node: Node) -> bool:
        """A recorded branch, such as an assertion's, comes with no bodies."""
        return any(map(self._is_stateful, node.functions)) if node.functions else node.stateful

    def _need(self, where: _Expansion, output: Output, certainty: Certainty) -> None:
        self._pending.append((where, output.node, output.position, certainty))

    def _need_all(self, where: _Expansion, certainty: Certainty) -> None:
        for result in where.body.results:
            self._need(where, result, certainty)
        self._need_rest(where, certainty)
        if self._keeps_unused:
            self._need_unused(where, certainty)

    def _need_unused(self, where: _Expansion, certainty: Certainty) -> None:
        """An op with no reader is kept, unless it is a call. Nor are constants folded for such an op."""
        body = where.body
        read = {result.node for result in (*body.results, *body.possible_results)}
        feeds_live_op = set(read)
        notes = runtime().state(UnseenCodeNotes).values()
        may_be_read_unseen = any(Contact.TENSOR | Contact.TRACING in note.contact for note in notes)
        for node in reversed(body.nodes):
            sources = [given.node for given, _ in _edges(node)]
            is_call = node.op in CALLS
            if node not in feeds_live_op and not is_call and where.varying.get(node) is Certainty.NO:
                where.varying[node] = Certainty.MAYBE if may_be_read_unseen else Certainty.SURELY
            else:
                feeds_live_op.update(sources)
            if node not in read and not is_call:
                self._pending.append((where, node, None, certainty))
            read.update(sources)

    def _need_rest(self, where: _Expansion, certainty: Certainty) -> None:
        self._pending += [(where, node, None, certainty) for node in where.effects]
        for result in where.body.possible_results:
            self._need(where, result, min(certainty, Certainty.MAYBE))

    def _visit(self, where: _Expansion, node: Node, position: int | None, certainty: Certainty) -> None:
        is_inlined = node.op in CALLS and node in where.inner
        key = (node, position if is_inlined else None)
        if certainty <= where.needed.get(key, Certainty.NO) or node not in where.varying:
            return
        where.needed[key] = certainty
        if node.op == "_Arg":
            if where.outer is not None and node in where.given:
                self._need(where.outer, where.given[node], certainty)
            return
        if is_inlined:
            (callee,) = where.inner[node]
            if position is None:
                self._need_rest(callee, certainty)
            else:
                self._need(callee, callee.body.results[position], certainty)
                self._pending.append((where, node, None, certainty))
            return
        is_never_folded = not self._is_compiled or node.functions
        kept = certainty if is_never_folded else min(certainty, where.varying[node])
        if kept is Certainty.NO:
            return
        self._kept[node] = max(kept, self._kept.get(node, Certainty.NO))
        for given, sure in _edges(node):
            self._need(where, given, min(certainty, sure))
        self._pending += [(where, waited, None, certainty) for waited in node.control_inputs]
        may_be_skipped = node.op in BRANCHES and not self._is_compiled
        for inner in where.inner.get(node, ()):
            self._need_all(inner, min(certainty, Certainty.MAYBE) if may_be_skipped else certainty)


def every_op(body: Function) -> Iterator[Node]:
    """The ops of a function and of all that it calls, each once, in the order in which they were made."""
    seen = {body}

    def walk(function: Function) -> Iterator[Node]:
        for node in function.nodes:
            yield node
            for inner in node.functions if node.op in CALLS | BRANCHES | LOOPS else ():
                if inner not in seen:
                    seen.add(inner)
                    yield from walk(inner)

    return walk(body)
