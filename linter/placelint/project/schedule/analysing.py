"""Analyses tasks, in this process or in workers. Two versions that judge one task can work side by side."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import NamedTuple

from placelint.analysis.agreement import Opinion, agreed_report
from placelint.analysis.jobs import AnalysisJob, Report
from placelint.messages.findings import FailureKey
from placelint.project.config.installed_rules import instantiate
from placelint.project.config.setting_values import read_hardware
from placelint.project.files.cache import Cache
from placelint.project.index.mentions import Holders
from placelint.project.projects import Project
from placelint.project.results import Failure, failure_from
from placelint.project.schedule.loader import Observation, ProjectLoader
from placelint.project.schedule.planning import Task
from placelint.project.schedule.settings_notes import with_settings_notes
from placelint.project.schedule.stack_memory import in_one_chunk
from placelint.releases import UNDECIDED
from placelint.tensorflow.judges import judges_of

_FEWEST_TASKS_TO_SPAWN_FOR = 3
_MOST_READ_AHEAD = 500  # Files. Their names must fit in a pipe that nobody is reading yet.


class Analysed(NamedTuple):
    report: Report
    observations: tuple[Observation, ...]
    borrowed: frozenset[FailureKey]  # Its errors that were not replayed. It holds while others prove them.


class _Order(NamedTuple):
    task: Task
    judge: int  # Which of the task's versions to judge it by.
    proved: frozenset[FailureKey]


class _Part(NamedTuple):
    """What comes of an order."""

    opinions: list[Opinion]
    observations: tuple[Observation, ...]
    borrowed: frozenset[FailureKey]
    holders: dict[str, Holders]


def _versions_of(task: Task) -> list[str]:
    """Whether an undecided version needs its second judge shows only in what the first finds."""
    first, second = judges_of(task.version)
    return [first] if second is None or task.version == UNDECIDED else [first, second]


def job_for(task: Task, loader: ProjectLoader, judge: int = 0) -> AnalysisJob:
    return AnalysisJob(
        task.module,
        loader.load(task.path),
        _versions_of(task)[judge],
        None if task.devices is None else read_hardware(task.devices),
        task.arguments,
        task.as_program,
        task.as_library,
        task.calls,
        task.is_surveyed,
        task.as_tests,
        task.version,
    )


def analyse_tasks(
    project: Project, tasks: Sequence[Task], proved_before: Callable[[int], frozenset[FailureKey]]
) -> Iterator[tuple[int, Analysed | Failure]]:
    """Yields each task's index and outcome as they come."""
    rules = project.settings.rules_to_run()
    counts = [len(_versions_of(task)) for task in tasks]
    orders = [(index, judge) for index, count in enumerate(counts) for judge in range(count)]

    def order_at(position: int) -> _Order:
        index, judge = orders[position]
        return _Order(tasks[index], judge, proved_before(index))

    parts: dict[int, dict[int, _Part | Failure]] = {}
    for position, part in _analyse_all(project, tasks, order_at, len(orders), rules):
        index, judge = orders[position]
        parts.setdefault(index, {})[judge] = part
        if len(parts[index]) == counts[index]:
            done = parts.pop(index)
            yield index, _joined(project, tasks[index], [done[each] for each in sorted(done)], rules)


def _joined(
    project: Project, task: Task, outcomes: Sequence[_Part | Failure], rules: tuple[str, ...]
) -> Analysed | Failure:
    parts = []
    for outcome in outcomes:
        if isinstance(outcome, Failure):
            return outcome
        project.mentions.learn(outcome.holders)
        parts.append(outcome)
    observations = tuple(dict.fromkeys(each for part in parts for each in part.observations))
    report = agreed_report(
        task.version, [each for part in parts for each in part.opinions], instantiate(rules)
    )
    if report.findings:
        report = with_settings_notes(report, observations, project.files)
    return Analysed(report, observations, frozenset().union(*(part.borrowed for part in parts)))


def _analyse_all(
    project: Project,
    tasks: Sequence[Task],
    order_at: Callable[[int], _Order],
    total: int,
    rules: tuple[str, ...],
) -> Iterator[tuple[int, _Part | Failure]]:
    analyse = partial(_analyse, project, rules)
    if not _needs_workers(project, len(tasks)):
        yield from ((index, analyse(order_at(index))) for index in range(total))
        return
    from placelint.project.workers import Death, spread

    workers = min(project.workers, total)
    is_shared = workers > 1 and len(tasks) > 1
    with _shared_pieces(project) if is_shared else _parsing_ahead(project, tasks[0]):
        instantiate(rules)
        # Imported once here, and not in each forked worker.
        if workers > 1:
            import placelint.analysis.versions
        if is_shared:
            import placelint.syntax.lowering  # noqa: F401
        for index, outcome in spread(analyse, order_at, total, workers):
            if isinstance(outcome, Death):
                if project.files.parser is not None:  # It may be waiting for the dead worker.
                    project.files.parser.stop()
                path = order_at(index).task.path
                yield index, Failure(path, f"the process that was analysing it {outcome.cause}")
            else:
                yield index, outcome


def _needs_workers(project: Project, tasks: int) -> bool:
    """A fork is cheap, so even one task gets a worker: a crash in native code then ends only that."""
    if project.context.options.jobs == 1:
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


def _analyse(project: Project, rules: tuple[str, ...], order: _Order) -> _Part | Failure:
    from placelint.analysis.versions import check_on_version

    task, judge, proved = order
    if project.files.parser is not None:
        project.files.parser.ask_as(judge)
    loader = ProjectLoader(project, task)
    try:
        job = job_for(task, loader, judge)._replace(proved=proved)
        opinions = in_one_chunk(partial(check_on_version, job, loader, instantiate(rules)))
    except Exception as error:
        return failure_from(task.path, error)
    borrowed = proved.intersection(finding.failure for each in opinions for finding in each.report.findings)
    return _Part(opinions, loader.observations, borrowed, loader.holders)
