"""Speaks the Language Server Protocol on standard input and output."""

from __future__ import annotations

import logging
from functools import partial

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from placelint._version import __version__
from placelint.project.config.options import Options
from placelint.server.actions import ACTION_KINDS
from placelint.server.editor import Editor
from placelint.server.lifecycle import OrderlyProtocol
from placelint.server.syncing import NOTEBOOK_SYNC


def serve(options: Options) -> bool:
    """Returns whether the editor asked for a shutdown before it left."""
    whole_texts = types.TextDocumentSyncKind.Full
    server = LanguageServer(
        "placelint", __version__, whole_texts, NOTEBOOK_SYNC, protocol_cls=OrderlyProtocol
    )
    # It keeps a copy of each text, which nothing reads, and complains of the partial changes that cells get.
    logging.getLogger("pygls.workspace.text_document").disabled = True

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        _connect(server, Editor(server, options, params.initialization_options))

    server.start_io()
    assert isinstance(server.protocol, OrderlyProtocol)
    return server.protocol.is_shut_down


def _connect(server: LanguageServer, editor: Editor) -> None:
    """pygls works out the server's capabilities after this, from the features that it has by then."""
    sync = editor.sync
    for method, handler in (
        (types.INITIALIZED, editor.initialized),
        (types.SHUTDOWN, editor.shut_down),
        (types.TEXT_DOCUMENT_DID_OPEN, sync.opened),
        (types.TEXT_DOCUMENT_DID_CHANGE, sync.changed),
        (types.TEXT_DOCUMENT_DID_CLOSE, sync.closed),
        (types.TEXT_DOCUMENT_DID_SAVE, editor.files_changed),
        (types.NOTEBOOK_DOCUMENT_DID_OPEN, sync.notebook_opened),
        (types.NOTEBOOK_DOCUMENT_DID_CHANGE, sync.notebook_changed),
        (types.NOTEBOOK_DOCUMENT_DID_CLOSE, sync.notebook_closed),
        (types.NOTEBOOK_DOCUMENT_DID_SAVE, editor.files_changed),
        (types.WORKSPACE_DID_CHANGE_WATCHED_FILES, editor.files_changed),
        (types.WORKSPACE_DID_CHANGE_CONFIGURATION, editor.configured),
        (types.TEXT_DOCUMENT_HOVER, editor.hover),
        (types.TEXT_DOCUMENT_INLAY_HINT, editor.hints),
    ):
        # pygls sets attributes on a handler, and a bound method takes none.
        server.feature(method)(partial(handler))
    if editor.abilities.actions:
        kinds = types.CodeActionOptions(ACTION_KINDS)
        server.feature(types.TEXT_DOCUMENT_CODE_ACTION, kinds)(partial(editor.offer_actions))
        server.feature(types.CODE_ACTION_RESOLVE)(partial(editor.actions.resolve))
