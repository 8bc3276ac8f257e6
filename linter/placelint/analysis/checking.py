"""Checks one file: as a program, from the entries that the user names, and as a library."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from placelint.analysis.callbacks import explore_callbacks
from placelint.analysis.callers import call_named
from placelint.analysis.exploring import Explorer
from placelint.analysis.jobs import AnalysisJob, ProjectView, Report
from placelint.analysis.libraries import UncalledFunctions
from placelint.analysis.ranks import explore_other_ranks
from placelint.analysis.runs import Entry
from placelint.rule import Rule
from placelint.source import NotebookSource
from placelint.tensorflow.runtime.state import Assumptions
from placelint.tensorflow.runtime.visible_devices import DeviceConfiguration

_MANY_GPUS = 8
_NEEDS_FLAGS = "The program gets here only if it is given flags. Name them with `--args`."


def check(job: AnalysisJob, project: ProjectView, rules: Sequence[Rule]) -> Report:
    return explored(job, project, rules).report()


def explored(job: AnalysisJob, project: ProjectView, rules: Sequence[Rule]) -> Explorer:
    assert job.found.unit is not None
    explorer = Explorer(job.found.unit, rules)
    declared = Assumptions(job.version, job.hardware, supplies_empty_flags=not job.is_declared)
    program, has_run, first = Entry(job, project), False, None
    if job.as_program:
        first = run = explorer.explore(program, declared)
        may_want_more = job.hardware is None and run.runtime.state(DeviceConfiguration).was_asked
        if may_want_more and run.machine.aborted_by:
            run = explorer.explore(program, declared._replace(gpus=_MANY_GPUS))
        if isinstance(job.found.unit.source, NotebookSource):
            from placelint.analysis.notebooks import explore_the_rest

            explorer.coverage.note_program(explore_the_rest(explorer, program, declared, run))
        else:
            explorer.coverage.note_program(run)
        explore_other_ranks(explorer, program, declared, run)
        has_run = any(execution.kind != "unrun" for execution in run.trace.executions)
        if job.is_declared and run.machine.has_empty_inputs and not run.trace.executions:
            explorer.explore(program, declared._replace(supplies_empty_flags=True), _NEEDS_FLAGS)
    for call in job.calls:
        run = explorer.explore(Entry(job, project, partial(call_named, call=call)), declared)
        explorer.coverage.note_entry(run)
    if job.as_library:
        UncalledFunctions(job, project, explorer, has_run=has_run).check()
    if first is not None:  # Last, since a function that has been called is not checked as a library's.
        explore_callbacks(explorer, program, declared, first)
    return explorer
