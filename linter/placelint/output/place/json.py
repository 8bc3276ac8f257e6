"""The answers of `place --show` and its filters, for scripts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence

from placelint.graph.devices import DeviceName
from placelint.output.json import dumps
from placelint.output.place.answers import Answers, GraphAnswers
from placelint.output.place.transfers import Transfer
from placelint.output.survey import PlacedOp, in_order, name_of
from placelint.source import HOLE, Site
from placelint.trace import Reduction

_Object = dict[str, object]


def render(answers: Answers, topics: Collection[str]) -> str:
    return dumps(_Json(answers, topics or ["ops"]).document())


class _Json:
    def __init__(self, answers: Answers, topics: Collection[str]) -> None:
        self._answers, self._topics = answers, topics
        self._survey = answers.overview.survey

    def document(self) -> _Object:
        document: _Object = {
            "version": 1,
            "assumes_hardware": self._survey.trace.hardware is None,
            "graphs": [self._graph(graph) for graph in self._answers.graphs],
        }
        if "variables" in self._topics:
            document["variables"] = [
                {
                    "name": variable.name,
                    "dtype": variable.dtype,
                    "devices": [_name(self._survey.device(copy)) for copy in variable.copies],
                    **self._at(variable.copies[0].node.stack.site),
                }
                for variable in self._answers.variables
            ]
        omissions = self._survey.placed.incomplete
        document["incomplete"] = [{**self._line(path, line), "reason": why} for path, line, why in omissions]
        return document

    def _line(self, path: str, line: int) -> _Object:
        place = self._survey.placed.sources.place(path, line)
        return {field: value for field, value in place._asdict().items() if value is not None}

    def _at(self, site: Site) -> _Object:
        return self._line(site.source.path, site.line)

    def _graph(self, answers: GraphAnswers) -> _Object:
        graph = answers.graph
        described = {"number": graph.number, "name": graph.name, "kind": graph.kind, **self._at(graph.site)}
        described["fails"] = self._answers.overview.fails(graph)
        if "summary" in self._topics:
            described["summary"] = [
                {"function": function.name, **self._at(line.site), **self._counts(line.ops)}
                for function in answers.functions
                for line in function.lines
            ]
        if "ops" in self._topics:
            described["ops"] = [self._op(op) for op in answers.ops]
        if "fallbacks" in self._topics:
            described["fallbacks"] = [
                {**self._op(op), "reason": each.reason} for each in answers.fallbacks for op in each.ops
            ]
        if "transfers" in self._topics:
            described["steps"] = [
                {
                    "run": step.site and self._at(step.site),
                    "tensors": list(map(self._transfer, tensors)),
                    "control_edges": list(map(self._transfer, control_edges)),
                    "unknown_ops": unknown_ops,
                }
                for step, tensors, control_edges, unknown_ops in answers.traffic
            ]
            described["reductions"] = list(map(self._reduction, answers.reductions))
        return described

    def _counts(self, ops: Sequence[PlacedOp]) -> _Object:
        counts = Counter(map(self._survey.device, ops))
        devices = {str(device): counts[device] for device in in_order(filter(None, counts))}
        return {"ops": len(ops), "devices": devices}

    def _op(self, op: PlacedOp) -> _Object:
        node = op.node
        return {
            "name": op.name,
            "op": node.op,
            "requested": (node.malformed or str(node.requested)).replace(HOLE, "?"),
            "device": _name(self._survey.device(op)),
            **self._at(node.stack.site),
            "compiled": op.compiled_call is not None,
        }

    def _transfer(self, transfer: Transfer) -> _Object:
        return {
            "name": transfer.name,
            "from": str(transfer.sender),
            "to": str(transfer.receiver),
            "users": [user.name for user in transfer.users],
            **self._at(transfer.source.node.stack.site),
        }

    def _reduction(self, reduction: Reduction) -> _Object:
        return {
            "kind": reduction.kind,
            "name": reduction.subject and name_of(reduction.subject),
            "gradient": reduction.is_gradient,
            "from": list(map(str, reduction.replicas)),
            "to": list(map(str, reduction.destinations)),
            "spans_workers": reduction.spans_workers,
            **self._at(reduction.stack.site),
        }


def _name(device: DeviceName | None) -> str | None:
    return None if device is None else str(device)
