"""Moves statements within their block, past others that neither read nor bind what they do."""

from __future__ import annotations

import builtins
from collections.abc import Iterator, Sequence
from itertools import takewhile

import libcst as cst
from libcst.helpers import get_full_name_for_node

from placelint.editing.blocks import indented, simple_statement
from placelint.editing.names import bound, frameworks, mentioned
from placelint.editing.parsed import Change, ParsedFile, Splice, computes, descendants, last_name
from placelint.messages.edits import Edit

_INERT_CALLS = frozenset({"enumerate", "format", "int", "len", "print", "range", "str"})


def move_into(file: ParsedFile, edit: Edit) -> Iterator[Change]:
    statement = simple_statement(file, edit)
    scope = next(iter(file.statements_around(*edit.other)), None) if edit.other else None
    if statement is None or not isinstance(scope, cst.With) or not isinstance(scope.body, cst.IndentedBlock):
        return
    block, body = file.block_of(statement), scope.body.body
    if scope not in block:
        return
    ours, theirs = block.index(statement), block.index(scope)
    passed: list[cst.CSTNode] = [*block[min(ours, theirs) + 1 : max(ours, theirs)], *scope.items]
    moved = [statement]
    if ours < theirs:  # What goes on to prepare the object comes along.
        for other in block[ours + 1 : theirs]:
            is_user = any(bound(file, each) & mentioned(file, other) for each in moved)
            if is_user and isinstance(other, cst.SimpleStatementLine):
                moved.append(other)
                passed.remove(other)
    if not _are_independent(file, moved, passed):
        return
    lines = "".join(_whole(file, each, file.indent(body[0])) for each in moved)
    if ours < theirs:
        at = _start_of_comments(file, body[0])
    else:
        at, lines = file.lines(scope)[1], "\n" + lines.removesuffix("\n")
    yield [Splice(at, at, lines), *(_removal(file, each) for each in moved)]


def move_out(file: ParsedFile, edit: Edit) -> Iterator[Change]:
    statement = simple_statement(file, edit)
    call = file.call_at(*edit.other) if edit.other else None
    around = file.statements_around(edit.start, edit.end)
    if statement is None or call is None or len(around) < 2 or not isinstance(scope := around[1], cst.With):
        return
    body = file.block_of(statement)
    if [(each.item, each.asname) for each in scope.items] != [(call, None)] or body[-1] is not statement:
        return
    start, end = _start_of_comments(file, statement), file.lines(statement)[1]
    if len(body) == 1:
        header = file.text[file.lines(scope)[0] : start]
        if "#" in header or any(map(computes, call.args)):
            return
        start -= len(header)
    yield [Splice(start, end, _whole(file, statement, file.indent(scope)).removesuffix("\n"))]


def move_above(file: ParsedFile, edit: Edit) -> Iterator[Change]:
    setting = file.call_at(edit.start, edit.end)
    around = file.statements_around(edit.start, edit.end)
    for statement in takewhile(lambda each: not isinstance(each, cst.FunctionDef | cst.ClassDef), around):
        block = file.block_of(statement)
        earlier = block[: block.index(statement)]
        starters = file.statements_around(*edit.other) if edit.other else ()
        if starter := next((each for each in starters if each in earlier), None):
            moved = [statement]
            passed: list[cst.BaseStatement] = []
            for other in reversed(earlier[earlier.index(starter) :]):
                is_needed = any(bound(file, other) & mentioned(file, each) for each in moved)
                (moved if is_needed else passed).insert(0, other)
            is_free = starter in passed and _are_independent(file, moved, passed)
            if is_free and all(_is_set_up(each, setting) for each in moved):
                at = _start_of_comments(file, starter)
                lines = "".join(_whole(file, each, file.indent(each)) for each in moved)
                yield [Splice(at, at, lines), *(_removal(file, each) for each in moved)]
            return


def _are_independent(file: ParsedFile, moved: Sequence[cst.CSTNode], passed: Sequence[cst.CSTNode]) -> bool:
    """Any call may change its object or module, as `hvd.init()` does, so the two may share few names."""
    ours = {name for each in moved for name in mentioned(file, each)}
    theirs = {name for each in passed for name in mentioned(file, each)}
    is_bound_there = any(bound(file, each) & ours for each in passed)
    leaves = any(
        isinstance(node, cst.Return | cst.Raise | cst.Break | cst.Continue) for node in _within(passed)
    )
    return not (is_bound_there or leaves or (ours & theirs) - frameworks(file) - set(dir(builtins)))


def _within(nodes: Sequence[cst.CSTNode]) -> Iterator[cst.CSTNode]:
    return (each for node in nodes if not isinstance(node, cst.FunctionDef) for each in descendants(node))


def _is_set_up(statement: cst.CSTNode, setting: cst.Call | None) -> bool:
    """Whether all that it does is to ask about the devices and configure them."""
    own = list(descendants(setting)) if setting else []
    return all(
        node in own
        or last_name(node.func) in _INERT_CALLS
        or "config" in (get_full_name_for_node(node.func) or "").split(".")[:-1]
        for node in _within([statement])
        if isinstance(node, cst.Call)
    ) and not any(isinstance(node, cst.Return | cst.Yield) for node in _within([statement]))


def _comments_above(statement: cst.CSTNode) -> list[str]:
    lines: Sequence[cst.EmptyLine] = getattr(statement, "leading_lines", ())
    comments = [
        line.comment.value for line in takewhile(lambda line: line.comment, reversed(lines)) if line.comment
    ]
    return comments[::-1]


def _start_of_comments(file: ParsedFile, statement: cst.CSTNode) -> int:
    start = file.lines(statement)[0]
    for _ in _comments_above(statement):
        start = file.text.rfind("\n", 0, start - 1) + 1
    return start


def _whole(file: ParsedFile, statement: cst.CSTNode, indent: str) -> str:
    """The statement with the comments just above it."""
    comments = (f"{indent}{comment}\n" for comment in _comments_above(statement))
    return f"{''.join(comments)}{indented(file, statement, indent)}\n"


def _removal(file: ParsedFile, statement: cst.CSTNode) -> Splice:
    return Splice(_start_of_comments(file, statement), min(file.lines(statement)[1] + 1, len(file.text)), "")
