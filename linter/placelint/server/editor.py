"""One editor's connection: turns its messages into work for the session, and the results into replies."""

from __future__ import annotations

import asyncio
import os
from typing import Final

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from placelint.project.config.options import Options
from placelint.project.errors import UsageError
from placelint.server.diagnostics import problems
from placelint.server.fixes import Fix, fixes
from placelint.server.positions import Positions, path_of
from placelint.server.process import Worker
from placelint.server.session import EditorSession, OpenDocument
from placelint.server.settings import EditorSettings
from placelint.server.watching import ConfigurationWatch, registration
from placelint.settings_files import is_settings_file
from placelint.source import Source

_INSTALLED: Final = frozenset({"site-packages", "dist-packages"})


class Editor:
    def __init__(self, server: LanguageServer, options: Options, initial_settings: object) -> None:
        self._server = server
        folders = [server.workspace.root_uri, *server.workspace.folders]
        self._root = next(filter(None, (path_of(uri, "") for uri in folders if uri)), os.getcwd())
        self._worker = Worker(self._root)
        self._defaults = self._read(EditorSettings(options._replace(force_exclude=True)), initial_settings)
        self._session = EditorSession(self._worker, self._defaults, self._checked)
        self._watch = ConfigurationWatch(self._session, self._root)
        self._paths: dict[str, str] = {}  # Of the open documents, by URI.
        self._published: dict[str, list[types.Diagnostic]] = {}
        self._hinted: dict[str, int] = {}  # The version of each document that the editor has hints for.
        self._attending = asyncio.create_task(self._attend())

    def initialized(self, params: types.InitializedParams) -> None:
        workspace = self._server.client_capabilities.workspace
        if workspace and (watching := workspace.did_change_watched_files) and watching.dynamic_registration:
            self._server.client_register_capability(registration())

    async def _attend(self) -> None:
        """Lasts until the connection ends, and asyncio cancels it."""
        try:
            await self._watch.keep_looking()
        finally:
            await self._worker.close()

    def opened(self, params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        path = path_of(item.uri, self._root)
        if path is not None and (_is_checked(path, item.language_id) or is_settings_file(path)):
            self._paths[item.uri] = path
            self._session.put(path, OpenDocument(item.uri, item.version, item.text))
            self._watch.look()

    def changed(self, params: types.DidChangeTextDocumentParams) -> None:
        uri, version = params.text_document.uri, params.text_document.version
        if uri in self._paths:
            text = self._server.workspace.get_text_document(uri).source
            self._session.put(self._paths[uri], OpenDocument(uri, version, text))

    def closed(self, params: types.DidCloseTextDocumentParams) -> None:
        path = self._paths.pop(params.text_document.uri, None)
        if path is not None and path not in self._paths.values():
            self._hinted.pop(path, None)
            self._session.close(path)
            self._publish()

    def files_changed(self, params: object) -> None:
        self._session.recheck(self._session.settings.debounce)

    def configured(self, params: types.DidChangeConfigurationParams) -> None:
        self._session.settings = self._read(self._defaults, params.settings)
        self._session.recheck()
        self._watch.look()

    async def hover(self, params: types.HoverParams) -> types.Hover | None:
        if (path := self._paths.get(params.text_document.uri)) is None:
            return None
        positions = self._in_documents()
        for span in await self._session.hover(path, *positions.line_and_column(path, params.position)):
            content = types.MarkupContent(types.MarkupKind.Markdown, span.message)
            return types.Hover(content, positions.range(span))
        return None

    async def hints(self, params: types.InlayHintParams) -> list[types.InlayHint]:
        if (path := self._paths.get(params.text_document.uri)) is None:
            return []
        spans = await self._session.hints(path)
        if document := self._session.documents.get(path):
            self._hinted[path] = document.version
        positions, first, last = self._in_documents(), params.range.start.line, params.range.end.line
        return [
            types.InlayHint(positions.range(span).end, span.message, padding_left=True)
            for span in spans
            if first <= span.line - 1 <= last
        ]

    async def actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        path, kinds = self._paths.get(params.text_document.uri), params.context.only
        is_wanted = not kinds or types.CodeActionKind.QuickFix in kinds
        if path is None or not is_wanted or not await self._session.settled(path):
            return []
        document, positions = self._session.documents[path], self._in_results()
        source, newline = Source(path, "\n".join(document.lines)), "\r\n" if "\r\n" in document.text else "\n"
        first, last = params.range.start.line, params.range.end.line
        return [
            _action(fix, diagnostic, positions)
            for where, diagnostic, finding in problems(self._session, positions)
            if finding and where == path
            if diagnostic.range.start.line <= last and first <= diagnostic.range.end.line
            for fix in fixes(finding, source, newline)
        ]

    def _read(self, defaults: EditorSettings, sent: object) -> EditorSettings:
        try:
            return defaults.updated(sent)
        except UsageError as problem:
            message = f"placelint is ignoring the editor's settings: {problem}"
            self._server.window_show_message(types.ShowMessageParams(types.MessageType.Error, message))
            return defaults

    def _in_documents(self) -> Positions:
        return Positions(self._server.workspace.position_codec, dict(self._session.documents))

    def _in_results(self) -> Positions:
        session = self._session
        results = (session.results[path] for path in session.documents if path in session.results)
        lines = {place: text for result in results for place, text in result.lines.items()}
        return self._in_documents()._replace(lines=lines)

    def _checked(self, path: str) -> None:
        self._publish(always=path)
        # An editor asks for hints again after an edit, but cannot know that another file changed them.
        if self._hinted.get(path) == self._session.documents[path].version:
            self._hinted.clear()
            workspace = self._server.client_capabilities.workspace
            if workspace and workspace.inlay_hint and workspace.inlay_hint.refresh_support:
                self._server.workspace_inlay_hint_refresh(None)

    def _publish(self, always: str | None = None) -> None:
        session, positions = self._session, self._in_results()
        current: dict[str, list[types.Diagnostic]] = {uri: [] for uri in self._published}
        for path, diagnostic, _ in problems(session, positions):
            current.setdefault(positions.uri(path), []).append(diagnostic)
        if always is not None:
            current.setdefault(positions.uri(always), [])
        for uri, diagnostics in current.items():
            known = self._paths.get(uri)
            is_news = diagnostics != self._published.get(uri) or (always is not None and known == always)
            if is_news and known not in session.unchecked:
                version = None if known is None else session.documents[known].version
                params = types.PublishDiagnosticsParams(uri, diagnostics, version)
                self._server.text_document_publish_diagnostics(params)
                self._published[uri] = diagnostics
        self._published = {uri: diagnostics for uri, diagnostics in self._published.items() if diagnostics}


def _is_checked(path: str, language: str) -> bool:
    """Going to a definition opens stubs and installed libraries, which are not the user's to change."""
    is_python = (language == "python" or path.endswith(".py")) and not path.endswith((".pyi", ".ipynb"))
    return is_python and _INSTALLED.isdisjoint(path.split(os.sep))


def _action(fix: Fix, diagnostic: types.Diagnostic, positions: Positions) -> types.CodeAction:
    changes: dict[str, list[types.TextEdit]] = {}
    for edit in fix.edits:
        change = types.TextEdit(positions.range(edit), edit.message)
        changes.setdefault(positions.uri(edit.path), []).append(change)
    return types.CodeAction(
        fix.title,
        types.CodeActionKind.QuickFix,
        [diagnostic],
        is_preferred=fix.is_preferred,
        edit=types.WorkspaceEdit(changes),
    )
