"""`place` for a person to read: a short account of everything, or the whole of the chosen topics."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

from placelint.output.place.answers import Answers, GraphAnswers, Traffic
from placelint.output.place.columns import clipped, devices_of, short_ranges, some_names, spread, table
from placelint.output.place.lines import FunctionOps
from placelint.output.place.transfers import Transfer, alike_reductions, describe_reductions, subject_of
from placelint.output.summary import omission_lines
from placelint.output.survey import PlacedOp, in_order
from placelint.output.terminal import Style, as_text, counted, printable
from placelint.source import HOLE

# The bounds of the short account.
_MOST_OPS = 50
_MOST_GRAPHS_DESCRIBED = 3
_MOST_GRAPHS_NAMED = 20
_MOST_LINES = 40
_MOST_FUNCTIONS = 15
_MOST_STEPS = 2
_MOST_ROWS = 8
_WIDEST_CODE = 60


def render(answers: Answers, topics: Collection[str], style: Style) -> str:
    return as_text(_Text(answers, topics, style).lines()).rstrip("\n") + "\n"


class _Text:
    def __init__(self, answers: Answers, topics: Collection[str], style: Style) -> None:
        self._answers, self._style = answers, style
        self._overview, self._survey = answers.overview, answers.overview.survey
        self._is_short = not topics
        has_few_ops = sum(len(graph.ops) for graph in answers.graphs) <= _MOST_OPS
        self._topics = topics or ["ops" if has_few_ops else "summary", "fallbacks", "transfers"]

    def lines(self) -> Iterator[str]:
        if set(self._topics) - {"variables"}:
            yield from self._graphs()
        if "variables" in self._topics and self._answers.graphs:
            yield from self._variables()
        yield from map(printable, self._remarks())
        placed = self._survey.placed
        yield from omission_lines("incomplete", placed.incomplete, placed.sources, self._style)

    def _remarks(self) -> Iterator[str]:
        answers, trace = self._answers, self._survey.trace
        if not self._overview.graphs:
            yield "Run as a program, the file makes no ops. To call one of its functions, use --entry."
        elif not answers.graphs:
            yield " ".join(["No op passes the filters.", *answers.filters.advice(self._overview)])
        if any(map(self._overview.fails, self._overview.graphs)):
            yield "Some ops cannot be placed or run; `placelint check` says why."
        elif trace.rejections or trace.wrong_contexts or any(c.refused for c in trace.compilations):
            yield "TensorFlow refuses a call; `placelint check` says why."
        if self._style.quiet or not answers.graphs:
            return
        if any(not op.device and self._survey.device(op) for graph in answers.graphs for op in graph.ops):
            yield (
                "No hardware is declared, so this assumes a GPU and every device that the program asks for. "
                "--devices names yours."
            )
        if self._is_short and "summary" in self._topics:
            yield "--show summary, ops, variables, fallbacks or transfers lists all of one."
            yield "--graph, --device, --op and --file narrow it down, and --why NAME explains one op."

    def _graphs(self) -> Iterator[str]:
        graphs = self._answers.graphs
        # An eager graph is mostly set-up, so the others come first.
        ranked = sorted(
            graphs, key=lambda g: (not self._overview.fails(g.graph), g.graph.kind == "eager", -len(g.ops))
        )
        is_cut = self._is_short and "summary" in self._topics
        described = set(ranked[: _MOST_GRAPHS_DESCRIBED if is_cut else None])
        named = set(ranked[: _MOST_GRAPHS_NAMED if is_cut else None])
        for graph in filter(described.__contains__, graphs):
            yield from (self._title(graph), *self._details(graph), "")
        if len(described) < len(graphs):
            yield from (self._title(graph) for graph in graphs if graph in named - described)
            more = f"There are {len(graphs)} graphs in all. " * (len(named) < len(graphs))
            yield from (f"{more}--graph N describes one of these.", "")

    def _title(self, answers: GraphAnswers) -> str:
        graph, count = answers.graph, counted(len(answers.graph.ops), "op")
        if len(answers.ops) < len(graph.ops):
            count = f"{len(answers.ops)} of {count}"
        title = printable(f"Graph {graph.number}: {self._overview.title(graph)}")
        devices = spread(self._survey, answers.ops)
        return f"{self._style.paint(title, 'strong')}: {count}" + printable(f"; {devices}") * bool(devices)

    def _details(self, graph: GraphAnswers) -> Iterator[str]:
        if "summary" in self._topics:
            yield from self._summary(graph.functions)
        if "ops" in self._topics:
            yield from self._ops(graph.ops)
        if "fallbacks" in self._topics:
            yield from self._fallbacks(graph)
        if "transfers" in self._topics:
            yield from self._transfers(graph)

    def _heading(self, text: str) -> str:
        return "  " + self._style.paint(printable(text), "strong")

    def _listed(self, rows: Sequence[Sequence[str]], topic: str) -> Iterator[str]:
        shown = rows[: _MOST_ROWS if self._is_short else None]
        yield from (f"  {line}" for line in table((), shown, self._style))
        if len(shown) < len(rows):
            yield f"    --show {topic} lists {len(rows) - len(shown)} more."

    def _summary(self, functions: Sequence[FunctionOps]) -> Iterator[str]:
        overview = self._overview
        lines = [line for function in functions for line in function.lines]
        size = len(functions) + len(lines)
        has_lines = not self._is_short or size <= _MOST_LINES
        has_parts = not self._is_short or size + sum(len(line.parts) for line in lines) <= _MOST_LINES
        largest = sorted(functions, key=lambda function: -len(function.ops))
        shown = functions if has_lines else largest[:_MOST_FUNCTIONS]

        def row(label: str, ops: Sequence[PlacedOp], source: str) -> tuple[str, ...]:
            return label, str(len(ops)), devices_of(self._survey, ops), source

        rows = []
        for function in shown:
            rows.append(row(function.name, function.ops, overview.place(function.lines[0].site)))
            for line in function.lines if has_lines else ():
                place = overview.sources.place(line.site.source.path, line.site.line)
                label = str(place).removeprefix(f"{place.path}:")
                rows.append(row(f"  {label}", line.ops, clipped(overview.code(line.site), _WIDEST_CODE)))
                rows += [row(f"    {name}", ops, "") for name, ops in line.parts.items() if has_parts]
        headings = "Function, line" if has_lines else "Function", "Ops", "Devices", "Source"
        yield from table(headings, rows, self._style)
        if not has_lines:
            rest = len(functions) - len(shown)
            yield f"  --show summary lists each line{f', and {rest} more functions' * bool(rest)}."

    def _ops(self, ops: Iterable[PlacedOp]) -> Iterator[str]:
        def row(op: PlacedOp) -> tuple[str, ...]:
            node = op.node
            asked = (node.malformed or node.requested.short).replace(HOLE, "?")
            if not node.malformed and not node.requested.is_known and node.requested.type in (None, "?"):
                asked = "?"
            device = devices_of(self._survey, [op])
            return op.name, node.op, asked, device, self._overview.place(node.stack.site)

        return table(("Name", "Op", "Requested", "Device", "Source"), map(row, ops), self._style)

    def _variables(self) -> Iterator[str]:
        found = self._answers.variables
        yield self._style.paint(counted(len(found), "variable"), "strong")
        rows = (
            (
                variable.name,
                variable.dtype or "?",
                devices_of(self._survey, variable.copies),
                self._overview.place(variable.copies[0].node.stack.site),
            )
            for variable in found
        )
        yield from table(("Name", "Type", "Device", "Source"), rows, self._style)
        yield ""

    def _fallbacks(self, graph: GraphAnswers) -> Iterator[str]:
        count = sum(len(fallback.ops) for fallback in graph.fallbacks)
        if count:
            yield self._heading(
                f"{counted(count, 'op')} {'falls' if count == 1 else 'fall'} back to the CPU:"
            )
        elif not self._is_short:
            yield "  No op falls back to the CPU."
        rows = [
            (
                self._overview.place(site),
                counted(len(ops), "op") if ops[1:] else clipped(ops[0].name, _WIDEST_CODE),
                f"Asks for {ops[0].node.requested.type}. {reason}" if is_against_request else reason,
            )
            for site, reason, is_against_request, ops in graph.fallbacks
        ]
        yield from self._listed(rows, "fallbacks")

    def _transfers(self, graph: GraphAnswers) -> Iterator[str]:
        *runs, whole = graph.traffic
        busy = [each for each in runs or [whole] if each.tensors or each.control_edges]
        for traffic in busy[: _MOST_STEPS if self._is_short else None]:
            yield from self._traffic(traffic)
        if self._is_short and busy[_MOST_STEPS:]:
            yield f"  --show transfers lists {counted(len(busy) - _MOST_STEPS, 'more step')}."
        if reductions := graph.reductions:
            yield self._heading(f"The strategy makes {counted(len(reductions), 'reduction')}:")
            rows = []
            for alike in alike_reductions(reductions):
                rows.append((self._overview.place(alike[0].stack.site), describe_reductions(alike)))
                rows += [("", f"  {subject_of(each)}") for each in alike if not self._is_short]
            yield from self._listed(rows, "transfers")
        elif not busy and not self._is_short:
            yield "  Nothing crosses between known devices."

    def _traffic(self, traffic: Traffic) -> Iterator[str]:
        step, tensors, control_edges, unknown_ops = traffic
        where = "Between devices"
        if step.site is not None:
            code = clipped(" ".join(step.site.text.split()), _WIDEST_CODE)
            where += f" in `{code}` ({self._overview.place(step.site)})"
        copies = f"{len(tensors)} tensor {'copy' if len(tensors) == 1 else 'copies'}"
        yield self._heading(f"{where}: {copies}, {counted(len(control_edges), 'control edge')}")
        rows = self._transfer_rows(tensors)
        if not self._is_short:
            rows += self._transfer_rows(control_edges)
        yield from self._listed(rows, "transfers")
        if unknown_ops:
            yield f"    That leaves out the edges of {counted(unknown_ops, 'op')} with no known device."

    def _transfer_rows(self, transfers: Sequence[Transfer]) -> list[tuple[str, ...]]:
        """A row for each tensor. In short, one for those of a line that go the same way, largest first."""
        groups: dict[object, list[Transfer]] = {}
        for each in transfers:
            line = self._overview.place(each.source.node.stack.site)
            key = (line, _direction(each)) if self._is_short else (each.source, each.position)
            groups.setdefault(key, []).append(each)
        return [
            (
                self._overview.place(copies[0].source.node.stack.site),
                str(len(copies)),
                " -> ".join(
                    ", ".join(short_ranges(ends))
                    for ends in ([copy.sender for copy in copies], [copy.receiver for copy in copies])
                ),
                some_names(copy.name + " (control)" * copy.is_control for copy in copies),
            )
            for copies in sorted(groups.values(), key=lambda copies: -len(copies) * self._is_short)
        ]


def _direction(transfer: Transfer) -> tuple[object, ...]:
    """The same for all towers. Among devices of one kind, it tells sending out from gathering in."""
    sender, receiver = transfer.sender, transfer.receiver
    kinds = (sender.job, sender.type), (receiver.job, receiver.type)
    return *kinds, kinds[0] == kinds[1] and in_order([sender, receiver])[0] == sender
