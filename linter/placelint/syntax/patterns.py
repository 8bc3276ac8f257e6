"""Lowers the patterns of `match` statements."""

from __future__ import annotations

import libcst as cst

from placelint.syntax import tree
from placelint.syntax.expressions import ExpressionLowering
from placelint.syntax.tree import Pattern


class PatternLowering(ExpressionLowering):
    def pattern(self, node: cst.MatchPattern) -> Pattern:
        if isinstance(node, cst.MatchValue | cst.MatchSingleton):
            value = self.expression(node.value)  # The value holds any parentheses.
            return tree.MatchValue(value.start, value.end, value)
        outer = len(node.lpar) - isinstance(node, cst.MatchTuple)
        self.take_each("(", outer)
        lowered = self._bare_pattern(node, self.next_start())
        self.take_each(")", outer)
        return lowered

    def _bare_pattern(self, node: cst.MatchPattern, start: int) -> Pattern:
        if isinstance(node, cst.MatchAs):
            inner = self.pattern(node.pattern) if node.pattern else None
            if inner:
                self.take("as")
            return self.node(tree.MatchAs, start, inner, self._capture(node.name))
        if isinstance(node, cst.MatchOr):
            choices = [self.pattern(node.patterns[0].pattern)]
            choices += [self._pattern_after("|", choice.pattern) for choice in node.patterns[1:]]
            return self.node(tree.MatchOr, start, tuple(choices))
        if isinstance(node, cst.MatchMapping):
            return self._mapping(node, start)
        if isinstance(node, cst.MatchClass):
            return self._instance(node, start)
        assert isinstance(node, cst.MatchList | cst.MatchTuple)
        return self._sequence(node, start)

    def _pattern_after(self, token: str, node: cst.MatchPattern) -> Pattern:
        self.take(token)
        return self.pattern(node)

    def _capture(self, name: cst.Name | None) -> str | None:
        if name is None or name.value == "_":
            self.take("_")
            return None
        return self.variable(name)

    def _sequence(self, node: cst.MatchList | cst.MatchTuple, start: int) -> Pattern:
        brackets = "()" if isinstance(node, cst.MatchTuple) else "[]" if node.lbracket else ""
        self.take(brackets[:1])
        items: list[Pattern] = []
        for item in node.patterns:
            if isinstance(item, cst.MatchStar):
                star = self.next_start()
                self.take("*")
                items.append(self.node(tree.MatchStar, star, self._capture(item.name)))
            else:
                items.append(self.pattern(item.value))
        self.take_trailing_comma()
        self.take(brackets[1:])
        return self.node(tree.MatchSequence, start, tuple(items))

    def _mapping(self, node: cst.MatchMapping, start: int) -> Pattern:
        self.take("{")
        pairs = [
            (self.expression(pair.key), self._pattern_after(":", pair.pattern)) for pair in node.elements
        ]
        rest = self.variable(node.rest) if self.take_if("**") and node.rest else None
        self.take("}")
        return self.node(tree.MatchMapping, start, tuple(pairs), rest)

    def _instance(self, node: cst.MatchClass, start: int) -> Pattern:
        kind = self.expression(node.cls)
        self.take("(")
        patterns = [self.pattern(item.value) for item in node.patterns]
        keywords = [(self.identifier(item.key), self._pattern_after("=", item.pattern)) for item in node.kwds]
        self.take(")")
        return self.node(tree.MatchClass, start, kind, tuple(patterns), tuple(keywords))
