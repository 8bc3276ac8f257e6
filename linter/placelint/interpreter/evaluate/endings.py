"""What the form of a block says about how it ends: in failure, with a report, or after work of its own."""

from __future__ import annotations

import re

from placelint.syntax import tree
from placelint.syntax.tree import Block
from placelint.syntax.walk import last_name

_EXITS = frozenset({"exit", "_exit", "quit", "abort", "fatal"})
_REPORTS = re.compile(
    r"_*(p?print\w*|log\w*|debug|info|warn\w*|error|exception|critical|write|flush|close|request_stop)"
)
_PREPARES_A_REPORT = frozenset({"exc_info", "format_exc", "format_exception", "open"})


def aborts(block: Block) -> bool:
    """Whether the block ends by raising or exiting."""
    last = block[-1] if block else None
    if type(last) is tree.Expr:  # Nearly every `if` asks, and `match` is slow.
        return type(last.value) is tree.Call and last_name(last.value.function) in _EXITS
    if type(last) is tree.If:
        return aborts(last.otherwise) and all(aborts(arm) for _, arm in last.arms)
    if type(last) is tree.Assert:
        return type(last.test) is tree.Const and not last.test.value
    return type(last) is tree.Raise


def is_a_report(statement: tree.Statement) -> bool:
    match statement:
        case tree.Expr(value=tree.Call(function=callee)):
            return _REPORTS.fullmatch(last_name(callee) or "") is not None
        case tree.Assign(value=tree.Call(function=callee)):
            return last_name(callee) in _PREPARES_A_REPORT
    return isinstance(statement, (tree.Import, tree.ImportFrom))


def exits_after_work(block: Block) -> bool:
    """Whether it is another way for the program to end well, as in `export(); sys.exit(0)`."""
    match block[-1] if block else None:
        case tree.Expr(value=tree.Call(function=callee, arguments=status)) if last_name(callee) in _EXITS:
            pass
        case tree.Raise(value=tree.Call(function=tree.Name(name="SystemExit"), arguments=status)):
            pass
        case _:
            return False
    match status:
        case (tree.Call(function=callee),):
            return last_name(callee) not in ("format", "join", "repr", "str")
        case () | (tree.Const(value=0 | None),):
            return not all(map(is_a_report, block[:-1]))
    return False
