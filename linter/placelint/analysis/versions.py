"""Checks a file on the version of TensorFlow that it uses, which may take two of the modelled ones."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from placelint.analysis.checking import explored
from placelint.analysis.exploring import Explorer
from placelint.analysis.jobs import AnalysisJob, ProjectView, Report
from placelint.analysis.verdicts import demoted
from placelint.messages.findings import Finding
from placelint.releases import KERAS_3, UNDECIDED, minor_of
from placelint.rule import Rule
from placelint.tensorflow.judges import judges_of

_BETWEEN = (
    "TensorFlow {stated} is judged by its neighbours, and they disagree: this fails on {fails}, "
    "and was not seen to on {works}."
)
_WHICH_KERAS = (
    "This fails with {fails}, and was not seen to with {works}. Nothing says which the project uses: "
    "pin TensorFlow in its requirements, or give `--tensorflow`."
)


def check_on_version(job: AnalysisJob, project: ProjectView, rules: Sequence[Rule]) -> Report:
    """`job.version` is the first of the judges of `job.stated_version`."""
    first = explored(job, project, rules)
    other = judges_of(job.stated_version).second
    is_undecided = job.stated_version == UNDECIDED
    if other is None or (is_undecided and not _may_differ_with_keras_2(first)):
        return first.report()._replace(judged_as=(job.version,))
    second = explored(job._replace(version=other), project, rules)
    versions = job.version, other
    if first.signs.lacks_a_name and not second.signs.lacks_a_name:
        first, second, versions = second, first, versions[::-1]
    if is_undecided and second.signs.lacks_a_name:  # The code shows that it is not written for that one.
        return first.report()._replace(judged_as=versions[:1])
    names = [_with_keras(each) if is_undecided else each for each in versions]
    note = _WHICH_KERAS if is_undecided else _BETWEEN
    notes = [note.format(stated=job.stated_version, fails=a, works=b) for a, b in (names, names[::-1])]
    failures = {rule.name for rule in rules if rule.severity == "error"}
    report = first.report()
    return report._replace(
        findings=tuple(_agreed(first, second, failures, *notes)),
        incomplete=tuple(dict.fromkeys((*report.incomplete, *second.report().incomplete))),
        judged_as=versions,
    )


def _may_differ_with_keras_2(newest: Explorer) -> bool:
    """A clean program that leaves every choice to Keras places with either, so it is spared a second run."""
    signs = newest.signs
    has_error = any(finding.severity == "error" for finding in newest.findings.values())
    return signs.lacks_a_name or (signs.uses_keras_3 and (has_error or signs.could_fail))


def _with_keras(version: str) -> str:
    return f"Keras {3 if minor_of(version) >= KERAS_3 else 2} (TensorFlow {version})"


def _agreed(
    first: Explorer, second: Explorer, failures: set[str], only_on_first: str, only_on_second: str
) -> Iterator[Finding]:
    """Two versions may blame different lines for one failure, so what is left over is paired by its rule."""
    others = [each for key, each in second.findings.items() if key not in first.findings]
    unpaired = Counter(each.rule for each in others if each.severity == "error")
    paired: Counter[str] = Counter()
    for key, finding in first.findings.items():
        twin = second.findings.get(key)
        if finding.severity != "error" or (twin is not None and twin.severity == "error"):
            yield finding
        elif twin is None and paired[finding.rule] < unpaired[finding.rule]:
            paired[finding.rule] += 1
            yield finding
        else:
            yield demoted(finding, only_on_first)
    for finding in others:
        if finding.severity == "error" and paired[finding.rule]:
            paired[finding.rule] -= 1
        elif finding.rule in failures:
            yield demoted(finding, only_on_second)
