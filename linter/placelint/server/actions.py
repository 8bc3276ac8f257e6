"""Code actions. A proof takes further analyses, so none is made until the user asks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Final

from lsprotocol import types

from placelint.messages.findings import Finding, Span
from placelint.server.abilities import Abilities
from placelint.server.diagnostics import Diagnostics
from placelint.server.fixes import ignoring_fixes, mending_fixes
from placelint.server.positions import Positions
from placelint.server.questions import Proved
from placelint.server.session import EditorSession

_QUICK_FIX: Final = types.CodeActionKind.QuickFix.value
_FIX_ALL: Final = ("source.fixAll.placelint", "notebook.source.fixAll.placelint")
ACTION_KINDS: Final = (_QUICK_FIX, *_FIX_ALL)


class Actions:
    def __init__(
        self,
        session: EditorSession,
        abilities: Abilities,
        positions: Callable[[], Positions],
        tell: Callable[[str], None],
    ) -> None:
        self._session, self._abilities, self._positions, self._tell = session, abilities, positions, tell
        self._offered: dict[str, Finding] = {}  # Those with an action that is still to be proved.

    async def offer(self, path: str, params: types.CodeActionParams) -> list[types.CodeAction]:
        only = params.context.only or [_QUICK_FIX]
        wanted = [
            kind
            for kind in ACTION_KINDS
            if any(f"{kind}.".startswith(f"{each}.") for each in map(_text, only))
        ]
        # An editor also asks by itself, each time that the cursor moves.
        is_asked = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
        if not wanted or not await self._session.settled(path):
            return []
        state = self._session.number
        actions: list[types.CodeAction] = []
        if _QUICK_FIX in wanted:
            for finding, diagnostic in self._findings_at(params):
                proved = await self._session.fixes(finding, may_prove=is_asked)
                if state != self._session.number:
                    return []
                actions += self._quick_fixes(path, finding, diagnostic, proved)
        if kinds := [kind for kind in wanted if kind in _FIX_ALL]:
            proved = await self._session.fix_all(path)
            for fix in proved.fixes if proved and state == self._session.number else ():
                actions.append(types.CodeAction(fix.title, kinds[0], edit=self._edit(fix.edits)))
        return actions

    async def resolve(self, action: types.CodeAction) -> types.CodeAction:
        if action.data is None:
            return action
        finding = self._offered.get(str(action.data))
        proved = finding and await self._session.fixes(finding, may_prove=True)
        if finding is None or proved is None:
            self._tell("placelint made no fix: the text has changed since it was offered.")
        elif fix := next((fix for fix in proved.fixes if fix.is_safe), None):
            action.edit = self._edit(fix.edits, proved.lines)
        else:
            hint = " Quick Fix offers an unsafe one." if proved.fixes else ""
            self._tell(f"placelint could prove no safe fix for {finding.rule}.{hint}")
        return action

    def _findings_at(self, params: types.CodeActionParams) -> list[tuple[Finding, types.Diagnostic]]:
        first, last = params.range.start.line, params.range.end.line
        return [
            (finding, diagnostic)
            for uri, diagnostic, finding in Diagnostics(
                self._session, self._positions(), self._abilities
            ).problems()
            if finding and uri == params.text_document.uri
            if diagnostic.range.start.line <= last and first <= diagnostic.range.end.line
        ]

    def _quick_fixes(
        self, path: str, finding: Finding, diagnostic: types.Diagnostic, proved: Proved | None
    ) -> Iterator[types.CodeAction]:
        fixes = mending_fixes(finding, proved.fixes if proved else (), self._positions().lines)
        may_be_fixed = proved is None and any(each.safety == "safe" for each in finding.proposals)
        if may_be_fixed and self._abilities.resolves_edits:
            self._offered[key := repr(finding.identity)] = finding
            yield types.CodeAction(f"Find a safe fix for {finding.rule}", _QUICK_FIX, [diagnostic], data=key)
        for fix in (*fixes, *ignoring_fixes(finding, path, self._session.documents[path])):
            yield types.CodeAction(
                fix.title,
                _QUICK_FIX,
                [diagnostic],
                is_preferred=fix.is_preferred if self._abilities.preferred_actions else None,
                edit=self._edit(fix.edits, proved.lines if proved else {}),
            )

    def _edit(self, edits: Iterable[Span], lines: Mapping[tuple[str, int], str] = {}) -> types.WorkspaceEdit:
        positions = self._positions()
        positions = positions._replace(lines={**positions.lines, **lines})
        changes: dict[str, list[types.TextEdit]] = {}
        versions: dict[str, int] = {}
        for edit in edits:
            uri, text = positions.uri(edit), edit.message
            if part := positions.part(edit):
                versions[uri], text = part.version, text.replace("\n", part.newline)
            changes.setdefault(uri, []).append(types.TextEdit(positions.range(edit), text))
        if not self._abilities.versioned_edits:
            return types.WorkspaceEdit(changes)
        # With the version, an editor refuses an edit to a text that has changed since.
        return types.WorkspaceEdit(
            document_changes=[
                types.TextDocumentEdit(
                    types.OptionalVersionedTextDocumentIdentifier(uri, versions.get(uri)), each
                )
                for uri, each in changes.items()
            ]
        )


def _text(kind: types.CodeActionKind | str) -> str:
    return kind.value if isinstance(kind, types.CodeActionKind) else kind
