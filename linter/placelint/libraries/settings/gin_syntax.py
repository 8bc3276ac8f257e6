"""The statements of a gin file. Its values are Python literals, with `@references` and `%macros`."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

_STRING = r"""\"\"\"[\s\S]*?\"\"\"|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_TOKEN = re.compile(rf"{_STRING}|#.*|\\\n|[@%][\w./]+(?:\(\))?|[^\s\"'#@%()\[\]{{}}\\]+|[\s\S]")
_BINDING = re.compile(r"([\w./]+)\s*=(.*)", re.DOTALL)


class GinReference(NamedTuple):
    """`@scope/name`, `@name()` or `%name`, as written."""

    text: str


class GinStatement(NamedTuple):
    kind: str  # "bind", "include" or "import".
    name: str
    value: object = None


def _logical_lines(text: str) -> Iterator[str]:
    """With no comments, and with each reference turned into a call that Python can parse."""
    parts: list[str] = []
    depth = 0
    for token in _TOKEN.findall(text + "\n"):
        depth += (token in "([{") - (token in ")]}")
        if token == "\n" and depth <= 0:
            yield "".join(parts).rstrip()
            parts = []
        elif token[0] in "@%":
            parts.append(f"reference({token!r})")
        elif token[0] != "#" and token != "\\\n":
            parts.append(token)
    if parts:
        raise ValueError("a bracket is never closed")


def _value(node: ast.expr) -> object:
    if isinstance(node, ast.Call) and len(node.args) == 1:
        return GinReference(str(ast.literal_eval(node.args[0])))
    if isinstance(node, ast.List | ast.Tuple):
        return (list if isinstance(node, ast.List) else tuple)(map(_value, node.elts))
    if isinstance(node, ast.Dict):
        return {_value(key): _value(value) for key, value in zip(node.keys, node.values, strict=True) if key}
    return ast.literal_eval(node)


def _parse_value(text: str) -> object:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _value(ast.parse(text.strip(), mode="eval").body)
    except (SyntaxError, TypeError, ValueError, RecursionError, MemoryError):
        raise ValueError(f"`{text.strip()[:60]}` is not a value") from None


@lru_cache(maxsize=64)
def statements(text: str) -> tuple[GinStatement, ...]:
    """Raises ValueError."""
    found, block, block_indent = [], "", 0
    for line in filter(None, _logical_lines(text)):
        indent, line = len(line) - len(line.lstrip()), line.lstrip()
        block = block if indent > block_indent else ""
        first, _, rest = line.partition(" ")
        if binding := _BINDING.fullmatch(line):
            found.append(GinStatement("bind", block + binding[1], _parse_value(binding[2])))
        elif re.fullmatch(r"[\w./]+:", line):
            block, block_indent = line[:-1] + ".", indent
        elif first == "include":
            found.append(GinStatement("include", str(_parse_value(rest))))
        elif first in ("import", "from"):
            found.append(GinStatement("import", re.sub(r"\s+import\s+", ".", rest).strip().partition(" ")[0]))
        else:
            raise ValueError(f"`{line[:60]}` is not a binding")
    return tuple(found)
