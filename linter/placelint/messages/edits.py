"""The changes that a rule proposes. They are plain data: nothing is parsed or proved until a fix is wanted.

In the code that an edit adds, `$tf` stands for the file's name for TensorFlow, and `$v1` for its v1 API.
"""

from __future__ import annotations

from typing import Final, Literal, NamedTuple, TypeAlias, get_args

from placelint.source import Site

# "safe" changes only where or when things are made. A last resort is offered only if nothing else works.
Safety: TypeAlias = Literal["safe", "unsafe", "last-resort"]
SAFETIES: Final[tuple[Safety, ...]] = get_args(Safety)
EditKind: TypeAlias = Literal[
    "replace",
    "wrap",
    "wrap-beside",
    "move-into",
    "move-out",
    "move-above",
    "set-keyword",
    "set-keyword-of-each",
    "set-argument",
    "set-callee",
    "respell",
    "fold-index",
    "widen",
    "soften-session",
]


class Edit(NamedTuple):
    """Make one with the functions below."""

    kind: EditKind
    path: str
    start: int
    end: int
    words: tuple[str, ...] = ()
    other: tuple[int, ...] = ()  # The start and end of a second place in the file, if the edit has one.


class Proposal(NamedTuple):
    """Edits that may fix a finding when they are made together."""

    title: str
    edits: tuple[Edit, ...]
    safety: Safety = "safe"


def propose(title: str, *edits: Edit, safety: Safety = "safe") -> Proposal:
    return Proposal(title, edits, safety)


def replace(site: Site, code: str) -> Edit:
    return _edit("replace", site, code)


def wrap(site: Site, header: str) -> Edit:
    """Indents the simple statement at the site under a header, such as `with $tf.device("/cpu:0")`."""
    return _edit("wrap", site, header)


def wrap_beside(site: Site, header: str, *names: str) -> Edit:
    """As `wrap`. `$anchor` in the header is tried as each of the names, then as each that is nearby."""
    return _edit("wrap-beside", site, header, *names)


def move_into(site: Site, scope: Site) -> Edit:
    """Moves the statement that holds the site into the `with` that enters `scope`, in the same block."""
    return _edit("move-into", site, other=scope)


def move_out(site: Site, scope: Site) -> Edit:
    """Takes the last statement out of the `with` that enters `scope`. A `with` that is left empty goes."""
    return _edit("move-out", site, other=scope)


def move_above(site: Site, other: Site) -> Edit:
    """Moves TensorFlow's set-up at the site, with what it reads, above the statement that holds `other`."""
    return _edit("move-above", site, other=other)


def set_keyword(call: Site, name: str, code: str) -> Edit:
    return _edit("set-keyword", call, name, code)


def set_keyword_of_each(site: Site, name: str, code: str, *callees: str) -> Edit:
    """As `set_keyword`, for every call in the site's file whose callee has one of these last names."""
    return _edit("set-keyword-of-each", site, name, code, *callees)


def set_argument(call: Site, code: str) -> Edit:
    """Changes the call's first argument. `$argument` in the code stands for the old one."""
    return _edit("set-argument", call, code)


def set_callee(call: Site, code: str) -> Edit:
    return _edit("set-callee", call, code)


def respell(site: Site, old: str, new: str) -> Edit:
    """Changes `old` to `new` in one string literal within the site."""
    return _edit("respell", site, old, new)


def fold_index(call: Site, count: int) -> Edit:
    """Takes the last number that the call formats into a device's name modulo `count`."""
    return _edit("fold-index", call, str(count))


def widen(call: Site) -> Edit:
    """Makes the int32 variable that the call creates int64, if its uses in the file allow that."""
    return _edit("widen", call)


def soften_session(call: Site) -> Edit:
    """Turns soft placement on in the config of the session that the call creates."""
    return _edit("soften-session", call)


def _edit(kind: EditKind, site: Site, *words: str, other: Site | None = None) -> Edit:
    is_here = other is not None and other.source.path == site.source.path
    return Edit(kind, site.source.path, site.start, site.end, words, other[1:] if other and is_here else ())
