"""What the runs over one file reached, and what they left out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable
from contextlib import suppress

from placelint.analysis.blind_spots import Loss, early_stop, followed_to, losses, main_guard, nothing_seen
from placelint.analysis.jobs import Report, ScopeSite
from placelint.analysis.needs import hardware_needed
from placelint.analysis.runs import Run
from placelint.analysis.scopes import WrittenScope, written_scopes
from placelint.messages.blind_spots import Followed, Suspect
from placelint.messages.findings import Finding, Omission
from placelint.source import Site
from placelint.syntax.tree import Class, Def
from placelint.syntax.unit import Unit, Unparsable
from placelint.tensorflow.runtime.visible_devices import DeviceConfiguration
from placelint.trace import Trace


def _scope_at(site: Site) -> ScopeSite:
    return ScopeSite(site.source.path, *site.source.position(site.start))


def _omission(site: Site, reason: str) -> Omission:
    return Omission(site.source.path, site.line, reason)


def _keep_firsts(kept: dict[Hashable, Suspect], found: Iterable[Loss]) -> None:
    for cause, suspect in found:
        kept.setdefault(cause, suspect)


def _ends_in_a_definition(unit: Unit) -> bool:
    """Such a file is a module that does a little as it loads, and nobody expects it to make ops."""
    with suppress(Unparsable):
        return any(isinstance(statement, Def | Class) for statement in unit.body[-1:])
    return False


class CoverageTally:
    def __init__(self, unit: Unit) -> None:
        self._unit, self._source = unit, unit.source
        self._reached: dict[ScopeSite, None] = {}
        self._resolved: dict[ScopeSite, None] = {}
        self._incomplete: dict[Omission, None] = {}
        self._skipped: dict[Omission, None] = {}
        self._unknown_calls: Counter[str] = Counter()
        self._needs = ""
        self._needs_are_certain = False
        self._followed: Followed | None = None
        self._followed_in_a_test: Followed | None = None
        self._lost_in_program: dict[Hashable, Suspect] = {}  # By cause.
        self._lost_in_functions: dict[Hashable, Suspect] = {}  # In those called with unknown arguments.
        self._if_no_op_is_seen: Suspect | None = None
        self._has_seen_an_op = False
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
        for site, reason in reversed(machine.first_limits_hit()):
            self._incomplete[_omission(site, reason)] = None
        self.add_faults(run)
        for site, name in machine.declined:
            self._skipped[_omission(site, f"a call was not modelled ({name})")] = None
        self._unknown_calls |= machine.unknown_calls
        assumptions = run.runtime.assumptions
        # Ops in functions that were called blindly do not show that a real program was followed. A test's do.
        if machine.work and not (assumptions.has_outer_scopes and main_guard(self._source)):
            self._has_seen_an_op = True
        if assumptions.has_unknown_caller:
            _keep_firsts(self._lost_in_functions, losses(run, is_program=False))
            if not assumptions.has_outer_scopes:
                self._followed_in_a_test = self._followed_in_a_test or followed_to(run.trace)
        else:
            _keep_firsts(self._lost_in_program, losses(run, is_program=True))
            self._followed = self._followed or followed_to(run.trace)

    def add_faults(self, run: Run) -> None:
        for site, fault in run.machine.faults:
            self._incomplete[_omission(site, f"a bug in placelint left this unchecked ({fault})")] = None

    def note_entry(self, run: Run) -> None:
        """The likeliest path from a program's top, or from a call that the user named."""
        _keep_firsts(self._lost_in_program, early_stop(run))
        if not run.machine.work and not _ends_in_a_definition(self._unit):
            self._if_no_op_is_seen = nothing_seen(run, self._source)

    def note_program(self, run: Run) -> None:
        self.note_entry(run)
        needs = hardware_needed(run.trace)
        # A program that asks which devices there are uses those that the analysis made up.
        adapts = run.trace.hardware is None and run.runtime.state(DeviceConfiguration).was_asked
        self._needs, self._needs_are_certain = needs or "", needs is not None and not adapts
        error = run.machine.aborted_by
        if error is not None:
            reason = f"the program stops here with {type(error).__name__}, given its arguments and hardware"
            self._skipped[_omission(run.machine.last_site, reason)] = None

    def _suspects(self) -> tuple[Suspect, ...]:
        """A program that was followed is not blamed for functions that it never calls."""
        suspects = dict(self._lost_in_program)
        if self._followed is None:
            resolved = {scope[:2] for scope in self._resolved}
            for cause, suspect in self._lost_in_functions.items():
                if not (suspect.awaits_a_caller and suspect.spot[:2] in resolved):
                    suspects.setdefault(cause, suspect)
        is_explained = self._incomplete or any(not each.only_if_in_project for each in suspects.values())
        if self._if_no_op_is_seen and not (self._has_seen_an_op or is_explained):
            suspects["no op"] = self._if_no_op_is_seen
        return tuple(suspects.values())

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
            self._needs_are_certain and not self._incomplete,
            self._followed or self._followed_in_a_test,
            self._suspects(),
        )
