"""Makes one report of what two modelled versions of TensorFlow say about a file. An error needs both."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from placelint.analysis.demoting import demoted
from placelint.analysis.jobs import Report
from placelint.messages.findings import Finding
from placelint.releases import KERAS_3, UNDECIDED, minor_of
from placelint.rule import Rule

_BETWEEN = (
    "TensorFlow {stated} is judged by its neighbours, and they disagree: this fails on {fails}, "
    "and was not seen to on {works}."
)
_WHICH_KERAS = (
    "This fails with {fails}, and was not seen to with {works}. Nothing says which the project uses: "
    "pin TensorFlow in its requirements, or give `--tensorflow`."
)


class Opinion(NamedTuple):
    """What one version makes of a file."""

    report: Report
    lacks_a_name: bool  # The program stopped at something that this version does not have.


def agreed_report(stated_version: str, opinions: Sequence[Opinion], rules: Sequence[Rule]) -> Report:
    """`opinions` has one or two, in the order of the version's judges."""
    first, *others = sorted(opinions, key=lambda each: each.lacks_a_name)
    is_undecided = stated_version == UNDECIDED
    if not others or (is_undecided and others[0].lacks_a_name):  # The code is not written for that one.
        return first.report
    report, other = first.report, others[0].report
    versions = (*report.judged_as, *other.judged_as)
    names = [_with_keras(each) if is_undecided else each for each in versions]
    note = _WHICH_KERAS if is_undecided else _BETWEEN
    notes = [note.format(stated=stated_version, fails=a, works=b) for a, b in (names, names[::-1])]
    failures = {rule.name for rule in rules if rule.severity == "error"}
    return report._replace(
        findings=tuple(_agreed(report, other, failures, *notes)),
        incomplete=tuple(dict.fromkeys((*report.incomplete, *other.incomplete))),
        judged_as=versions,
    )


def _with_keras(version: str) -> str:
    return f"Keras {3 if minor_of(version) >= KERAS_3 else 2} (TensorFlow {version})"


def _by_line(report: Report) -> dict[tuple[str, str, int], Finding]:
    return {(each.rule, each.span.path, each.span.line): each for each in report.findings}


def _agreed(
    first: Report, second: Report, failures: set[str], only_on_first: str, only_on_second: str
) -> Iterator[Finding]:
    """Two versions may blame different lines for one failure, so what is left over is paired by its rule."""
    ours, theirs = _by_line(first), _by_line(second)
    others = [each for key, each in theirs.items() if key not in ours]
    unpaired = Counter(each.rule for each in others if each.severity == "error")
    paired: Counter[str] = Counter()
    for key, finding in ours.items():
        twin = theirs.get(key)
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
