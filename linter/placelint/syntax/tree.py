"""The lowered tree: nested tuples of constants, so that `marshal` can store it.

Every node is `(kind, start, end, *fields)`, with code-point offsets that match `ast`'s positions.
A `block` is a tuple of statements, a plural field is a tuple, and `?` marks a field that may be None.

Expressions:
    Const      value                       None, bool, int, float, complex, str, bytes or Ellipsis
    Name       name
    Attribute  value, name                 private names are already mangled, here and in Name
    Subscript  value, index
    Slice      lower?, upper?, step?
    Call       function, arguments, keywords      keywords: (name?, value), with no name for **
    Starred    value
    Tuple | List | Set   items
    Dict       pairs                       (key?, value), with no key for **
    Binary     first, steps                a left-associative chain, flat: steps are (operator, operand)
    Unary      operator, operand           "-", "+", "~" or "not"
    Bool       operator, operands          "and" or "or", flat
    Compare    first, steps                steps are (operator, operand); "is not" and "not in" as written
    IfExp      test, then, otherwise
    FString    parts                       str, or (value, conversion?, format FString?)
    Lambda     parameters, code            code is a Code as a plain tuple, whose body is one Return
    Comprehension  shape, element, clauses, names
                   shape is "list", "set", "dict" or "generator"; a dict's element is a Tuple of two;
                   clauses are (target, iterable, conditions); names are those that the targets bind
    Walrus     name, value
    Yield      value?
    YieldFrom  value
    Await      value
    Opaque                                 syntax with no lowering, such as a template string

Statements (docstrings, `pass`, `global`, `nonlocal` and type aliases are dropped; `async` is ignored):
    Expr       value
    Assign     targets, value
    AugAssign  target, operator, value     the operator without "="
    AnnAssign  target, annotation text, value?
    Delete     targets
    Return     value?
    Raise      value?
    Assert     test
    Break | Continue
    If         arms, otherwise block       arms are (test, block); an `elif` chain is flat
    While      test, block, otherwise block
    For        target, iterable, block, otherwise block
    With       items, block                items are (value, target?)
    Try        block, handlers, otherwise block, finally block      handlers are (type?, name?, block)
    Match      subject, cases              cases are (pattern, guard?, block)
    Import     names                       (dotted module, alias?)
    ImportFrom module, level, names        module may be ""; names are (name, alias?), with "*" for all
    Def        name, parameters, decorators, body key      `Unit.code` turns the node into a Code
    Class      name, arguments, keywords, decorators, block

Parameters are `(name, kind, default?)`, where kind is one of the constants below.

Patterns:
    MatchValue     value                   singletons too
    MatchAs        pattern?, name?         the wildcard has neither
    MatchOr        patterns
    MatchSequence  patterns
    MatchStar      name?
    MatchMapping   pairs, rest name?       pairs are (key, pattern)
    MatchClass     class, patterns, keywords      keywords are (name, pattern)
"""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

Node: TypeAlias = tuple[Any, ...]
Block: TypeAlias = tuple[Node, ...]

POSITIONAL_ONLY, POSITIONAL, VAR_POSITIONAL, KEYWORD_ONLY, VAR_KEYWORD = range(5)


class Code(NamedTuple):
    """A function's body, and how it binds names."""

    body: Block
    local_names: frozenset[str]  # Parameters included.
    global_names: frozenset[str]
    nonlocal_names: frozenset[str]
    is_generator: bool


# A body's start and end, the prefix of its private names, and its parameters' names.
DeferredBody: TypeAlias = tuple[int, int, str, tuple[str, ...]]
# What one parse gives: module statements, then plain-tuple Codes and deferred bodies by their body keys.
Piece: TypeAlias = tuple[Block, dict[int, Node], dict[int, DeferredBody]]
