"""Spares a program the replays of an error that another program has already proved.

Findings are merged so that the earliest task's error is the one shown. What a later task makes of the same
failure then changes nothing, so the result does not depend on which tasks had finished.
"""

from __future__ import annotations

from collections.abc import Sequence

from placelint.analysis.jobs import Report
from placelint.messages.findings import FailureKey


class ProvedErrors:
    def __init__(self, profiles: Sequence[Sequence[str]] | None) -> None:
        """Only tasks with the same `profiles` share, since a finding lists them. With None, none do."""
        self._profiles = profiles
        self._errors: dict[int, list[FailureKey]] = {}  # By task.

    def add(self, index: int, report: Report) -> None:
        if errors := [finding.failure for finding in report.findings if finding.severity == "error"]:
            self._errors[index] = errors

    def before(self, index: int) -> frozenset[FailureKey]:
        profiles = self._profiles
        peers = [
            each for each in self._errors if each < index and profiles and profiles[each] == profiles[index]
        ]
        return frozenset(error for peer in peers for error in self._errors[peer])
