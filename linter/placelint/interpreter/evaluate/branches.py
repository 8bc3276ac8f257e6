"""`if` and `assert`: choosing an arm."""

from __future__ import annotations

from itertools import takewhile

from placelint.interpreter.evaluate.endings import aborts, exits_after_work
from placelint.interpreter.evaluate.expressions import assign, evaluate, leads_to_goal, test
from placelint.interpreter.evaluate.idle_arms import mark_if_idle
from placelint.interpreter.objects.loops import Jump
from placelint.interpreter.state.frames import Frame
from placelint.interpreter.state.machine import was_thrown
from placelint.interpreter.values import PRIMITIVES, Staged, Unknown, Value, may_describe_machine
from placelint.syntax import tree
from placelint.syntax.tree import Block, Expression
from placelint.syntax.walk import last_name

_LEAVES = (tree.Return, tree.Continue, tree.Break)


def _is_a_guard(block: Block, frame: Frame) -> bool:
    """An arm that raises what a caller waits for is one more way for the program to go on."""
    last = block[-1]
    raised = last.value if type(last) is tree.Raise else None
    named = raised.function if type(raised) is tree.Call else raised
    if type(named) is not tree.Name or not frame.machine.has_handlers():
        return True
    cls = evaluate(named, frame)
    return not (isinstance(cls, type) and frame.machine.awaits_by_name(cls))


def run_if(node: tree.If, frame: Frame, siblings: Block, first: int = 0) -> object:
    """`siblings` is the block that holds the statement, and `first` the arm to start from."""
    machine = frame.machine
    arms, otherwise = node.arms, node.otherwise
    if machine.idle_statement is not None and machine.idle_statement.start == node.start:
        machine.idle_statement = None  # The names in it may have other values this time.
    for position in range(first, len(arms)):
        condition, block = arms[position]
        assumed_before, decided_before = len(machine.assumed), len(machine.decisions)
        if aborts(block) and _is_a_guard(block, frame) and not leads_to_goal(frame, block[0], block[-1]):
            verdict = test(condition, frame, False, forced=True)
            _note_if_left_out(block, frame, assumed_before)
            if verdict is not False and (isinstance(verdict, Staged) or _excuse(condition, frame)):
                continue
        elif position == len(arms) - 1 and _is_only_way_on(node, siblings, frame):
            verdict = test(condition, frame, True, forced=True) or _excuse(condition, frame)
            _note_if_left_out(otherwise, frame, assumed_before)
        else:
            is_way_past = bool(block) and type(block[-1]) is tree.Return and _falls_to_a_raise(node, siblings)
            verdict = test(condition, frame, is_way_past or _prefers(node, block, frame))
        if len(machine.decisions) > decided_before:
            mark_if_idle(node, frame, decided_before)
        if verdict is False:
            continue
        if verdict is not True:
            with machine.staging(verdict):
                return _run_both(node, frame, siblings, position)
        # A guard inside the condition may have taken back all that was assumed.
        if len(machine.decisions) == decided_before or len(machine.assumed) <= assumed_before:
            return machine.execute(block, frame)
        guesses, marks_before = machine.assumed[assumed_before:], machine.marks
        try:
            return machine.execute(block, frame)
        except Exception as error:
            is_there_to_stay = machine.marks != marks_before or machine.plan.goal == frame.site(block[0])
            if is_there_to_stay or not was_thrown(error) or machine.recovers_from(error):
                raise
        # The guess led straight to an exception, so the program does not go that way.
        if any(map(may_describe_machine, guesses)):
            machine.pass_hardware_guard(frame.site(condition))
        wrong_outcome = guesses[-1].truth
        machine.retract(assumed_before)
        del machine.decisions[decided_before:]
        if len(guesses) == 1:
            machine.assume(guesses[0], not wrong_outcome)
    return machine.execute(otherwise, frame) if otherwise else None


def _note_if_left_out(block: Block, frame: Frame, assumed_before: int) -> None:
    """An arm that was passed as a guard, and yet does work, gets a path of its own."""
    if len(frame.machine.assumed) > assumed_before and exits_after_work(block):
        frame.machine.other_endings[frame.site(block[0])] = None


def _is_only_way_on(node: tree.If, siblings: Block, frame: Frame) -> bool:
    """Whether the program raises or exits unless the last arm is taken."""
    block, otherwise = node.arms[-1][1], node.otherwise
    if otherwise:
        return aborts(otherwise) and not leads_to_goal(frame, otherwise[0], otherwise[-1])
    is_next_to_last = len(siblings) > 1 and siblings[-2] is node
    return is_next_to_last and bool(block) and type(block[-1]) in _LEAVES and _ends_in_failure(siblings)


def _ends_in_failure(block: Block) -> bool:
    return aborts(block) and not exits_after_work(block[-1:])


def _falls_to_a_raise(node: tree.If, siblings: Block) -> bool:
    """Whether a `raise` follows, after only other tests, as in a chain of accepted types, or no way out."""
    if node.otherwise or not _ends_in_failure(siblings):
        return False
    later = tuple(takewhile(lambda statement: statement is not node, reversed(siblings[:-1])))
    if all(type(each) is tree.If for each in later):
        return True
    raised = siblings[-1].value if type(siblings[-1]) is tree.Raise else None
    is_an_error = type(raised) is tree.Call and (last_name(raised.function) or "").endswith("Error")
    return is_an_error and all(map(_only_prepares_an_error, later))


def _only_prepares_an_error(statement: tree.Statement) -> bool:
    if type(statement) is tree.If:
        return not statement.otherwise and all(aborts(arm) for _, arm in statement.arms)
    return type(statement) is tree.Assign


def _marks_a_failure(block: Block, frame: Frame) -> bool:
    """Whether the arm only sets a flag, such as `is_valid = False`, for which the function then raises."""
    flag = block[0] if len(block) == 1 else None
    if type(flag) is not tree.Assign or frame.code is None:
        return False
    match flag:
        case tree.Assign(targets=(tree.Name(name=name),), value=tree.Const(value=bool(value))):
            guards = (each.arms[0] for each in frame.code.body if type(each) is tree.If)
            return any(
                test.start > flag.start and aborts(arm) and _tests_for(test, name, value)
                for test, arm in guards
            )
    return False


def _tests_for(condition: Expression, name: str, value: bool) -> bool:
    if type(condition) is tree.Unary and condition.operator == "not":
        return _tests_for(condition.operand, name, not value)
    return value and type(condition) is tree.Name and condition.name == name


def _prefers(node: tree.If, block: Block, frame: Frame) -> bool:
    if block and leads_to_goal(frame, block[0], block[-1]):
        return True
    if leads_to_goal(frame, node, node) or aborts(block) or _marks_a_failure(block, frame):
        return False
    if not block or type(block[-1]) not in _LEAVES:
        return True
    # A short way out is usually the special case.
    return frame.machine.plan.goal is None and len(block) > 3


def _run_both(node: tree.If, frame: Frame, siblings: Block, position: int) -> object:
    """Builds both arms of a condition that is left to run time."""
    before = dict(frame.variables)
    first_jump = frame.machine.execute(node.arms[position][1], frame)
    first = dict(frame.variables)
    frame.variables.update(before)
    second_jump = run_if(node, frame, siblings, position + 1)
    for name, value in first.items():
        other = frame.variables.get(name, value)
        if other is not value and first_jump is None:
            differs = type(value) in PRIMITIVES or type(other) in PRIMITIVES
            frame.variables[name] = (
                Unknown(name) if differs else (value if other is before.get(name) else other)
            )
    return second_jump if first_jump is not None else None


def run_assert(node: tree.Assert, frame: Frame) -> Jump | None:
    if test(node.test, frame, True, forced=True) is False and not _excuse(node.test, frame):
        frame.machine.throw(AssertionError())
    return None


def _excuse(condition: Expression, frame: Frame) -> bool:
    """Lets the run pass a guard against an input left empty, such as a data path, which becomes unknown."""
    if not frame.machine.has_empty_inputs:
        return False
    empty = [operand for operand in _operands(condition) if _is_empty(evaluate(operand, frame))]
    for operand in empty:
        assign(operand, Unknown(frame.site(operand).text), frame)
    return bool(empty)


def _is_empty(value: Value) -> bool:
    return value is None or (type(value) is str and not value)


def _is_dotted_name(node: Expression) -> bool:
    while type(node) is tree.Attribute:
        node = node.value
    return type(node) is tree.Name


def _operands(node: Expression) -> list[Expression]:
    match node:
        case tree.Bool(operands=parts) | tree.Call(arguments=parts):
            pass
        case tree.Compare():
            parts = (node.first, *(operand for _, operand in node.steps))
        case tree.Unary():
            parts = (node.operand,)
        case _:
            return [node] if _is_dotted_name(node) else []
    return [operand for part in parts for operand in _operands(part)]
