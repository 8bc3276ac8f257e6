"""Turns tasks into reports: from the cache where it can, else by analysis."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias, cast

from placelint.analysis.jobs import Report
from placelint.messages.findings import FailureKey
from placelint.project.files.cache import key_for
from placelint.project.projects import Project
from placelint.project.results import Failure
from placelint.project.schedule.loader import Observation, ProjectLoader
from placelint.project.schedule.planning import Task
from placelint.project.schedule.proved_errors import ProvedErrors
from placelint.project.schedule.stored_reports import as_plain_data, report_from

Progress: TypeAlias = Callable[[int, int], None]  # Told how many tasks are done, and of how many.

_Stored: TypeAlias = tuple[tuple[Observation, ...], frozenset[FailureKey], tuple[object, ...]]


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
    if not waiting:
        return [results[index] for index in range(len(tasks))]
    from placelint.project.schedule.analysing import analyse_tasks

    if progress is not None:
        progress(len(results), len(tasks))
    to_analyse = [tasks[index] for index in waiting]
    for position, outcome in analyse_tasks(project, to_analyse, lambda each: proved.before(waiting[each])):
        index = waiting[position]
        if isinstance(outcome, Failure):
            results[index] = outcome
        else:
            report, observations, borrowed = outcome
            results[index] = report
            proved.add(index, report)
            if kept is not None:
                kept[keys[index]] = observations, borrowed, report
            if not project.files.buffers:
                cache.save(keys[index], (observations, borrowed, as_plain_data(report)))
        if progress is not None:
            progress(len(results), len(tasks))
    return [results[index] for index in range(len(tasks))]
