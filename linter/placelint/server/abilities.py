"""What an editor says that it can take. The server sends it nothing else."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple, cast

from lsprotocol import types


class Abilities(NamedTuple):
    related_locations: bool
    unnecessary_tag: bool
    diagnostic_versions: bool
    markdown: bool
    actions: bool
    preferred_actions: bool
    resolves_edits: bool
    versioned_edits: bool
    watches_files: bool
    refreshes_hints: bool
    gives_settings: bool


def abilities_of(capabilities: types.ClientCapabilities) -> Abilities:
    def stated(path: str) -> object:
        return reduce(
            lambda owner, name: getattr(owner, name, None), path.split("."), cast(object, capabilities)
        )

    def has(path: str) -> bool:
        return stated(path) not in (None, False)

    def lists(path: str, item: object) -> bool:
        return isinstance(listed := stated(path), Sequence) and item in listed

    diagnostics, action = "text_document.publish_diagnostics", "text_document.code_action"
    return Abilities(
        related_locations=has(f"{diagnostics}.related_information"),
        unnecessary_tag=lists(f"{diagnostics}.tag_support.value_set", types.DiagnosticTag.Unnecessary),
        diagnostic_versions=has(f"{diagnostics}.version_support"),
        markdown=lists("text_document.hover.content_format", types.MarkupKind.Markdown),
        actions=has(f"{action}.code_action_literal_support"),
        preferred_actions=has(f"{action}.is_preferred_support"),
        resolves_edits=has(f"{action}.data_support")
        and lists(f"{action}.resolve_support.properties", "edit"),
        versioned_edits=has("workspace.workspace_edit.document_changes"),
        watches_files=has("workspace.did_change_watched_files.dynamic_registration"),
        refreshes_hints=has("workspace.inlay_hint.refresh_support"),
        gives_settings=has("workspace.configuration"),
    )
