"""`gin`, whose files and bindings supply the arguments that a caller leaves out.

Until the program parses a config, and after it parses one that is unknown, any argument may be supplied.
"""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from typing import TYPE_CHECKING

from placelint.interpreter.modelling import (
    ANY_KEYWORDS,
    NOTHING,
    Imported,
    Model,
    Unknown,
    UserFunction,
    Value,
    apply,
    call,
    collect,
    current,
    find_attribute,
    is_user_class,
    is_vague,
    iterate,
    to_text,
)
from placelint.libraries.namespaces import LibraryModule, nothing
from placelint.libraries.settings.gin_syntax import GinReference, statements
from placelint.libraries.settings.parsing import report_malformed, text_of
from placelint.libraries.stdlib.contextlib import NullContext
from placelint.libraries.stdlib.functools import Wrapper
from placelint.libraries.stdlib.io import path_text
from placelint.source import HOLE

if TYPE_CHECKING:
    from placelint.libraries.packages import PythonLibrary

_MOST_DEPTH = 16  # Of includes, and of macros that stand for macros.
_REQUIRED = "__gin_required__"


def _selects(selector: str, name: str) -> bool:
    return name == selector or name.endswith("." + selector)


def _positional_names(target: Value) -> list[str]:
    while type(target) is Wrapper:
        target = target.__wrapped__
    return [name for name, _, _ in target.parameters] if type(target) is UserFunction else []


class _Scope(Model):
    """`gin.config_scope`."""

    def __init__(self, config: _Config, names: list[str]) -> None:
        self._config, self._names = config, names

    def __enter__(self) -> list[str]:
        self._outer, self._config.scope = self._config.scope, self._names
        return list(self._names)

    def __exit__(self, *_error: Value) -> None:
        self._config.scope = self._outer


class _Config:
    """gin's global state."""

    def __init__(self) -> None:
        self.scope: list[str] = []
        self.search_path = [""]
        self._bindings: dict[tuple[str, str, str], Value] = {}  # By scope, selector and parameter.
        self._macros: dict[str, Value] = {}
        self._constants: dict[str, Value] = {}
        self._configurables: dict[str, Value] = {}
        self._has_parsed = self._is_open = False

    def forget(self) -> None:
        self.clear()
        self._is_open = True

    def clear(self) -> None:
        self._bindings.clear()
        self._macros.clear()
        self._is_open = False

    def bind(self, binding_key: Value, value: Value) -> None:
        if not isinstance(binding_key, str) or is_vague(binding_key):
            self.forget()
            return
        current().advancing(id(self), self.forget)
        scope, _, name = binding_key.rpartition("/")
        selector, _, parameter = name.rpartition(".")
        if selector == "macro":
            self._macros[scope] = value
        elif selector:
            self._bindings.pop((scope, selector, parameter), None)  # The latest comes last.
            self._bindings[scope, selector, parameter] = value
        else:
            self._macros[binding_key.removeprefix("%")] = value

    def parse(self, bindings: Value, depth: int = 0) -> None:
        lines = collect(bindings) if isinstance(bindings, list | tuple) else None
        text = text_of(bindings) if lines is None else "\n".join(map(path_text, lines))
        self._has_parsed = True
        if text is None or HOLE in text or depth > _MOST_DEPTH:
            self.forget()
            return
        current().spend(10 + len(text) // 20)
        try:
            parsed = statements(text)
        except ValueError as error:
            report_malformed(text, "gin", error)
            self.forget()
            return
        for kind, name, value in parsed:
            if kind == "bind":
                self.bind(name, value)
            elif kind == "include":
                self.parse_file(name, depth=depth + 1)
            elif name.startswith("__gin__"):  # Dynamic registration names things by the file's own imports.
                self.forget()
                return
            else:
                current().importer.load(name)

    def parse_file(self, config_file: Value, depth: int = 0) -> None:
        paths = (posixpath.join(folder, path_text(config_file)) for folder in self.search_path)
        texts = (text for path in paths if (text := current().files.text(path)) is not None)
        self.parse(next(texts, None), depth=depth)

    def parse_all(self, config_files: Value, bindings: Value) -> None:
        for file in iterate(() if config_files is None else config_files):
            self.parse_file(file)
        self.parse("" if bindings is None else bindings)

    def query(self, binding_key: Value) -> Value:
        key = path_text(binding_key)
        scope, _, name = key.rpartition("/")
        selector, _, parameter = name.rpartition(".")
        value = self._bindings.get(
            (scope, selector, parameter), self._macros.get(key.removeprefix("%"), NOTHING)
        )
        is_plain = value is not NOTHING and not _refers(value)
        return self._evaluate(value) if is_plain else Unknown(Imported("gin.query_parameter").result())

    def constant(self, name: Value, value: Value) -> None:
        self._constants[path_text(name)] = value

    def _evaluate(self, value: Value, depth: int = 0) -> Value:
        current().spend(1)
        if type(value) is GinReference:
            return self._follow(value.text, depth) if depth < _MOST_DEPTH else Unknown("a gin macro")
        if type(value) is dict:
            return {self._evaluate(k, depth): self._evaluate(item, depth) for k, item in value.items()}
        if type(value) in (list, tuple):
            return type(value)(self._evaluate(item, depth) for item in value)
        return value

    def _follow(self, text: str, depth: int) -> Value:
        name = text[1:].removesuffix("()")
        if text.startswith("@"):
            found = self.lookup(name)
            return call(found) if text.endswith("()") else found
        if name in self._macros:
            return self._evaluate(self._macros[name], depth + 1)
        constants = (value for full, value in self._constants.items() if _selects(name, full))
        return next(constants, Unknown(f"the gin macro {name}"))

    def lookup(self, name: Value) -> Value:
        scope, _, selector = path_text(name).rpartition("/")
        current().spend(len(self._configurables) // 10)
        found = [each for full, each in self._configurables.items() if _selects(selector, full)]
        if len(found) != 1:
            return Unknown(f"the configurable {selector}")

        def in_scope(*arguments: Value, **named: Value) -> Value:
            with _Scope(self, scope.split("/")):
                return apply(found[0], arguments, named)

        return in_scope if scope else found[0]

    def enter(self, name_or_scope: Value) -> _Scope:
        if isinstance(name_or_scope, list):
            return _Scope(self, list(map(path_text, name_or_scope)))
        is_reset = name_or_scope is None or name_or_scope == ""
        return _Scope(self, [] if is_reset else [*self.scope, *path_text(name_or_scope).split("/")])

    def _supplying(self, target: Value, name: str, parameters: list[str]) -> Callable[..., Value]:
        def supply(*arguments: Value, **named: Value) -> Value:
            if not self._has_parsed or HOLE in name or is_vague(self.scope):
                return apply(target, arguments, {**named, ANY_KEYWORDS: None})
            current().spend(len(self._bindings) // 20)
            bound = {
                parameter: value
                for length in range(len(self.scope) + 1)
                for (scope, selector, parameter), value in self._bindings.items()
                if scope == "/".join(self.scope[:length]) and _selects(selector, name)
            }
            given = list(arguments)
            for at, parameter in enumerate(parameters[: len(given)]):
                value = bound.pop(parameter, Unknown(parameter))
                if given[at] is _REQUIRED:
                    given[at] = self._evaluate(value)
            named = {key: value for key, value in named.items() if value is not _REQUIRED}
            named |= {key: self._evaluate(value) for key, value in bound.items() if key not in named}
            return apply(target, given, {**named, ANY_KEYWORDS: None} if self._is_open else named)

        return supply

    def register(self, target: Value, name: Value, module: Value, *, in_place: bool) -> Value:
        """Returns the form of the target that is given its bindings."""
        own = to_text(find_attribute(target, "__name__") if name is None else name)
        home = find_attribute(target, "__module__") if module is None else module
        full = f"{home}.{own}" if isinstance(home, str) and (module is not None or "." not in own) else own
        is_class = isinstance(target, type) and is_user_class(target)
        if is_class and in_place:
            start = target.__init__
            if start is not object.__init__:
                target.__init__ = Wrapper(self._supplying(start, full, _positional_names(start)), start)
            configured = target
        elif type(target) in (UserFunction, Wrapper):
            configured = Wrapper(self._supplying(target, full, _positional_names(target)), target)
        else:
            names = _positional_names(target.__init__)[1:] if is_class else []
            configured = self._supplying(target, full, names)
        self._configurables[full] = configured
        return configured

    def decorator(self, *, in_place: bool) -> Callable[..., Value]:
        def outer(name_or_fn: Value = None, module: Value = None, *_: Value, **__: Value) -> Value:
            def decorate(target: Value, name: Value = None) -> Value:
                configured = self.register(target, name, module, in_place=in_place)
                return configured if in_place and type(target) in (UserFunction, Wrapper) else target

            is_named = name_or_fn is None or isinstance(name_or_fn, str)
            return (lambda target: decorate(target, name_or_fn)) if is_named else decorate(name_or_fn)

        return outer


def _refers(value: Value) -> bool:
    parts = value.values() if type(value) is dict else value if type(value) in (list, tuple) else ()
    return type(value) is GinReference or any(map(_refers, parts))


def gin_module(_library: PythonLibrary) -> LibraryModule:
    config = _Config()

    def external(fn_or_cls: Value, name: Value = None, module: Value = None, *_: Value, **__: Value) -> Value:
        return config.register(fn_or_cls, name, module, in_place=False)

    members = {
        "REQUIRED": _REQUIRED,
        "add_config_file_search_path": lambda location_prefix: config.search_path.append(
            path_text(location_prefix)
        ),
        "bind_parameter": config.bind,
        "clear_config": lambda *_, **__: config.clear(),
        "config_scope": config.enter,
        "configurable": config.decorator(in_place=True),
        "constant": config.constant,
        "constants_from_enum": lambda cls=None, module=None: (lambda cls: cls) if cls is None else cls,
        "external_configurable": external,
        "finalize": nothing,
        "parse_config": lambda bindings, *_, **__: config.parse(bindings),
        "parse_config_file": lambda config_file, *_, **__: config.parse_file(config_file),
        "parse_config_files_and_bindings": lambda config_files, bindings, *_, **__: config.parse_all(
            config_files, bindings
        ),
        "query_parameter": config.query,
        "register": config.decorator(in_place=False),
        "unlock_config": lambda: NullContext(None),
    }
    tf = LibraryModule("gin.tf", members)
    return LibraryModule("gin", {**members, "config": LibraryModule("gin.config", members), "tf": tf})
