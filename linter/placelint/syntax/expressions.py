"""Lowers expressions. Each method takes its node's tokens in source order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import overload

import libcst as cst

from placelint.syntax import tree
from placelint.syntax.literals import LiteralLowering
from placelint.syntax.tree import Block, Code, Expression, Expressions, Keywords, Parameter
from placelint.syntax.walk import names_bound_by, target_names, walk_scope

BINARY_OPERATORS: dict[type, str] = {
    cst.Add: "+",
    cst.Subtract: "-",
    cst.Multiply: "*",
    cst.Divide: "/",
    cst.FloorDivide: "//",
    cst.Modulo: "%",
    cst.Power: "**",
    cst.LeftShift: "<<",
    cst.RightShift: ">>",
    cst.BitOr: "|",
    cst.BitAnd: "&",
    cst.BitXor: "^",
    cst.MatrixMultiply: "@",
}
_OPERATORS: dict[type, str] = {
    **BINARY_OPERATORS,
    cst.Plus: "+",
    cst.Minus: "-",
    cst.BitInvert: "~",
    cst.Not: "not",
    cst.And: "and",
    cst.Or: "or",
    cst.LessThan: "<",
    cst.GreaterThan: ">",
    cst.LessThanEqual: "<=",
    cst.GreaterThanEqual: ">=",
    cst.Equal: "==",
    cst.NotEqual: "!=",
    cst.In: "in",
    cst.NotIn: "not in",
    cst.Is: "is",
    cst.IsNot: "is not",
}
_KEYWORD_VALUES = {"None": None, "True": True, "False": False}
_COMPREHENSIONS: dict[type, tuple[str, str]] = {cst.ListComp: ("list", "[]"), cst.SetComp: ("set", "{}")}

_Trailer = cst.Attribute | cst.Call | cst.Subscript


def make_code(
    body: Block,
    parameter_names: Iterable[str],
    global_names: frozenset[str] = frozenset(),
    nonlocal_names: frozenset[str] = frozenset(),
) -> Code:
    nodes = list(walk_scope(body))
    local_names = frozenset(names_bound_by(nodes)).union(parameter_names) - global_names - nonlocal_names
    is_generator = any(isinstance(node, (tree.Yield, tree.YieldFrom)) for node in nodes)
    return Code(body, local_names, global_names, nonlocal_names, is_generator)


class ExpressionLowering(LiteralLowering):
    def expression(self, node: cst.BaseExpression) -> Expression:
        lower = _LOWER[type(node)]
        if not node.lpar:
            return lower(self, node, self.next_start())
        # The innermost parentheses are part of a tuple or a generator, and of nothing else.
        outer = len(node.lpar) - (type(node) in (cst.Tuple, cst.GeneratorExp))
        self.take_each("(", outer)
        lowered = lower(self, node, self.next_start())
        self.take_each(")", outer)
        return lowered

    @overload
    def after(self, token: str, node: cst.BaseExpression) -> Expression: ...

    @overload
    def after(self, token: str, node: None) -> None: ...

    def after(self, token: str, node: cst.BaseExpression | None) -> Expression | None:
        """An optional expression, and the token that introduces it."""
        if node is None:
            return None
        self.take(token)
        return self.expression(node)

    def optional(self, node: cst.BaseExpression | None) -> Expression | None:
        return None if node is None else self.expression(node)

    def _name(self, node: cst.Name, start: int) -> Expression:
        name = self.variable(node)
        if node.value in _KEYWORD_VALUES:
            return tree.Const(start, self.offset, _KEYWORD_VALUES[name])
        return tree.Name(start, self.offset, name)

    def _ellipsis(self, node: cst.Ellipsis, start: int) -> Expression:
        self.take("...")
        return self.node(tree.Const, start, ...)

    def _trailers(self, node: _Trailer, start: int) -> Expression:
        """A chain of attributes, calls and subscripts, in a loop because chains can be long."""
        chain = [node]
        while True:
            base = node.func if isinstance(node, cst.Call) else node.value
            if base.lpar or not (
                type(base) is cst.Attribute or type(base) is cst.Call or type(base) is cst.Subscript
            ):
                break
            chain.append(node := base)
        value = self.expression(base)
        for link in reversed(chain):
            if type(link) is cst.Attribute:
                self.take(".")
                value = self.node(tree.Attribute, start, value, self.variable(link.attr))
            elif type(link) is cst.Call:
                value = self.node(tree.Call, start, value, *self.arguments(link.args))
            elif type(link) is cst.Subscript:
                value = self.node(tree.Subscript, start, value, self._index(link.slice))
        return value

    def arguments(self, given: Sequence[cst.Arg]) -> tuple[Expressions, Keywords]:
        """A list of arguments in parentheses, as the positional ones and the keywords."""
        opening = self.next_start()
        self.take("(")
        arguments: list[Expression] = []
        keywords: list[tuple[str | None, Expression]] = []
        for argument in given:
            if argument.keyword:
                keywords.append((self.identifier(argument.keyword), self.after("=", argument.value)))
            elif argument.star == "**":
                keywords.append((None, self.after("**", argument.value)))
            elif argument.star:
                arguments.append(self._starred(argument, self.next_start()))
            else:
                arguments.append(self.expression(argument.value))
        self.take(")")
        if arguments and type(given[0].value) is cst.GeneratorExp and not given[0].value.lpar:
            arguments[0].start, arguments[0].end = opening, self.offset
        return tuple(arguments), tuple(keywords)

    def _index(self, elements: Sequence[cst.SubscriptElement]) -> Expression:
        self.take("[")
        start = self.next_start()
        items = tuple(self._slice(element.slice) for element in elements)
        is_tuple = self.take_trailing_comma() or len(items) > 1 or isinstance(items[0], tree.Starred)
        index = self.node(tree.Tuple, start, items) if is_tuple else items[0]
        self.take("]")
        return index

    def _slice(self, node: cst.BaseSlice) -> Expression:
        start = self.next_start()
        if isinstance(node, cst.Index):
            return self._starred(node, start) if node.star else self.expression(node.value)
        assert isinstance(node, cst.Slice)
        lower = self.optional(node.lower)
        self.take(":")
        upper = self.optional(node.upper)
        if isinstance(node.second_colon, cst.Colon):
            self.take(":")
        return self.node(tree.Slice, start, lower, upper, self.optional(node.step))

    def _starred(self, node: cst.StarredElement | cst.Arg | cst.Index, start: int) -> Expression:
        return self.node(tree.Starred, start, self.after("*", node.value))

    def _items(self, elements: Sequence[cst.BaseElement]) -> Expressions:
        return tuple(
            [self.expression(item if type(item) is cst.StarredElement else item.value) for item in elements]
        )

    def _tuple(self, node: cst.Tuple, start: int) -> Expression:
        if node.lpar:
            self.take("(")
        items = self._items(node.elements)
        if node.lpar:
            self.take(")")
        else:
            self.take_trailing_comma()
        return self.node(tree.Tuple, start, items)

    def _list_or_set(self, node: cst.List | cst.Set, start: int) -> Expression:
        kind, brackets = (tree.List, "[]") if type(node) is cst.List else (tree.Set, "{}")
        self.take(brackets[0])
        items = self._items(node.elements)
        self.take(brackets[1])
        return self.node(kind, start, items)

    def _dict(self, node: cst.Dict, start: int) -> Expression:
        self.take("{")
        pairs = [
            (self.expression(element.key), self.after(":", element.value))
            if isinstance(element, cst.DictElement)
            else (None, self.after("**", element.value))
            for element in node.elements
        ]
        self.take("}")
        return self.node(tree.Dict, start, tuple(pairs))

    def _operator(self, node: cst.CSTNode) -> str:
        operator = _OPERATORS[type(node)]
        for word in operator.split():
            self.take(word)
        return operator

    def _binary(self, node: cst.BinaryOperation, start: int) -> Expression:
        chain = [node]
        while type(node.left) is cst.BinaryOperation and not node.left.lpar:
            chain.append(node := node.left)
        first = self.expression(node.left)
        steps = [(self._operator(link.operator), self.expression(link.right)) for link in reversed(chain)]
        return self.node(tree.Binary, start, first, tuple(steps))

    def _boolean(self, node: cst.BooleanOperation, start: int) -> Expression:
        chain = [node]
        while (
            type(node.left) is cst.BooleanOperation
            and not node.left.lpar
            and type(node.left.operator) is type(node.operator)
        ):
            chain.append(node := node.left)
        operator = _OPERATORS[type(node.operator)]
        operands = self.expression(node.left), *(self.after(operator, link.right) for link in reversed(chain))
        return self.node(tree.Bool, start, operator, operands)

    def _unary(self, node: cst.UnaryOperation, start: int) -> Expression:
        return self.node(tree.Unary, start, self._operator(node.operator), self.expression(node.expression))

    def _comparison(self, node: cst.Comparison, start: int) -> Expression:
        first = self.expression(node.left)
        steps = [
            (self._operator(step.operator), self.expression(step.comparator)) for step in node.comparisons
        ]
        return self.node(tree.Compare, start, first, tuple(steps))

    def _conditional(self, node: cst.IfExp, start: int) -> Expression:
        then = self.expression(node.body)
        return self.node(
            tree.IfExp, start, self.after("if", node.test), then, self.after("else", node.orelse)
        )

    def parameters(self, node: cst.Parameters) -> tuple[Parameter, ...]:
        lowered = [self._parameter(each, tree.POSITIONAL_ONLY) for each in node.posonly_params]
        if node.posonly_params:
            self.take("/")
        lowered += [self._parameter(each, tree.POSITIONAL) for each in node.params]
        if isinstance(node.star_arg, cst.Param | cst.ParamStar):
            self.take("*")
        if isinstance(node.star_arg, cst.Param):
            lowered.append(self._parameter(node.star_arg, tree.VAR_POSITIONAL))
        lowered += [self._parameter(each, tree.KEYWORD_ONLY) for each in node.kwonly_params]
        if node.star_kwarg:
            self.take("**")
            lowered.append(self._parameter(node.star_kwarg, tree.VAR_KEYWORD))
        return tuple(lowered)

    def _parameter(self, node: cst.Param, kind: int) -> Parameter:
        name = self.variable(node.name)
        if node.annotation:
            self.after(":", node.annotation.annotation)
        return Parameter(name, kind, self.after("=", node.default))

    def _lambda(self, node: cst.Lambda, start: int) -> Expression:
        self.take("lambda")
        parameters = self.parameters(node.params)
        self.take(":")
        value = self.expression(node.body)
        body = (tree.Return(value.start, value.end, value),)
        return self.node(tree.Lambda, start, parameters, make_code(body, [name for name, _, _ in parameters]))

    def _clauses(self, clause: cst.CompFor | None) -> tuple[tuple[tree.Clause, ...], tuple[str, ...]]:
        """The clauses of a comprehension, and the names that they bind."""
        clauses = []
        while clause:
            if clause.asynchronous:
                self.take("async")
            target, iterable = self.after("for", clause.target), self.after("in", clause.iter)
            clauses.append(
                tree.Clause(target, iterable, tuple(self.after("if", each.test) for each in clause.ifs))
            )
            clause = clause.inner_for_in
        return tuple(clauses), tuple(dict.fromkeys(target_names(target for target, _, _ in clauses)))

    def _comprehension(self, node: cst.ListComp | cst.SetComp | cst.GeneratorExp, start: int) -> Expression:
        shape, brackets = _COMPREHENSIONS.get(type(node), ("generator", "()" if node.lpar else ""))
        self.take(brackets[:1])
        element, clauses = self.expression(node.elt), self._clauses(node.for_in)
        self.take(brackets[1:])
        if isinstance(element, tree.Starred):
            return self.node(tree.Opaque, start)
        return self.node(tree.Comprehension, start, shape, element, *clauses)

    def _dict_comprehension(self, node: cst.DictComp, start: int) -> Expression:
        self.take("{")
        pair = self.node(
            tree.Tuple, self.next_start(), (self.expression(node.key), self.after(":", node.value))
        )
        clauses = self._clauses(node.for_in)
        self.take("}")
        return self.node(tree.Comprehension, start, "dict", pair, *clauses)

    def _unpacking_dict_comprehension(self, node: cst.StarredDictComp, start: int) -> Expression:
        self.take("{")
        self.after("**", node.value)
        self._clauses(node.for_in)
        self.take("}")
        return self.node(tree.Opaque, start)

    def _walrus(self, node: cst.NamedExpr, start: int) -> Expression:
        name = self.variable(cst.ensure_type(node.target, cst.Name))
        return self.node(tree.Walrus, start, name, self.after(":=", node.value))

    def _yield(self, node: cst.Yield, start: int) -> Expression:
        self.take("yield")
        if isinstance(node.value, cst.From):
            return self.node(tree.YieldFrom, start, self.after("from", node.value.item))
        return self.node(tree.Yield, start, self.optional(node.value))

    def _await(self, node: cst.Await, start: int) -> Expression:
        return self.node(tree.Await, start, self.after("await", node.expression))


_LOWER: dict[type, Callable[..., Expression]] = {
    cst.Name: ExpressionLowering._name,
    cst.Ellipsis: ExpressionLowering._ellipsis,
    cst.Integer: ExpressionLowering.number,
    cst.Float: ExpressionLowering.number,
    cst.Imaginary: ExpressionLowering.number,
    cst.SimpleString: ExpressionLowering.simple_string,
    cst.ConcatenatedString: ExpressionLowering.compound_string,
    cst.FormattedString: ExpressionLowering.compound_string,
    cst.TemplatedString: ExpressionLowering.compound_string,
    cst.Attribute: ExpressionLowering._trailers,
    cst.Call: ExpressionLowering._trailers,
    cst.Subscript: ExpressionLowering._trailers,
    cst.StarredElement: ExpressionLowering._starred,
    cst.Tuple: ExpressionLowering._tuple,
    cst.List: ExpressionLowering._list_or_set,
    cst.Set: ExpressionLowering._list_or_set,
    cst.Dict: ExpressionLowering._dict,
    cst.BinaryOperation: ExpressionLowering._binary,
    cst.BooleanOperation: ExpressionLowering._boolean,
    cst.UnaryOperation: ExpressionLowering._unary,
    cst.Comparison: ExpressionLowering._comparison,
    cst.IfExp: ExpressionLowering._conditional,
    cst.Lambda: ExpressionLowering._lambda,
    cst.ListComp: ExpressionLowering._comprehension,
    cst.SetComp: ExpressionLowering._comprehension,
    cst.GeneratorExp: ExpressionLowering._comprehension,
    cst.DictComp: ExpressionLowering._dict_comprehension,
    cst.StarredDictComp: ExpressionLowering._unpacking_dict_comprehension,
    cst.NamedExpr: ExpressionLowering._walrus,
    cst.Yield: ExpressionLowering._yield,
    cst.Await: ExpressionLowering._await,
}
