"""All that the analysis says of a draft, before any comment or baseline hides some, and what is new in it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from placelint.analysis.jobs import Report
from placelint.messages.blind_spots import BLIND_SPOT
from placelint.messages.findings import Finding
from placelint.project.projects import Project
from placelint.project.schedule.planning import Planner, Task
from placelint.project.schedule.running import run_tasks
from placelint.project.schedule.sight import Lookout


class Remark(NamedTuple):
    """A finding, a blind spot or an omission."""

    kind: str  # The rule, for a finding.
    path: str
    code: str  # The text of its line, which an edit elsewhere leaves alone.
    message: str
    task: Task | None = None
    finding: Finding | None = None


def findings_in(project: Project, tasks: Sequence[Task]) -> list[Remark]:
    """With what was left out of each analysis."""
    return list(_reported(project, tasks, run_tasks(project, tasks, None)))


def remarks_on(projects: Iterable[Project]) -> Iterator[Remark]:
    for project in projects:
        tasks = list(Planner(project).tasks())
        outcomes = run_tasks(project, tasks, None)
        yield from _reported(project, tasks, outcomes)
        reports = [
            (task, each) for task, each in zip(tasks, outcomes, strict=True) if isinstance(each, Report)
        ]
        lookout = Lookout(project, reports)
        spots = {spot for sight in lookout.programs().values() for spot in sight.blind_spots}
        for spot in sorted(spots.union(lookout.elsewhere())):
            yield _remark(project, BLIND_SPOT, spot.path, spot.line, spot.reason)


def new_among(after: Iterable[Remark], before: Iterable[Remark]) -> list[Remark]:
    """An earlier remark accounts for one later one: on a line of the same text, or in the same words."""
    unspent, new = list(before), list(after)
    for field in ("code", "message"):
        for remark in list(new):
            twins = (each for each in unspent if getattr(each, field) == getattr(remark, field))
            if twin := next((each for each in twins if _accounts_for(each, remark)), None):
                unspent.remove(twin)
                new.remove(remark)
    return new


def _accounts_for(old: Remark, new: Remark) -> bool:
    is_worse = (
        old.finding and new.finding and (old.finding.severity, new.finding.severity) == ("warning", "error")
    )
    return (old.kind, old.path, _run(old.task)) == (new.kind, new.path, _run(new.task)) and not is_worse


def _run(task: Task | None) -> object:
    """An edit may change how much of a file is analysed, but not which program it is, or on what."""
    return task and (task.path, task.version, task.devices, task.arguments)


def _reported(project: Project, tasks: Sequence[Task], outcomes: Sequence[object]) -> Iterator[Remark]:
    for task, report in zip(tasks, outcomes, strict=True):
        if not isinstance(report, Report):
            yield Remark("internal error", task.path, "", "", task)
            continue
        for finding in report.findings:
            remark = _remark(project, finding.rule, finding.span.path, finding.span.line, finding.message)
            yield remark._replace(task=task, finding=finding)
        for omission in report.incomplete:
            yield _remark(project, "incomplete", *omission)._replace(task=task)


def _remark(project: Project, kind: str, path: str, line: int, message: str) -> Remark:
    return Remark(kind, path, project.files.document(path).line_text(line).strip(), message)
