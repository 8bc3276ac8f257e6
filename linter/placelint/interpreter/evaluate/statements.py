"""Executing statements."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.evaluate.branches import run_assert, run_if
from placelint.interpreter.evaluate.definitions import run_definition
from placelint.interpreter.evaluate.device_loops import is_skipped
from placelint.interpreter.evaluate.endings import is_a_report
from placelint.interpreter.evaluate.expressions import assign, evaluate, test
from placelint.interpreter.evaluate.handlers import run_try
from placelint.interpreter.evaluate.imports import run_import, run_import_from
from placelint.interpreter.evaluate.loop_arms import allow_for_other_arms
from placelint.interpreter.evaluate.patterns import run_match
from placelint.interpreter.evaluate.skipped_items import excuse_skips
from placelint.interpreter.objects import attributes, items, operators
from placelint.interpreter.objects.calls import apply
from placelint.interpreter.objects.context_managers import enter
from placelint.interpreter.objects.loops import Ending, Jump, run_loop, run_while
from placelint.interpreter.state.frames import Frame
from placelint.interpreter.state.machine import was_thrown
from placelint.interpreter.values import Staged, Unknown, Value, more
from placelint.syntax import tree
from placelint.syntax.tree import Block, Syntax, handles


def execute(block: Block, frame: Frame) -> Value:
    """Runs the statements, and returns the Jump that ended them early, if any."""
    machine = frame.machine
    machine.steps_left -= len(block)
    if machine.steps_left < 0:
        machine.spend(0)
    for statement in block:
        jump = (
            run_if(statement, frame, block)
            if type(statement) is tree.If
            else _EXECUTORS[type(statement)](statement, frame)
        )
        if jump is not None:
            return jump
    return None


def _expression(node: tree.Expr, frame: Frame) -> None:
    if frame.machine.attempts.has_caught and is_a_report(node):
        with frame.machine.attempts.reporting():
            evaluate(node.value, frame)
        return
    if isinstance(node.value, tree.Bool):  # `a or b()` as a statement is an `if`.
        *conditions, action = node.value.operands
        stops_at = node.value.operator == "or"
        if (
            test(
                tree.Bool(node.value.start, node.value.end, node.value.operator, tuple(conditions)),
                frame,
                not stops_at,
            )
            is not stops_at
        ):
            evaluate(action, frame)
    else:
        evaluate(node.value, frame)


def _assign(node: tree.Assign, frame: Frame) -> None:
    value = evaluate(node.value, frame)
    for target in node.targets:
        assign(target, value, frame)


def _augmented_assign(node: tree.AugAssign, frame: Frame) -> None:
    target = node.target

    def once(part: tree.Expression) -> tree.Const:
        return tree.Const(part.start, part.end, evaluate(part, frame))

    if type(target) is tree.Attribute:
        target = tree.Attribute(target.start, target.end, once(target.value), target.name)
    elif type(target) is tree.Subscript:
        target = tree.Subscript(target.start, target.end, once(target.value), once(target.index))
    left, right = evaluate(target, frame), evaluate(node.value, frame)
    frame.node = node
    assign(target, operators.binary(node.operator, left, right, in_place=True), frame)


def _annotated_assign(node: tree.AnnAssign, frame: Frame) -> None:
    if frame.is_class_body and isinstance(node.target, tree.Name):
        frame.variables.setdefault("__annotations__", {})[node.target.name] = node.annotation
    if node.value is not None:
        assign(node.target, evaluate(node.value, frame), frame)


def _delete(targets: tree.Expressions, frame: Frame) -> None:
    for target in targets:
        if isinstance(target, tree.Name):
            frame.owner_of(target.name).pop(target.name, None)
        elif isinstance(target, tree.Attribute):
            attributes.delete_attribute(evaluate(target.value, frame), target.name)
        elif isinstance(target, tree.Subscript):
            items.delete_item(evaluate(target.value, frame), evaluate(target.index, frame))
        elif isinstance(target, (tree.Tuple, tree.List)):
            _delete(target.items, frame)


def _return(node: tree.Return, frame: Frame) -> Jump:
    frame.result = None if node.value is None else evaluate(node.value, frame)
    return Jump.RETURN


def _raise(node: tree.Raise, frame: Frame) -> None:
    machine = frame.machine
    relied_before = len(machine.relied_on)
    error = next(reversed(machine.handling), None) if node.value is None else evaluate(node.value, frame)
    if type(node.value) is tree.Call:  # What only shapes the message is no way to avoid the error.
        del machine.relied_on[relied_before:]
    frame.node = node
    if isinstance(error, type):
        error = apply(error, (), {})
    machine.throw(error if isinstance(error, Exception) else Exception(error))


def _after_loop(ending: Ending, otherwise: Block, frame: Frame, yields_before: int) -> Value:
    if not ending.complete and frame.generator and frame.generator.yields > yields_before:
        frame.generator.pause(more())
    if ending.jump is None:
        return execute(otherwise, frame)
    return ending.jump if ending.jump is Jump.RETURN else None


def _for(node: tree.For, frame: Frame) -> Value:
    def one_pass(item: Value) -> Value:
        frame.machine.spend(1)
        assign(node.target, item, frame)
        jump = execute(node.body, frame)
        frame.node = node.iterable
        return jump

    yields_before = frame.generator.yields if frame.generator else 0
    iterable = evaluate(node.iterable, frame)
    frame.node = node.iterable
    if is_skipped(node, node.target, node.iterable, iterable, frame):
        iterable = ()
    decided_before = len(frame.machine.decisions)
    try:
        with frame.machine.staging(iterable):
            ending = run_loop(frame.machine, iterable, one_pass)
    finally:
        if isinstance(iterable, Unknown):
            excuse_skips(node, frame, decided_before)
    if not ending.complete:
        allow_for_other_arms(node, frame)
    return _after_loop(ending, node.otherwise, frame, yields_before)


def _while(node: tree.While, frame: Frame) -> Value:
    machine = frame.machine
    verdict: bool | Staged = True

    def condition() -> bool | Staged | None:
        nonlocal verdict
        frame.node = node.test
        machine.spend(1)
        assumed_before = len(machine.assumed)
        verdict = test(node.test, frame, True, forced=True, is_guard=False)
        if len(machine.assumed) == assumed_before or verdict is False:
            return verdict
        if is_skipped(node, node.test, node.test, machine.assumed[-1], frame):
            machine.retract(assumed_before)
            return False
        return None

    def one_pass() -> Value:
        if verdict is True:
            return execute(node.body, frame)
        with machine.staging(verdict):
            return execute(node.body, frame)

    yields_before = frame.generator.yields if frame.generator else 0
    decided_before = len(machine.decisions)
    try:
        ending = run_while(machine, condition, one_pass, is_counted=isinstance(node.test, tree.Compare))
    finally:
        excuse_skips(node, frame, decided_before)
    if not ending.complete:
        allow_for_other_arms(node, frame)
    return _after_loop(ending, node.otherwise, frame, yields_before)


def _with(node: tree.With, frame: Frame, position: int = 0) -> Value:
    if position == len(node.items):
        return execute(node.body, frame)
    expression, target = node.items[position]
    manager = evaluate(expression, frame)
    frame.node = expression
    value, leave = enter(manager)
    try:
        if target is not None:
            assign(target, value, frame)
        jump = _with(node, frame, position + 1)
    except Exception as error:
        frame.node = expression
        if was_thrown(error) and leave(error):
            return None
        raise
    frame.node = expression
    leave(None)
    return jump


_EXECUTORS: dict[type[Syntax], Callable[..., Value]] = dict(
    [
        handles(tree.Expr, _expression),
        handles(tree.Assign, _assign),
        handles(tree.AugAssign, _augmented_assign),
        handles(tree.AnnAssign, _annotated_assign),
        handles(tree.Delete, lambda node, frame: _delete(node.targets, frame)),
        handles(tree.Return, _return),
        handles(tree.Raise, _raise),
        handles(tree.Assert, run_assert),
        handles(tree.Break, lambda node, frame: Jump.BREAK),
        handles(tree.Continue, lambda node, frame: Jump.CONTINUE),
        handles(tree.While, _while),
        handles(tree.For, _for),
        handles(tree.With, _with),
        handles(tree.Try, run_try),
        handles(tree.Match, run_match),
        handles(tree.Import, run_import),
        handles(tree.ImportFrom, run_import_from),
        handles(tree.Def, run_definition),
        handles(tree.Class, run_definition),
    ]
)
