"""Keeps the session's documents the same as the editor's files and notebooks."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from typing import Final

from lsprotocol import types
from pygls.workspace import Workspace

from placelint.project.files.documents import is_notebook
from placelint.server.documents import OpenDocument, Part, changed_text, open_file, open_notebook
from placelint.server.positions import path_of
from placelint.server.session import EditorSession
from placelint.settings_files import is_settings_file

_INSTALLED: Final = frozenset({"site-packages", "dist-packages"})

# Cells of every language, since messages count all the cells of a notebook.
NOTEBOOK_SYNC: Final = types.NotebookDocumentSyncOptions(
    [types.NotebookDocumentFilterWithNotebook("jupyter-notebook")], save=True
)


class DocumentSync:
    def __init__(
        self,
        workspace: Workspace,
        root: str,
        session: EditorSession,
        on_open: Callable[[], None],
        on_close: Callable[[], None],
    ) -> None:
        self._workspace, self._root, self._session = workspace, root, session
        self._on_open, self._on_close = on_open, on_close
        self._paths: dict[str, str] = {}  # Of the files and notebooks that are checked, by URI.
        self._texts: dict[str, types.TextDocumentItem] = {}  # Of their files and cells, by URI.

    def find(self, uri: str) -> tuple[str, Part] | None:
        """The path and the text that a file's or a cell's URI stands for."""
        documents = self._session.documents
        if (path := self._paths.get(uri)) is not None and not is_notebook(path):
            return path, documents[path].parts[0]
        found = ((path, part) for path, each in documents.items() for part in each.parts if part.uri == uri)
        return next(found, None)

    def opened(self, params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        path = path_of(item.uri, self._root)
        if path is not None and (_is_checked(path, item.language_id) or is_settings_file(path)):
            self._paths[item.uri], self._texts[item.uri] = path, item
            self._session.put(path, open_file(item.uri, item.version, item.text))
            self._on_open()

    def changed(self, params: types.DidChangeTextDocumentParams) -> None:
        if (uri := params.text_document.uri) in self._texts and uri in self._paths:
            item = self._change(params.text_document, params.content_changes)
            self._session.put(self._paths[uri], open_file(uri, item.version, item.text))

    def closed(self, params: types.DidCloseTextDocumentParams) -> None:
        # A notebook that was also open as JSON has the same URI, and stays open.
        if (uri := params.text_document.uri) in self._paths and uri in self._texts:
            del self._texts[uri]
            self._close(uri)

    def notebook_opened(self, params: types.DidOpenNotebookDocumentParams) -> None:
        uri = params.notebook_document.uri
        path = path_of(uri, self._root, ".ipynb")
        if path is not None and is_notebook(path) and _is_the_users(path):
            self._paths[uri] = path
            self._texts |= {item.uri: item for item in params.cell_text_documents}
            self._session.put(path, self._notebook(uri))
            self._on_open()

    def notebook_changed(self, params: types.DidChangeNotebookDocumentParams) -> None:
        """pygls has put the cells in their new order already."""
        if (path := self._paths.get(uri := params.notebook_document.uri)) is None:
            return
        if cells := params.change.cells:
            if structure := cells.structure:
                for closed in structure.did_close or ():
                    self._texts.pop(closed.uri, None)
                self._texts |= {item.uri: item for item in structure.did_open or ()}
            for content in cells.text_content or ():
                if content.document.uri in self._texts:
                    self._change(content.document, content.changes)
        # Running a cell is a change too, and needs no check.
        if (document := self._notebook(uri)) != self._session.documents[path]:
            self._session.put(path, document)

    def notebook_closed(self, params: types.DidCloseNotebookDocumentParams) -> None:
        if params.notebook_document.uri in self._paths:
            for cell in params.cell_text_documents:
                self._texts.pop(cell.uri, None)
            self._close(params.notebook_document.uri)

    def _notebook(self, uri: str) -> OpenDocument:
        notebook = self._workspace.get_notebook_document(notebook_uri=uri)
        assert notebook is not None
        return open_notebook(notebook, self._texts)

    def _change(
        self,
        document: types.VersionedTextDocumentIdentifier,
        changes: Iterable[types.TextDocumentContentChangeEvent],
    ) -> types.TextDocumentItem:
        item = self._texts[document.uri]
        item.text = changed_text(item.text, changes, self._workspace.position_codec)
        item.version = document.version
        return item

    def _close(self, uri: str) -> None:
        path = self._paths.pop(uri)
        if path not in self._paths.values():
            self._session.close(path)
            self._on_close()


def _is_checked(path: str, language: str) -> bool:
    is_python = language == "python" or path.endswith(".py")
    return is_python and not path.endswith(".pyi") and not is_notebook(path) and _is_the_users(path)


def _is_the_users(path: str) -> bool:
    """Going to a definition opens installed libraries, which are not the user's to change."""
    return _INSTALLED.isdisjoint(path.split(os.sep))
