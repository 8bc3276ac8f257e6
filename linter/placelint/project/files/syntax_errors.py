"""Whether source text parses."""

from __future__ import annotations

import warnings
from contextlib import suppress

from placelint.source import Source
from placelint.syntax.errors import Unparsable


def syntax_error(text: str) -> Unparsable | None:
    """The running Python's parser is the quicker, but only libcst knows newer syntax."""
    import ast

    with (
        warnings.catch_warnings(action="ignore"),
        suppress(SyntaxError, ValueError, RecursionError, MemoryError),
    ):
        ast.parse(text)
        return None
    from placelint.syntax.unit import Unit

    try:
        Unit(Source("", text)).validate()
    except Unparsable as problem:
        return problem
    return None
