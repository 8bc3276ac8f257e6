"""Code actions, in the form that the editor can take."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from lsprotocol import types

from placelint.messages.findings import Span
from placelint.server.abilities import Abilities
from placelint.server.fixes import QuickFix
from placelint.server.positions import Positions


def code_action(
    fix: QuickFix, diagnostics: Sequence[types.Diagnostic], positions: Positions, abilities: Abilities
) -> types.CodeAction:
    return types.CodeAction(
        fix.title,
        types.CodeActionKind.QuickFix,
        diagnostics,
        is_preferred=fix.is_preferred if abilities.preferred_actions else None,
        edit=_workspace_edit(fix.edits, positions, abilities),
    )


def _workspace_edit(edits: Iterable[Span], positions: Positions, abilities: Abilities) -> types.WorkspaceEdit:
    changes: dict[str, list[types.TextEdit]] = {}
    versions: dict[str, int] = {}
    for edit in edits:
        uri, text = positions.uri(edit), edit.message
        if part := positions.part(edit):
            versions[uri], text = part.version, text.replace("\n", part.newline)
        changes.setdefault(uri, []).append(types.TextEdit(positions.range(edit), text))
    if not abilities.versioned_edits:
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
