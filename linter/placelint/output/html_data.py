"""What the page shows, as plain data. Graphs, ops, lanes, lines and reasons refer to each other by index."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from placelint.graph.devices import UNSET, DeviceName, parse_python
from placelint.graph.nodes import Node
from placelint.messages.findings import Finding
from placelint.output.html_findings import PageFindings
from placelint.output.html_sources import Numbering, PageLines, shown
from placelint.output.place.answers import Answers, GraphAnswers
from placelint.output.place.columns import devices_of
from placelint.output.place.filters import Filters
from placelint.output.place.graphs import Overview, is_gradient
from placelint.output.place.transfers import Transfer, alike_reductions, describe_reductions, subject_of
from placelint.output.place.variables import Variable
from placelint.output.python_names import python_names
from placelint.output.reasons import ReasonStep, explain
from placelint.output.survey import PlacedOp, device_ranges, in_order, prominence
from placelint.placement import ops
from placelint.placement.groups import Group
from placelint.project.results import Result
from placelint.project.schedule.placing import Placed

_MOST_EXPLAINED = 6000
_COMPUTE_NOTHING = ops.IDENTITIES | ops.METADATA | {"ReadVariableOp"}
_Object = dict[str, object]


def page_data(placed: Placed, result: Result) -> _Object:
    return _Page(Answers(Overview(placed), Filters()), result).data()


def _tidy(absent: DeviceName) -> DeviceName:
    """`/gpu:3` and its full name are one lane."""
    return parse_python(absent.short) or absent


class _Page:
    def __init__(self, answers: Answers, result: Result) -> None:
        self._answers, self._result = answers, result
        self._overview, self._survey = answers.overview, answers.overview.survey
        self._lines = PageLines()
        self._reasons: Numbering[tuple[str, int | None]] = Numbering()
        # An op may be in several graphs, and is known by the first.
        self._positions: dict[Node, tuple[int, int]] = {}
        for number, graph in enumerate(answers.graphs):
            for index, op in enumerate(graph.ops):
                self._positions.setdefault(op.node, (number, index))
        every = (op for graph in answers.graphs for op in graph.ops)
        ranked = sorted(every, key=lambda op: prominence(op.node), reverse=True)
        self._explained = set(ranked[:_MOST_EXPLAINED])

    def data(self) -> _Object:
        trace, result = self._survey.trace, self._result
        omissions = sorted({*self._survey.placed.incomplete, *result.coverage.incomplete})
        return {
            "tensorflow": trace.version,
            "hardware": trace.hardware and str(trace.hardware),
            "incomplete": [(shown(reason), self._lines[path, line]) for path, line, reason in omissions],
            **PageFindings(result, self._lines).data(dict(self._ops_of(result.findings))),
            "graphs": [self._graph(graph) for graph in self._answers.graphs],
            "variables": [self._variable(variable) for variable in self._answers.variables],
            "reasons": list(self._reasons),
            **self._lines.data(self._survey.placed.sources),
        }

    def _ops_of(self, findings: Sequence[Finding]) -> Iterator[tuple[Finding, tuple[int, int]]]:
        """For each finding, the op on its lines that shows it best: one that fails, if there is any."""
        best: dict[tuple[str, int], tuple[tuple[bool, ...], tuple[int, int]]] = {}
        for number, graph in enumerate(self._answers.graphs if findings else ()):
            culprits = {conflict.culprit or conflict.node for conflict in graph.graph.conflicts}
            for index, op in enumerate(graph.ops):
                fails, node = self._survey.fails(op), op.node
                sites = [*node.stack.sites()] if fails else [node.stack.site]
                sites += [node.device_scope.stack.site] if node.device_scope else []
                rank = fails, node in culprits, graph.graph.kind == "compiled", *prominence(node)
                for site in sites:
                    line = site.source.path, site.line
                    if line not in best or best[line][0] < rank:
                        best[line] = rank, (number, index)
        for finding in findings:
            lines = ((span.path, span.line) for span in (finding.span, *finding.related))
            if found := [best[line] for line in lines if line in best]:
                yield finding, max(found, key=lambda each: each[0][:2])[1]

    def _variable(self, variable: Variable) -> _Object:
        copies, first = variable.copies, variable.copies[0]
        asked = first.node.requested
        absent = device_ranges(filter(None, map(self._absent_device, copies)))
        is_elsewhere = asked.is_known and asked != UNSET
        if device := self._survey.device(first):
            is_elsewhere = is_elsewhere and not asked.matches(device)
        return {
            "name": shown(variable.name),
            "dtype": variable.dtype or "?",
            "devices": devices_of(self._survey, copies),
            "fails": any(map(self._survey.fails, copies)),
            "asked": f"{', '.join(absent)}, which is absent" if absent else asked.short * is_elsewhere,
            "line": self._lines.at(first.node.stack.site),
            "op": self._positions.get(first.node),
        }

    def _graph(self, answers: GraphAnswers) -> _Object:
        graph, survey = answers.graph, self._survey
        index = {op: number for number, op in enumerate(graph.ops)}
        op_of = graph.placed.op_of if graph.placed else {}

        def numbers(some: Iterable[PlacedOp | None]) -> list[int]:
            return list(dict.fromkeys(index[op] for op in some if op in index))

        def transfer(each: Transfer) -> list[object]:
            ends = each.sender.short, each.receiver.short
            return [shown(each.name), *ends, index.get(each.source), numbers(each.users)]

        homes = [self._home(op) for op in graph.ops]
        absent: dict[DeviceName, list[int]] = {}
        groups: dict[Group, list[int]] = {}
        for op in graph.ops:
            if device := self._absent_device(op):
                absent.setdefault(device, []).append(index[op])
            if op.compiled_call is None and op.execution.kind != "eager":
                groups.setdefault(survey.workings(op).group(op.node), []).append(index[op])
        present = in_order(home for home in homes if home is not None and home not in absent)
        lanes = {device: lane for lane, device in enumerate([*present, *in_order(absent)])}
        conflicts: list[_Object] = [
            {
                "kind": conflict.kind,
                "op": subject[0],
                "ties": [p for tie in conflict.chain if len(p := numbers(map(op_of.get, tie[:2]))) == 2],
            }
            for conflict in graph.conflicts
            if (subject := numbers(map(op_of.get, [conflict.culprit or conflict.node, conflict.node])))
        ]
        conflicts += [
            {"kind": "refused", "op": index[op], "ties": []} for op in graph.ops if survey.refusal(op)
        ]
        return {
            "name": shown(graph.name),
            "line": self._lines.at(graph.site),
            "kind": graph.kind,
            "description": shown(graph.description),
            "lanes": [{"name": device.short, "askedBy": absent.get(device)} for device in lanes]
            + [{"name": "No known device"}] * (None in homes),
            "ops": [
                {**self._op(op), "lane": len(lanes) if home is None else lanes[home]}
                for op, home in zip(graph.ops, homes, strict=True)
            ],
            "functions": [
                {
                    "name": shown(function.name),
                    "rows": [
                        {"line": self._lines.at(line.site), "part": shown(part), "ops": numbers(made)}
                        for line in function.lines
                        for part, made in (line.parts or {"": line.ops}).items()
                    ],
                }
                for function in answers.functions
            ],
            "groups": [members for members in groups.values() if len(members) > 1],
            "conflicts": list({conflict["op"]: conflict for conflict in conflicts}.values()),
            "fallbacks": [
                {"line": self._lines.at(each.site), "reason": shown(each.reason), "ops": numbers(each.ops)}
                for each in answers.fallbacks
            ],
            "steps": [
                {
                    "line": step.site and self._lines.at(step.site),
                    "tensors": list(map(transfer, tensors)),
                    "controlEdges": list(map(transfer, control_edges)),
                    "unknownOps": unknown_ops,
                }
                for step, tensors, control_edges, unknown_ops in answers.traffic
            ],
            "reductions": [
                {
                    "text": describe_reductions(alike),
                    "line": self._lines.at(alike[0].stack.site),
                    "subjects": [shown(subject_of(each)) for each in alike],
                    "lanes": [
                        lane
                        for device, lane in lanes.items()
                        if any(map(device.matches, (*alike[0].replicas, *alike[0].destinations)))
                    ],
                }
                for alike in alike_reductions(graph.reductions)
            ],
        }

    def _home(self, op: PlacedOp) -> DeviceName | None:
        """An op that fails goes where it asks to, so that a conflict shows between two lanes."""
        if self._survey.conflict(op) is None:
            return self._survey.device(op)
        wanted = op.execution.assigned.get(op.node, op.node.requested)
        if wanted == UNSET:
            wanted = self._survey.workings(op).group(op.node).constraint.requested
        if wanted == UNSET or not wanted.is_known:
            return None
        return next(filter(wanted.matches, op.execution.devices.devices), _tidy(wanted))

    def _absent_device(self, op: PlacedOp) -> DeviceName | None:
        """What the op asks for, if there is no such device."""
        fails = self._survey.conflict(op) is not None
        if op.execution.has_assumed_devices and not fails:
            return None
        wanted = self._home(op) if fails else op.node.requested
        if wanted is None or op.compiled_call is not None or not wanted.is_known:
            return None
        return None if any(map(wanted.matches, op.execution.devices.devices)) else _tidy(wanted)

    def _op(self, op: PlacedOp) -> _Object:
        node = op.node
        described: _Object = {"name": shown(op.name), "op": node.op, "line": self._lines.at(node.stack.site)}
        rank = *prominence(node), node.op not in _COMPUTE_NOTHING
        described["prominence"] = sum(is_so << place for place, is_so in enumerate(rank[::-1]))
        optional = {
            "fails": int(self._survey.fails(op)),
            "resource": int(ops.makes_resource(node)),
            "gradient": int(is_gradient(op)),
            "pythonNames": python_names(node.stack),
        }
        if op in self._explained or optional["fails"]:
            title, steps = explain(self._survey, op)
            described["why"] = [self._reason(step) for step in (ReasonStep(title), *steps)]
        return described | {name: value for name, value in optional.items() if value}

    def _reason(self, step: ReasonStep) -> int:
        return self._reasons[shown(step.text), None if step.site is None else self._lines.at(step.site)]
