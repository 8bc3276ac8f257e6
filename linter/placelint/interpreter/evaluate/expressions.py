"""Evaluating expressions."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from placelint.interpreter.evaluate.device_loops import is_skipped
from placelint.interpreter.objects import attributes, dispatch, items, operators, strings
from placelint.interpreter.objects.calls import apply
from placelint.interpreter.objects.containers import entries
from placelint.interpreter.objects.functions import ANY_KEYWORDS, UserFunction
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
    may_describe_machine,
    more,
    unknown_from,
)
from placelint.syntax import tree
from placelint.syntax.tree import Expression, Syntax, handles


def evaluate(node: Expression, frame: Frame) -> Value:
    return _EVALUATORS[type(node)](node, frame)


def _name(node: tree.Name, frame: Frame) -> Value:
    name = node.name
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


def _attribute(node: tree.Attribute, frame: Frame) -> Value:
    owner = _EVALUATORS[type(node.value)](node.value, frame)
    frame.node = node
    value = attributes.find_attribute(owner, node.name)
    if value is NOTHING:
        return frame.machine.fail(AttributeError(node.name))
    return value.equals if type(value) is Unknown and value.equals is not NOTHING else value


def _subscript(node: tree.Subscript, frame: Frame) -> Value:
    container, index = evaluate(node.value, frame), evaluate(node.index, frame)
    frame.node = node
    return items.get_item(container, index)


def _slice(node: tree.Slice, frame: Frame) -> slice:
    return slice(
        *(None if bound is None else evaluate(bound, frame) for bound in (node.lower, node.upper, node.step))
    )


def evaluate_items(nodes: Sequence[Expression], frame: Frame) -> list[Value]:
    values: list[Value] = []
    for node in nodes:
        if type(node) is tree.Const:
            values.append(node.value)
        elif type(node) is tree.Starred:
            values += collect(evaluate(node.value, frame))
            if frame.machine.too_large(len(values)):
                values[1:] = [more()]
        else:
            values.append(_EVALUATORS[type(node)](node, frame))
    return values


def evaluate_keywords(nodes: tree.Keywords, frame: Frame) -> dict[str, Value]:
    keywords = {}
    for name, node in nodes:
        if name is not None:
            keywords[name] = _EVALUATORS[type(node)](node, frame)
            continue
        for key, value in entries(evaluate(node, frame)):
            keywords[key if isinstance(key, str) and not is_vague(key) else ANY_KEYWORDS] = value
    return keywords


def _call(node: tree.Call, frame: Frame) -> Value:
    callee = _EVALUATORS[type(node.function)](node.function, frame)
    arguments = evaluate_items(node.arguments, frame) if node.arguments else ()
    keywords = evaluate_keywords(node.keywords, frame) if node.keywords else {}
    frame.node = node
    if type(callee) is UserFunction:
        return callee.invoke(arguments, keywords)
    if type(callee) is Unknown:
        callee = dispatch.resolve(callee)
    return apply(callee, arguments, keywords)


def _set(node: tree.Set, frame: Frame) -> Value:
    return frame.machine.created(apply(set, [evaluate_items(node.items, frame)], {}))


def _dict(node: tree.Dict, frame: Frame) -> Value:
    mapping: dict[Value, Value] = frame.machine.created({})
    for key, value in node.pairs:
        pairs = (
            entries(evaluate(value, frame))
            if key is None
            else [(evaluate(key, frame), evaluate(value, frame))]
        )
        for pair in pairs:
            items.set_builtin_item(mapping, *pair)
    return mapping


def _binary(node: tree.Binary, frame: Frame) -> Value:
    value = evaluate(node.first, frame)
    for symbol, operand in node.steps:
        right = evaluate(operand, frame)
        frame.node = node
        value = operators.binary(symbol, value, right)
    return value


def _unary(node: tree.Unary, frame: Frame) -> Value:
    operand = evaluate(node.operand, frame)
    frame.node = node
    return operators.unary(node.operator, operand)


def _bool(node: tree.Bool, frame: Frame) -> Value:
    """`a or b` as a value. An unknown operand makes it unknown, with no need to decide anything."""
    stops_at = node.operator == "or"
    for operand in node.operands[:-1]:
        value = evaluate(operand, frame)
        verdict = operators.truth(value)
        if isinstance(verdict, Unknown):
            last = node.operands[-1]
            return unknown_from(
                "a condition", verdict, value, evaluate(last, frame) if isinstance(last, tree.Name) else None
            )
        if verdict is stops_at:
            return value
    return evaluate(node.operands[-1], frame)


def _compare(node: tree.Compare, frame: Frame) -> Value:
    left = _EVALUATORS[type(node.first)](node.first, frame)
    result: Value = True
    for symbol, operand in node.steps:
        right = _EVALUATORS[type(operand)](operand, frame)
        frame.node = node
        verdict = operators.compare(symbol, left, right)
        if verdict is False:
            return False
        result, left = (verdict if result is True else unknown_from("a comparison", result)), right
    return result


def test(
    node: Expression, frame: Frame, preferred: bool = True, *, forced: bool = False, is_guard: bool = True
) -> bool | Staged:
    """A condition's truth on this path, or the Staged value that leaves it to run time.

    An undecided condition is settled by the plan, or is made to come out as `preferred` if `forced`.
    A forced one `is_guard` if the program would stop, were it to come out the other way.
    """
    if type(node) is tree.Bool:
        stops_at, staged = node.operator == "or", None
        for operand in node.operands:
            assumed_before, decided_before = len(frame.machine.assumed), len(frame.machine.decisions)
            verdict = test(operand, frame, preferred, forced=forced, is_guard=is_guard)
            # A plan that flips one operand is after the other arm, so the rest must not lead back.
            preferred ^= frame.machine.plan.flips_any(frame.machine.decisions[decided_before:])
            if forced and verdict is stops_at and operand is not node.operands[-1]:
                frame.machine.retract(assumed_before)  # A later operand could have settled it instead.
            if verdict is stops_at:
                return stops_at
            staged = verdict if isinstance(verdict, Staged) else staged
        return not stops_at if staged is None else staged
    if type(node) is tree.Unary and node.operator == "not":
        verdict = test(node.operand, frame, not preferred, forced=forced, is_guard=is_guard)
        return verdict if isinstance(verdict, Staged) else not verdict
    value = _EVALUATORS[type(node)](node, frame)
    if value is True or value is False:
        return value
    if isinstance(value, Staged) and value._is_staged_():
        return value
    frame.node = node
    condition = operators.truth(value)
    if not isinstance(condition, Unknown):
        return condition
    if forced:
        if is_guard and may_describe_machine(condition):
            frame.machine.pass_hardware_guard(frame.site(node))
        frame.machine.assume(condition, preferred)
        return preferred
    return frame.machine.decide(condition, preferred)


def leads_to_goal(frame: Frame, first: Syntax, last: Syntax) -> bool:
    goal = frame.machine.plan.goal
    return goal is not None and goal.source is frame.module.source and first.start <= goal.start < last.end


def _if_expression(node: tree.IfExp, frame: Frame) -> Value:
    verdict = test(node.test, frame, not leads_to_goal(frame, node.otherwise, node.otherwise))
    if isinstance(verdict, Staged):
        return unknown_from("a staged condition", evaluate(node.then, frame), evaluate(node.otherwise, frame))
    return evaluate(node.then if verdict else node.otherwise, frame)


def _f_string(node: tree.FString, frame: Frame) -> str:
    return strings.join(
        part
        if isinstance(part, str)
        else strings.format_value(
            evaluate(part.value, frame),
            _f_string(part.specification, frame) if part.specification else "",
            part.conversion,
        )
        for part in node.parts
    )


def make_function(node: tree.Def | tree.Lambda, frame: Frame) -> UserFunction:
    defaults = {name: evaluate(default, frame) for name, _, default in node.parameters if default is not None}
    return UserFunction(node, frame, defaults)


def _comprehension(node: tree.Comprehension, frame: Frame) -> Value:
    shape, element, clauses = node.shape, node.element, node.clauses
    machine = frame.machine
    outermost = evaluate(clauses[0].iterable, frame)
    inner = Frame(frame.module, machine.created({}), frame.closure())
    inner.node, inner.first_argument = node, frame.first_argument
    found: list[Value] = machine.created([])

    def run(scope: Frame, emit: Callable[[Value], object], position: int, iterable: Value) -> None:
        target, source, conditions = clauses[position]
        if is_skipped(node, target, source, iterable, scope):
            return

        def one_pass(item: Value) -> None:
            machine.spend(1)
            assign(target, item, scope)
            if all(test(condition, scope) is not False for condition in conditions):
                if position + 1 < len(clauses):
                    run(scope, emit, position + 1, evaluate(clauses[position + 1].iterable, scope))
                else:
                    emit(evaluate(element, scope))

        if not run_loop(machine, iterable, one_pass).complete:
            emit(more())

    def generate() -> None:
        assert inner.generator is not None
        run(inner, inner.generator.pause, 0, outermost)

    if shape == "generator":
        return Generator(inner, generate)
    inner.caller, inner.caller_stack, inner.handlers = frame.caller, frame.caller_stack, frame.handlers
    machine.frame = inner
    try:
        run(inner, found.append, 0, outermost)
    finally:
        machine.frame = frame
    for name in inner.variables.keys() - node.names:  # Bound by `:=`, which reaches out of the comprehension.
        machine.store(frame.owner_of(name), name, inner.variables[name])
    return found if shape == "list" else apply(set if shape == "set" else dict, [found], {})


def _walrus(node: tree.Walrus, frame: Frame) -> Value:
    value = evaluate(node.value, frame)
    frame.machine.store(frame.owner_of(node.name), node.name, value)
    return value


def _yield(node: tree.Yield, frame: Frame) -> Value:
    value = None if node.value is None else evaluate(node.value, frame)
    frame.node = node
    return frame.generator.pause(value) if frame.generator else Unknown("a yield")


def _yield_from(node: tree.YieldFrom, frame: Frame) -> Value:
    source = evaluate(node.value, frame)
    if frame.generator and isinstance(source, Generator):
        return source._relay_(frame.generator.pause)
    if frame.generator is None:
        return Unknown("a yield")
    for item in iterate(source):
        frame.machine.spend(1)
        frame.generator.pause(item)
    return Unknown("the result of a generator") if isinstance(source, Unknown) else None


def assign(target: Expression, value: Value, frame: Frame) -> None:
    if type(target) is tree.Name:
        name, code = target.name, frame.code
        variables = frame.variables if code is None or name in code.local_names else frame.owner_of(name)
        if frame.machine.journals:
            frame.machine.store(variables, name, value)
        else:
            variables[name] = value
    elif type(target) is tree.Attribute:
        owner = evaluate(target.value, frame)
        frame.node = target
        attributes.set_attribute(owner, target.name, value)
    elif type(target) is tree.Subscript:
        container, index = evaluate(target.value, frame), evaluate(target.index, frame)
        frame.node = target
        items.set_item(container, index, value)
    elif isinstance(target, (tree.Tuple, tree.List)):
        star = next((index for index, part in enumerate(target.items) if type(part) is tree.Starred), None)
        for part, item in zip(target.items, unpack(value, len(target.items), star), strict=True):
            inner = part.value if type(part) is tree.Starred else part
            assign(inner, Unknown("an item") if item is MORE else item, frame)


_EVALUATORS: dict[type[Syntax], Callable[..., Value]] = dict(
    [
        handles(tree.Const, lambda node, frame: node.value),
        handles(tree.Name, _name),
        handles(tree.Attribute, _attribute),
        handles(tree.Subscript, _subscript),
        handles(tree.Slice, _slice),
        handles(tree.Call, _call),
        handles(tree.Starred, lambda node, frame: Unknown("a starred value")),
        handles(tree.Tuple, lambda node, frame: tuple(evaluate_items(node.items, frame))),
        handles(tree.List, lambda node, frame: frame.machine.created(evaluate_items(node.items, frame))),
        handles(tree.Set, _set),
        handles(tree.Dict, _dict),
        handles(tree.Binary, _binary),
        handles(tree.Unary, _unary),
        handles(tree.Bool, _bool),
        handles(tree.Compare, _compare),
        handles(tree.IfExp, _if_expression),
        handles(tree.FString, _f_string),
        handles(tree.Lambda, make_function),
        handles(tree.Comprehension, _comprehension),
        handles(tree.Walrus, _walrus),
        handles(tree.Yield, _yield),
        handles(tree.YieldFrom, _yield_from),
        handles(tree.Await, lambda node, frame: evaluate(node.value, frame)),
        handles(tree.Opaque, lambda node, frame: Unknown("syntax that is not analysed")),
    ]
)
