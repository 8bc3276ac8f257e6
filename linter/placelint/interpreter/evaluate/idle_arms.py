"""Recognises an `if` that changes nothing whichever arm runs, such as one that prints or makes a folder.

No finding can depend on its conditions, so they need no replay. Every arm is read, and none is run. Whatever
is not recognised may matter.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from types import SimpleNamespace

from placelint.interpreter.evaluate.text_facts import once_a_source
from placelint.interpreter.objects.attributes import find_attribute
from placelint.interpreter.objects.functions import UserFunction
from placelint.interpreter.state.frames import Frame
from placelint.interpreter.values import (
    NOTHING,
    PRIMITIVES,
    Interrupt,
    Lazy,
    Namespace,
    Unknown,
    Value,
    is_user_class,
)
from placelint.interpreter.values.effects import Effect
from placelint.interpreter.values.origins import Imported
from placelint.source import Source
from placelint.syntax import tree
from placelint.syntax.tree import Block, Expression, Statement
from placelint.syntax.unit import Unparsable

_PURE_BUILTINS = frozenset(
    {"abs", "bool", "float", "format", "int", "isinstance", "len", "repr", "round", "str", "type"}
)
_PURE_MODULES = frozenset({"math", "os.path"})
_PLAIN_TYPES = frozenset({*PRIMITIVES, list, tuple, dict})
_READS_ALL_LOCALS = re.compile(r"\b(locals|vars|eval|exec)\b")
_ORDINARY_LOOKUPS: tuple[object, ...] = (object.__getattribute__, SimpleNamespace.__getattribute__)
_MOST_ITEMS = 64
_MOST_STATEMENTS = 64


class _MayMatter(Exception):
    """The code does something that the rest of the run may depend on."""


class _Data:
    """Stands for a new number or string."""


class _Local:
    """Stands for a function that the statement defines, and whose body changes nothing."""


def mark_if_idle(node: tree.If, frame: Frame, decided_before: int) -> None:
    """Marks the decisions since `decided_before`, which the statement's test made, and those in its arms."""
    machine = frame.machine
    if machine.decisions[decided_before].is_idle or not _has_idle_form(node):
        return
    reader = _Reader(node, frame)
    try:
        reader.block((node,))
    except (_MayMatter, Unparsable):
        return
    if not _has_handler(frame):
        machine.idle_statement = frame.site(node)
        machine.idle_arms_write_files |= reader.writes_files
        made = machine.decisions[decided_before:]
        machine.decisions[decided_before:] = [decision._replace(is_idle=True) for decision in made]


def _has_idle_form(statement: Statement) -> bool:
    """Most statements fail this, which is far quicker than reading them."""
    if type(statement) is tree.If:
        return all(all(map(_has_idle_form, arm)) for _, arm in (*statement.arms, (None, statement.otherwise)))
    if type(statement) is tree.Assign:
        return type(statement.targets[0]) in (tree.Name, tree.Tuple)
    return type(statement) in (tree.Expr, tree.Def)


def _has_handler(frame: Frame | None) -> bool:
    """An arm could raise, and with a handler the program would go on another way."""
    while frame is not None:
        if any(each.recovers and each.classes != (Interrupt,) for each in frame.handlers):
            return True
        frame = frame.caller
    return False


def _is_plain(value: Value, depth: int = 2) -> bool:
    """Whether using the value runs none of the program's code, and no model."""
    kind = type(value)
    if kind in (list, tuple, dict):
        items = [*value, *value.values()] if kind is dict and len(value) <= _MOST_ITEMS else value
        return depth > 0 and len(value) <= _MOST_ITEMS and all(_is_plain(each, depth - 1) for each in items)
    return kind in _PLAIN_TYPES or kind in (Unknown, _Data) or (kind is type and value in _PLAIN_TYPES)


@once_a_source
def _may_be_read_around(source: Source, name: str, statement: tree.If, body: Block) -> bool:
    around = source.text[body[0].start : statement.start], source.text[statement.end : body[-1].end]
    mention = re.compile(rf"\b{re.escape(name)}\b")
    return any(mention.search(part) or _READS_ALL_LOCALS.search(part) for part in around)


class _Reader:
    """Works out what each expression of one statement may be, and raises _MayMatter at any effect."""

    def __init__(self, statement: tree.If, frame: Frame) -> None:
        self._statement = statement
        self._frame = frame
        self._bound: dict[str, Value] = {}
        self._statements_left = _MOST_STATEMENTS
        self.writes_files = False

    def block(self, block: Block) -> None:
        self._statements_left -= len(block)
        if self._statements_left < 0:
            raise _MayMatter
        for statement in block:
            self._run(statement)

    def _run(self, statement: Statement) -> None:
        match statement:
            case tree.Expr(value=value):
                self._value(value)
            case tree.If(arms=arms, otherwise=otherwise):
                for test, block in arms:
                    self.block(block)
                    self._computed(test)
                self.block(otherwise)
            case tree.Assign(targets=(tree.Name(name=name),), value=value):
                self._bind(name, self._plain(value))
            case tree.Assign(targets=(tree.Tuple(items=items),), value=value):
                self._plain(value)
                for item in items:
                    if not isinstance(item, tree.Name):
                        raise _MayMatter
                    self._bind(item.name, Unknown("an item"))
            case tree.Def(decorators=()):
                self._define(statement)
            case _:
                raise _MayMatter

    def _define(self, node: tree.Def) -> None:
        code, outer = self._frame.module.unit.code(node), self._bound
        has_defaults = any(default is not None for _, _, default in node.parameters)
        if has_defaults or code.global_names or code.nonlocal_names:
            raise _MayMatter
        self._bound = outer | {name: Unknown(name) for name in code.local_names}
        self.block(code.body)
        self._bound = outer
        self._bind(node.name, _Local())

    def _bind(self, name: str, value: Value) -> None:
        """Only a local variable that nothing outside the statement reads may be written."""
        if name in self._bound:
            # It may hold either value, so no method of it may be called.
            self._bound[name] = Unknown(name)
            return
        code = self._frame.code
        if code is None or name not in code.local_names or name in self._frame.variables:
            raise _MayMatter
        is_mangled = name.startswith("_") and "__" in name
        if is_mangled or _may_be_read_around(self._frame.module.source, name, self._statement, code.body):
            raise _MayMatter
        self._bound[name] = value

    def _plain(self, node: Expression) -> Value:
        value = self._value(node)
        if not _is_plain(value):
            raise _MayMatter
        return value

    def _computed(self, *operands: Expression | None) -> Value:
        return _combined([self._plain(operand) for operand in operands if operand is not None])

    def _value(self, node: Expression) -> Value:
        match node:
            case tree.Const(value=value):
                return value
            case tree.Name(name=name):
                return self._name(name)
            case tree.Attribute(value=owner, name=name):
                return self._attribute(self._value(owner), name)
            case tree.Call():
                return self._call(node)
            case tree.Tuple(items=items) | tree.List(items=items) | tree.Bool(operands=items):
                return self._computed(*items)
            case tree.Binary(first=first, steps=steps) | tree.Compare(first=first, steps=steps):
                return self._computed(first, *(operand for _, operand in steps))
            case tree.Unary(operand=operand):
                return self._computed(operand)
            case tree.Subscript(value=container, index=index):
                return self._computed(container, index)
            case tree.Slice():
                return self._computed(node.lower, node.upper, node.step)
            case tree.FString(parts=parts):
                fields = [part for part in parts if not isinstance(part, str)]
                return self._computed(
                    *(each for field in fields for each in (field.value, field.specification))
                )
        raise _MayMatter

    def _name(self, name: str) -> Value:
        frame = self._frame
        scopes: list[Mapping[str, Value]] = [self._bound, frame.variables]
        if frame.code is not None and name in frame.code.global_names:
            raise _MayMatter
        outer = frame.enclosing
        while outer is not None:
            scopes.append(outer.variables)
            outer = outer.enclosing
        scopes.append(frame.module.variables)
        if not any(
            isinstance(each, Namespace) and name in each.variables for each in frame.module.star_imports
        ):
            scopes.append(frame.machine.builtins)
        value = next((scope[name] for scope in scopes if name in scope), NOTHING)
        if value is NOTHING or type(value) is Lazy:
            raise _MayMatter
        return value

    def _attribute(self, owner: Value, name: str) -> Value:
        kind = type(owner)
        if kind is str or kind is _Data:
            return Unknown(Imported("builtins.str"))
        if kind is Unknown:
            # Merely naming a method such as `update` makes the interpreter forget what is stored.
            if owner.among is not None or any(type(each) is not Unknown for each in owner.derived.values()):
                raise _MayMatter
            known = owner.derived.get(name, NOTHING)
            return Unknown(owner.origin.attribute(name), owner.sources) if known is NOTHING else known
        if isinstance(owner, Namespace):
            return self._member(owner, name)
        if any(name in vars(base) for base in kind.__mro__) or kind.__getattribute__ not in _ORDINARY_LOOKUPS:
            raise _MayMatter
        if not is_user_class(kind) and any("_is_record_" in vars(base) for base in kind.__mro__):
            return find_attribute(owner, name)
        if kind.__dictoffset__ and name in vars(owner):
            return vars(owner)[name]
        raise _MayMatter

    def _member(self, module: Namespace, name: str) -> Value:
        value = module.variables.get(name, NOTHING)
        if "__file__" in module.variables:  # The project's own.
            if value is NOTHING or type(value) is Lazy:
                raise _MayMatter
            return value
        if value is NOTHING or (module.name in _PURE_MODULES and not _is_users(value)):
            return Unknown(Imported(f"{module.name}.{name}"))
        return value.force() if type(value) is Lazy else value

    def _call(self, node: tree.Call) -> Value:
        callee, builtins = self._value(node.function), self._frame.machine.builtins
        given = [self._value(each) for each in (*node.arguments, *(value for _, value in node.keywords))]
        if any(name in (None, "namespace") for name, _ in node.keywords):
            raise _MayMatter
        if callee is builtins["print"]:
            return None
        if not all(type(value) is _Local or _is_plain(value) for value in given):
            raise _MayMatter
        if any(callee is builtins[name] for name in _PURE_BUILTINS):
            return _combined(given)
        if type(callee) is not Unknown or callee.sources or callee.among is not None:
            raise _MayMatter
        library = self._frame.machine.library
        if library.effects_of(callee.origin) not in (Effect.NONE, Effect.MAY_DESCRIBE_MACHINE):
            raise _MayMatter
        self.writes_files |= library.may_write_files(callee.origin)
        return Unknown(callee.origin.result())


def _is_users(value: Value) -> bool:
    return type(value) is UserFunction or is_user_class(type(value))


def _combined(operands: list[Value]) -> Value:
    """What an operator gives. If that may be part of a container, no method of it may be called."""
    is_new = all(type(each) in PRIMITIVES or type(each) is _Data for each in operands)
    if is_new:
        return _Data()
    others = [each for each in operands if type(each) not in PRIMITIVES and type(each) is not _Data]
    if len(others) == 1 and type(others[0]) is Unknown and not others[0].derived:
        return Unknown(others[0].origin, others[0].sources).part_of(others[0].among)
    return Unknown("a computed value")
