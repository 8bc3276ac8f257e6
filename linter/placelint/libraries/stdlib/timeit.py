"""`timeit`, with which programs compare a function's speed on two devices."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import Imported, Unknown, Value, apply, call, current
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary


def _timing(name: str, count_names: tuple[str, ...]) -> Callable[..., Value]:
    """One pass stands for all. Code that is given as text is not followed."""

    def measure(*arguments: Value, **keywords: Value) -> Value:
        given = dict(zip(("stmt", "setup", "timer", *count_names), arguments, strict=False)) | keywords
        statement, setup = given.get("stmt", "pass"), given.get("setup", lambda: None)
        if isinstance(statement, str) or isinstance(setup, str):
            return apply(Unknown(Imported(f"timeit.{name}")), arguments, keywords)
        is_zero = {each: type(given.get(each)) is int and given[each] <= 0 for each in ("repeat", "number")}
        if not is_zero["repeat"]:
            with current().repeating():
                call(setup)
                if not is_zero["number"]:
                    call(statement)
        return Unknown("a time")

    return measure


def timeit_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule(
        "timeit",
        {"timeit": _timing("timeit", ("number",)), "repeat": _timing("repeat", ("repeat", "number"))},
    )
