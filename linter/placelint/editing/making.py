"""Turns a proposal into the texts that it could give."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import islice, pairwise, product

from placelint.editing import blocks, calls, counters, literals, moves
from placelint.editing.parsed import Change, ParsedFile, Splice
from placelint.messages.edits import Edit, EditKind, Proposal
from placelint.syntax.limits import room_to_recurse

_MOST_WAYS = 6
# Each yields the ways in which the edit could be made, the best first. There may be none.
_EDITORS: Mapping[EditKind, Callable[[ParsedFile, Edit], Iterator[Change]]] = {
    "replace": lambda file, edit: iter([[Splice(edit.start, edit.end, edit.words[0])]]),
    "wrap": blocks.wrap,
    "wrap-beside": blocks.wrap_beside,
    "move-into": moves.move_into,
    "move-out": moves.move_out,
    "move-above": moves.move_above,
    "set-keyword": calls.set_keyword,
    "set-keyword-of-each": calls.set_keyword_of_each,
    "set-argument": calls.set_argument,
    "set-callee": calls.set_callee,
    "soften-session": calls.soften_session,
    "respell": literals.respell,
    "fold-index": literals.fold_index,
    "widen": counters.widen,
}


def edited_texts(proposal: Proposal, text_of: Callable[[str], str]) -> Iterator[dict[str, str]]:
    """For each way to make the proposal, the new text of each file that it changes."""
    ways = [_ways(edit, text_of(edit.path)) for edit in proposal.edits]
    for changes in islice(product(*ways), _MOST_WAYS):
        splices: dict[str, set[Splice]] = {}
        for edit, change in zip(proposal.edits, changes, strict=True):
            splices.setdefault(edit.path, set()).update(change)
        ordered = {path: sorted(each) for path, each in splices.items()}
        if all(one.end <= other.start for each in ordered.values() for one, other in pairwise(each)):
            yield {path: _spliced(text_of(path), each) for path, each in ordered.items()}


def _ways(edit: Edit, text: str) -> list[Change]:
    with room_to_recurse():
        file = _parsed(text)
        return [] if file is None else list(islice(_EDITORS[edit.kind](file, edit), _MOST_WAYS))


@lru_cache(maxsize=4)
def _parsed(text: str) -> ParsedFile | None:
    try:
        return ParsedFile(text)
    except (ValueError, RecursionError):
        return None


def _spliced(text: str, splices: list[Splice]) -> str:
    for start, end, new in reversed(splices):
        text = text[:start] + new + text[end:]
    return text
