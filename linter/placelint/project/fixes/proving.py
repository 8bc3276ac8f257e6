"""Keeps a proposal only if the finding goes, under every profile, with no new finding or blind spot."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from placelint.editing.making import edited_texts
from placelint.messages.edits import SAFETIES, Proposal, Safety
from placelint.messages.findings import Finding, Fix, Span
from placelint.project.config.options import Options
from placelint.project.fixes.drafts import Draft
from placelint.project.fixes.outcomes import Remark, findings_in, new_among, remarks_on
from placelint.project.fixes.rewriting import edits_between

_MOST_TRIALS = 24  # For one finding and one degree of safety.
_MOST_STEPS = 3


class Proved(NamedTuple):
    fix: Fix
    draft: Draft  # With the fix made.


class _Attempt(NamedTuple):
    """What has been done so far, and what is left to fix."""

    draft: Draft
    texts: dict[str, str]
    titles: tuple[str, ...]
    finding: Finding


class Prover:
    """Proves fixes for the findings of one draft."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._remarks: dict[frozenset[str], list[Remark]] = {}
        self._options = self._every_way_to_run()

    def fixes(self, finding: Finding, safeties: Sequence[Safety] = SAFETIES) -> tuple[Fix, ...]:
        """At most a safe one and an unsafe one, in that order. Or else a last resort."""
        found: list[Fix] = []
        for safety in safeties:
            proved = None if found and safety == "last-resort" else self.prove(finding, safety)
            if proved and all(proved.fix.edits != fix.edits for fix in found):
                found.append(proved.fix)
        return tuple(found)

    def prove(self, finding: Finding, safety: Safety) -> Proved | None:
        """The first proposal that holds. One that uncovers more of the same fault may be carried further."""
        if all(proposal.safety != safety for proposal in finding.proposals):
            return None
        # The caller's finding may be of an older text, so the proposals are those of its twin in this one.
        parts = [remark for remark in self._before(frozenset()) if _is_part_of(remark, finding)]
        target = max(parts, key=lambda each: each.message == finding.message, default=None)
        if target is None or target.finding is None:
            return None
        pending, trials = deque([_Attempt(self._draft, {}, (), target.finding)]), 0
        seen: list[dict[str, str]] = []
        while pending:
            attempt = pending.popleft()
            for title, texts in self._candidates(attempt, safety):
                edits = self._edits(texts)
                if texts in seen or not edits or (draft := self._draft.edited(edits)) is None:
                    continue
                if (trials := trials + 1) > _MOST_TRIALS:
                    return None
                seen.append(texts)
                titles = (*attempt.titles, title)
                new = self._new_in_own_program(draft, target, finding)
                if not new and not self._new_anywhere(draft, frozenset(texts), finding):
                    return Proved(Fix(_joined(titles), safety == "safe", edits), draft)
                if len(titles) < _MOST_STEPS and (rest := _what_is_left(new, attempt.finding)):
                    pending.append(_Attempt(draft, texts, titles, rest))
        return None

    def _candidates(self, attempt: _Attempt, safety: Safety) -> Iterator[tuple[str, dict[str, str]]]:
        draft = attempt.draft
        for proposal in attempt.finding.proposals:
            if proposal.safety == safety and self._is_the_users(proposal):
                for texts in edited_texts(proposal, lambda path: draft.source(path).text):
                    yield proposal.title, attempt.texts | texts

    def _is_the_users(self, proposal: Proposal) -> bool:
        return all(self._draft.may_edit(edit.path) for edit in proposal.edits)

    def _edits(self, texts: dict[str, str]) -> tuple[Span, ...]:
        source = self._draft.source
        return tuple(edit for path in sorted(texts) for edit in edits_between(source(path), texts[path]))

    def _new_in_own_program(self, draft: Draft, target: Remark, finding: Finding) -> list[Remark]:
        """Most proposals fail here, for the price of one analysis."""
        assert target.task is not None
        path, before = target.task.path, self._before(frozenset())
        projects = draft.projects(options=self._options[0])
        project = next((each for each in projects if path in each.named or path in each.paths), projects[0])
        others = [remark for remark in before if not _is_part_of(remark, finding)]
        return new_among(findings_in(project, [target.task]), others)

    def _new_anywhere(self, draft: Draft, edited: frozenset[str], finding: Finding) -> list[Remark]:
        """In the named files, and in every program that imports an edited one."""
        others = [remark for remark in self._before(edited) if not _is_part_of(remark, finding)]
        return new_among(self._remarks_on(draft, edited), others)

    def _before(self, edited: frozenset[str]) -> list[Remark]:
        if edited not in self._remarks:
            self._remarks[edited] = self._remarks_on(self._draft, edited)
        return self._remarks[edited]

    def _remarks_on(self, draft: Draft, edited: frozenset[str]) -> list[Remark]:
        unnamed = edited.difference(*(project.named for project in self._draft.projects()))
        return [each for options in self._options for each in remarks_on(draft.projects(unnamed, options))]

    def _every_way_to_run(self) -> list[Options]:
        """The caller's options with every default rule on, and the profiles that they leave out."""
        context = self._draft.context
        defaults = [name for name, rule in context.registry.rules.items() if rule.is_default]
        given = context.options._replace(extend_select=(*context.options.extend_select, *defaults), ignore=())
        is_narrowed = given.profiles or given.devices is not None
        if is_narrowed and any(project.config.profiles for project in self._draft.projects()):
            return [given, given._replace(profiles=(), devices=None)]
        return [given]


def _is_part_of(remark: Remark, finding: Finding) -> bool:
    return remark.finding is not None and remark.finding.identity == finding.identity


def _what_is_left(new: Sequence[Remark], fixed: Finding) -> Finding | None:
    """The next failure of the same kind, such as that of an op's second slot once its first has moved."""
    findings = [remark.finding for remark in new]
    if not all(each and each.rule == fixed.rule for each in findings):
        return None
    return next((each for each in findings if each and each.message != fixed.message), None)


def _joined(titles: Sequence[str]) -> str:
    first, *others = dict.fromkeys(titles)
    return "; ".join([first, *(title[:1].lower() + title[1:] for title in others)])
