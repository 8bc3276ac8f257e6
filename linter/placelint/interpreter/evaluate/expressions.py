"""Evaluating expressions."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from placelint.interpreter.objects import attributes, items, operators, strings
from placelint.interpreter.objects.calls import apply
from placelint.interpreter.objects.containers import entries
from placelint.interpreter.objects.functions import ANY_KEYWORDS, Function
from placelint.interpreter.objects.generators import Generator
from placelint.interpreter.objects.iteration import collect, iterate, unpack
from placelint.interpreter.objects.loops import run_loop
from placelint.interpreter.state.frames import Frame
from placelint.interpreter.values import (
    MORE,
    NOTHING,
    Lazy,
    Staged,
    Unknown,
    Value,
    is_vague,
    more,
    unknown_from,
)
from placelint.syntax.tree import Node


def evaluate(node: Node, frame: Frame) -> Value:
    return _EVALUATORS[node[0]](node, frame)


def _name(node: Node, frame: Frame) -> Value:
    name = node[3]
    value = frame.variables.get(name, NOTHING)
    if value is NOTHING:
        outer = frame.enclosing
        if outer is not None and frame.code is not None and name in frame.code.global_names:
            outer = None
        while outer is not None and value is NOTHING:
            value, outer = outer.variables.get(name, NOTHING), outer.enclosing
        if value is NOTHING:
            value = frame.module.variables.get(name, NOTHING)
        if value is NOTHING:
            value = frame.module.missing_global(name)
    kind = type(value)
    if kind is Lazy:
        value = value.force()
    elif kind is not Unknown:
        return value
    return value.equals if type(value) is Unknown and value.equals is not NOTHING else value


def _attribute(node: Node, frame: Frame) -> Value:
    owner = _EVALUATORS[node[3][0]](node[3], frame)
    frame.node = node
    value = attributes.find_attribute(owner, node[4])
    if value is NOTHING:
        return frame.machine.fail(AttributeError(node[4]))
    return value.equals if type(value) is Unknown and value.equals is not NOTHING else value


def _subscript(node: Node, frame: Frame) -> Value:
    container, index = evaluate(node[3], frame), evaluate(node[4], frame)
    frame.node = node
    return items.get_item(container, index)


def _slice(node: Node, frame: Frame) -> slice:
    return slice(*(None if bound is None else evaluate(bound, frame) for bound in node[3:6]))


def evaluate_items(nodes: Sequence[Node], frame: Frame) -> list[Value]:
    values = []
    for node in nodes:
        kind = node[0]
        if kind == "Const":
            values.append(node[3])
        elif kind == "Starred":
            values += collect(evaluate(node[3], frame))
            if frame.machine.too_large(len(values)):
                values[1:] = [more()]
        else:
            values.append(_EVALUATORS[kind](node, frame))
    return values


def evaluate_keywords(nodes: Sequence[Node], frame: Frame) -> dict[str, Value]:
    keywords = {}
    for name, node in nodes:
        if name is not None:
            keywords[name] = _EVALUATORS[node[0]](node, frame)
            continue
        for key, value in entries(evaluate(node, frame)):
            keywords[key if isinstance(key, str) and not is_vague(key) else ANY_KEYWORDS] = value
    return keywords


def _call(node: Node, frame: Frame) -> Value:
    callee = _EVALUATORS[node[3][0]](node[3], frame)
    arguments = evaluate_items(node[4], frame) if node[4] else ()
    keywords = evaluate_keywords(node[5], frame) if node[5] else {}
    frame.node = node
    return apply(callee, arguments, keywords)


def _set(node: Node, frame: Frame) -> Value:
    return frame.machine.created(apply(set, [evaluate_items(node[3], frame)], {}))


def _dict(node: Node, frame: Frame) -> Value:
    mapping: dict[Value, Value] = frame.machine.created({})
    for key, value in node[3]:
        pairs = (
            entries(evaluate(value, frame))
            if key is None
            else [(evaluate(key, frame), evaluate(value, frame))]
        )
        for pair in pairs:
            items.set_builtin_item(mapping, *pair)
    return mapping


def _binary(node: Node, frame: Frame) -> Value:
    value = evaluate(node[3], frame)
    for symbol, operand in node[4]:
        right = evaluate(operand, frame)
        frame.node = node
        value = operators.binary(symbol, value, right)
    return value


def _unary(node: Node, frame: Frame) -> Value:
    operand = evaluate(node[4], frame)
    frame.node = node
    return operators.unary(node[3], operand)


def _bool(node: Node, frame: Frame) -> Value:
    """`a or b` as a value. An unknown operand makes it unknown, with no need to decide anything."""
    stops_at = node[3] == "or"
    for operand in node[4][:-1]:
        value = evaluate(operand, frame)
        verdict = operators.truth(value)
        if isinstance(verdict, Unknown):
            last = node[4][-1]
            return unknown_from(
                "a condition", verdict, value, evaluate(last, frame) if last[0] == "Name" else None
            )
        if verdict is stops_at:
            return value
    return evaluate(node[4][-1], frame)


def _compare(node: Node, frame: Frame) -> Value:
    left = evaluate(node[3], frame)
    result: Value = True
    for symbol, operand in node[4]:
        right = evaluate(operand, frame)
        frame.node = node
        verdict = operators.compare(symbol, left, right)
        if verdict is False:
            return False
        result, left = (verdict if result is True else unknown_from("a comparison", result)), right
    return result


def test(node: Node, frame: Frame, preferred: bool = True, *, forced: bool = False) -> bool | Staged:
    """A condition's truth on this path, or the Staged value that leaves it to run time.

    An undecided condition is settled by the plan, or is made to come out as `preferred` if `forced`.
    """
    if node[0] == "Bool":
        stops_at, staged = node[3] == "or", None
        for operand in node[4]:
            assumed_before, decided_before = len(frame.machine.assumed), len(frame.machine.decisions)
            verdict = test(operand, frame, preferred, forced=forced)
            # A plan that flips one operand is after the other arm, so the rest must not lead back.
            preferred ^= frame.machine.plan.flips_any(frame.machine.decisions[decided_before:])
            if forced and verdict is stops_at and operand is not node[4][-1]:
                frame.machine.retract(assumed_before)  # A later operand could have settled it instead.
            if verdict is stops_at:
                return stops_at
            staged = verdict if isinstance(verdict, Staged) else staged
        return not stops_at if staged is None else staged
    if node[0] == "Unary" and node[3] == "not":
        verdict = test(node[4], frame, not preferred, forced=forced)
        return verdict if isinstance(verdict, Staged) else not verdict
    value = evaluate(node, frame)
    if value is True or value is False:
        return value
    if isinstance(value, Staged) and value._is_staged_():
        return value
    frame.node = node
    condition = operators.truth(value)
    if not isinstance(condition, Unknown):
        return condition
    if forced:
        frame.machine.assume(condition, preferred)
        return preferred
    return frame.machine.decide(condition, preferred)


def leads_to_goal(frame: Frame, first: Node, last: Node) -> bool:
    goal = frame.machine.plan.goal
    return goal is not None and goal.source is frame.module.source and first[1] <= goal.start < last[2]


def _if_expression(node: Node, frame: Frame) -> Value:
    verdict = test(node[3], frame, not leads_to_goal(frame, node[5], node[5]))
    if isinstance(verdict, Staged):
        return unknown_from("a staged condition", evaluate(node[4], frame), evaluate(node[5], frame))
    return evaluate(node[4] if verdict else node[5], frame)


def _f_string(node: Node, frame: Frame) -> str:
    return strings.join(
        part
        if isinstance(part, str)
        else strings.format_value(
            evaluate(part[0], frame), _f_string(part[2], frame) if part[2] else "", part[1]
        )
        for part in node[3]
    )


def make_function(node: Node, frame: Frame) -> Function:
    parameters = node[4] if node[0] == "Def" else node[3]
    defaults = {name: evaluate(default, frame) for name, _, default in parameters if default is not None}
    return Function(node, frame, defaults)


def _comprehension(node: Node, frame: Frame) -> Value:
    shape, element, clauses = node[3:6]
    machine = frame.machine
    outermost = evaluate(clauses[0][1], frame)
    inner = Frame(frame.module, machine.created({}), frame.closure())
    inner.node, inner.first_argument = node, frame.first_argument
    found: list[Value] = machine.created([])

    def run(scope: Frame, emit: Callable[[Value], object], position: int, iterable: Value) -> None:
        target, _, conditions = clauses[position]

        def one_pass(item: Value) -> None:
            machine.spend(1)
            assign(target, item, scope)
            if all(test(condition, scope) is not False for condition in conditions):
                if position + 1 < len(clauses):
                    run(scope, emit, position + 1, evaluate(clauses[position + 1][1], scope))
                else:
                    emit(evaluate(element, scope))

        if not run_loop(machine, iterable, one_pass).complete:
            emit(more())

    if shape == "generator":
        return Generator(inner, lambda: run(inner, inner.generator.pause, 0, outermost))
    inner.caller, inner.caller_stack, inner.handlers = frame.caller, frame.caller_stack, frame.handlers
    machine.frame = inner
    try:
        run(inner, found.append, 0, outermost)
    finally:
        machine.frame = frame
    for name in inner.variables.keys() - node[6]:  # Bound by `:=`, which reaches out of the comprehension.
        machine.store(frame.owner_of(name), name, inner.variables[name])
    return found if shape == "list" else apply(set if shape == "set" else dict, [found], {})


def _walrus(node: Node, frame: Frame) -> Value:
    value = evaluate(node[4], frame)
    frame.machine.store(frame.owner_of(node[3]), node[3], value)
    return value


def _yield(node: Node, frame: Frame) -> Value:
    value = None if node[3] is None else evaluate(node[3], frame)
    frame.node = node
    return frame.generator.pause(value) if frame.generator else Unknown("a yield")


def _yield_from(node: Node, frame: Frame) -> Value:
    source = evaluate(node[3], frame)
    if frame.generator and isinstance(source, Generator):
        return source._relay_(frame.generator.pause)
    for item in iterate(source) if frame.generator else ():
        frame.machine.spend(1)
        frame.generator.pause(item)
    return Unknown("the result of a generator") if isinstance(source, Unknown) else None


def assign(target: Node, value: Value, frame: Frame) -> None:
    kind = target[0]
    if kind == "Name":
        if frame.machine.journals:
            frame.machine.store(frame.owner_of(target[3]), target[3], value)
        else:
            frame.owner_of(target[3])[target[3]] = value
    elif kind == "Attribute":
        owner = evaluate(target[3], frame)
        frame.node = target
        attributes.set_attribute(owner, target[4], value)
    elif kind == "Subscript":
        container, index = evaluate(target[3], frame), evaluate(target[4], frame)
        frame.node = target
        items.set_item(container, index, value)
    elif kind in ("Tuple", "List"):
        star = next((index for index, part in enumerate(target[3]) if part[0] == "Starred"), None)
        for part, item in zip(target[3], unpack(value, len(target[3]), star), strict=True):
            assign(
                part[3] if part[0] == "Starred" else part, Unknown("an item") if item is MORE else item, frame
            )


_EVALUATORS: dict[str, Callable[[Node, Frame], Value]] = {
    "Const": lambda node, frame: node[3],
    "Name": _name,
    "Attribute": _attribute,
    "Subscript": _subscript,
    "Slice": _slice,
    "Call": _call,
    "Starred": lambda node, frame: Unknown("a starred value"),
    "Tuple": lambda node, frame: tuple(evaluate_items(node[3], frame)),
    "List": lambda node, frame: frame.machine.created(evaluate_items(node[3], frame)),
    "Set": _set,
    "Dict": _dict,
    "Binary": _binary,
    "Unary": _unary,
    "Bool": _bool,
    "Compare": _compare,
    "IfExp": _if_expression,
    "FString": _f_string,
    "Lambda": make_function,
    "Comprehension": _comprehension,
    "Walrus": _walrus,
    "Yield": _yield,
    "YieldFrom": _yield_from,
    "Await": lambda node, frame: evaluate(node[3], frame),
    "Opaque": lambda node, frame: Unknown("syntax that is not analysed"),
}
