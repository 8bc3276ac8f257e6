"""`typing` and `typing_extensions`, as far as they act at run time."""

from __future__ import annotations

from placelint.interpreter.modelling import (
    Lazy,
    Value,
)
from placelint.libraries.namespaces import LibraryModule, no_decoration, unchanged
from placelint.libraries.packages import PythonLibrary


def typing_module(library: PythonLibrary) -> LibraryModule:
    def named_tuple() -> Value:
        from placelint.libraries.stdlib.collections import NamedTuple

        return NamedTuple

    def from_collections(name: str) -> Lazy:
        return Lazy(lambda: library.module("collections").get("abc").get(name))

    containers = ("Callable", "Iterable", "Iterator", "Mapping", "MutableMapping", "Sequence")
    return LibraryModule(
        "typing",
        {
            **{name: from_collections(name) for name in containers},
            "Dict": dict,
            "List": list,
            "Set": set,
            "Tuple": tuple,
            "Text": str,
            "Type": type,
            **dict.fromkeys(
                ("final", "no_type_check", "overload", "override", "runtime_checkable"), unchanged
            ),
            "Generic": object,
            "Protocol": object,
            "TypedDict": dict,
            "NamedTuple": Lazy(named_tuple),
            "NewType": no_decoration,
            "TYPE_CHECKING": False,
            "cast": lambda typ, val: val,
        },
    )


def typing_extensions_module(library: PythonLibrary) -> Value:
    return library.module("typing")
