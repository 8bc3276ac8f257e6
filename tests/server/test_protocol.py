"""What the protocol's specification asks of a server."""

import json
import re
import subprocess
import sys

import pytest
from lsprotocol import types

from cli.harness import CONFLICT, on_device
from tools.benchmark.editor_client import rich_capabilities

HOVER = {"textDocument": {"uri": "file:///a.py"}, "position": {"line": 0, "character": 0}}
OPEN = {"textDocument": {"uri": "untitled:a", "languageId": "python", "version": 1, "text": CONFLICT}}
INITIALIZE = {"capabilities": {}}


def converse(folder, *messages):
    """Each message is a method, its parameters and, for a request, an id."""
    keys = "method", "params", "id"
    bodies = [json.dumps({"jsonrpc": "2.0", **dict(zip(keys, each, strict=False))}) for each in messages]
    sent = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)
    command = sys.executable, "-m", "placelint", "server"
    done = subprocess.run(command, input=sent.encode(), capture_output=True, cwd=folder.path, timeout=60)
    replies = [
        json.loads(body) for body in re.split(rb"Content-Length.*?\r\n\r\n", done.stdout, flags=re.S)[1:]
    ]
    codes = {reply["id"]: reply.get("error", {}).get("code") for reply in replies if "id" in reply}
    return codes, done.returncode


def test_requests_out_of_turn_get_the_specified_errors(folder):
    codes, status = converse(
        folder,
        ("textDocument/hover", HOVER, 1),
        ("shutdown", None, 2),
        ("textDocument/didOpen", OPEN),
        ("initialize", INITIALIZE, 3),
        ("initialize", INITIALIZE, 4),
        ("textDocument/hover", {}, 5),
        ("$/nothing", {}, 6),
        ("shutdown", None, 7),
        ("textDocument/hover", HOVER, 8),
        ("shutdown", None, 9),
        ("exit", None),
    )
    assert codes == {
        1: -32002,
        2: -32002,
        3: None,
        4: -32600,
        5: -32602,
        6: -32601,
        7: None,
        8: -32600,
        9: -32600,
    }
    assert status == 0


def test_an_exit_without_a_shutdown_fails(folder):
    assert converse(folder, ("exit", None)) == ({}, 1)


def test_a_plain_editor_gets_only_what_it_can_take(start):
    client = start({"devices": "cpu=1,gpu=2"}, capabilities=types.ClientCapabilities())
    client.send("main.py", CONFLICT + "x = 1  # placelint: ignore\n")
    hover = client.hover("main.py", 3, 12)
    assert hover.contents.kind == types.MarkupKind.PlainText
    assert "(main.py:3)" in hover.contents.value
    assert "**" not in hover.contents.value
    conflict, unused = client.diagnostics("main.py")
    assert "\nmain.py:3: pins `a` to CPU:0\n" in conflict.message
    assert (conflict.related_information, unused.tags) == (None, None)
    assert client.published[client.uri("main.py")][-1].version is None
    assert not client.capabilities.code_action_provider
    assert not client.capabilities.notebook_document_sync
    assert not any(client.told.values())


def test_an_editor_is_asked_for_its_settings_and_given_versioned_edits(start):
    capabilities = rich_capabilities()
    capabilities.workspace.configuration = True
    capabilities.workspace.workspace_edit = types.WorkspaceEditClientCapabilities(document_changes=True)
    client, settings = start(capabilities=capabilities), {"devices": "cpu=1,gpu=1"}
    client.lsp.feature(types.WORKSPACE_CONFIGURATION)(lambda params: [settings])
    client.send("main.py", on_device('"/gpu:1"'))
    client.wait_for(lambda: client.diagnostics("main.py"))
    action = client.actions("main.py", client.diagnostics("main.py")[0])[-1]
    assert [change.text_document.version for change in action.edit.document_changes] == [1]
    settings["devices"] = "cpu=1,gpu=2"
    client.lsp.workspace_did_change_configuration(types.DidChangeConfigurationParams(None))
    client.wait_for(lambda: not client.diagnostics("main.py"))


@pytest.mark.parametrize("others", [{"python": {"analysis": {}}, "pylsp": {}}, {"editor.tabSize": 4}])
def test_other_tools_settings_change_nothing(editor, others):
    for sent in ({"placelint": {"devices": "cpu=1"}, **others}, others):
        editor.lsp.workspace_did_change_configuration(types.DidChangeConfigurationParams(sent))
    found = editor.edit("main.py", on_device('"/gpu:1"'))
    editor.lsp.workspace_did_change_configuration(types.DidChangeConfigurationParams({"placelint": {}}))
    assert [each.code for each in found] == ["missing-device"]
