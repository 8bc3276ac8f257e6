"""`fire`, which walks from a function, class, object or dictionary to the command that the words name."""

from __future__ import annotations

import ast
from types import MethodType

from placelint.interpreter.modelling import (
    ANY_KEYWORDS,
    NOTHING,
    Imported,
    Lazy,
    Namespace,
    Setting,
    Unknown,
    UserFunction,
    Value,
    apply,
    call,
    current,
    exit_program,
    find_attribute,
    is_user_class,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.argparse import command_line
from placelint.syntax.tree import KEYWORD_ONLY, POSITIONAL, VAR_KEYWORD, VAR_POSITIONAL

_DEEPEST_GROUP = 3


class _Quoting(ast.NodeTransformer):
    """A bare word in a literal is a string."""

    def visit_Name(self, node: ast.Name) -> ast.Constant:
        return ast.Constant(node.id)


def _value(word: str) -> Value:
    try:
        return ast.literal_eval(_Quoting().visit(ast.parse(word, mode="eval")))
    except (SyntaxError, TypeError, ValueError, RecursionError):
        return word


def _is_flag(word: str) -> bool:
    return word.startswith("--") or (word.startswith("-") and word[1:2].isalpha())


def _function_of(component: Value) -> tuple[UserFunction, int] | None:
    """What a call runs, and how many of its parameters are already bound."""
    is_bound = isinstance(component, type | MethodType)
    inner = find_attribute(component, "__init__") if isinstance(component, type) else component
    inner = inner.__func__ if type(inner) is MethodType else inner
    while type(inner) is UserFunction and type(inner.attributes.get("__wrapped__")) is UserFunction:
        inner = inner.attributes["__wrapped__"]
        current().spend(1)
    return (inner, int(is_bound)) if type(inner) is UserFunction else None


def _take_flags(words: list[str], names: list[str], *, takes_any: bool) -> tuple[dict[str, Value], list[str]]:
    keywords: dict[str, Value] = {}
    rest, waiting = [], list(words)
    while waiting:
        word = waiting.pop(0)
        if not _is_flag(word):
            rest.append(word)
            continue
        key, equals, text = word.lstrip("-").partition("=")
        key = key.replace("-", "_")
        is_switch = not equals and (not waiting or _is_flag(waiting[0]))
        following = [] if equals or is_switch else [text := waiting.pop(0)]
        key = next((name for name in names if name[0] == key and key not in names), key)
        if is_switch and key not in names and key.startswith("no") and (takes_any or key[2:] in names):
            keywords[key[2:]] = False
        elif key in names or takes_any:
            keywords[key] = True if is_switch else _value(text)
        else:
            rest += [word, *following]
    return keywords, rest


def _call_with(component: Value, words: list[str] | None) -> tuple[Value, list[str] | None]:
    """The call's result, and the words that it left."""
    found = _function_of(component)
    if found is None and isinstance(component, type):
        return call(component), words
    if found is None or words is None:
        return apply(component, (), {ANY_KEYWORDS: None}), None
    function, parameters = found[0], found[0].parameters[found[1] :]
    kinds = {kind for _, kind, _ in parameters}
    names = [name for name, kind, _ in parameters if kind <= POSITIONAL or kind == KEYWORD_ONLY]
    keywords, rest = _take_flags(words, names, takes_any=VAR_KEYWORD in kinds)
    arguments = []
    for name, kind, _ in parameters:
        is_next = bool(rest) and not _is_flag(rest[0]) and not isinstance(component, type)
        fallback = function.defaults.get(name, Unknown(Setting("argument", name)))
        if kind <= POSITIONAL:
            is_given = name in keywords
            arguments.append(keywords.pop(name) if is_given else _value(rest.pop(0)) if is_next else fallback)
        elif kind == KEYWORD_ONLY:
            keywords.setdefault(name, fallback)
        elif kind == VAR_POSITIONAL and is_next:
            arguments += map(_value, rest)
            rest = []
    return apply(component, arguments, keywords), rest


def _members(component: Value) -> dict[Value, Value]:
    if isinstance(component, dict):
        return component
    if isinstance(component, Namespace):
        known = component.variables.items()
        values = {name: value.force() if type(value) is Lazy else value for name, value in list(known)}
        return {name: each for name, each in values.items() if _is_defined_in(each, component)}
    if not is_user_class(type(component)):
        return {}
    bases = [base for base in type(component).__mro__ if is_user_class(base)]
    names = [name for base in bases for name, each in vars(base).items() if not isinstance(each, property)]
    return {
        name: find_attribute(component, name) for name in (*names, *vars(component)) if name[:1].isalpha()
    }


def _is_defined_in(value: Value, module: Namespace) -> bool:
    return isinstance(value, UserFunction | type) and find_attribute(value, "__module__") == module.name


def _commands(component: Value, depth: int = _DEEPEST_GROUP) -> list[Value]:
    """The functions and classes below a component."""
    if isinstance(component, UserFunction | MethodType | type):
        return [component]
    members = _members(component).items() if depth else ()
    public = [each for name, each in members if isinstance(name, str) and not name.startswith("_")]
    return [command for each in public for command in _commands(each, depth - 1)]


def _member(component: Value, word: str) -> Value:
    for name in (word, word.replace("-", "_")):
        found = (
            component.get(name, NOTHING) if isinstance(component, dict) else find_attribute(component, name)
        )
        if found is not NOTHING:
            return found
    return NOTHING


def _fire(component: Value = None, command: Value = None, *_arguments: Value, **_options: Value) -> Value:
    machine = current()
    component = machine.frame.module if component is None else component
    words = command_line(command.split() if isinstance(command, str) else command)
    words = words[: words.index("--")] if words and "--" in words else words
    while not isinstance(component, Unknown):
        machine.spend(10)
        if isinstance(component, UserFunction | MethodType | type):
            is_class = isinstance(component, type)
            component, words = _call_with(component, words)
            if not is_class and not words:
                return component
        elif words and not _is_flag(words[0]):
            component, words = _member(component, words[0]), words[1:]
            if component is NOTHING:
                exit_program(2)
        elif callable(component):
            return _call_with(component if _function_of(component) else component.__call__, words)[0]
        elif commands := _commands(component):
            component = commands[machine.choose_command(len(commands))]
        else:
            return component
    return call(Unknown(Imported("fire.Fire")), component)


def fire_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("fire", {"Fire": _fire, "core": LibraryModule("fire.core", {"Fire": _fire})})
