"""A whole check: plans and runs each project's tasks, then merges and filters what they report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from placelint.analysis.jobs import Report
from placelint.messages.blind_spots import BLIND_SPOT
from placelint.messages.causes import as_one, by_cause
from placelint.messages.findings import Finding, Omission
from placelint.messages.suppression import Suppressor
from placelint.project.files.documents import is_notebook
from placelint.project.index.outline import Mark
from placelint.project.projects import Project, real_path
from placelint.project.results import (
    Coverage,
    Failure,
    Result,
    Sources,
    VersionUse,
    merge_findings,
    with_cells,
)
from placelint.project.schedule.planning import Planner
from placelint.project.schedule.running import Progress, run_tasks
from placelint.project.schedule.sight import Lookout

# In a larger run, a file is parsed only as far as the analysis needs it, unless it looks unparsable.
_MOST_FILES_TO_VALIDATE = 200


class _Check:
    """One project's part of the result."""

    def __init__(self, project: Project, progress: Progress | None) -> None:
        self.project = project
        self.sources = Sources([project.files])
        planner = Planner(project)
        self.profiles = planner.tasks()
        project.files.save_index()  # So that an interrupted run is not all lost.
        results = run_tasks(project, list(self.profiles), progress, list(self.profiles.values()))
        outcomes = list(zip(self.profiles, results, strict=True))
        self.reports = [(task, outcome) for task, outcome in outcomes if isinstance(outcome, Report)]
        self.failures = [outcome for _, outcome in outcomes if isinstance(outcome, Failure)]
        self.incomplete = {*self._unreadable(), *self._unfinished()}
        self.versions = {
            VersionUse(
                task.version, planner.version_sources[task.path, task.version], report.judged_as, task.path
            )
            for task, report in self.reports
        }
        self.passed_over = {
            Omission(path, 1, f"not used to find TensorFlow's version: {problem}")
            for path, problem in planner.versions.problems.items()
        }
        self.ignored = self.baselined = 0
        lookout = Lookout(project, self.reports)
        self.sight, self.blind_spots = lookout.programs(), lookout.elsewhere()
        self.findings = list(map(as_one, self._not_in_baseline(by_cause(self._not_ignored()))))
        project.files.save_index()
        project.mentions.save()

    def _unreadable(self) -> Iterator[Omission]:
        project, files = self.project, self.project.files
        for folder in project.within_targets(project.walker.unreadable_folders):
            yield Omission(folder, 1, "the folder cannot be read")
        for path, is_named_itself in project.named.items():
            outline = files.outline(path)
            problems = outline.problems
            is_wanted = is_named_itself or outline.marks & Mark.LOOKS_UNPARSABLE
            if not problems and (is_wanted or len(project.named) <= _MOST_FILES_TO_VALIDATE):
                problems = files.syntax_errors(path)
            yield from (Omission(path, line, reason) for line, reason in problems)

    def _unfinished(self) -> Iterator[Omission]:
        for _, report in self.reports:
            yield from report.incomplete
        for failure in self.failures:
            yield Omission(failure.path, 1, f"internal error: {failure.reason}")

    def _reported(self) -> Iterator[Finding]:
        for task, report in self.reports:
            for finding in report.findings:
                finding = finding._replace(profiles=tuple(self.profiles[task]))
                if finding.cause and finding.rule not in self.project.settings.enabled_rules(
                    finding.cause.path
                ):
                    finding = finding._replace(cause=None)
                yield with_cells(finding, task.path, self.sources) if is_notebook(task.path) else finding

    def _not_ignored(self) -> list[Finding]:
        suppressor = Suppressor(lambda path: self.project.files.document(path).source)
        shown: list[Finding] = []
        hidden: list[Finding] = []
        for finding in self._adjusted(self._reported()):
            # Both are asked, so that a comment on either line counts as used.
            is_hidden = suppressor.hides(finding) | suppressor.hides(as_one([finding]))
            (hidden if is_hidden else shown).append(finding)
        self.ignored = len(by_cause(hidden))
        return merge_findings([*shown, *self._adjusted(self._unused_ignores(suppressor))])

    def _adjusted(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        return filter(None, map(self.project.settings.adjust, findings))

    def _unused_ignores(self, suppressor: Suppressor) -> Iterator[Finding]:
        project, rules = self.project, self.project.context.registry.rules
        if 0 < len(set(project.context.options.profiles)) < len(project.config.profiles):
            return  # A comment may be there for a profile that was left out.
        cut_short = {omission.path for omission in self.incomplete}
        cut_short |= {task.path for task, report in self.reports if report.incomplete}
        may_miss_a_use = bool(cut_short) or len(project.named) < len(project.paths)

        def is_partly_checked(path: str) -> bool:
            has_scope = bool(project.files.outline(path).marks & Mark.HAS_SCOPE)
            return path in cut_short or (has_scope and path not in project.named)

        for path in project.named:
            if project.files.outline(path).marks & Mark.MAY_HAVE_IGNORES:
                users = (path, *(project.graph.importers([path]) if may_miss_a_use else ()))
                if not any(map(is_partly_checked, users)):
                    # Blind spots differ with what is installed, so a comment for one is never unused.
                    turned_off = {BLIND_SPOT, *rules} - project.settings.enabled_rules(path)
                    yield from suppressor.unused(path, rules, turned_off)

    def _not_in_baseline(self, causes: list[list[Finding]]) -> list[list[Finding]]:
        given = self.project.context.options.baseline
        path = self.project.config.baseline if given is None else given
        if not path:
            return causes
        from placelint.project.baselines import new_findings

        new = new_findings(causes, real_path(path), self.sources)
        self.baselined = len(causes) - len(new)
        return new


def check_projects(projects: Sequence[Project], progress: Progress | None = None) -> Result:
    checks = [_Check(project, progress) for project in projects]
    sight = dict(sorted((pair for check in checks for pair in check.sight.items()), key=lambda pair: pair[0]))
    return Result(
        findings=tuple(merge_findings(finding for check in checks for finding in check.findings)),
        coverage=_coverage(checks),
        programs=tuple(sight),
        failures=tuple(dict.fromkeys(failure for check in checks for failure in check.failures)),
        files=len({path for project in projects for path in project.named}),
        ignored=sum(check.ignored for check in checks),
        baselined=sum(check.baselined for check in checks),
        error_on_warning=projects[0].config.error_on_warning,
        sources=Sources(project.files for project in projects),
        rules=projects[0].context.registry.rules,
        sight=sight,
        error_on_blind_spot=projects[0].config.error_on_blind_spot,
        versions=tuple(sorted({use for check in checks for use in check.versions})),
    )


def _coverage(checks: Sequence[_Check]) -> Coverage:
    reports = [pair for check in checks for pair in check.reports]
    resolved = {scope for _, report in reports for scope in report.resolved}
    reached = resolved.union(*(report.reached for _, report in reports))
    scopes = reached.union(*(report.scopes for _, report in reports))
    # What one job skipped, another may have resolved.
    settled = {scope[:2] for scope in resolved} - {scope[:2] for scope in scopes - resolved}
    skipped = {
        omission for _, report in reports for omission in report.skipped if omission[:2] not in settled
    }
    calls: Counter[str] = Counter()
    for _, report in reports:
        calls.update(dict(report.unknown_calls))
    return Coverage(
        len(scopes),
        len(reached),
        len(resolved),
        tuple(sorted({omission for check in checks for omission in check.incomplete | check.passed_over})),
        tuple(sorted(skipped)),
        tuple(sorted(calls.items(), key=lambda pair: (-pair[1], pair[0]))),
        tuple(sorted({spot for check in checks for spot in check.blind_spots})),
    )
