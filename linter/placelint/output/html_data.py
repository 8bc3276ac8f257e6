"""What the page shows, as plain data. Ops, lanes, lines and steps refer to each other by index."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from typing import Generic, TypeVar

from placelint.graph.devices import UNSET, DeviceName
from placelint.graph.nodes import Node
from placelint.output.reasons import ReasonStep, explain
from placelint.output.survey import KINDS, PlacedGraph, PlacedOp, Survey, in_order, prominence
from placelint.placement import ops
from placelint.placement.groups import Group
from placelint.project.schedule.placing import Placed
from placelint.source import Site

_MOST_EXPLAINED = 6000
_T = TypeVar("_T", bound=Hashable)


class _Numbering(dict[_T, int], Generic[_T]):
    """Numbers each distinct key as it is first looked up."""

    def __missing__(self, key: _T) -> int:
        return self.setdefault(key, len(self))


def page_data(placed: Placed) -> dict[str, object]:
    return _Page(Survey(placed)).data()


class _Page:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._lines: _Numbering[tuple[str, int]] = _Numbering()
        self._steps: _Numbering[tuple[str, int | None]] = _Numbering()
        every = (op for graph in survey.graphs for op in graph.ops)
        self._explained = set(
            sorted(every, key=lambda op: prominence(op.node), reverse=True)[:_MOST_EXPLAINED]
        )

    def data(self) -> dict[str, object]:
        survey, sources = self._survey, self._survey.placed.sources
        graphs = [self._graph(graph) for graph in survey.graphs]
        notes = list(self._notes())
        files: _Numbering[str] = _Numbering()
        lines = [[files[path], line, str(sources.place(path, line))] for path, line in self._lines]
        return {
            "tensorflow": survey.trace.version,
            "hardware": survey.trace.hardware and str(survey.trace.hardware),
            "notes": notes,
            "graphs": graphs,
            "steps": list(self._steps),
            "lines": lines,
            "files": [self._file(path) for path in files],
        }

    def _line(self, site: Site) -> int:
        return self._lines[site.source.path, site.line]

    def _notes(self) -> Iterator[tuple[str, int]]:
        for path, line, reason in self._survey.placed.incomplete:
            yield f"Not fully analysed: {reason}", self._lines[path, line]
        for rejection in dict.fromkeys(each.stack.site for each in self._survey.trace.rejections):
            yield "TensorFlow refuses this call; `placelint check` says why.", self._line(rejection)

    def _file(self, path: str) -> list[tuple[int, str]]:
        """Each line's text, with the number that the user knows it by."""
        document = self._survey.placed.sources.document(path)
        numbers = range(1, document.source.text.rstrip("\n").count("\n") + 2)
        return [(document.cell_and_line(line)[1], document.line_text(line)) for line in numbers]

    def _graph(self, graph: PlacedGraph) -> dict[str, object]:
        index = {op: number for number, op in enumerate(graph.ops)}

        def numbers(nodes: Iterable[Node]) -> list[int]:
            return list(dict.fromkeys(index[graph.op_of[node]] for node in nodes if node in graph.op_of))

        homes = [self._home(op) for op in graph.ops]
        lanes = {device: number for number, device in enumerate(in_order(filter(None, homes)))}
        groups: dict[Group, list[int]] = {}
        for op in graph.ops:
            groups.setdefault(self._survey.workings(op).group(op.node), []).append(index[op])
        described = [
            {
                **self._op(op),
                "lane": len(lanes) if home is None else lanes[home],
                "inputs": numbers(given.node for given in op.node.inputs),
                "after": numbers(op.node.control_inputs),
            }
            for op, home in zip(graph.ops, homes, strict=True)
        ]
        conflicts = [
            {
                "kind": conflict.kind,
                "op": subject[0],
                "ties": [pair for tie in conflict.chain if len(pair := numbers(tie[:2])) == 2],
            }
            for conflict in graph.conflicts
            if (subject := numbers([conflict.culprit or conflict.node, conflict.node]))
        ]
        return {
            "kind": KINDS[graph.kind],
            "lanes": [device.short for device in lanes] + ["No known device"] * (None in homes),
            "devices": len(lanes),
            "ops": described,
            "groups": [members for members in groups.values() if len(members) > 1],
            "conflicts": list({conflict["op"]: conflict for conflict in conflicts}.values()),
        }

    def _home(self, op: PlacedOp) -> DeviceName | None:
        """An op that fails goes where it asks to, so that a conflict shows between two lanes."""
        if self._survey.conflict(op) is None:
            return op.device or self._survey.assumed_device(op)
        wanted = op.execution.assigned.get(op.node, op.node.requested)
        if wanted == UNSET:
            wanted = self._survey.workings(op).group(op.node).constraint.requested
        if wanted == UNSET or not wanted.is_known:
            return None
        return next(filter(wanted.matches, op.execution.devices.devices), wanted)

    def _op(self, op: PlacedOp) -> dict[str, object]:
        node = op.node
        flags = {
            "fails": self._survey.conflict(op) is not None,
            "resource": ops.makes_resource(node),
        }
        described: dict[str, object] = {"name": op.name, "op": node.op, "line": self._line(node.stack.site)}
        described["prominence"] = sum(is_so << place for place, is_so in enumerate(prominence(node)[::-1]))
        if op in self._explained or flags["fails"]:
            title, steps = explain(self._survey, op)
            described["why"] = [self._step(step) for step in (ReasonStep(title), *steps)]
        return described | {flag: 1 for flag, is_set in flags.items() if is_set}

    def _step(self, step: ReasonStep) -> int:
        return self._steps[step.text, None if step.site is None else self._line(step.site)]
