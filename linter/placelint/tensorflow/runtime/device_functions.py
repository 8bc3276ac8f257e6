"""Device functions, which are asked about each op."""

from __future__ import annotations

from collections.abc import Callable
from types import MethodType

from placelint.graph.nodes import DeviceScope, Node
from placelint.interpreter.modelling import Unknown, UserFunction, Value, call
from placelint.source import HOLE
from placelint.syntax import tree
from placelint.syntax.walk import walk
from placelint.tensorflow.runtime.device_spec import text_of
from placelint.tensorflow.runtime.graph_builder import OPAQUE
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import operation
from placelint.trace import DeviceFunctionUse

VARIABLE_TYPES = ("Variable", "VariableV2", "VarHandleOp")


def _users_function(target: Value) -> UserFunction | None:
    for _ in range(8):
        if isinstance(target, UserFunction | Unknown):
            break
        if isinstance(target, MethodType):
            target = target.__func__
        else:
            target = vars(type(target)).get("__call__") if not hasattr(target, "func") else target.func
    return target if isinstance(target, UserFunction) else None


def describe(target: Value) -> str:
    function = _users_function(target)
    if function is None:
        return getattr(type(target), "shown_", "?")
    return f"{function.name}<{function.site.source.shown}, {function.site.line}>"


def chooser(target: Value, scope: DeviceScope) -> Callable[[Node], str]:
    state = runtime()
    function = _users_function(target)
    use = None
    if function is not None:
        use = DeviceFunctionUse(function.name, function.site, scope)
        state.trace.device_functions.append(use)

    def choose(node: Node) -> str:
        if isinstance(target, Unknown) or node.op == OPAQUE:
            return HOLE
        op = operation(state.graph, node)
        answer = text_of(call(target, op))
        if use is not None and node.op in VARIABLE_TYPES and not use.variables:
            _note_blind_spot(use, target, node, answer)
        return answer

    return choose


def _note_blind_spot(use: DeviceFunctionUse, target: Value, node: Node, answer: str) -> None:
    """Finds out whether a variable of another op type would have been treated differently."""
    function = _users_function(target)
    assert function is not None
    written = _strings_in_reach(function, target)
    others = [kind for kind in VARIABLE_TYPES if kind in written]
    if others and node.op not in written and HOLE not in answer and not _matches_loosely(function, node.op):
        use.compared_types.update(others)
        use.variables.append(node)


def _body(function: UserFunction) -> tree.Block | tree.Lambda:
    return (
        function.module.unit.code(function.node).body
        if isinstance(function.node, tree.Def)
        else function.node
    )


def _strings_in_reach(function: UserFunction, target: Value) -> set[str]:
    """The strings in the function, and in the lists and attributes that it names."""
    found: list[Value] = []
    owner = target.__self__ if isinstance(target, MethodType) else target
    for node in walk(_body(function)):
        if isinstance(node, tree.Const):
            found.append(node.value)
        elif isinstance(node, tree.Attribute) and not isinstance(owner, UserFunction):
            found.append(getattr(owner, "__dict__", {}).get(node.name, vars(type(owner)).get(node.name)))
        elif isinstance(node, tree.Name):
            frame = function.enclosing
            while frame is not None and node.name not in frame.variables:
                frame = frame.enclosing
            found.append(
                function.defaults.get(node.name, (frame or function.module).variables.get(node.name))
            )
    nested = [item for value in found if isinstance(value, list | tuple | set | frozenset) for item in value]
    return {value for value in found + nested if isinstance(value, str)}


def _matches_loosely(function: UserFunction, op: str) -> bool:
    """Whether a test such as `op.type.startswith("Variable")` may catch the op."""
    for node in walk(_body(function)):
        match node:
            case tree.Call(function=tree.Attribute(name="startswith")):
                parts = walk(node.arguments)
            case tree.Compare(steps=[("in" | "not in", _), *_]):
                parts = walk(node.first)
            case _:
                continue
        if any(
            type(part) is tree.Const and isinstance(part.value, str) and part.value in op for part in parts
        ):
            return True
    return False
