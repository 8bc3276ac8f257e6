"""Hints and hovers for one file, from the placement of one program."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from placelint.graph.devices import DeviceName
from placelint.messages.findings import Span
from placelint.output.reasons import ReasonStep, explain, scopes_around
from placelint.output.survey import PlacedOp, Survey, device_ranges, in_order, principal_ops
from placelint.output.terminal import counted
from placelint.project.files.documents import is_notebook
from placelint.server.markup import Markup
from placelint.server.names import Names
from placelint.source import Site

_FAILS = "cannot be placed"
_MOST_EXPLAINED = 2
_MOST_IN_A_HINT = 3


class Annotations:
    def __init__(self, survey: Survey, path: str) -> None:
        self._survey, self._path = survey, path
        self._source = survey.placed.sources.document(path).source
        self._made: dict[Site, list[PlacedOp]] = {}
        for op in survey.ops():
            if op.node.stack.site.source.path == path:
                self._made.setdefault(op.node.stack.site, []).append(op)

    @property
    def has_ops(self) -> bool:
        return bool(self._made or self._enclosed)

    def hints(self) -> list[Span]:
        """One a line, for the outermost call that ends on it."""
        outermost: dict[int, Site] = {}
        for site in sorted(self._made, key=lambda site: site.end - site.start):
            outermost[site.source.position(site.end)[0]] = site
        hints = []
        for line, site in sorted(outermost.items()):
            if label := self._label(principal_ops(self._made[site])):
                end = len(self._source.line_text(line).rstrip()) + 1
                hints.append(Span(self._path, line, end, line, end, label))
        return hints

    def hover(self, line: int, column: int, markup: Markup) -> list[Span]:
        """Empty, or the stretch that the cursor is in with what to say of it."""
        spans = {site: self._span(site) for site in (*self._made, *self._enclosed)}
        sites = sorted(spans, key=lambda site: site.end - site.start)
        if name := self._names.assigned((line, column)):
            start, end, value_end = name
            for site in reversed(sites):
                if spans[site][3:5] == value_end:
                    return [Span(self._path, *start, *end, self._hover_text(site, markup))]
        for site in sites:
            if spans[site][1:3] <= (line, column) < spans[site][3:5]:
                return [spans[site]._replace(message=self._hover_text(site, markup))]
        return []

    @cached_property
    def _names(self) -> Names:
        return Names(self._source)

    @cached_property
    def _enclosed(self) -> dict[Site, list[PlacedOp]]:
        """The ops made inside each scope, and during each call of the user's own functions."""
        enclosed: dict[Site, list[PlacedOp]] = {}
        for op in self._survey.ops():
            for site in {site for site in _around(op) if site.source.path == self._path}:
                enclosed.setdefault(site, []).append(op)
        return enclosed

    def _span(self, site: Site) -> Span:
        return Span(self._path, *site.source.position(site.start), *site.source.position(site.end))

    def _outcome(self, op: PlacedOp) -> DeviceName | str | None:
        if self._survey.conflict(op):
            return _FAILS
        return op.device or self._survey.assumed_device(op)

    def _label(self, made: Sequence[PlacedOp]) -> str:
        outcomes = {self._outcome(op) for op in made}
        if _FAILS in outcomes:
            return _FAILS
        ranges = device_ranges(each for each in outcomes if isinstance(each, DeviceName))
        if len(ranges) > _MOST_IN_A_HINT:
            ranges[_MOST_IN_A_HINT:] = ["..."]
        is_in_doubt = ranges and any(op.device is None for op in made)
        return ", ".join(ranges) + ("?" if is_in_doubt else "")

    def _hover_text(self, site: Site, markup: Markup) -> str:
        made = self._made.get(site, [])
        distinct = list({self._outcome(op): op for op in reversed(principal_ops(made))}.values())[::-1]
        distinct.sort(key=lambda op: self._outcome(op) != _FAILS)
        parts = [self._explained(op, markup) for op in distinct[:_MOST_EXPLAINED]]
        every = list(dict.fromkeys([*made, *self._enclosed.get(site, ())]))
        if len(every) > len(parts):
            parts.append(markup.text(self._tally(every)))
        placed = self._survey.placed
        if placed.path != self._path:
            parts.append(markup.text(f"As run by `{placed.sources.place(placed.path, 1).path}`."))
        return "\n\n".join(parts)

    def _explained(self, op: PlacedOp, markup: Markup) -> str:
        explanation = explain(self._survey, op)
        bullets = (self._bullet(step, markup) for step in explanation.steps)
        return "\n".join([markup.title(explanation.title), "", *bullets])

    def _bullet(self, step: ReasonStep, markup: Markup) -> str:
        if step.site is None:
            return f"- {markup.text(step.text)}"
        path, line = step.site.source.path, step.site.line
        target = Path(path).as_uri() + ("" if is_notebook(path) else f"#L{line}")
        place = str(self._survey.placed.sources.place(path, line))
        return f"- {markup.text(step.text)} {markup.link(place, target)}"

    def _tally(self, made: Sequence[PlacedOp]) -> str:
        counts = Counter(map(self._outcome, made))
        failed, unknown = counts.pop(_FAILS, 0), counts.pop(None, 0)
        alike: dict[int, list[DeviceName]] = {}
        for device in in_order(each for each in counts if isinstance(each, DeviceName)):
            alike.setdefault(counts[device], []).append(device)
        parts = [
            f"{count} on {'each of ' * (len(devices) > 1)}{' and '.join(device_ranges(devices))}"
            for count, devices in alike.items()
        ]
        parts += [f"{count} {text}" for count, text in ((failed, _FAILS), (unknown, "not known")) if count]
        is_assumed = counts.total() > sum(op.device is not None for op in made)
        assumption = ", assuming a GPU and every device that the program asks for" * is_assumed
        return f"{counted(len(made), 'op')} made here: {', '.join(parts)}{assumption}."


def _around(op: PlacedOp) -> Iterator[Site]:
    node = op.node
    if node.stack.caller is not None:
        yield from node.stack.caller.sites()
    for scopes in (scopes_around(node), node.colocation_scopes):
        yield from (scope.stack.site for scope in scopes if scope.by_user)
