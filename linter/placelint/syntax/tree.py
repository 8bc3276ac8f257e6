"""The lowered tree. Its fields hold constants, other nodes and tuples of those, and are never changed.

Docstrings, `pass`, `global`, `nonlocal` and type aliases are dropped, and `async` is ignored.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Concatenate, NamedTuple, ParamSpec, TypeAlias, TypeVar, dataclass_transform

POSITIONAL_ONLY, POSITIONAL, VAR_POSITIONAL, KEYWORD_ONLY, VAR_KEYWORD = range(5)

_Kind = TypeVar("_Kind", bound="Syntax")
_Rest = ParamSpec("_Rest")
_Result = TypeVar("_Result")


@dataclass_transform(eq_default=False)
def _syntax(cls: type[_Kind]) -> type[_Kind]:
    """Nodes compare by identity. Each further generated method would add to every start-up."""
    return dataclass(slots=True, eq=False, repr=False)(cls)


@_syntax
class Syntax:
    """A node of the tree. Its offsets count code points, and match `ast`'s positions."""

    start: int
    end: int


def handles(
    kind: type[_Kind], function: Callable[Concatenate[_Kind, _Rest], _Result]
) -> tuple[type[Syntax], Callable[..., _Result]]:
    """An entry of a table that dispatches on class. mypy checks that the function takes that class."""
    return kind, function


class Expression(Syntax):
    __slots__ = ()


class Statement(Syntax):
    __slots__ = ()


class Pattern(Syntax):
    __slots__ = ()


Block: TypeAlias = tuple[Statement, ...]
Expressions: TypeAlias = tuple[Expression, ...]
Keywords: TypeAlias = tuple[tuple[str | None, Expression], ...]  # No name stands for `**`.
Steps: TypeAlias = tuple[tuple[str, Expression], ...]  # Each operator, with the operand on its right.
Aliases: TypeAlias = tuple[tuple[str, str | None], ...]  # Each imported name, with the name after `as`.


class Parameter(NamedTuple):
    name: str
    kind: int  # POSITIONAL and so on.
    default: Expression | None


class Field(NamedTuple):
    """`{value!conversion:specification}` in an f-string."""

    value: Expression
    conversion: str | None
    specification: FString | None


class Clause(NamedTuple):
    """`for target in iterable if conditions` in a comprehension."""

    target: Expression
    iterable: Expression
    conditions: Expressions


class Except(NamedTuple):
    classes: Expression | None
    name: str | None
    body: Block


class Case(NamedTuple):
    pattern: Pattern
    guard: Expression | None
    body: Block


class Code(NamedTuple):
    """A function's body, and how it binds names."""

    body: Block
    local_names: frozenset[str]  # Parameters included.
    global_names: frozenset[str]
    nonlocal_names: frozenset[str]
    is_generator: bool


class DeferredBody(NamedTuple):
    """A function's body that has not been parsed yet."""

    start: int
    end: int
    private_prefix: str
    parameter_names: tuple[str, ...]


class Piece(NamedTuple):
    """What one parse gives. A function's key is the offset at which its Def starts."""

    statements: Block
    codes: dict[int, Code]
    deferred: dict[int, DeferredBody]


@_syntax
class Const(Expression):
    """A literal: None, a bool, a number, a str, bytes or Ellipsis."""

    value: object


@_syntax
class Name(Expression):
    """A variable. A private name is already mangled, here and in `Attribute`."""

    name: str


@_syntax
class Attribute(Expression):
    """`value.name`"""

    value: Expression
    name: str


@_syntax
class Subscript(Expression):
    """`value[index]`"""

    value: Expression
    index: Expression


@_syntax
class Slice(Expression):
    """`lower:upper:step`"""

    lower: Expression | None
    upper: Expression | None
    step: Expression | None


@_syntax
class Call(Expression):
    """`function(arguments, keywords)`"""

    function: Expression
    arguments: Expressions
    keywords: Keywords


@_syntax
class Starred(Expression):
    """`*value`"""

    value: Expression


@_syntax
class Tuple(Expression):
    """`a, b`"""

    items: Expressions


@_syntax
class List(Expression):
    """`[a, b]`"""

    items: Expressions


@_syntax
class Set(Expression):
    """`{a, b}`"""

    items: Expressions


@_syntax
class Dict(Expression):
    """`{key: value}`. A pair with no key stands for `**value`."""

    pairs: tuple[tuple[Expression | None, Expression], ...]


@_syntax
class Binary(Expression):
    """A left-associative chain of operators, flat."""

    first: Expression
    steps: Steps


@_syntax
class Unary(Expression):
    """`-`, `+`, `~` or `not`."""

    operator: str
    operand: Expression


@_syntax
class Bool(Expression):
    """A chain of `and`, or one of `or`, flat."""

    operator: str
    operands: Expressions


@_syntax
class Compare(Expression):
    """A chain of comparisons. `is not` and `not in` are one operator each."""

    first: Expression
    steps: Steps


@_syntax
class IfExp(Expression):
    """`then if test else otherwise`"""

    test: Expression
    then: Expression
    otherwise: Expression


@_syntax
class FString(Expression):
    """An f-string, or the format specification of one of its fields."""

    parts: tuple[str | Field, ...]


@_syntax
class Lambda(Expression):
    """The body of its code is one `Return`."""

    parameters: tuple[Parameter, ...]
    code: Code


@_syntax
class Comprehension(Expression):
    """A comprehension or a generator expression."""

    shape: str  # "list", "set", "dict" or "generator".
    element: Expression  # For a dict, a Tuple of the key and the value.
    clauses: tuple[Clause, ...]
    names: tuple[str, ...]  # Those that the clauses' targets bind.


@_syntax
class Walrus(Expression):
    """`name := value`"""

    name: str
    value: Expression


@_syntax
class Yield(Expression):
    """`yield value`"""

    value: Expression | None


@_syntax
class YieldFrom(Expression):
    """`yield from value`"""

    value: Expression


@_syntax
class Await(Expression):
    """`await value`"""

    value: Expression


@_syntax
class Opaque(Expression):
    """Syntax with no lowering, such as a template string."""


@_syntax
class Expr(Statement):
    """An expression whose value is dropped."""

    value: Expression


@_syntax
class Assign(Statement):
    """`a = b = value`"""

    targets: Expressions
    value: Expression


@_syntax
class AugAssign(Statement):
    """`target += value`. The operator has no `=`."""

    target: Expression
    operator: str
    value: Expression


@_syntax
class AnnAssign(Statement):
    """`target: annotation = value`"""

    target: Expression
    annotation: str  # As written.
    value: Expression | None


@_syntax
class Delete(Statement):
    """`del targets`"""

    targets: Expressions


@_syntax
class Return(Statement):
    """`return value`"""

    value: Expression | None


@_syntax
class Raise(Statement):
    """`raise value`, without its `from`."""

    value: Expression | None


@_syntax
class Assert(Statement):
    """`assert test`, without its message."""

    test: Expression


@_syntax
class Break(Statement):
    """`break`"""


@_syntax
class Continue(Statement):
    """`continue`"""


@_syntax
class If(Statement):
    """An `if` and its `elif`s, flat. Each arm is a test and a block."""

    arms: tuple[tuple[Expression, Block], ...]
    otherwise: Block


@_syntax
class While(Statement):
    """`while test: body`, and its `else`."""

    test: Expression
    body: Block
    otherwise: Block


@_syntax
class For(Statement):
    """`for target in iterable: body`, and its `else`."""

    target: Expression
    iterable: Expression
    body: Block
    otherwise: Block


@_syntax
class With(Statement):
    """Each item is a context manager and the target of its `as`."""

    items: tuple[tuple[Expression, Expression | None], ...]
    body: Block


@_syntax
class Try(Statement):
    """`try`, with its `except`, `else` and `finally` clauses."""

    body: Block
    handlers: tuple[Except, ...]
    otherwise: Block
    final: Block


@_syntax
class Match(Statement):
    """`match subject:`"""

    subject: Expression
    cases: tuple[Case, ...]


@_syntax
class Import(Statement):
    """`import a.b as c`"""

    names: Aliases


@_syntax
class ImportFrom(Statement):
    """`from module import names`. The name `*` stands for all."""

    module: str  # Empty in `from . import a`.
    level: int  # The number of leading dots.
    names: Aliases


@_syntax
class Def(Statement):
    """A function without its body, which `Unit.code` gives. It starts after its decorators."""

    name: str
    parameters: tuple[Parameter, ...]
    decorators: Expressions


@_syntax
class Class(Statement):
    """`class name(bases, keywords): body`. It starts after its decorators."""

    name: str
    bases: Expressions
    keywords: Keywords
    decorators: Expressions
    body: Block


@_syntax
class MatchValue(Pattern):
    """A literal, a singleton or a dotted name."""

    value: Expression


@_syntax
class MatchAs(Pattern):
    """`pattern as name`. A capture has no pattern, and the wildcard has neither."""

    pattern: Pattern | None
    name: str | None


@_syntax
class MatchOr(Pattern):
    """`a | b`"""

    patterns: tuple[Pattern, ...]


@_syntax
class MatchSequence(Pattern):
    """`[a, b]`"""

    patterns: tuple[Pattern, ...]


@_syntax
class MatchStar(Pattern):
    """`*name`"""

    name: str | None


@_syntax
class MatchMapping(Pattern):
    """`{key: pattern, **rest}`"""

    pairs: tuple[tuple[Expression, Pattern], ...]
    rest: str | None


@_syntax
class MatchClass(Pattern):
    """`cls(patterns, name=pattern)`"""

    cls: Expression
    patterns: tuple[Pattern, ...]
    keywords: tuple[tuple[str, Pattern], ...]
