"""Checks a file on one modelled version of TensorFlow, and on a second if the first shows the need."""

from __future__ import annotations

from collections.abc import Sequence

from placelint.analysis.agreement import Opinion
from placelint.analysis.checking import explored
from placelint.analysis.exploring import Explorer
from placelint.analysis.jobs import AnalysisJob, ProjectView
from placelint.releases import UNDECIDED
from placelint.rule import Rule
from placelint.tensorflow.judges import judges_of


def check_on_version(job: AnalysisJob, project: ProjectView, rules: Sequence[Rule]) -> list[Opinion]:
    explorers = {job.version: explored(job, project, rules)}
    other = judges_of(UNDECIDED).second if job.stated_version == UNDECIDED else None
    if other is not None and _may_differ_with_keras_2(explorers[job.version]):
        explorers[other] = explored(job._replace(version=other), project, rules)
    return [
        Opinion(explorer.report()._replace(judged_as=(version,)), explorer.signs.lacks_a_name)
        for version, explorer in explorers.items()
    ]


def _may_differ_with_keras_2(newest: Explorer) -> bool:
    """A clean program that leaves every choice to Keras places with either, so it is spared a second run."""
    signs = newest.signs
    has_error = any(finding.severity == "error" for finding in newest.findings.values())
    return signs.lacks_a_name or (signs.uses_keras_3 and (has_error or signs.could_fail))
