"""One file of the project, as text, with the way back to what the user sees."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from placelint.project.files.cache import digest_of
from placelint.project.files.disk import read_bytes
from placelint.source import NotebookSource, Source
from placelint.syntax.errors import Unparsable

if TYPE_CHECKING:
    from placelint.project.files.notebooks import Notebook


class Content(NamedTuple):
    """A file's bytes or an editor's text, or else why there are none."""

    data: bytes | str
    digest: str
    problem: str = ""


def read_content(path: str, buffer: bytes | str | None = None) -> Content:
    if isinstance(buffer, str):
        return Content(buffer, "text " + digest_of(buffer.encode(errors="surrogatepass")))
    try:
        data = read_bytes(path) if buffer is None else buffer
    except OSError as error:
        problem = f"cannot be read: {error.strerror}"
        return Content(b"", problem, problem)
    return Content(data, digest_of(data))


class Document:
    def __init__(self, path: str, shown: str, content: Content) -> None:
        from placelint.syntax.decoding import decode, normalise

        self.digest = content.digest
        self.problem: Unparsable | None = None  # Why there is no text at all.
        self._notebook: Notebook | None = None
        text, data = "", content.data
        try:
            if content.problem:
                raise Unparsable(1, content.problem)
            if is_notebook(path):
                from placelint.project.files.notebooks import read_notebook

                self._notebook = read_notebook(
                    data.encode(errors="replace") if isinstance(data, str) else data
                )
                data = self._notebook.code
            text = normalise(data) if isinstance(data, str) else decode(data)
        except Unparsable as problem:
            self.problem = Unparsable(problem.line, problem.reason)
        self.source = Source(path, text, shown)
        if book := self._notebook:
            self.source = NotebookSource(path, text, shown, book.cells, book.written, book.shifts)

    @property
    def problems(self) -> list[Unparsable]:
        """What was lost on the way to `source`."""
        if self.problem is not None:
            return [self.problem]
        return self._notebook.problems if self._notebook else []

    @cached_property
    def _lines(self) -> list[str]:
        return self._notebook.written if self._notebook else self.source.text.split("\n")

    def line_text(self, line: int) -> str:
        return self._lines[line - 1] if 0 < line <= len(self._lines) else ""

    def cell_and_line(self, line: int) -> tuple[int | None, int]:
        """For a notebook, the cell that holds a line of `source`, and the line within that cell."""
        cell = self.source.cell_at(line) if isinstance(self.source, NotebookSource) else None
        return (None, line) if cell is None else (cell.number, line - cell.line + 1)


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")
