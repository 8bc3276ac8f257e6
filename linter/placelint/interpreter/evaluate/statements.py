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
    error = next(reversed(machine.handling), None) if node.value is None else evaluate(node.value, frame)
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
    return _after_loop(run_loop(frame.machine, iterable, one_pass), node.otherwise, frame, yields_before)


def _while(node: tree.While, frame: Frame) -> Value:
    machine = frame.machine

    def condition() -> bool | Staged | None:
        frame.node = node.test
        machine.spend(1)
        assumed_before = len(machine.assumed)
        verdict = test(node.test, frame, True, forced=True)
        return verdict if len(machine.assumed) == assumed_before or verdict is False else None

    yields_before = frame.generator.yields if frame.generator else 0
    ending = run_while(
        machine, condition, lambda: execute(node.body, frame), is_counted=isinstance(node.test, tree.Compare)
    )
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


def _exception_classes(value: Value) -> tuple[type, ...]:
    return tuple(cls for cls in alternatives(value) if isinstance(cls, type))


def _try(node: tree.Try, frame: Frame) -> Value:
    try:
        jump = _try_and_handle(node, frame)
    except Exception as error:
        if was_thrown(error) and (jump := execute(node.final, frame)) is not None:
            return jump
        raise
    result = frame.result
    final_jump = execute(node.final, frame)
    if final_jump is None:
        frame.result = result
    return final_jump or jump


def _try_and_handle(node: tree.Try, frame: Frame) -> Value:
    machine, outer_handlers = frame.machine, frame.handlers
    handlers = [
        Handler(
            (BaseException,) if kinds is None else _exception_classes(evaluate(kinds, frame)),
            not aborts(block),
        )
        for kinds, _, block in node.handlers
    ]
    frame.handlers = (*outer_handlers, *reversed(handlers))
    probes_before = machine.probes
    try:
        jump = execute(node.body, frame)
    except Exception as error:
        frame.handlers = outer_handlers
        for handler, (_, name, block) in zip(handlers, node.handlers, strict=True):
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
    jump = jump or execute(node.otherwise, frame)
    if may_have_failed:
        for handler, (_, _, block) in zip(handlers, node.handlers, strict=True):
            _allow_for_fallback(block if handler.recovers else (), frame)
    return jump


def _allow_for_fallback(handler: Block, frame: Frame) -> None:
    """A constant that tells whether a library or a tool is installed is unknown."""
    for statement in handler:
        if isinstance(statement, tree.Assign) and isinstance(statement.value, tree.Const):
            for name in (target.name for target in statement.targets if isinstance(target, tree.Name)):
                value = frame.owner_of(name).get(name, NOTHING)
                if type(value) in PRIMITIVES and value != statement.value.value:
                    frame.machine.store(frame.owner_of(name), name, Unknown(name))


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
        handles(tree.Try, _try),
        handles(tree.Match, run_match),
        handles(tree.Import, run_import),
        handles(tree.ImportFrom, run_import_from),
        handles(tree.Def, run_definition),
        handles(tree.Class, run_definition),
    ]
)
