"""Makes proved fixes one after another in memory, and then writes the files."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from placelint.messages.edits import SAFETIES, Safety
from placelint.messages.findings import Finding
from placelint.project.errors import UsageError
from placelint.project.files.disk import read_bytes, relative, write_atomically
from placelint.project.fixes.drafts import Draft
from placelint.project.fixes.proving import Proved, Prover
from placelint.project.results import Result
from placelint.project.schedule.checking import check_projects
from placelint.project.schedule.running import Progress


class Rewrite(NamedTuple):
    """A file's content before and after its fixes: bytes, or text if a buffer of text stood for it."""

    path: str
    old: bytes | str
    new: bytes | str


class Fixed(NamedTuple):
    fixed: tuple[Finding, ...]  # Each with the one fix that was made, and as the text then stood.
    rewrites: tuple[Rewrite, ...]
    result: Result  # Of checking the fixed files. Its findings have the fixes that were not allowed.


def checked_with_fixes(draft: Draft, progress: Progress | None) -> Result:
    return _with_fixes(check_projects(draft.projects(), progress), Prover(draft), SAFETIES)


def _with_fixes(result: Result, prover: Prover, safeties: Sequence[Safety]) -> Result:
    findings = (each._replace(fixes=prover.fixes(each, safeties)) for each in result.findings)
    return result._replace(findings=tuple(findings))


def fix_all(draft: Draft, progress: Progress | None, *, unsafe: bool) -> Fixed:
    """Each fix is proved on the text that the earlier ones left. It ends when no finding has one."""
    allowed = SAFETIES if unsafe else SAFETIES[:1]
    fixed: list[Finding] = []
    failed: set[tuple[object, ...]] = set()
    result = check_projects(draft.projects(), progress)
    while True:
        is_thorough = not failed
        found = _next_fix(Prover(draft), result.findings, allowed, failed)
        if found is not None:
            finding, (fix, draft) = found
            fixed.append(finding._replace(fixes=(fix,)))
            result = check_projects(draft.projects())
        elif is_thorough:
            break
        else:  # A later fix may have cleared the way for one that failed.
            failed.clear()
    buffers = draft.context.buffers
    rewrites = tuple(Rewrite(path, old, buffers[path]) for path, old in sorted(draft.originals.items()))
    return Fixed(tuple(fixed), rewrites, _with_fixes(result, Prover(draft), SAFETIES[len(allowed) :]))


def _next_fix(
    prover: Prover, findings: Sequence[Finding], allowed: Sequence[Safety], failed: set[tuple[object, ...]]
) -> tuple[Finding, Proved] | None:
    """Safe fixes go first, so that no switch is thrown for what a better fix would have cured."""
    for safety in allowed:
        for finding in sorted(findings, key=lambda each: each.severity != "error"):
            if (key := (safety, finding.identity)) not in failed:
                if proved := prover.prove(finding, safety):
                    return finding, proved
                failed.add(key)
    return None


def write_rewrites(rewrites: Sequence[Rewrite]) -> None:
    """The fixes were proved together, so if one file has changed or is read-only, none is written."""
    for rewrite in rewrites:
        _check_unchanged(rewrite)
    for rewrite in rewrites:
        assert isinstance(rewrite.new, bytes)
        try:
            write_atomically(rewrite.path, rewrite.new, like=os.stat(rewrite.path))
        except OSError as problem:
            raise UsageError(f"cannot write {_shown(rewrite)}: {problem.strerror}") from None


def _check_unchanged(rewrite: Rewrite) -> None:
    try:
        is_unchanged = read_bytes(rewrite.path) == rewrite.old
    except OSError:
        is_unchanged = False
    if not is_unchanged:
        raise UsageError(f"{_shown(rewrite)} changed while it was being fixed, so no file was written")
    if not os.access(rewrite.path, os.W_OK):
        raise UsageError(f"{_shown(rewrite)} is read-only, so no file was written")


def _shown(rewrite: Rewrite) -> str:
    return relative(rewrite.path, os.getcwd())
