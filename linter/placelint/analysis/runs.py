"""One run: one entry, along one path, under one set of assumptions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from placelint.analysis.jobs import AnalysisJob, ProjectView
from placelint.analysis.literals import LiteralFinder
from placelint.gc_tuning import sweep
from placelint.interpreter.evaluate.cells import run_program
from placelint.interpreter.evaluate.modules import SourceModule
from placelint.interpreter.evaluate.running import new_machine, running
from placelint.interpreter.objects.callbacks import call_remaining_callbacks
from placelint.interpreter.state import limits
from placelint.interpreter.state.machine import Machine, was_thrown
from placelint.interpreter.state.plan import Plan
from placelint.libraries.outside import Libraries
from placelint.libraries.stdlib.thread_activity import finish_threads
from placelint.tensorflow.runtime.graphs_never_run import place_unrun_graphs
from placelint.tensorflow.runtime.state import Assumptions, Runtime
from placelint.trace import Trace


@dataclass
class Entry:
    """Where a run starts: the file's top level, or something to do once it has been imported."""

    job: AnalysisJob
    project: ProjectView
    call: Callable[[SourceModule], object] | None = None
    is_named_test: bool = False  # The user asked for it, so it gets a program's effort.
    start: Callable[[SourceModule], None] = run_program  # How the top level is run, if there is no `call`.
    imports_all: bool = False  # Set once a survey has proved too little, to spare the later runs one.


@dataclass
class Run:
    machine: Machine
    runtime: Runtime
    steps: int
    # The same run with a last handler in place, which names the failure and lets the program end well.
    foreseen_in: Run | None = None

    @property
    def trace(self) -> Trace:
        return self.runtime.trace


def run(entry: Entry, assumptions: Assumptions, plan: Plan) -> Run:
    """A survey puts imports off, and starts again with them all if it finds that it needs them."""
    if not entry.imports_all and (entry.is_named_test or (entry.job.is_surveyed and entry.call is None)):
        survey = _run(entry, assumptions, plan, is_a_survey=True)
        if not survey.machine.importer.needs_every_import and survey.machine.steps_left >= 0:
            return survey
        entry.imports_all = True
    return _run(entry, assumptions, plan, is_a_survey=False)


@contextmanager
def _finishing() -> Iterator[None]:
    """Surrounds a program, and does the work that it leaves behind, even if it raises or exits."""
    try:
        yield
    except Exception as error:
        if was_thrown(error):
            _finish()
        raise
    _finish()


def _finish() -> None:
    call_remaining_callbacks()
    finish_threads()


def _run(entry: Entry, assumptions: Assumptions, plan: Plan, *, is_a_survey: bool) -> Run:
    sweep()
    job = entry.job
    assert job.found.unit is not None
    arguments = None if assumptions.has_unknown_caller else job.arguments
    assumptions = assumptions._replace(release=job.stated_version if "." in job.stated_version else "")
    library = Libraries(assumptions, arguments, job.found.unit.source.shown)
    is_fragment = assumptions.has_unknown_caller and not entry.is_named_test
    budget = limits.FUNCTION_STEPS if is_fragment else limits.PROGRAM_STEPS
    is_lazy = is_fragment or is_a_survey
    machine = new_machine(library, entry.project, plan, budget, lazy_imports=is_lazy)
    machine.importer.is_a_survey = is_a_survey
    machine.renewals_left = 0 if is_lazy else limits.RENEWALS
    machine.supplies_empty_inputs = assumptions.supplies_empty_flags
    package = job.module if job.found.is_package else job.module.rpartition(".")[0]
    module = SourceModule(machine, "__main__" if entry.call is None else job.module, job.found, package)
    machine.importer.modules[module.name] = module
    library.runtime.trace.literal_of = LiteralFinder(machine.importer.modules)
    with running(machine), _finishing():
        if entry.call is None:
            entry.start(module)
        else:
            module.ensure_run()
            entry.call(module)
    # Nobody runs the graph that a test leaves behind, or that of a program that failed for another reason.
    is_test = assumptions.has_unknown_caller and not assumptions.has_outer_scopes
    if not is_test and (machine.aborted_by is None or entry.call is not None):
        place_unrun_graphs()
    return Run(machine, library.runtime, machine.steps_taken)
