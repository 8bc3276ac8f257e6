"""Turns tasks into reports: from the cache where it can, else by analysis."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import NamedTuple, TypeAlias, cast

from placelint.analysis.jobs import AnalysisJob, Report
from placelint.messages.findings import FailureKey
from placelint.project.config.installed_rules import instantiate
from placelint.project.config.setting_values import read_hardware
from placelint.project.files.cache import Cache, key_for
from placelint.project.index.mentions import Holders
from placelint.project.projects import Project
from placelint.project.results import Failure
from placelint.project.schedule.loader import Observation, ProjectLoader
from placelint.project.schedule.planning import Task
from placelint.project.schedule.proved_errors import ProvedErrors
from placelint.project.schedule.settings_notes import with_settings_notes
from placelint.project.schedule.stack_memory import in_one_chunk
from placelint.project.schedule.stored_reports import as_plain_data, report_from

Progress: TypeAlias = Callable[[int, int], None]  # Told how many tasks are done, and of how many.

_FEWEST_TASKS_TO_SPAWN_FOR = 3
_MOST_READ_AHEAD = 500  # Files. Their names must fit in a pipe that nobody is reading yet.


_Stored: TypeAlias = tuple[tuple[Observation, ...], frozenset[FailureKey], tuple[object, ...]]


class _Order(NamedTuple):
    task: Task
    proved: frozenset[FailureKey]


class _Analysed(NamedTuple):
    report: Report
    observations: tuple[Observation, ...]
    borrowed: frozenset[FailureKey]  # Its errors that were not replayed. It holds while others prove them.
    holders: dict[str, Holders]


def job_for(task: Task, loader: ProjectLoader) -> AnalysisJob:
    from placelint.tensorflow.judges import judges_of

    return AnalysisJob(
        task.module,
        loader.load(task.path),
        judges_of(task.version).first,
        None if task.devices is None else read_hardware(task.devices),
        task.arguments,
        task.as_program,
        task.as_library,
        task.calls,
        task.is_surveyed,
        task.as_tests,
        task.version,
    )


def run_tasks(
    project: Project,
    tasks: Sequence[Task],
    progress: Progress | None,
    profiles: Sequence[Sequence[str]] | None = None,
) -> list[Report | Failure]:
    """The results are in the order of the tasks, however the work was shared out.

    Give each task's `profiles` only if the findings will be merged: see `ProvedErrors`.
    """
    cache, rules = project.context.cache, project.settings.rules_to_run()
    shared = project.root, project.files.working_folder, rules, project.context.registry.digest
    keys = [key_for("report", task, shared) for task in tasks]
    results: dict[int, Report | Failure] = {}
    kept, proved = project.context.reports, ProvedErrors(profiles)
    for index, task in enumerate(tasks):
        stored = cast("_Stored | None", (kept and kept.get(keys[index])) or cache.load(keys[index]))
        if stored is None:
            continue
        observations, borrowed, plain = stored
        is_backed = not borrowed or borrowed <= proved.before(index)
        if is_backed and ProjectLoader(project, task).still_holds(observations):
            report = results[index] = report_from(plain)
            proved.add(index, report)
    waiting = [index for index in range(len(tasks)) if index not in results]
    if progress is not None and waiting:
        progress(len(results), len(tasks))

    def order_at(position: int) -> _Order:
        return _Order(tasks[waiting[position]], proved.before(waiting[position]))

    for position, outcome in _analyse_all(project, order_at, len(waiting), rules):
        index = waiting[position]
        if isinstance(outcome, _Analysed):
            report, observations, borrowed, holders = outcome
            results[index] = report
            proved.add(index, report)
            project.mentions.learn(holders)
            if kept is not None:
                kept[keys[index]] = observations, borrowed, report
            if not project.files.buffers:
                cache.save(keys[index], (observations, borrowed, as_plain_data(report)))
        else:
            results[index] = outcome
        if progress is not None:
            progress(len(results), len(tasks))
    return [results[index] for index in range(len(tasks))]


def _analyse_all(
    project: Project, order_at: Callable[[int], _Order], total: int, rules: tuple[str, ...]
) -> Iterator[tuple[int, _Analysed | Failure]]:
    analyse = partial(_analyse, project, rules)
    if not _needs_workers(project, total):
        yield from ((index, analyse(order_at(index))) for index in range(total))
        return
    from placelint.project.workers import Death, spread

    workers = min(project.workers, total)
    with _shared_pieces(project) if workers > 1 else _parsing_ahead(project, order_at(0).task):
        instantiate(rules)
        if workers > 1:  # Imported once here, and not in each forked worker.
            import placelint.analysis.versions
            import placelint.syntax.lowering  # noqa: F401
        for index, outcome in spread(analyse, order_at, total, workers):
            if isinstance(outcome, Death):
                path = order_at(index).task.path
                yield index, Failure(path, f"the process that was analysing it {outcome.cause}")
            else:
                yield index, outcome


def _needs_workers(project: Project, tasks: int) -> bool:
    """A fork is cheap, so even one task gets a worker: a crash in native code then ends only that."""
    if not tasks or project.context.options.jobs == 1:
        return False
    from placelint.project.workers import can_fork

    return can_fork() or (project.workers > 1 and tasks >= _FEWEST_TASKS_TO_SPAWN_FOR)


@contextmanager
def _parsing_ahead(project: Project, task: Task) -> Iterator[None]:
    from placelint.project.files.parser_process import parser_process

    files = project.files
    with parser_process(is_wanted=project.workers > 1) as parser:
        files.parser = parser
        if parser is not None:
            parser.read_ahead(list(islice(project.graph.closure(task.path), _MOST_READ_AHEAD)), files.cache)
        try:
            yield
        finally:
            files.parser = None


@contextmanager
def _shared_pieces(project: Project) -> Iterator[None]:
    """With the cache off, workers still share what they parse, through a folder that lasts for the run."""
    from tempfile import TemporaryDirectory

    files = project.files
    try:
        folder = (
            None
            if files.pieces.is_enabled
            else TemporaryDirectory(prefix="placelint-", ignore_cleanup_errors=True)
        )
    except OSError:
        folder = None
    if folder is None:
        yield
        return
    with folder:
        files.pieces = Cache(folder.name)
        yield
        files.pieces = files.cache


def _analyse(project: Project, rules: tuple[str, ...], order: _Order) -> _Analysed | Failure:
    from placelint.analysis.versions import check_on_version

    task, proved = order
    loader = ProjectLoader(project, task)
    try:
        job = job_for(task, loader)._replace(proved=proved)
        report = in_one_chunk(partial(check_on_version, job, loader, instantiate(rules)))
    except Exception as error:
        return failure_from(task.path, error)
    report = with_settings_notes(report, loader.observations, project.files)
    borrowed = proved.intersection(finding.failure for finding in report.findings)
    return _Analysed(report, loader.observations, borrowed, loader.holders)


def failure_from(path: str, error: Exception) -> Failure:
    from traceback import format_exception

    return Failure(path, f"{type(error).__name__}: {error}", "".join(format_exception(error, limit=-40)))
