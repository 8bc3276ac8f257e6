"""Lowers numbers and strings."""

from __future__ import annotations

import ast
import re
import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import groupby

import libcst as cst

from placelint.syntax import tree
from placelint.syntax.cursor import Cursor
from placelint.syntax.diagnosis import syntax_error
from placelint.syntax.tree import Expression

_ESCAPE = re.compile(r"\\(?:N\{[^}]*\}|[0-7]{1,3}|[xuU][0-9a-fA-F]*|[^{}])")
_ESCAPE_OR_DOUBLED_BRACE = re.compile(_ESCAPE.pattern + r"|\{\{|\}\}")
_DOUBLED_BRACE = re.compile(r"\{\{|\}\}")

_Part = str | tree.Field
_Content = cst.BaseFormattedStringContent | cst.BaseTemplatedStringContent


def _joined(parts: list[_Part]) -> tuple[_Part, ...]:
    """The parts with neighbouring text joined, and no empty text."""
    joined: list[_Part] = []
    for kind, group in groupby(filter(None, parts), type):
        run = list(group)
        joined += ["".join(map(str, run))] if kind is str else run
    return tuple(joined)


class LiteralLowering(Cursor, ABC):
    @abstractmethod
    def expression(self, node: cst.BaseExpression) -> Expression: ...

    def number(self, node: cst.Integer | cst.Float | cst.Imaginary, start: int) -> Expression:
        self.take(node.value)
        if type(node) is not cst.Integer:
            return self.node(tree.Const, start, (float if type(node) is cst.Float else complex)(node.value))
        try:
            return self.node(tree.Const, start, int(node.value, 0))
        except ValueError:  # More digits than Python agrees to convert.
            return self.node(tree.Opaque, start)

    def simple_string(self, node: cst.SimpleString, start: int) -> Expression:
        return self.node(tree.Const, start, self._string_value(node))

    def compound_string(self, node: cst.BaseString, start: int) -> Expression:
        """An f-string, a template string, or several strings side by side."""
        strings: list[cst.BaseString] = []
        while isinstance(node, cst.ConcatenatedString):
            strings.append(node.left)
            node = node.right
        strings.append(node)
        parts: list[_Part] = []
        binary: list[bytes] = []
        opening = ""
        for string in strings:
            if isinstance(string, cst.FormattedString | cst.TemplatedString):
                offset = self.next_start()
                opening = self.text[offset : offset + len(string.start)]
                self.take(opening)
                parts += self._contents(string.parts, is_raw="r" in opening.lower())
                self.take(string.end)
            elif isinstance(value := self._string_value(cst.ensure_type(string, cst.SimpleString)), bytes):
                binary.append(value)
            else:
                parts.append(value)
        if "t" in opening.lower():
            return self.node(tree.Opaque, start)
        if opening:
            return self.node(tree.FString, start, _joined(parts))
        return self.node(tree.Const, start, b"".join(binary) if binary else "".join(map(str, parts)))

    def _string_value(self, node: cst.SimpleString) -> str | bytes:
        token = node.value
        self.take(token)
        if token[0] not in "'\"" or "\\" in token:
            return self._evaluate(token)
        quotes = 3 if token.startswith(token[0] * 3) else 1
        return token[quotes:-quotes]

    def _evaluate(self, token: str) -> str | bytes:
        try:
            with warnings.catch_warnings(action="ignore"):  # Unknown escapes stand for themselves.
                value: str | bytes = ast.literal_eval(token)
        except SyntaxError as error:
            raise syntax_error(self.text, self.offset - 1, error.msg) from None
        return value

    def _unescape(self, escape: re.Match[str]) -> str:
        return str(self._evaluate(f'"{escape[0]}"')) if escape[0][0] == "\\" else escape[0][0]

    def _contents(self, contents: Sequence[_Content], is_raw: bool) -> list[_Part]:
        parts: list[_Part] = []
        for content in contents:
            if isinstance(content, cst.FormattedStringText | cst.TemplatedStringText):
                self.take(content.value)
                escapes = _DOUBLED_BRACE if is_raw else _ESCAPE_OR_DOUBLED_BRACE
                parts.append(escapes.sub(self._unescape, content.value))
            elif isinstance(content, cst.FormattedStringExpression | cst.TemplatedStringExpression):
                parts += self._field(content, is_raw)
        return parts

    def _field(
        self, field: cst.FormattedStringExpression | cst.TemplatedStringExpression, is_raw: bool
    ) -> tuple[_Part, _Part]:
        """The text that `{value=}` echoes, which is empty for other fields, and the field."""
        self.take("{")
        opening = self.offset
        value = self.expression(field.expression)
        echo, conversion, specification = "", field.conversion, None
        if field.equal:
            self.take("=")
            echo = self.text[opening : self.after_blanks()]
        if conversion:
            self.take("!")
            self.take(conversion)
        if field.format_spec is not None:
            start = self.next_start()
            self.take(":")
            specification = self.node(tree.FString, start, _joined(self._contents(field.format_spec, is_raw)))
        elif echo:
            conversion = conversion or "r"
        self.take("}")
        return echo, tree.Field(value, conversion, specification)
