"""What the runs over one file reached, and what they left out."""

from __future__ import annotations

from collections import Counter

from placelint.analysis.jobs import Report, ScopeSite
from placelint.analysis.needs import hardware_needed
from placelint.analysis.runs import Run
from placelint.analysis.scopes import WrittenScope, written_scopes
from placelint.messages.findings import Finding, Omission
from placelint.source import Site
from placelint.syntax.unit import Unit, Unparsable
from placelint.trace import Trace


def _scope_at(site: Site) -> ScopeSite:
    return ScopeSite(site.source.path, *site.source.position(site.start))


def _omission(site: Site, reason: str) -> Omission:
    return Omission(site.source.path, site.line, reason)


class CoverageTally:
    def __init__(self, unit: Unit) -> None:
        self._source = unit.source
        self._reached: dict[ScopeSite, None] = {}
        self._resolved: dict[ScopeSite, None] = {}
        self._incomplete: dict[Omission, None] = {}
        self._skipped: dict[Omission, None] = {}
        self._unknown_calls: Counter[str] = Counter()
        self._needs = ""
        self.written: list[WrittenScope] = []
        try:
            self.written = written_scopes(unit)
        except Unparsable as problem:
            self._incomplete[Omission(unit.source.path, problem.line, problem.reason)] = None

    def _position(self, scope: WrittenScope) -> ScopeSite:
        return _scope_at(Site(self._source, scope.call.start, scope.call.end))

    def has_reached(self, scope: WrittenScope) -> bool:
        return self._position(scope) in self._reached

    def has_resolved(self, scope: WrittenScope) -> bool:
        return self._position(scope) in self._resolved

    def mark_discarded(self, trace: Trace) -> None:
        """Tells each scope of the run whether its call is a statement of its own."""
        for use in trace.scopes:
            if not use.is_entered:
                source, start, _ = use.stack.site
                use.is_discarded = source is self._source and any(
                    scope.is_discarded and scope.call.start == start for scope in self.written
                )

    def add(self, run: Run) -> None:
        machine = run.machine
        for use in run.trace.scopes:
            scope = _scope_at(use.stack.site)
            self._reached[scope] = None
            if use.is_resolved:
                self._resolved[scope] = None
        # One limit tends to be hit again on every line that follows.
        firsts = {(site.source, reason): site for site, reason in reversed(machine.limits_hit)}
        for (_, reason), site in reversed(firsts.items()):
            self._incomplete[_omission(site, reason)] = None
        for site, fault in machine.faults:
            self._incomplete[_omission(site, f"a bug in placelint left this unchecked ({fault})")] = None
        for site, name in machine.declined:
            self._skipped[_omission(site, f"a call was not modelled ({name})")] = None
        self._unknown_calls |= machine.unknown_calls

    def note_program(self, run: Run) -> None:
        self._needs = hardware_needed(run.trace)
        error = run.machine.aborted_by
        if error is not None:
            reason = f"the program stops here with {type(error).__name__}, given its arguments and hardware"
            self._skipped[_omission(run.machine.last_site, reason)] = None

    def report(self, findings: tuple[Finding, ...]) -> Report:
        scopes = dict.fromkeys([*map(self._position, self.written), *self._reached])
        for scope in scopes:
            if scope not in self._resolved:
                reason = "its device or target is unknown" if scope in self._reached else "no path reached it"
                self._skipped[Omission(scope.path, scope.line, f"scope: {reason}")] = None
        return Report(
            findings,
            tuple(scopes),
            tuple(self._reached),
            tuple(self._resolved),
            tuple(self._incomplete),
            tuple(self._skipped),
            tuple(self._unknown_calls.items()),
            self._needs,
        )
