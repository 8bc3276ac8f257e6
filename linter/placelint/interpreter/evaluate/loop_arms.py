"""The arms that the one pass through a loop of unknown length did not take, and later passes may."""

from __future__ import annotations

from placelint.interpreter.evaluate.expressions import evaluate
from placelint.interpreter.state.frames import Frame
from placelint.interpreter.state.journal import leave_open
from placelint.syntax import tree
from placelint.syntax.walk import walk_scope


def allow_for_other_arms(loop: tree.For, frame: Frame) -> None:
    """A list that is still empty, though the loop appends to it, may not be: a parser skips a header so."""
    for node in walk_scope(loop.body):
        match node:
            case tree.Call(function=tree.Attribute(value=owner) as method) if method.name in (
                "append",
                "extend",
            ):
                root = owner
                while type(root) is tree.Attribute:
                    root = root.value
                if type(root) is tree.Name and root.name in frame.variables:
                    items = evaluate(owner, frame)
                    if type(items) is list and not items:
                        frame.machine.resizing(items)
                        leave_open(items, "added by a later pass of a loop")
