"""Speaks the Language Server Protocol on standard input and output."""

from __future__ import annotations

from functools import partial

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from placelint._version import __version__
from placelint.project.config.options import Options
from placelint.server.editor import Editor


def serve(options: Options) -> bool:
    """Returns whether the editor asked for a shutdown before it left."""
    # Whole texts, because pygls applies partial changes by Python's idea of a line, form feeds and all.
    server = LanguageServer("placelint", __version__, types.TextDocumentSyncKind.Full)
    is_shut_down = False

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        _connect(server, Editor(server, options, params.initialization_options))

    @server.feature(types.SHUTDOWN)
    def shut_down(params: None) -> None:
        nonlocal is_shut_down
        is_shut_down = True

    server.start_io()
    return is_shut_down


def _connect(server: LanguageServer, editor: Editor) -> None:
    """pygls works out the server's capabilities after this, from the features that it has by then."""
    quick_fixes = types.CodeActionOptions([types.CodeActionKind.QuickFix])
    for method, handler, options in (
        (types.INITIALIZED, editor.initialized, None),
        (types.TEXT_DOCUMENT_DID_OPEN, editor.opened, None),
        (types.TEXT_DOCUMENT_DID_CHANGE, editor.changed, None),
        (types.TEXT_DOCUMENT_DID_CLOSE, editor.closed, None),
        (types.TEXT_DOCUMENT_DID_SAVE, editor.files_changed, None),
        (types.WORKSPACE_DID_CHANGE_WATCHED_FILES, editor.files_changed, None),
        (types.WORKSPACE_DID_CHANGE_CONFIGURATION, editor.configured, None),
        (types.TEXT_DOCUMENT_HOVER, editor.hover, None),
        (types.TEXT_DOCUMENT_INLAY_HINT, editor.hints, None),
        (types.TEXT_DOCUMENT_CODE_ACTION, editor.actions, quick_fixes),
    ):
        # pygls sets attributes on a handler, and a bound method takes none.
        server.feature(method, options)(partial(handler))
