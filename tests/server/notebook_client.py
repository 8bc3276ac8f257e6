"""A notebook that is open in the test's editor, synchronised as VS Code does it."""

from itertools import count

from lsprotocol import types


def applied(text, edits):
    """The text after an editor that counts in UTF-16 has made the edits."""
    lines = [line.encode("utf-16-le") for line in text.splitlines(keepends=True)]
    data = b"".join(lines)
    for edit in sorted(edits, key=lambda edit: edit.range.start)[::-1]:
        ends = edit.range.start, edit.range.end
        start, end = (sum(map(len, lines[: at.line])) + 2 * at.character for at in ends)
        data = data[:start] + edit.new_text.encode("utf-16-le") + data[end:]
    return data.decode("utf-16-le")


class OpenNotebook:
    """A cell is its text, or a language and a text."""

    def __init__(self, client, name, *cells, metadata=None):
        self.client, self.uri, self.cells = client, client.uri(name), []
        self._numbers, self._versions = count(), count(2)
        self.cells = [self._item(cell) for cell in cells]
        listed = [_listed(item) for item in self.cells]
        notebook = types.NotebookDocument(self.uri, "jupyter-notebook", 1, listed, metadata)
        client.lsp.notebook_document_did_open(types.DidOpenNotebookDocumentParams(notebook, self.cells))

    def _item(self, cell):
        language, text = ("python", cell) if isinstance(cell, str) else cell
        uri = f"vscode-notebook-cell:{self.uri.partition(':')[2]}#W{next(self._numbers)}%3D"
        return types.TextDocumentItem(uri, language, 1, text)

    def splice(self, start, deleted, *cells):
        gone, new = self.cells[start : start + deleted], [self._item(cell) for cell in cells]
        self.cells[start : start + deleted] = new
        array = types.NotebookCellArrayChange(start, deleted, [_listed(item) for item in new])
        closed = [types.TextDocumentIdentifier(item.uri) for item in gone]
        self._change(structure=types.NotebookDocumentCellChangeStructure(array, new, closed))

    def edit(self, uri, edits):
        (item,) = [item for item in self.cells if item.uri == uri]
        item.text, item.version = applied(item.text, edits), item.version + 1
        last_first = sorted(edits, key=lambda edit: edit.range.start)[::-1]
        changes = [types.TextDocumentContentChangePartial(edit.range, edit.new_text) for edit in last_first]
        document = types.VersionedTextDocumentIdentifier(item.version, uri)
        self._change(text_content=[types.NotebookDocumentCellContentChanges(document, changes)])

    def _change(self, **cells):
        document = types.VersionedNotebookDocumentIdentifier(next(self._versions), self.uri)
        change = types.NotebookDocumentChangeEvent(cells=types.NotebookDocumentCellChanges(**cells))
        self.client.lsp.notebook_document_did_change(types.DidChangeNotebookDocumentParams(document, change))

    def close(self):
        cells = [types.TextDocumentIdentifier(item.uri) for item in self.cells]
        params = types.DidCloseNotebookDocumentParams(types.NotebookDocumentIdentifier(self.uri), cells)
        self.client.lsp.notebook_document_did_close(params)

    def diagnostics(self):
        """Each with its cell's index, once the notebook has been checked."""
        code = next(item for item in self.cells if item.language_id == "python")
        self.client.hints(code.uri)
        return [
            (at, each) for at, item in enumerate(self.cells) for each in self.client.diagnostics(item.uri)
        ]

    def found(self):
        return [(cell, each.range.start.line, each.code) for cell, each in self.diagnostics()]


def _listed(item):
    is_text = item.language_id == "markdown"
    return types.NotebookCell(
        types.NotebookCellKind.Markup if is_text else types.NotebookCellKind.Code, item.uri
    )
