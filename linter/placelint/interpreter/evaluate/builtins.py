"""Python's built-in functions and constructors. Any that is not here, such as `input`, is unknown."""

from __future__ import annotations

import builtins
import re
import warnings
from collections import Counter, OrderedDict, defaultdict
from contextlib import suppress
from functools import partial

from placelint.interpreter.evaluate.definitions import HASH, make_class
from placelint.interpreter.evaluate.dynamic_code import evaluate_text, execute_file_text
from placelint.interpreter.evaluate.expressions import evaluate
from placelint.interpreter.objects import attributes, iterable_builtins, strings, unseen_writes
from placelint.interpreter.objects.calls import CONSTRUCTORS, apply, fold, pure
from placelint.interpreter.objects.containers import set_members, update
from placelint.interpreter.objects.globals import Globals
from placelint.interpreter.objects.introspection import (
    builtin_getattr,
    has_attribute,
    is_instance,
    is_subclass,
)
from placelint.interpreter.objects.iteration import collect
from placelint.interpreter.objects.operators import binary, truth
from placelint.interpreter.state import limits
from placelint.interpreter.state.frames import Frame
from placelint.interpreter.state.machine import current
from placelint.interpreter.values import (
    MORE,
    NOTHING,
    Exit,
    GeneratorClosed,
    Interrupt,
    Model,
    Namespace,
    Plain,
    Unknown,
    Value,
    is_user_class,
    is_vague,
    more,
    unknown_from,
)
from placelint.interpreter.values.origins import Imported
from placelint.source import HOLE
from placelint.syntax.tree import Name

_LONGEST_LITERAL = 500
_ASSIGNED = re.compile(r"(?:^|;)[ \t]*(\w+)", re.MULTILINE)


def _type(value: Value, *definition: Value) -> Value:
    if definition:
        return (
            Unknown("a class")
            if is_vague(value)
            else make_class(value, collect(definition[0]), definition[1], {})
        )
    if isinstance(value, Unknown):
        return value.derive("type")
    return type(value) if attributes.is_visible(type(value)) else Unknown("a type")


def _super(*arguments: Value) -> Value:
    if not arguments:
        frame: Frame | None = current().frame
        assert frame is not None
        instance = frame.first_argument
        while frame is not None and "__class__" not in frame.variables:
            frame = frame.enclosing
        arguments = (frame.variables["__class__"] if frame else None, instance)
    cls, instance = arguments[0], arguments[-1]
    if isinstance(cls, type) and (
        isinstance(instance, cls) or (isinstance(instance, type) and issubclass(instance, cls))
    ):
        return super(cls, instance)
    return unknown_from("super()", instance)


def _number(kind: type, *arguments: Value, **keywords: Value) -> Value:
    value = arguments[0] if arguments else 0
    if isinstance(value, Unknown):
        return value.derive_number(kind)
    if isinstance(value, Model):
        special = getattr(type(value), f"__{kind.__name__}__", None)
        return special(value) if special else unknown_from("a number", value)
    if isinstance(value, str | bytes) and len(value) > limits.INTEGER_BITS // 6:
        return current().vast_value()
    return fold(kind, arguments, keywords)


def _bytes(*arguments: Value, **keywords: Value) -> Value:
    return (
        fold(bytes, arguments, keywords) if arguments and isinstance(arguments[0], str) else Unknown("bytes")
    )


def _str(value: Value = "", *encoding: Value, **keywords: Value) -> Value:
    return fold(str, (value, *encoding), keywords) if encoding or keywords else strings.to_text(value)


def _set(kind: type, iterable: Value = ()) -> Value:
    items = set_members(iterable)
    try:
        return current().created(kind(items))
    except TypeError as error:
        return current().fail(error)


def _range(*bounds: Value) -> Value:
    if all(isinstance(bound, int) for bound in bounds):
        return fold(range, bounds, {})
    staged = next((bound for bound in bounds if isinstance(bound, Model | Unknown)), None)
    return unknown_from("a range", staged)


def _mapping(kind: type, /, *arguments: Value, **keywords: Value) -> Value:
    mapping = kind(arguments[0]) if kind is defaultdict and arguments and callable(arguments[0]) else kind()
    return update(current().created(mapping), arguments[kind is defaultdict :], keywords)


def _counter(*arguments: Value, **keywords: Value) -> Value:
    if arguments and not isinstance(arguments[0], dict):
        return fold(Counter, [collect(arguments[0])], keywords)
    return _mapping(Counter, *arguments, **keywords)


def _variables(owner: Value = NOTHING) -> Value:
    if owner is not NOTHING:
        return attributes.get_attribute(owner, "__dict__")
    frame = current().frame
    if frame.variables is frame.module.variables:
        return Globals(frame.module)
    # A frame gives the same dictionary each time, so keys that the program adds to it stay there.
    if frame.listed_locals is None:
        frame.listed_locals = {}
    for name in frame.code.local_names if frame.code else ():
        if name not in frame.variables:
            frame.listed_locals.pop(name, None)
    frame.listed_locals.update(frame.variables)
    return frame.listed_locals


def _globals() -> Globals:
    return Globals(current().frame.module)


def _hash(value: Value) -> Unknown:
    """Unknown to the program, since it differs between runs, but good enough for a `__hash__` to return."""
    result = Unknown("a hash")
    with suppress(TypeError):
        result.derived[HASH] = 0 if is_vague(value) else hash(value)
    return result


def _callable(value: Value) -> Value:
    return value.derive("callable") if isinstance(value, Unknown) else callable(value)


def _absolute(value: Value) -> Value:
    return abs(value) if isinstance(value, Model) and hasattr(value, "__abs__") else fold(abs, (value,), {})


def _round(value: Value, digits: Value = None) -> Value:
    is_modest = digits is None or (isinstance(digits, int) and abs(digits) < 100)
    return fold(round, (value, digits), {}) if is_modest else Unknown("a number")


def literal(node_or_string: Value) -> Value:
    """`ast.literal_eval`."""
    text = node_or_string
    if not isinstance(text, str) or is_vague(text) or len(text) > _LONGEST_LITERAL:
        return unknown_from("builtins.eval()", text)
    import ast

    current().spend(len(text) // 4)
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(text.strip())
    except (SyntaxError, TypeError, ValueError, ArithmeticError):
        return Unknown(Imported("builtins.eval").result())


def _evaluate(text: Value, *scopes: Value) -> Value:
    """`eval`, which is how flags turn into lists and into models."""
    is_name = isinstance(text, str) and all(part.isidentifier() for part in text.split("."))
    if not is_name or scopes or text in ("True", "False", "None"):
        value = literal(text)
        computed = evaluate_text(text) if isinstance(value, Unknown) and not scopes else NOTHING
        return value if computed is NOTHING else computed
    first, *others = text.split(".")
    value = evaluate(Name(0, 0, first), current().frame)
    for name in others:
        value = attributes.get_attribute(value, name)
    return value


def _execute(source: Value, scope: Value = None, local_scope: Value = None) -> None:
    """`exec` runs only a file of the project. Whatever other text may assign to is unknown afterwards."""
    if execute_file_text(source, scope, local_scope):
        return
    frame = current().frame
    given = [each for each in (scope, local_scope) if each is not None]
    if isinstance(source, str) and not given:
        current().spend(len(source) // 10)
        for name in dict.fromkeys(_ASSIGNED.findall(source)):
            if name in frame.variables or name in frame.module.variables:
                value = evaluate(Name(0, 0, name), frame)
                unseen_writes.forget_settings(value)
                if frame.variables is frame.module.variables and unseen_writes.is_setting(value):
                    frame.module.set(name, Unknown(f"the global {name}"))
    if not given and frame.variables is frame.module.variables:
        if not isinstance(source, str) or source.lstrip().startswith(HOLE):
            frame.module.set(HOLE, None)
        elif not any(isinstance(each, Unknown) for each in frame.module.star_imports):
            frame.module.star_imports.append(Unknown(Imported("builtins.exec").result()))
    for each in given:
        if isinstance(each, Globals):
            each[HOLE] = None
        else:
            unseen_writes.forget_settings(each)
    current().library.call_unknown(Unknown(Imported("builtins.exec")), (source, *given), {})


def _open(*arguments: Value, **keywords: Value) -> Value:
    return apply(current().library.module("io", shadowed=False).get("open"), arguments, keywords)


def _compile(source: Value, filename: Value = None, mode: Value = None, *_: Value, **__: Value) -> Value:
    """The text stands for its code, since all that a program does with that is to run it."""
    return source if isinstance(source, str | bytes) else Unknown(Imported("builtins.compile").result())


def _execute_file(path: Value, *scopes: Value) -> None:
    text = current().files.text(path) if isinstance(path, str) else None
    _execute(HOLE if text is None else text, *scopes)


def _directory(owner: Value) -> Value:
    if isinstance(owner, Namespace):
        return owner.names()
    cls = owner if isinstance(owner, type) else type(owner)
    is_plain = issubclass(cls, Plain) or is_user_class(cls)
    if not is_plain or issubclass(cls, Model) or cls.__dir__ is not object.__dir__:
        return Unknown(Imported("builtins.dir").result())
    names = {name for base in cls.__mro__ for name in vars(base)} | set(
        attributes.find_attribute(owner, "__dict__")
    )
    current().spend(len(names) // 4)
    known = sorted(name for name in names if isinstance(name, str) and name.isidentifier())
    return [*known, more()] if names & {MORE, HOLE} else known


def exit_program(code: Value = None) -> None:
    current().throw(Exit(code))


def _import_module(
    name: Value, globals: Value = None, locals: Value = None, fromlist: Value = (), level: Value = 0
) -> Value:
    importer = current().importer
    if not isinstance(name, str) or is_vague(name) or not isinstance(level, int):
        return importer.load("importlib").get("import_module")(name if level == 0 else None)
    module = globals._module if isinstance(globals, Globals) else current().frame.module
    package = module.package
    module = importer.load(importer.absolute(name, max(level, 0), package))
    if module is NOTHING:
        return importer.fail_to_import(ModuleNotFoundError(name))
    for member in collect(fromlist) if isinstance(fromlist, list | tuple) else ():
        if isinstance(member, str) and isinstance(module, Namespace):
            importer.start(importer.project_module(f"{module.name}.{member}"))
    return (
        module
        if fromlist
        else importer.load(importer.absolute(name.partition(".")[0], max(level, 0), package))
    )


_CONSTRUCTORS: dict[type, Value] = {
    **{kind: partial(_number, kind) for kind in (int, float, complex)},
    **{kind: partial(_set, kind) for kind in (set, frozenset)},
    **{kind: partial(_mapping, kind) for kind in (dict, OrderedDict, defaultdict)},
    Counter: _counter,
    bool: lambda value=False: truth(value),
    bytes: _bytes,
    str: _str,
    list: lambda iterable=(): current().created(collect(iterable)),
    tuple: lambda iterable=(): tuple(collect(iterable)),
    range: _range,
    type: _type,
    super: _super,
}
CONSTRUCTORS.update(_CONSTRUCTORS)

BUILTINS: dict[str, Value] = {
    **{
        name: cls
        for name, cls in vars(builtins).items()
        if isinstance(cls, type) and attributes.is_visible(cls)
    },
    **{function.__name__: pure(function) for function in (chr, ord, bin, hex, oct, divmod)},
    **iterable_builtins.FUNCTIONS,
    "SystemExit": Exit,
    "GeneratorExit": GeneratorClosed,
    "KeyboardInterrupt": Interrupt,
    "NotImplemented": NotImplemented,
    "Ellipsis": Ellipsis,
    "__debug__": True,
    "__import__": _import_module,
    "abs": _absolute,
    "ascii": lambda value: strings.to_text(value, "a"),
    "callable": _callable,
    "compile": _compile,
    "delattr": attributes.delete_attribute,
    "dir": lambda owner=None: _directory(owner),
    "eval": _evaluate,
    "exec": _execute,
    "exit": exit_program,
    "format": lambda value, spec="": strings.format_value(value, spec),
    "getattr": builtin_getattr,
    "globals": _globals,
    "hash": _hash,
    "hasattr": has_attribute,
    "id": lambda value: Unknown("an id") if isinstance(value, Unknown) else current().identity(value),
    "isinstance": is_instance,
    "issubclass": lambda cls, candidates: is_subclass(cls, candidates),
    "locals": lambda: _variables(),
    "open": _open,
    "pow": lambda base, power, *modulus: Unknown("a number") if modulus else binary("**", base, power),
    "print": lambda *_, **__: None,
    "quit": exit_program,
    "repr": lambda value: strings.to_text(value, "r"),
    "round": _round,
    "setattr": lambda owner, name, value: attributes.set_attribute(owner, name, value),
    "vars": _variables,
}
# Programs written for Python 2 often parse, and these names mean what they did there.
BUILTINS.update(
    xrange=range, basestring=str, unicode=str, long=int, raw_input=lambda *_: Unknown("what the user types")
)
BUILTINS["execfile"] = _execute_file


_UNMODELLED = tuple(name for name in vars(builtins) if name not in BUILTINS)


def builtins_for_a_run() -> dict[str, Value]:
    return BUILTINS | {name: Unknown(Imported(f"builtins.{name}")) for name in _UNMODELLED}
