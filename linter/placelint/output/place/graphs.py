"""A program's graphs as a person knows them: named, with their compiled bodies and their steps."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from placelint.analysis.blind_spot_wording import callee_at
from placelint.graph.nodes import Function, Node, Output
from placelint.graph.walks import needed_by
from placelint.output.place.functions import FunctionNames
from placelint.output.survey import KINDS, PlacedGraph, PlacedOp, Survey
from placelint.placement.results import Conflict
from placelint.project.schedule.placing import Placed
from placelint.source import Site, Stack
from placelint.trace import Reduction, SessionRun

_GRADIENT = re.compile(r"(^|/)(gradients(_\d+)?|gradient_tape|[^/]*_grad(_\d+)?)/|(^|/)grad_ys(_\d+)?$")


class Step(NamedTuple):
    """What runs together: a whole graph, or the part that the session runs on one line need."""

    site: Site | None  # None for a whole graph.
    ops: Sequence[PlacedOp]


@dataclass(eq=False)
class NamedGraph:
    number: int
    kind: str  # One of `KINDS`, or "compiled" for a body that eager code calls.
    site: Site  # The line that runs it, or the first that it stands for.
    ops: list[PlacedOp]
    placed: PlacedGraph | None  # None for a compiled body.
    name: str = ""  # Of the function that it is, or that the site is in.
    runs: list[SessionRun] = field(default_factory=list)
    reductions: list[Reduction] = field(default_factory=list)

    @property
    def conflicts(self) -> list[Conflict]:
        return self.placed.conflicts if self.placed else []

    @property
    def description(self) -> str:
        if self.kind not in ("function", "compiled"):
            return KINDS[self.kind]
        caller = callee_at(self.site)
        is_indirect = caller and caller.rpartition(".")[2] != self.name
        text = KINDS["function"] + (f" that {caller} calls" if is_indirect else "")
        is_compiled = [op.compiled_call is not None for op in self.ops if op.node.op != "_Arg"]
        if self.kind == "compiled" or any(is_compiled):
            calls = {op.compiled_call for op in self.ops} - {None}
            is_whole = is_compiled.count(False) <= len(calls)
            text += ", compiled by XLA" if is_whole else ", partly compiled by XLA"
        return text

    @cached_property
    def steps(self) -> list[Step]:
        """Those that train come first, then the larger ones, and the whole graph last."""
        copies: dict[Node, list[Node]] = {}
        for op in self.ops if self.runs else ():
            copies.setdefault(original(op.node), []).append(op.node)
        needed: dict[Site, set[Node]] = {}
        for run in dict.fromkeys(self.runs):
            needed.setdefault(run.stack.site, set()).update(_needed(run, copies))
        steps = [
            Step(site, [op for op in self.ops if (op.compiled_call or op).node in nodes])
            for site, nodes in needed.items()
        ]
        steps.sort(key=lambda step: (not any(map(is_gradient, step.ops)), -len(step.ops)))
        return [step for step in steps if step.ops] + [Step(None, self.ops)]


def is_gradient(op: PlacedOp) -> bool:
    return _GRADIENT.search(op.name) is not None


def original(node: Node) -> Node:
    """The op that inlining copied, or the call that the op is plumbing for."""
    made: Node = node.attrs.get("origin", node)
    return made


def tensors_read(node: Node) -> list[Output]:
    """A gradient also reads values of the forward pass, which its model keeps apart from its inputs."""
    return [*node.inputs, *node.attrs.get("reads", ())]


def _needed(run: SessionRun, copies: dict[Node, list[Node]]) -> set[Node]:
    """An op that comes from code that was not followed is taken to need all that the code was given."""

    def needs(node: Node) -> list[Node]:
        unseen = (given for key in ("sources", "may_read") for given in node.attrs.get(key, ()))
        read = (*tensors_read(node), *unseen)
        sources = (source for source, position in read if Output(original(source), position) not in run.fed)
        return [*sources, *node.control_inputs, *copies.get(node, ())]

    return needed_by(run.fetched, needs)


class Overview:
    """The graphs have the numbers that `dump` gives them. Bodies that eager code compiles follow."""

    def __init__(self, placed: Placed) -> None:
        self.survey = Survey(placed)
        self.sources = placed.sources
        self.functions = FunctionNames(placed.sources)
        graphs = self.survey.graphs
        self.graphs = [self._named(number, graph) for number, graph in enumerate(graphs, 1)]
        self._add_compiled_bodies()
        self._add_runs_and_reductions()
        for graph in self.graphs:
            if graph.runs:
                graph.site = graph.steps[0].site or graph.site
            graph.name = graph.name or self.functions.at(graph.site)

    def place(self, site: Site) -> str:
        return str(self.sources.place(site.source.path, site.line))

    def code(self, site: Site) -> str:
        return self.sources.line_text(site.source.path, site.line).strip()

    def title(self, graph: NamedGraph) -> str:
        return f"{graph.name} at {self.place(graph.site)} ({graph.description})"

    def fails(self, graph: NamedGraph) -> bool:
        return bool(graph.conflicts) or any(map(self.survey.refusal, graph.ops))

    def _named(self, number: int, graph: PlacedGraph) -> NamedGraph:
        first, last = graph.executions[0], graph.executions[-1]
        named = NamedGraph(number, graph.kind, first.stack.site, list(graph.ops), graph)
        if first.call is not None:
            named.name, named.site = first.call.functions[0].name, first.call.stack.site
        elif graph.kind == "eager" and last.nodes:
            named.site = _parting(first.stack, last.nodes[-1].stack)
        elif graph.kind == "unrun" and graph.ops:
            named.site = _parting(graph.ops[-1].node.stack, graph.ops[0].node.stack)
        return named

    def _add_compiled_bodies(self) -> None:
        bodies = self.survey.compiled_bodies
        by_call: dict[tuple[str, Stack], NamedGraph] = {}  # The replicas of one call make one graph.
        for graph in list(self.graphs):
            if graph.kind != "eager":
                graph.ops = [each for op in graph.ops for each in (op, *bodies.get(op, ()))]
                continue
            for call in filter(bodies.__contains__, graph.ops):
                name, stack = call.node.functions[0].name, call.node.stack
                if (name, stack) not in by_call:
                    number = len(self.graphs) + 1
                    by_call[name, stack] = NamedGraph(number, "compiled", stack.site, [], None, name)
                    self.graphs.append(by_call[name, stack])
                by_call[name, stack].ops += [call, *bodies[call]]

    def _add_runs_and_reductions(self) -> None:
        trace = self.survey.trace
        for graph in self.graphs if trace.session_runs or trace.reductions else ():
            nodes = set(_nodes_of(graph))
            if graph.kind == "session":
                graph.runs = [run for run in trace.session_runs if not nodes.isdisjoint(run.fetched)]
            graph.reductions = [each for each in trace.reductions if each.after in nodes]


def _parting(stack: Stack, other: Stack) -> Site:
    """The site of `stack` in the innermost function that also leads to `other`."""
    pairs = zip(reversed(list(stack.sites())), reversed(list(other.sites())), strict=False)
    return next((own for own, theirs in pairs if own != theirs), stack.site)


def _nodes_of(graph: NamedGraph) -> Iterator[Node]:
    """As the models made them: before any inlining, and with those that are not shown."""
    if graph.placed is None:
        yield from _bodies(op.node.functions[0] for op in graph.ops if op.compiled_call is None)
    elif (call := graph.placed.executions[0].call) is not None:
        yield from _bodies(call.functions)
    else:
        for execution in graph.placed.executions:
            yield from map(original, execution.placement.devices)


def _bodies(functions: Iterable[Function]) -> Iterator[Node]:
    pending = list(functions)
    seen = set(pending)
    while pending:
        for node in pending.pop().nodes:
            yield node
            pending += [inner for inner in node.functions if inner not in seen]
            seen.update(node.functions)
