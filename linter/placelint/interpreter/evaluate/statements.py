"""Executing statements."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.evaluate.branches import aborts, run_assert, run_if
from placelint.interpreter.evaluate.definitions import run_definition
from placelint.interpreter.evaluate.expressions import assign, evaluate, test
from placelint.interpreter.evaluate.imports import run_import, run_import_from
from placelint.interpreter.evaluate.patterns import run_match
from placelint.interpreter.objects import attributes, items, operators
from placelint.interpreter.objects.calls import apply
from placelint.interpreter.objects.context_managers import enter
from placelint.interpreter.objects.loops import Ending, Jump, run_loop, run_while
from placelint.interpreter.state.frames import Frame, Handler
from placelint.interpreter.state.machine import catches, was_thrown
from placelint.interpreter.values import NOTHING, PRIMITIVES, Staged, Unknown, Value, alternatives, more
from placelint.syntax.tree import Block, Node


def execute(block: Block, frame: Frame) -> Value:
    """Runs the statements, and returns the Jump that ended them early, if any."""
    machine = frame.machine
    machine.steps_left -= len(block)
    if machine.steps_left < 0:
        machine.spend(0)
    for statement in block:
        kind = statement[0]
        jump = run_if(statement, frame, block) if kind == "If" else _EXECUTORS[kind](statement, frame)
        if jump is not None:
            return jump
    return None


def _expression(node: Node, frame: Frame) -> None:
    if node[3][0] == "Bool":  # `a or b()` as a statement is an `if`.
        *conditions, action = node[3][4]
        stops_at = node[3][3] == "or"
        if test((*node[3][:4], tuple(conditions)), frame, not stops_at) is not stops_at:
            evaluate(action, frame)
    else:
        evaluate(node[3], frame)


def _assign(node: Node, frame: Frame) -> None:
    value = evaluate(node[4], frame)
    for target in node[3]:
        assign(target, value, frame)


def _augmented_assign(node: Node, frame: Frame) -> None:
    target = node[3]
    if target[0] != "Name":  # Evaluate the owner and the index once.
        once = [
            ("Const", part[1], part[2], evaluate(part, frame)) if type(part) is tuple else part
            for part in target
        ]
        target = tuple(once)
    left, right = evaluate(target, frame), evaluate(node[5], frame)
    frame.node = node
    assign(target, operators.binary(node[4], left, right, in_place=True), frame)


def _annotated_assign(node: Node, frame: Frame) -> None:
    if frame.is_class_body and node[3][0] == "Name":
        frame.variables.setdefault("__annotations__", {})[node[3][3]] = node[4]
    if node[5] is not None:
        assign(node[3], evaluate(node[5], frame), frame)


def _delete(node: Node, frame: Frame) -> None:
    for target in node[3]:
        if target[0] == "Name":
            frame.owner_of(target[3]).pop(target[3], None)
        elif target[0] == "Attribute":
            attributes.delete_attribute(evaluate(target[3], frame), target[4])
        elif target[0] == "Subscript":
            items.delete_item(evaluate(target[3], frame), evaluate(target[4], frame))
        elif target[0] in ("Tuple", "List"):
            _delete(target, frame)


def _return(node: Node, frame: Frame) -> Jump:
    frame.result = None if node[3] is None else evaluate(node[3], frame)
    return Jump.RETURN


def _raise(node: Node, frame: Frame) -> None:
    machine = frame.machine
    error = next(reversed(machine.handling), None) if node[3] is None else evaluate(node[3], frame)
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


def _for(node: Node, frame: Frame) -> Value:
    def one_pass(item: Value) -> Value:
        frame.machine.spend(1)
        assign(node[3], item, frame)
        jump = execute(node[5], frame)
        frame.node = node[4]
        return jump

    yields_before = frame.generator.yields if frame.generator else 0
    iterable = evaluate(node[4], frame)
    frame.node = node[4]
    return _after_loop(run_loop(frame.machine, iterable, one_pass), node[6], frame, yields_before)


def _while(node: Node, frame: Frame) -> Value:
    machine = frame.machine

    def condition() -> bool | Staged | None:
        frame.node = node[3]
        machine.spend(1)
        assumed_before = len(machine.assumed)
        verdict = test(node[3], frame, True, forced=True)
        return verdict if len(machine.assumed) == assumed_before or verdict is False else None

    yields_before = frame.generator.yields if frame.generator else 0
    ending = run_while(
        machine, condition, lambda: execute(node[4], frame), is_counted=node[3][0] == "Compare"
    )
    return _after_loop(ending, node[5], frame, yields_before)


def _with(node: Node, frame: Frame, position: int = 0) -> Value:
    if position == len(node[3]):
        return execute(node[4], frame)
    expression, target = node[3][position]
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


def _exception_classes(value: Value) -> tuple[type, ...]:
    return tuple(cls for cls in alternatives(value) if isinstance(cls, type))


def _try(node: Node, frame: Frame) -> Value:
    try:
        jump = _try_and_handle(node, frame)
    except Exception as error:
        if was_thrown(error) and (jump := execute(node[6], frame)) is not None:
            return jump
        raise
    result = frame.result
    final_jump = execute(node[6], frame)
    if final_jump is None:
        frame.result = result
    return final_jump or jump


def _try_and_handle(node: Node, frame: Frame) -> Value:
    machine, outer_handlers = frame.machine, frame.handlers
    handlers = [
        Handler(
            (BaseException,) if kinds is None else _exception_classes(evaluate(kinds, frame)),
            not aborts(block),
        )
        for kinds, _, block in node[4]
    ]
    frame.handlers = (*outer_handlers, *reversed(handlers))
    probes_before = machine.probes
    try:
        jump = execute(node[3], frame)
    except Exception as error:
        frame.handlers = outer_handlers
        for handler, (_, name, block) in zip(handlers, node[4], strict=True):
            if was_thrown(error) and catches(handler.classes, error):
                if name is not None:
                    machine.store(frame.owner_of(name), name, error)
                machine.handling.append(error)
                try:
                    return execute(block, frame)
                finally:
                    machine.handling.pop()
        raise
    frame.handlers = outer_handlers
    may_have_failed = machine.probes != probes_before
    jump = jump or execute(node[5], frame)
    if may_have_failed:
        for handler, (_, _, block) in zip(handlers, node[4], strict=True):
            _allow_for_fallback(block if handler.recovers else (), frame)
    return jump


def _allow_for_fallback(handler: Block, frame: Frame) -> None:
    """A constant that tells whether a library or a tool is installed is unknown."""
    for statement in handler:
        if statement[0] == "Assign" and statement[4][0] == "Const":
            for name in (target[3] for target in statement[3] if target[0] == "Name"):
                value = frame.owner_of(name).get(name, NOTHING)
                if type(value) in PRIMITIVES and value != statement[4][3]:
                    frame.machine.store(frame.owner_of(name), name, Unknown(name))


_EXECUTORS: dict[str, Callable[[Node, Frame], Value]] = {
    "Expr": _expression,
    "Assign": _assign,
    "AugAssign": _augmented_assign,
    "AnnAssign": _annotated_assign,
    "Delete": _delete,
    "Return": _return,
    "Raise": _raise,
    "Assert": run_assert,
    "Break": lambda node, frame: Jump.BREAK,
    "Continue": lambda node, frame: Jump.CONTINUE,
    "While": _while,
    "For": _for,
    "With": _with,
    "Try": _try,
    "Match": run_match,
    "Import": run_import,
    "ImportFrom": run_import_from,
    "Def": run_definition,
    "Class": run_definition,
}
