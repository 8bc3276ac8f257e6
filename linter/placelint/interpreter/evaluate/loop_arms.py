"""The arms that the one pass through a loop of unknown length did not take, and later passes may."""

from __future__ import annotations

from placelint.interpreter.evaluate.expressions import evaluate
from placelint.interpreter.state.frames import Frame
from placelint.interpreter.state.journal import leave_open
from placelint.interpreter.values import NOTHING, Value, is_open
from placelint.syntax import tree
from placelint.syntax.walk import walk_scope


def allow_for_other_arms(loop: tree.For | tree.While, frame: Frame) -> None:
    """A list or a dictionary may hold what the loop adds to it on another arm, as a parser's does."""
    for node in walk_scope(loop.body):
        match node:
            case tree.Call(function=tree.Attribute(value=owner, name="append" | "extend")):
                items = _local(owner, frame)
                if type(items) is list and not items:
                    _open(items, frame)
            case tree.Assign(targets=(tree.Subscript(value=owner, index=tree.Const(value=str(key))),)):
                table = _local(owner, frame)
                if type(table) is dict and key not in table and not is_open(table):
                    _open(table, frame)


def _local(node: tree.Expression, frame: Frame) -> Value:
    """The value of a variable of this frame, or of an attribute of one."""
    root = node
    while type(root) is tree.Attribute:
        root = root.value
    return evaluate(node, frame) if type(root) is tree.Name and root.name in frame.variables else NOTHING


def _open(container: Value, frame: Frame) -> None:
    frame.machine.resizing(container)
    leave_open(container, "added by a later pass of a loop")
