"""Lowers statements, stepping over the stretches of text that were cut out before parsing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

import libcst as cst

from placelint.syntax import tree
from placelint.syntax.expressions import BINARY_OPERATORS, make_code
from placelint.syntax.patterns import PatternLowering
from placelint.syntax.pieces import Cut
from placelint.syntax.tree import Block, Code, DeferredBody, Statement

# libcst names `+=` AddAssign, and so on.
_AUGMENTED = {f"{kind.__name__}Assign": operator for kind, operator in BINARY_OPERATORS.items()}


class StatementLowering(PatternLowering):
    """A function's key in `codes` and `deferred` is the offset at which its Def starts."""

    def __init__(self, text: str, offset: int, private_prefix: str, cuts: Iterable[Cut]) -> None:
        super().__init__(text, offset, private_prefix)
        self.codes: dict[int, Code] = {}
        self.deferred: dict[int, DeferredBody] = {}
        self._cuts: Mapping[int, Cut] = {cut.start: cut for cut in cuts}
        self._declared: dict[str, set[str]] = {"global": set(), "nonlocal": set()}

    def block(self, lines: Sequence[cst.CSTNode]) -> Block:
        block = []
        for line in lines:
            for statement in line.body if type(line) is cst.SimpleStatementLine else (line,):
                if lowered := _LOWER[type(statement)](self, statement, self.next_start()):
                    block.append(lowered)
        return tuple(block)

    def code(self, suite: cst.BaseSuite, parameter_names: Iterable[str]) -> Code:
        body, declared = self._scope(suite)
        return make_code(
            body, parameter_names, frozenset(declared["global"]), frozenset(declared["nonlocal"])
        )

    def _scope(self, suite: cst.BaseSuite) -> tuple[Block, dict[str, set[str]]]:
        outer, self._declared = self._declared, {"global": set(), "nonlocal": set()}
        body = self.block(suite.body)
        declared, self._declared = self._declared, outer
        return body, declared

    def _suite(self, suite: cst.BaseSuite) -> Block:
        self.take(":")
        return self.block(suite.body)

    def _clause(self, keyword: str, clause: cst.Else | cst.Finally | None) -> Block:
        if clause is None:
            return ()
        self.take(keyword)
        return self._suite(clause.body)

    def _expression_statement(self, node: cst.Expr, start: int) -> Statement | None:
        value = self.expression(node.value)
        is_docstring = isinstance(value, tree.Const) and isinstance(value.value, str)
        return None if is_docstring else self.node(tree.Expr, start, value)

    def _pass(self, node: cst.Pass, start: int) -> None:
        if start in self._cuts:
            self.offset = self._cuts[start].end
        else:
            self.take("pass")

    def _assign(self, node: cst.Assign, start: int) -> Statement:
        targets = []
        for target in node.targets:
            targets.append(self.expression(target.target))
            self.take("=")
        return self.node(tree.Assign, start, tuple(targets), self.expression(node.value))

    def _augmented_assign(self, node: cst.AugAssign, start: int) -> Statement:
        operator = _AUGMENTED[type(node.operator).__name__]
        target = self.expression(node.target)
        return self.node(tree.AugAssign, start, target, operator, self.after(f"{operator}=", node.value))

    def _annotated_assign(self, node: cst.AnnAssign, start: int) -> Statement:
        target = self.expression(node.target)
        self.take(":")
        annotation = self.expression(node.annotation.annotation)
        written = self.text[annotation.start : annotation.end]
        return self.node(tree.AnnAssign, start, target, written, self.after("=", node.value))

    def _delete(self, node: cst.Del, start: int) -> Statement:
        self.take("del")
        target = self.expression(node.target)
        return self.node(
            tree.Delete,
            start,
            target.items if isinstance(target, tree.Tuple) and not node.target.lpar else (target,),
        )

    def _return(self, node: cst.Return, start: int) -> Statement:
        self.take("return")
        return self.node(tree.Return, start, self.optional(node.value))

    def _raise(self, node: cst.Raise, start: int) -> Statement:
        self.take("raise")
        value = self.optional(node.exc)
        if node.cause:
            self.after("from", node.cause.item)
        return self.node(tree.Raise, start, value)

    def _assert(self, node: cst.Assert, start: int) -> Statement:
        test = self.after("assert", node.test)
        self.optional(node.msg)
        return self.node(tree.Assert, start, test)

    def _jump(self, node: cst.Break | cst.Continue, start: int) -> Statement:
        self.take(type(node).__name__.lower())
        return self.node(tree.Break, start) if type(node) is cst.Break else self.node(tree.Continue, start)

    def _declaration(self, node: cst.Global | cst.Nonlocal, start: int) -> None:
        keyword = type(node).__name__.lower()
        self.take(keyword)
        self._declared[keyword].update(self.variable(item.name) for item in node.names)

    def _dotted_name(self, node: cst.BaseExpression) -> str:
        names = []
        while isinstance(node, cst.Attribute):
            names.append(node.attr)
            node = node.value
        dotted = self.identifier(cst.ensure_type(node, cst.Name))
        for name in reversed(names):
            self.take(".")
            dotted += "." + self.identifier(name)
        return dotted if names else self.mangle(dotted)

    def _alias(self, node: cst.AsName | None) -> str | None:
        alias = self.after("as", node.name) if node else None
        return alias.name if isinstance(alias, tree.Name) else None

    def _imported(self, names: Sequence[cst.ImportAlias]) -> tree.Aliases:
        return tuple((self._dotted_name(item.name), self._alias(item.asname)) for item in names)

    def _import(self, node: cst.Import, start: int) -> Statement:
        self.take_if("lazy")
        self.take("import")
        return self.node(tree.Import, start, self._imported(node.names))

    def _import_from(self, node: cst.ImportFrom, start: int) -> Statement:
        self.take_if("lazy")
        self.take("from")
        self.take_each(".", len(node.relative))
        module = self._dotted_name(node.module) if node.module else ""
        self.take("import")
        if isinstance(node.names, cst.ImportStar):
            self.take("*")
            return self.node(tree.ImportFrom, start, module, len(node.relative), (("*", None),))
        is_parenthesised = self.take_if("(")
        names = self._imported(node.names)
        self.take_each(")", is_parenthesised)
        return self.node(tree.ImportFrom, start, module, len(node.relative), names)

    def _if(self, node: cst.If, start: int) -> Statement:
        arms = [(self.after("if", node.test), self._suite(node.body))]
        while isinstance(node.orelse, cst.If):
            node = node.orelse
            arms.append((self.after("elif", node.test), self._suite(node.body)))
        return self.node(tree.If, start, tuple(arms), self._clause("else", node.orelse))

    def _while(self, node: cst.While, start: int) -> Statement:
        test = self.after("while", node.test)
        return self.node(tree.While, start, test, self._suite(node.body), self._clause("else", node.orelse))

    def _for(self, node: cst.For, start: int) -> Statement:
        self.take_if("async")
        header = self.after("for", node.target), self.after("in", node.iter)
        return self.node(tree.For, start, *header, self._suite(node.body), self._clause("else", node.orelse))

    def _with(self, node: cst.With, start: int) -> Statement:
        self.take_if("async")
        self.take("with")
        is_parenthesised = isinstance(node.lpar, cst.LeftParen)
        self.take_each("(", is_parenthesised)
        items = [
            (self.expression(item.item), self.after("as", item.asname.name) if item.asname else None)
            for item in node.items
        ]
        self.take_each(")", is_parenthesised)
        return self.node(tree.With, start, tuple(items), self._suite(node.body))

    def _try(self, node: cst.Try | cst.TryStar, start: int) -> Statement:
        self.take("try")
        body = self._suite(node.body)
        handlers = []
        for handler in node.handlers:
            self.take("except")
            self.take_if("*")
            handlers.append(
                tree.Except(self.optional(handler.type), self._alias(handler.name), self._suite(handler.body))
            )
        ending = self._clause("else", node.orelse), self._clause("finally", node.finalbody)
        return self.node(tree.Try, start, body, tuple(handlers), *ending)

    def _match(self, node: cst.Match, start: int) -> Statement:
        subject = self.after("match", node.subject)
        self.take(":")
        cases = []
        for case in node.cases:
            self.take("case")
            cases.append(
                tree.Case(self.pattern(case.pattern), self.after("if", case.guard), self._suite(case.body))
            )
        return self.node(tree.Match, start, subject, tuple(cases))

    def _skip_type_parameters(self, node: cst.TypeParameters | None) -> None:
        if node is None:
            return
        self.take("[")
        for item in node.params:
            while self.take_if("*"):
                pass
            self.identifier(item.param.name)
            if isinstance(item.param, cst.TypeVar):
                self.after(":", item.param.bound)
            if item.default:
                self.take("=")
                self.after(item.star, item.default)
        self.take("]")

    def _type_alias(self, node: cst.TypeAlias, start: int) -> None:
        self.after("type", node.name)
        self._skip_type_parameters(node.type_parameters)
        self.after("=", node.value)

    def _def(self, node: cst.FunctionDef, start: int) -> Statement:
        decorators = tuple(self.after("@", each.decorator) for each in node.decorators)
        start = self.next_start()
        self.take_if("async")
        self.take("def")
        name = self.variable(node.name)
        self._skip_type_parameters(node.type_parameters)
        self.take("(")
        parameters = self.parameters(node.params)
        self.take(")")
        if node.returns:
            self.after("->", node.returns.annotation)
        self.take(":")
        names = tuple(parameter.name for parameter in parameters)
        cut = self._cuts.get(self.next_start())
        if cut and cut.is_body:
            self.deferred[start] = DeferredBody(cut.start, cut.end, self.private_prefix, names)
            self.offset = cut.end
        else:
            self.codes[start] = self.code(node.body, names)
        return self.node(tree.Def, start, name, parameters, decorators)

    def _class(self, node: cst.ClassDef, start: int) -> Statement:
        decorators = tuple(self.after("@", each.decorator) for each in node.decorators)
        start = self.next_start()
        self.take("class")
        name = self.identifier(node.name)
        self._skip_type_parameters(node.type_parameters)
        has_arguments = isinstance(node.lpar, cst.LeftParen)
        arguments = self.arguments([*node.bases, *node.keywords]) if has_arguments else ((), ())
        self.take(":")
        stem = name.lstrip("_")
        outer, self.private_prefix = self.private_prefix, stem and f"_{stem}"
        body, _ = self._scope(node.body)
        self.private_prefix = outer
        return self.node(tree.Class, start, self.mangle(name), *arguments, decorators, body)


_LOWER: dict[type, Callable[..., Statement | None]] = {
    cst.Expr: StatementLowering._expression_statement,
    cst.Pass: StatementLowering._pass,
    cst.Assign: StatementLowering._assign,
    cst.AugAssign: StatementLowering._augmented_assign,
    cst.AnnAssign: StatementLowering._annotated_assign,
    cst.Del: StatementLowering._delete,
    cst.Return: StatementLowering._return,
    cst.Raise: StatementLowering._raise,
    cst.Assert: StatementLowering._assert,
    cst.Break: StatementLowering._jump,
    cst.Continue: StatementLowering._jump,
    cst.Global: StatementLowering._declaration,
    cst.Nonlocal: StatementLowering._declaration,
    cst.Import: StatementLowering._import,
    cst.LazyImport: StatementLowering._import,
    cst.ImportFrom: StatementLowering._import_from,
    cst.LazyImportFrom: StatementLowering._import_from,
    cst.If: StatementLowering._if,
    cst.While: StatementLowering._while,
    cst.For: StatementLowering._for,
    cst.With: StatementLowering._with,
    cst.Try: StatementLowering._try,
    cst.TryStar: StatementLowering._try,
    cst.Match: StatementLowering._match,
    cst.TypeAlias: StatementLowering._type_alias,
    cst.FunctionDef: StatementLowering._def,
    cst.ClassDef: StatementLowering._class,
}
