"""The `try` statement: catching what is raised, and allowing for what unseen code may raise."""

from __future__ import annotations

from placelint.interpreter.evaluate.endings import aborts, is_a_report
from placelint.interpreter.evaluate.expressions import evaluate
from placelint.interpreter.state.frames import Frame, Handler
from placelint.interpreter.state.machine import Machine, catches, was_thrown
from placelint.interpreter.values import NOTHING, PRIMITIVES, Unknown, Value, alternatives
from placelint.interpreter.values.origins import MachineFact
from placelint.syntax import tree
from placelint.syntax.tree import Block
from placelint.syntax.walk import last_name

# These end a loop or a session in the ordinary way, after the body has done its work.
_ENDINGS = frozenset({"KeyboardInterrupt", "SystemExit", "StopIteration", "OutOfRangeError"})
_SUCCEEDS = "`{}` does not raise"
_CATCH_ALL = (Exception, BaseException)


def run_try(node: tree.Try, frame: Frame) -> object:
    execute = frame.machine.execute
    try:
        if node.final and _discards_exceptions(node.final):
            with frame.machine.expecting(BaseException):
                jump = _try_and_handle(node, frame)
        else:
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


def _discards_exceptions(final: Block) -> bool:
    """A jump out of a `finally` block drops the exception that was on its way."""
    return any(
        isinstance(statement, (tree.Return, tree.Break, tree.Continue))
        or (
            isinstance(statement, tree.If)
            and any(map(_discards_exceptions, (*(arm for _, arm in statement.arms), statement.otherwise)))
        )
        for statement in final
    )


def _classes(clause: tree.Except, frame: Frame) -> tuple[type, ...]:
    if clause.classes is None:
        return (BaseException,)
    return tuple(cls for cls in alternatives(evaluate(clause.classes, frame)) if isinstance(cls, type))


def _try_and_handle(node: tree.Try, frame: Frame) -> object:
    machine, outer_handlers = frame.machine, frame.handlers
    attempt = machine.attempts.begin(frame.site(node))
    is_exposed = attempt in machine.plan.exposed
    handlers = [Handler(_classes(each, frame), not aborts(each.body), is_exposed) for each in node.handlers]
    frame.handlers = (*outer_handlers, *reversed(handlers))
    probes_before = machine.probes
    try:
        jump, fallback = _run_body(node, frame, ends_program=is_exposed and len(handlers) == 1)
    except Exception as error:
        frame.handlers = outer_handlers
        for handler, clause in zip(handlers, node.handlers, strict=True):
            if was_thrown(error) and catches(handler.classes, error):
                with machine.attempts.handling(
                    attempt,
                    error,
                    only_reports=_only_reports(clause.body) and not node.otherwise,
                    names_the_failure=not any(cls in _CATCH_ALL for cls in handler.classes),
                ):
                    return _handle(clause, error, error, frame)
        raise
    frame.handlers = outer_handlers
    if fallback is not None:
        return _handle(fallback, Exception(), Unknown("an exception"), frame)
    may_have_failed = machine.probes != probes_before
    jump = jump or machine.execute(node.otherwise, frame)
    if may_have_failed:
        for handler, clause in zip(handlers, node.handlers, strict=True):
            _forget_flags(clause.body if handler.recovers else (), frame)
    return jump


def _handle(clause: tree.Except, error: Exception, bound: Value, frame: Frame) -> object:
    machine = frame.machine
    if clause.name is not None:
        machine.store(frame.owner_of(clause.name), clause.name, bound)
    machine.handling.append(error)
    try:
        return machine.execute(clause.body, frame)
    finally:
        machine.handling.pop()


def _run_body(node: tree.Try, frame: Frame, *, ends_program: bool) -> tuple[object, tree.Except | None]:
    """The jump that ended the body, or the clause to run if the plan has unseen code in it fail."""
    machine = frame.machine
    clauses = [clause for clause in node.handlers if not _is_an_ending(clause)]
    if not clauses:
        return machine.execute(node.body, frame), None
    fallback = next((clause for clause in clauses if not (ends_program or _gives_up(clause.body))), None)
    may_stop = ends_program or any(
        _gives_up(clause.body) or _ends_with_a_call(clause.body) for clause in clauses
    )
    work_at_start, jump = _work(machine), None
    unseen: list[tree.Statement] = []
    for statement in node.body:
        if fallback and machine.plan.overturned and frame.site(statement) in machine.plan.overturned:
            return None, fallback
        work, probes, unseen_calls = _work(machine), machine.probes, _unseen_calls(machine)
        jump = machine.execute((statement,), frame)
        if machine.probes != probes and _work(machine) == work:
            if may_stop:
                machine.pass_hardware_guard(frame.site(statement))
            if fallback is not None:
                machine.presume(frame.site(statement), _SUCCEEDS, is_about_machine=True)
        elif _unseen_calls(machine) != unseen_calls:
            unseen.append(statement)
        if jump is not None:
            break
    # A body that makes variables or runs ops is the program's work, and its data is taken to load.
    if fallback is not None and _work(machine) == work_at_start:
        for statement in unseen:
            machine.presume(frame.site(statement), _SUCCEEDS)
    return jump, None


def _work(machine: Machine) -> int:
    """Rises with each new scope, variable or run. A mere op may stand for a call that was not followed."""
    return machine.milestones + machine.executions


def _unseen_calls(machine: Machine) -> int:
    return machine.unseen_calls + machine.unknown_calls.total()


def _is_an_ending(clause: tree.Except) -> bool:
    if clause.classes is None:
        return False
    named = clause.classes.items if isinstance(clause.classes, tree.Tuple) else (clause.classes,)
    return all(last_name(each) in _ENDINGS for each in named)


def _leaves(statement: tree.Statement) -> bool:
    return isinstance(statement, tree.Return) and statement.value is None


def _only_reports(block: Block) -> bool:
    return any(isinstance(each, tree.Expr) for each in block) and all(
        is_a_report(each) or _leaves(each) for each in block
    )


def _ends_with_a_call(block: Block) -> bool:
    """The call may be to a helper that exits."""
    return bool(block) and isinstance(block[-1], tree.Expr) and not is_a_report(block[-1])


def _gives_up(block: Block) -> bool:
    """Whether the handler is a guard, which stops or skips the work, and no other way of doing it."""
    if aborts(block):
        return True
    skips = bool(block) and (_leaves(block[-1]) or isinstance(block[-1], tree.Continue))
    return skips and all(map(is_a_report, block[:-1]))


def _forget_flags(handler: Block, frame: Frame) -> None:
    """A constant that tells whether a library or a tool is installed is unknown."""
    for statement in handler:
        if isinstance(statement, tree.Assign) and isinstance(statement.value, tree.Const):
            for name in (target.name for target in statement.targets if isinstance(target, tree.Name)):
                value = frame.owner_of(name).get(name, NOTHING)
                if type(value) in PRIMITIVES and value != statement.value.value:
                    frame.machine.store(frame.owner_of(name), name, Unknown(MachineFact(name)))
