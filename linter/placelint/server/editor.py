"""One editor's connection: turns its messages into work for the session, and the results into replies."""

from __future__ import annotations

import asyncio
import os
from contextlib import suppress

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from placelint.project.config.options import Options
from placelint.project.errors import UsageError
from placelint.server.abilities import abilities_of
from placelint.server.actions import Actions
from placelint.server.diagnostics import Diagnostics
from placelint.server.documents import OpenDocument
from placelint.server.positions import Positions, path_of
from placelint.server.process import Worker
from placelint.server.session import EditorSession
from placelint.server.settings import SECTION, EditorSettings, own_settings
from placelint.server.syncing import DocumentSync
from placelint.server.watching import ConfigurationWatch, registration


class Editor:
    def __init__(self, server: LanguageServer, options: Options, initial_settings: object) -> None:
        self._server = server
        self.abilities = abilities_of(server.client_capabilities)
        folders = [server.workspace.root_uri, *server.workspace.folders]
        self._root = next(filter(None, (path_of(uri, "") for uri in folders if uri)), os.getcwd())
        self._worker = Worker(self._root)
        self._defaults = self._read(EditorSettings(options._replace(force_exclude=True)), initial_settings)
        self._session = EditorSession(self._worker, self._defaults, self._checked)
        self._watch = ConfigurationWatch(self._session, self._root)
        self.sync = DocumentSync(server.workspace, self._root, self._session, self._watch.look, self._publish)
        self.actions = Actions(self._session, self.abilities, self._positions, self._tell)
        self._published: dict[str, list[types.Diagnostic]] = {}
        self._hinted: dict[str, OpenDocument] = {}  # The state of each file that the editor has hints for.
        self._attending = asyncio.create_task(self._attend())

    async def initialized(self, params: types.InitializedParams) -> None:
        if self.abilities.watches_files:
            self._server.client_register_capability(registration())
        await self._ask_for_settings(may_clear=False)

    async def _attend(self) -> None:
        """Lasts until the connection ends, and asyncio cancels it."""
        try:
            await self._watch.keep_looking()
        finally:
            await self._worker.close()

    def shut_down(self, params: None) -> None:
        self._session.close_all()

    def files_changed(self, params: object) -> None:
        self._session.recheck(self._session.settings.debounce)

    def configured(self, params: types.DidChangeConfigurationParams) -> None:
        if (sent := own_settings(params.settings)) is not None:
            self._configure(sent)
        elif not params.settings:  # Some editors only say that something has changed.
            self._asking = asyncio.create_task(self._ask_for_settings(may_clear=True))

    async def _ask_for_settings(self, *, may_clear: bool) -> None:
        """At the start, an empty answer must not undo the settings that the editor sent by itself."""
        if self.abilities.gives_settings:
            item = types.ConfigurationItem(self._server.workspace.root_uri, SECTION)
            with suppress(JsonRpcException):
                answers = await self._server.workspace_configuration_async(types.ConfigurationParams([item]))
                if answers and (answers[0] or (may_clear and answers[0] is not None)):
                    self._configure({SECTION: answers[0]})

    def _configure(self, sent: object) -> None:
        settings = self._read(self._defaults, sent)
        if settings != self._session.settings:
            self._session.settings = settings
            self._session.recheck()
            self._watch.look()

    def _read(self, defaults: EditorSettings, sent: object) -> EditorSettings:
        try:
            return defaults.updated(sent)
        except UsageError as problem:
            self._tell(f"placelint is ignoring the editor's settings: {problem}", types.MessageType.Error)
            return defaults

    async def hover(self, params: types.HoverParams) -> types.Hover | None:
        if (found := self.sync.find(params.text_document.uri)) is None:
            return None
        (path, part), positions, is_markdown = found, self._positions(), self.abilities.markdown
        line, column = positions.line_and_column(part, params.position)
        for span in await self._session.hover(path, line, column, is_markdown=is_markdown):
            if positions.uri(span) == part.uri:
                kind = types.MarkupKind.Markdown if is_markdown else types.MarkupKind.PlainText
                return types.Hover(types.MarkupContent(kind, span.message), positions.range(span))
        return None

    async def hints(self, params: types.InlayHintParams) -> list[types.InlayHint]:
        if (found := self.sync.find(uri := params.text_document.uri)) is None:
            return []
        spans = await self._session.hints(path := found[0])
        if document := self._session.documents.get(path):
            self._hinted[path] = document
        positions, first, last = self._positions(), params.range.start.line, params.range.end.line
        return [
            types.InlayHint(end, span.message, padding_left=True)
            for span in spans
            if positions.uri(span) == uri and first <= (end := positions.range(span).end).line <= last
        ]

    async def offer_actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        found = self.sync.find(params.text_document.uri)
        return await self.actions.offer(found[0], params) if found else []

    def _tell(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self._server.window_show_message(types.ShowMessageParams(kind, message))

    def _positions(self) -> Positions:
        session = self._session
        lines = {place: text for result in session.results.values() for place, text in result.lines.items()}
        return Positions(self._server.workspace.position_codec, dict(session.documents), lines)

    def _checked(self, path: str) -> None:
        self._publish(always=path)
        # An editor asks for hints after an edit, but cannot know that another file or cell changed some.
        document, hinted = self._session.documents[path], self._hinted.get(path)
        if hinted is document or (hinted is not None and len(document.parts) > 1):
            self._hinted.clear()
            if self.abilities.refreshes_hints:
                self._server.workspace_inlay_hint_refresh(None)

    def _publish(self, always: str | None = None) -> None:
        session = self._session
        self._hinted = {path: each for path, each in self._hinted.items() if path in session.documents}
        parts = {part.uri: (path, part) for path, each in session.documents.items() for part in each.parts}
        due = [part.uri for part in session.documents[always].parts] if always else []
        current: dict[str, list[types.Diagnostic]] = {uri: [] for uri in (*self._published, *due)}
        for uri, diagnostic, _ in Diagnostics(session, self._positions(), self.abilities).problems():
            current.setdefault(uri, []).append(diagnostic)
        for uri, diagnostics in current.items():
            path, part = parts.get(uri, (None, None))
            if (uri in due or diagnostics != self._published.get(uri)) and path not in session.unchecked:
                version = part.version if part and self.abilities.diagnostic_versions else None
                params = types.PublishDiagnosticsParams(uri, diagnostics, version)
                self._server.text_document_publish_diagnostics(params)
                self._published[uri] = diagnostics
        self._published = {uri: diagnostics for uri, diagnostics in self._published.items() if diagnostics}
