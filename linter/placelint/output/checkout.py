"""Paths and positions as a CI system wants them: from the top of the repository, in the files as saved."""

from __future__ import annotations

import os

from placelint.messages.findings import Span
from placelint.output.notebook_lines import NotebookLines
from placelint.project.files.disk import decode_text, folders_up, is_within, relative
from placelint.project.files.documents import is_notebook
from placelint.project.results import Sources

_JOB_FOLDERS = ("CI_PROJECT_DIR", "GITHUB_WORKSPACE")


class Checkout:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.root = _top_of_repository(sources.root)
        self._notebooks: dict[str, NotebookLines] = {}

    def path(self, path: str) -> str:
        """It stays absolute if it lies outside."""
        return relative(path, self.root)

    def place(self, span: Span) -> str:
        """The line as the user knows it, which in a notebook names the cell."""
        return str(self.sources.place(span.path, span.line)._replace(path=self.path(span.path)))

    def in_file(self, span: Span) -> Span:
        """A span of a notebook's code becomes the same characters in its JSON."""
        if not is_notebook(span.path):
            return span
        if span.path not in self._notebooks:
            self._notebooks[span.path] = NotebookLines(decode_text(self.sources.saved(span.path)))
        lines = self._notebooks[span.path]
        first, last = (self.sources.place(span.path, line) for line in (span.line, span.end_line))
        start = lines.position(first.cell, first.line, span.column) or (1, 1)
        end = lines.position(last.cell, last.line, span.end_column) or start
        return Span(span.path, *start, *max(start, end), span.message)


def _top_of_repository(project: str) -> str:
    """In a CI job the outermost repository counts, since an inner one is its submodule."""
    named = (os.path.realpath(os.environ[name]) for name in _JOB_FOLDERS if os.environ.get(name))
    job = next((folder for folder in named if is_within(project, folder)), None)
    tops = [folder for folder in folders_up(project, job) if os.path.exists(os.path.join(folder, ".git"))]
    if job is None:
        return tops[0] if tops else os.getcwd()
    return tops[-1] if tops else job
