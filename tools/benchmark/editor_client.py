"""An editor for tests and benchmarks: pygls's client, talking to a real `placelint server`."""

from __future__ import annotations

import asyncio
import sys
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types
from pygls.lsp.client import LanguageClient

_T = TypeVar("_T")
_PATIENCE = 60.0  # Seconds.
_WHOLE_FILE = types.Range(types.Position(0, 0), types.Position(10**6, 0))


def rich_capabilities(encoding: str = "utf-16") -> types.ClientCapabilities:
    kinds = types.ClientCodeActionKindOptions(list(types.CodeActionKind))
    return types.ClientCapabilities(
        workspace=types.WorkspaceClientCapabilities(
            did_change_watched_files=types.DidChangeWatchedFilesClientCapabilities(dynamic_registration=True),
            inlay_hint=types.InlayHintWorkspaceClientCapabilities(refresh_support=True),
        ),
        text_document=types.TextDocumentClientCapabilities(
            publish_diagnostics=types.PublishDiagnosticsClientCapabilities(
                related_information=True,
                version_support=True,
                tag_support=types.ClientDiagnosticsTagOptions(list(types.DiagnosticTag)),
            ),
            hover=types.HoverClientCapabilities(content_format=[types.MarkupKind.Markdown]),
            code_action=types.CodeActionClientCapabilities(
                code_action_literal_support=types.ClientCodeActionLiteralOptions(kinds),
                is_preferred_support=True,
                data_support=True,
                resolve_support=types.ClientCodeActionResolveOptions(["edit"]),
            ),
        ),
        notebook_document=types.NotebookDocumentClientCapabilities(
            types.NotebookDocumentSyncClientCapabilities()
        ),
        general=types.GeneralClientCapabilities(position_encodings=[encoding]),
    )


class Client:
    """A file is named by its path from the root, or by a URI. Lines count from 0, as in the protocol."""

    def __init__(
        self,
        root: Path,
        settings: Any = None,
        *,
        encoding: str = "utf-16",
        arguments: Sequence[str] = (),
        capabilities: types.ClientCapabilities | None = None,
    ) -> None:
        self.root = root
        self.published: dict[str, list[types.PublishDiagnosticsParams]] = defaultdict(list)
        self.told: dict[str, list[Any]] = defaultdict(list)  # The server's other messages, by method.
        self.lsp = LanguageClient("placelint-client", "1")
        self._versions: dict[str, int] = {}
        self._runner = asyncio.Runner()
        self._news = asyncio.Event()
        self._listen(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, lambda params: self.published[params.uri])
        for method in (
            types.WINDOW_SHOW_MESSAGE,
            types.CLIENT_REGISTER_CAPABILITY,
            types.WORKSPACE_INLAY_HINT_REFRESH,
        ):
            self._listen(method, lambda params, method=method: self.told[method])
        command = sys.executable, "-m", "placelint", "server", *arguments
        self.run(lambda: self.lsp.start_io(*command, cwd=root))
        self.process = self.lsp._server
        capabilities = capabilities or rich_capabilities(encoding)
        params = types.InitializeParams(capabilities, root_uri=root.as_uri(), initialization_options=settings)
        self.capabilities = self.run(lambda: self.lsp.initialize_async(params)).capabilities
        self.lsp.initialized(types.InitializedParams())

    def _listen(self, method: str, log_for: Callable[..., list[Any]]) -> None:
        @self.lsp.feature(method)
        def note(params: Any) -> None:
            log_for(params).append(params)
            self._news.set()

    def run(self, start: Callable[[], Awaitable[_T]]) -> _T:
        async def patiently() -> _T:
            return await asyncio.wait_for(start(), _PATIENCE)

        return self._runner.run(patiently())

    def wait_for(self, condition: Callable[[], object]) -> None:
        async def watch() -> None:
            while not condition():
                self._news.clear()
                await self._news.wait()

        self.run(watch)

    def poll(self, condition: Callable[[], object]) -> None:
        """Waits for something that the server sends no word of."""

        async def watch() -> None:
            while not condition():
                await asyncio.sleep(0.02)

        self.run(watch)

    def stop(self) -> str:
        """Shuts the server down, and returns what it wrote to standard error."""
        if self.process.returncode is None:
            self.run(lambda: self.lsp.shutdown_async(None))
            self.lsp.exit(None)
        errors = self.run(self.process.stderr.read)
        self.run(self.lsp.stop)
        self._runner.close()
        return errors.decode()

    def workers(self) -> list[int]:
        """The ids of the server's child processes. Linux only."""
        lists = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        return [int(pid) for children in lists for pid in children.read_text().split()]

    def uri(self, name: str) -> str:
        return name if ":" in name else (self.root / name).as_uri()

    def send(self, name: str, text: str) -> None:
        """Opens the file with this text, or changes it to that."""
        uri = self.uri(name)
        version = self._versions[uri] = self._versions.get(uri, 0) + 1
        if version == 1:
            item = types.TextDocumentItem(uri, "python", version, text)
            self.lsp.text_document_did_open(types.DidOpenTextDocumentParams(item))
        else:
            document = types.VersionedTextDocumentIdentifier(version, uri)
            change = types.TextDocumentContentChangeWholeDocument(text)
            self.lsp.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    def edit(self, name: str, text: str) -> Sequence[types.Diagnostic]:
        """Sends the text, and waits for its diagnostics."""
        uri = self.uri(name)
        self.published[uri].clear()
        self.send(name, text)
        self.wait_for(lambda: any(each.version == self._versions[uri] for each in self.published[uri]))
        return self.diagnostics(name)

    def close(self, name: str) -> None:
        del self._versions[self.uri(name)]
        self.lsp.text_document_did_close(types.DidCloseTextDocumentParams(self._document(name)))

    def close_all(self) -> None:
        for uri in list(self._versions):
            self.close(uri)

    def diagnostics(self, name: str) -> Sequence[types.Diagnostic]:
        published = self.published[self.uri(name)]
        return published[-1].diagnostics if published else ()

    def hints(self, name: str) -> Sequence[types.InlayHint]:
        params = types.InlayHintParams(self._document(name), _WHOLE_FILE)
        return self.run(lambda: self.lsp.text_document_inlay_hint_async(params)) or ()

    def hover(self, name: str, line: int, character: int) -> types.Hover | None:
        params = types.HoverParams(self._document(name), types.Position(line, character))
        return self.run(lambda: self.lsp.text_document_hover_async(params))

    def actions(self, name: str, diagnostic: types.Diagnostic, **asked: Any) -> Sequence[Any]:
        context = types.CodeActionContext([diagnostic], **asked)
        params = types.CodeActionParams(self._document(name), diagnostic.range, context)
        return self.run(lambda: self.lsp.text_document_code_action_async(params)) or ()

    def _document(self, name: str) -> types.TextDocumentIdentifier:
        return types.TextDocumentIdentifier(self.uri(name))
