"""`gin`, whose configuration files may supply any argument that a caller leaves out."""

from __future__ import annotations

from placelint.interpreter.modelling import (
    ANY_KEYWORDS,
    Function,
    Imported,
    Unknown,
    Value,
    apply,
    is_user_class,
)
from placelint.libraries.namespaces import LibraryModule, unchanged
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.contextlib import NullContext
from placelint.libraries.stdlib.functools import Wrapper


def _configured(target: Value) -> Value:
    """A configuration file may set any argument that the caller leaves out."""
    if isinstance(target, type) and is_user_class(target):
        target.__init__ = _configured(target.__init__)  # type: ignore[misc]
        return target
    if type(target) not in (Function, Wrapper):
        return target
    return Wrapper(
        lambda *arguments, **named: apply(target, arguments, {**named, ANY_KEYWORDS: None}), target
    )


def _configurable(name_or_fn: Value = None, *_arguments: Value, **_options: Value) -> Value:
    return _configured if name_or_fn is None or isinstance(name_or_fn, str) else _configured(name_or_fn)


def _register(name_or_fn: Value = None, *_arguments: Value, **_options: Value) -> Value:
    return unchanged if name_or_fn is None or isinstance(name_or_fn, str) else name_or_fn


def gin_module(_library: PythonLibrary) -> LibraryModule:
    members = {
        **dict.fromkeys(
            ("config_scope", "unlock_config"), lambda *_: NullContext(Unknown(Imported("gin.scope")))
        ),
        "configurable": _configurable,
        "constants_from_enum": _register,
        "register": _register,
    }
    tf = LibraryModule("gin.tf", members)
    return LibraryModule("gin", {**members, "config": LibraryModule("gin.config", members), "tf": tf})
