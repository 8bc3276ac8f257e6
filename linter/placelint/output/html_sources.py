"""The source lines that the page points at, and the files that hold them."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Generic, TypeVar

from placelint.output.terminal import printable
from placelint.project.results import Sources
from placelint.source import Site

_T = TypeVar("_T", bound=Hashable)


class Numbering(dict[_T, int], Generic[_T]):
    """Numbers each distinct key as it is first looked up."""

    def __missing__(self, key: _T) -> int:
        return self.setdefault(key, len(self))


def shown(text: str) -> str:
    """A browser too would let a mark that reorders text disguise a line."""
    return printable(text.replace("\t", "    "))


class PageLines(Numbering[tuple[str, int]]):
    """By path and line."""

    def at(self, site: Site) -> int:
        return self[site.source.path, site.line]

    def data(self, sources: Sources) -> dict[str, object]:
        """A line is its file, its position in that file from 1, and its number as the user knows it."""
        files: Numbering[str] = Numbering()
        lines = []
        for path, line in self:
            place = sources.place(path, line)
            lines.append([files[path], line, str(place).removeprefix(f"{place.path}:")])
        return {"lines": lines, "files": [_file(path, sources) for path in files]}


def _file(path: str, sources: Sources) -> dict[str, object]:
    document = sources.document(path)
    numbers = range(1, document.source.text.rstrip("\n").count("\n") + 2)
    return {
        "path": shown(sources.place(path, 1).path),
        "text": [(document.cell_and_line(line)[1], shown(document.line_text(line))) for line in numbers],
    }
