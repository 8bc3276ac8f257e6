"""Decides whether what one run found holds however the unknowns turn out."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from placelint.analysis.paths import run_to_the_end, variations
from placelint.analysis.runs import Entry, Run
from placelint.interpreter.paths import Plan
from placelint.messages.diagnoses import finding_from, span_of
from placelint.messages.findings import Finding
from placelint.models.tensorflow.runtime import Assumptions
from placelint.rule import Rule
from placelint.source import Site

Key = tuple[str, str, int]
_STEPS_FOR_VARIATIONS = 3_000_000
_OTHER_MACHINES = (0, 1, 8)


def findings_of(run: Run, rules: Sequence[Rule]) -> dict[Key, Finding]:
    found: dict[Key, Finding] = {}
    for rule in rules:
        for diagnosis in rule.check(run.trace):
            site = diagnosis.at.site
            key = (rule.name, site.source.path, site.line)
            if key not in found:
                found[key] = finding_from(diagnosis, rule.name, rule.severity)
    return found


def demoted(finding: Finding, note: str, condition: Site | None = None) -> Finding:
    related = (
        (*finding.related, span_of(condition, "it depends on this condition"))
        if condition
        else finding.related
    )
    return finding._replace(severity="warning", notes=(*finding.notes, note), related=related)


class Judge:
    def __init__(self, entry: Entry, assumptions: Assumptions, rules: Sequence[Rule]) -> None:
        self._entry = entry
        self._assumptions = assumptions
        self._rules = rules
        self._found: dict[tuple[Assumptions, Plan], tuple[dict[Key, Finding], bool]] = {}

    def confirmed(self, run: Run, plan: Plan, known: set[Key]) -> dict[Key, Finding]:
        """The run's findings, but for those `known`. An error that may not happen becomes a warning."""
        found = {key: each for key, each in findings_of(run, self._rules).items() if key not in known}
        sites = list(dict.fromkeys(decision.site for decision in run.machine.decisions))
        # The first variation flips every condition. A long program cannot afford many of the others.
        affordable = max(3, _STEPS_FOR_VARIATIONS // (run.steps + 1))
        for varied, flipped in islice(variations(plan, sites), affordable):
            if not any(each.severity == "error" for each in found.values()):
                break
            for key, finding in found.items():
                if finding.severity == "error" and not self._arises(key, varied):
                    site = self._decisive(key, plan, flipped)
                    condition = " ".join(site.text.split())[:60]
                    found[key] = demoted(
                        finding, f"This happens only on one arm of `{condition}` ({site}).", site
                    )
        if self._assumptions.hardware is None and any(each.severity == "error" for each in found.values()):
            self._try_other_machines(found, plan)
        return found

    def _outcome(self, assumptions: Assumptions, plan: Plan) -> tuple[dict[Key, Finding], bool]:
        """What a run finds, and whether the program gives up for a reason of its own."""
        if (assumptions, plan) not in self._found:
            run, _ = run_to_the_end(self._entry, assumptions, plan)
            self._found[assumptions, plan] = findings_of(run, self._rules), run.machine.aborted_by is not None
        return self._found[assumptions, plan]

    def _arises(self, key: Key, plan: Plan) -> bool:
        found, gives_up = self._outcome(self._assumptions, plan)
        return key in found or gives_up

    def _decisive(self, key: Key, plan: Plan, sites: Sequence[Site]) -> Site:
        while len(sites) > 1:
            half = sites[: len(sites) // 2]
            sites = sites[len(half) :] if self._arises(key, plan.flipping(*half)) else half
        return sites[0]

    def _try_other_machines(self, found: dict[Key, Finding], plan: Plan) -> None:
        for gpus in _OTHER_MACHINES:
            elsewhere, gives_up = self._outcome(
                self._assumptions._replace(gpus=gpus, has_only_those=True), plan
            )
            if not gives_up and not any(each.severity == "error" for each in elsewhere.values()):
                machine = {0: "no GPU", 1: "one GPU"}.get(gpus, f"{gpus} GPUs")
                note = f"It does not happen on a machine with {machine}. Declare yours with `--devices`."
                found.update(
                    {key: demoted(each, note) for key, each in found.items() if each.severity == "error"}
                )
                return
