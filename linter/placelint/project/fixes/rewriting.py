"""Between edits of the text that is analysed, and a file's own bytes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate

from placelint.messages.findings import Span
from placelint.project.files.documents import is_notebook
from placelint.source import Source
from placelint.syntax.decoding import encoding_of

_LINE_END = re.compile(r"\r\n|\r|\n")


def edits_between(old: Source, new: str) -> Iterator[Span]:
    """One for each run of changed lines, narrowed to what differs. Its message is the new text."""
    ours, theirs = lines_of(old.text), lines_of(new)
    starts = list(accumulate(map(len, ours), initial=0))
    for kind, first, last, new_first, new_last in SequenceMatcher(None, ours, theirs).get_opcodes():
        if kind != "equal":
            before, after = "".join(ours[first:last]), "".join(theirs[new_first:new_last])
            head = _shared(before, after)
            tail = _shared(before[head:][::-1], after[head:][::-1])
            start, end = old.position(starts[first] + head), old.position(starts[last] - tail)
            yield Span(old.path, *start, *end, after[head : len(after) - tail])


def _shared(one: str, other: str) -> int:
    """How many characters both start with."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(one), len(other)))


def lines_of(text: str) -> list[str]:
    """With their ends. Unlike `str.splitlines`, it splits only where Python's parser does."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)


def rewritten(path: str, content: bytes | str, edits: Sequence[Span]) -> bytes | str | None:
    """A file's bytes or an editor's text with the edits made, or None if it cannot hold them."""
    if is_notebook(path):
        return None
    if isinstance(content, str):
        return with_edits(content, edits)
    encoding = encoding_of(content)
    text = content.decode(encoding)
    try:
        # A few encodings have two spellings for one character, and would change text that was not edited.
        return with_edits(text, edits).encode(encoding) if text.encode(encoding) == content else None
    except UnicodeEncodeError:
        return None


def with_edits(text: str, edits: Sequence[Span]) -> str:
    """New lines end as the line that they go into does."""
    ends = list(_LINE_END.finditer(text))
    starts = [int(text.startswith("\ufeff")), *(end.end() for end in ends)]
    for edit in sorted(edits, reverse=True):
        newline = ends[min(edit.line, len(ends)) - 1][0] if ends else "\n"
        start, end = starts[edit.line - 1] + edit.column - 1, starts[edit.end_line - 1] + edit.end_column - 1
        text = text[:start] + edit.message.replace("\n", newline) + text[end:]
    return text
