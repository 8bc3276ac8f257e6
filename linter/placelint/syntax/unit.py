"""One source file, lowered piece by piece as its parts are asked for."""

from __future__ import annotations

import hashlib
from functools import cached_property
from typing import NamedTuple, Protocol

from placelint._version import __version__
from placelint.source import Source
from placelint.syntax import storing
from placelint.syntax.errors import Unparsable
from placelint.syntax.limits import room_to_recurse
from placelint.syntax.tree import Block, Code, Const, Def, DeferredBody, Piece
from placelint.syntax.walk import walk

__all__ = [
    "PieceRequest",
    "PieceStore",
    "RemoteParser",
    "Unit",
    "Unparsable",
    "first_request",
    "lowered_data",
]

_FORMAT = 2  # Part of every key in a store: raise it when the lowered tree changes.
_FEWEST_LINES_TO_CUT = 40
_SKELETON, _WHOLE = -1, -2  # Any other piece is named by the offset at which its function starts.


class PieceStore(Protocol):
    """Keeps lowered pieces between runs. Keys are safe to use as file names."""

    def get(self, key: str) -> bytes | None: ...

    def put(self, key: str, data: bytes) -> None: ...


class PieceRequest(NamedTuple):
    """All that it takes to lower one piece."""

    key: str
    text: str
    name: int
    body: DeferredBody | None = None


class RemoteParser(Protocol):
    def lowered(self, request: PieceRequest) -> bytes | None:
        """What `lowered_data` gives in another process."""


def first_request(text: str) -> PieceRequest:
    """For the piece that holds a module's statements."""
    return Unit(Source("", text))._request(_first_piece(text))


def lowered_data(request: PieceRequest) -> bytes | None:
    """The piece as a store keeps it, or None if it cannot be stored."""
    try:
        return storing.dump(_lower(request))
    except RecursionError:
        return None


def _loaded(data: bytes | None) -> Piece | Unparsable | None:
    return None if data is None else storing.load(data)


def _first_piece(text: str) -> int:
    return _WHOLE if text.count("\n") < _FEWEST_LINES_TO_CUT else _SKELETON


def _lower(request: PieceRequest) -> Piece | Unparsable:
    from placelint.syntax import lowering

    _, text, name, body = request
    try:
        with room_to_recurse():
            if body is not None:
                return lowering.lower_body(text, name, body)
            return lowering.lower_whole(text) if name == _WHOLE else lowering.lower_skeleton(text)
    except Unparsable as error:
        return Unparsable(error.line, error.reason)


class Unit:
    def __init__(
        self, source: Source, store: PieceStore | None = None, parser: RemoteParser | None = None
    ) -> None:
        self.source = source
        self._store = store
        self._parser = parser
        self._codes: dict[int, Code] = {}
        self._deferred: dict[int, DeferredBody] = {}
        self._pieces: dict[int, Piece | Unparsable] = {}

    @cached_property
    def body(self) -> Block:
        """The module's statements. Raises Unparsable, though maybe not for an error inside a function."""
        return self._load(_first_piece(self.source.text))

    def code(self, definition: Def) -> Code:
        """The body of one of this unit's Def nodes. Raises Unparsable if it does not parse."""
        key = definition.start
        if key not in self._codes:
            self._load(key if key in self._deferred else _WHOLE)
        return self._codes[key]

    def literals_that_are(self, text: str) -> list[Const]:
        """Among the pieces parsed so far, those whose value is this very object, and not just equal to it."""
        if text not in self.source.text:
            return []
        blocks = [piece[0] for piece in self._pieces.values() if not isinstance(piece, Unparsable)]
        blocks += [code.body for code in self._codes.values()]
        return [
            node for block in blocks for node in walk(block) if type(node) is Const and node.value is text
        ]

    def validate(self) -> None:
        """Parses whatever has not been parsed yet, and raises Unparsable if any of it does not parse."""
        _ = self.body
        for key in self._deferred:
            if key not in self._codes:
                self._load(key)

    def _load(self, name: int) -> Block:
        if name not in self._pieces:
            self._pieces[name] = self._fetch(name)
        piece = self._pieces[name]
        if isinstance(piece, Unparsable):
            if name == _WHOLE:
                raise piece.with_traceback(None)
            return self._load(_WHOLE)  # Only the whole file tells if, and where, the source is wrong.
        block, codes, deferred = piece
        for key, code in codes.items():
            self._codes.setdefault(key, code)
        self._deferred.update(deferred)
        return block

    def _fetch(self, name: int) -> Piece | Unparsable:
        request, store = self._request(name), self._store
        if store is not None and (piece := _loaded(store.get(request.key))) is not None:
            return piece
        data = None if self._parser is None else self._parser.lowered(request)
        if (piece := _loaded(data)) is None:
            try:
                piece = _lower(request)
            except RecursionError:  # Not stored, because it depends on the caller's stack.
                return Unparsable(1, "nested too deeply")
            data = None if store is None else storing.dump(piece)
        if store is not None and data is not None:
            store.put(request.key, data)
        return piece

    def _request(self, name: int) -> PieceRequest:
        return PieceRequest(f"{self._digest}_{name}", self.source.text, name, self._deferred.get(name))

    @cached_property
    def _digest(self) -> str:
        content = f"{__version__} {_FORMAT} {self.source.text}".encode(errors="surrogatepass")
        return hashlib.blake2b(content, digest_size=16).hexdigest()
