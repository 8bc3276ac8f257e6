"""Code that the program has as text: a file of the project that it runs by path, or an expression."""

from __future__ import annotations

from functools import lru_cache

from placelint.interpreter.evaluate.expressions import evaluate
from placelint.interpreter.evaluate.modules import Found, SourceModule
from placelint.interpreter.objects.globals import Globals
from placelint.interpreter.state import limits
from placelint.interpreter.state.frames import Frame
from placelint.interpreter.state.machine import current
from placelint.interpreter.values import NOTHING, Unknown, Value, is_open
from placelint.interpreter.values.origins import Imported
from placelint.source import HOLE, Source
from placelint.syntax import tree
from placelint.syntax.unit import Unit, Unparsable
from placelint.syntax.walk import walk_scope

_LONGEST_EXPRESSION = 2_000


def module_at(path: str, name: Value) -> SourceModule | None:
    """A new module, not yet run, for the project's file at that path."""
    unit = current().files.find(path)
    return (
        None
        if unit is None
        else SourceModule(current(), name if isinstance(name, str) else HOLE, Found(unit, False))
    )


def run_module(module: SourceModule) -> None:
    """Unlike an import, nothing stops a file from running itself again."""
    machine = current()
    if machine.depth >= limits.CALL_DEPTH:
        machine.hit_limit(f"calls are nested more than {limits.CALL_DEPTH} deep")
        machine.spend(limits.STEPS_FOR_RUNAWAY_RECURSION)
        return
    machine.depth += 1
    try:
        module.run()
    finally:
        machine.depth -= 1


def execute_file_text(text: Value, scope: Value, local_scope: Value) -> bool:
    """`exec` of the text of a file that the program has read. False if it is any other text or scope."""
    machine = current()
    text = text.decode(errors="replace") if isinstance(text, bytes) else text
    unit = machine.files.opened.get(text) if isinstance(text, str) else None
    if unit is None:
        return False
    frame = machine.frame
    module = SourceModule(machine, frame.module.name, Found(unit, False), frame.module.package)
    target = scope if local_scope is None else local_scope
    if target is None and frame.variables is frame.module.variables:
        target = Globals(frame.module)
    if isinstance(target, Globals):
        module.variables, module.star_imports = target._module.variables, target._module.star_imports
    elif target is None:  # What it assigns in a function is lost.
        module.variables = {**frame.module.variables, **frame.variables}
    elif type(target) is dict and not is_open(target):
        module.variables = target
        if isinstance(scope, Globals):
            module.star_imports.append(_EveryGlobal(scope._module))
        elif scope is not target and (not isinstance(scope, dict) or scope):
            module.star_imports.append(Unknown(Imported("builtins.exec").result()))
    else:
        return False
    run_module(module)
    try:
        return unit.body is not None
    except Unparsable:
        return False


class _EveryGlobal(SourceModule):
    """Lends all of a module's names to code that runs with other locals."""

    def __init__(self, lender: SourceModule) -> None:
        vars(self).update(vars(lender))

    def exports(self, name: str) -> bool:
        return name in self.variables or super().exports(name)


@lru_cache(maxsize=256)
def _expression(text: str, start: int, end: int) -> tree.Expression | None:
    """Every node gets the span of the call of `eval`, which is the only line that there is to point at."""
    try:
        body = Unit(Source("", text)).body
    except Unparsable:
        return None
    if len(body) != 1 or not isinstance(body[0], tree.Expr):
        return None
    nodes = list(walk_scope(body))
    if any(isinstance(node, tree.Lambda | tree.Yield | tree.YieldFrom | tree.Walrus) for node in nodes):
        return None
    for node in nodes:
        node.start, node.end = start, end
    return body[0].value


def evaluate_text(text: Value) -> Value:
    """`eval` in the caller's scope, or NOTHING if the text is not a known, plain expression."""
    machine = current()
    if not isinstance(text, str) or HOLE in text or len(text) > _LONGEST_EXPRESSION or "eval" in text:
        return NOTHING
    frame: Frame = machine.frame
    machine.spend(50 + len(text))
    expression = _expression(text.strip() + "\n", frame.node.start, frame.node.end)
    return NOTHING if expression is None else evaluate(expression, frame)
