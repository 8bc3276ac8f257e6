"""PyYAML and `ruamel.yaml`. Whichever loader the program names, the text is read in safe mode."""

from __future__ import annotations

import re
from functools import cache, partial
from typing import TYPE_CHECKING, Literal

from placelint.interpreter.modelling import Model, Unknown, Value, current, library_result
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.settings.parsing import MOST_VALUES, TooLarge, load, text_at, text_of
from placelint.libraries.stdlib.io import PathLike
from placelint.source import HOLE

if TYPE_CHECKING:
    from collections.abc import Callable

    import yaml

    from placelint.libraries.packages import PythonLibrary

# "extended" is 1.1 after the program has taught its loader more, and "base" has only strings.
# In "custom", the program constructs YAML's own scalars itself, so only the keys are known.
Dialect = Literal["1.1", "1.2", "omegaconf", "extended", "base", "custom"]

_TAG = "tag:yaml.org,2002:"
_SCALAR_TAGS = tuple(_TAG + kind for kind in ("bool", "float", "int", "null", "str"))
_EXPONENT = re.compile(r"[-+]?[0-9][0-9_]*(\.[0-9_]*)?[eE][-+]?[0-9]+$")
_ONLY_IN_1_1 = re.compile(r"(?i:yes|no|on|off)|[-+]?[0-9][0-9_]*(:[0-9_.]+)+")
_MAY_BE_EXPANDED = re.compile(r"[$%<{]")
_LOADERS = "Loader SafeLoader FullLoader UnsafeLoader CLoader CSafeLoader CFullLoader CUnsafeLoader"


class YAMLError(Exception):
    """Text that is not YAML."""


def _retag(root: yaml.Node, dialect: Dialect) -> None:
    """Gives each scalar the type that it has in the dialect, and bounds what aliases expand to."""
    pending, seen = [root], 0
    while pending:
        node, seen = pending.pop(), seen + 1
        if seen + len(pending) > MOST_VALUES:
            raise TooLarge(f"it expands to more than {MOST_VALUES:,} values")
        if isinstance(node.value, list):
            first = 1 if dialect == "custom" else 0
            pending += [
                part for item in node.value for part in (item[first:] if type(item) is tuple else [item])
            ]
        elif dialect == "custom":
            node.tag = "!unknown"
        elif dialect == "base":
            node.tag = _TAG + "str"
        elif getattr(node, "style", None) is None and node.tag.startswith(_TAG):
            node.tag = _plain_tag(node.value, node.tag, dialect)


def _plain_tag(text: str, tag: str, dialect: Dialect) -> str:
    if dialect == "extended" and (_EXPONENT.match(text) or _MAY_BE_EXPANDED.search(text)):
        return "!unknown"
    if dialect in ("1.2", "omegaconf") and _EXPONENT.match(text):
        return _TAG + "float"
    if dialect == "1.2" and _ONLY_IN_1_1.fullmatch(text):
        return _TAG + "str"
    return "!unknown" if dialect == "1.2" and re.fullmatch(r"[-+]?0[0-9o]+", text) else tag


@cache
def _safe_loader() -> type[yaml.SafeLoader]:
    import yaml

    class Loader(yaml.SafeLoader):
        """A value with a tag of Python's or of the program's own is unknown."""

    Loader.add_multi_constructor("", lambda _loader, _tag, _node: HOLE)
    Loader.add_constructor(_TAG + "python/tuple", lambda loader, node: tuple(loader.construct_sequence(node)))  # type: ignore[arg-type]
    return Loader


def _documents(dialect: Dialect, text: str) -> list[object]:
    import yaml

    documents = []
    try:
        loader = _safe_loader()(text)
        while loader.check_node() and (node := loader.get_node()):
            _retag(node, dialect)
            documents.append(loader.construct_document(node))
    except yaml.MarkedYAMLError as error:
        line = f" on line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ValueError(f"{error.problem}{line}") from None
    except (yaml.YAMLError, LookupError, AttributeError, TypeError) as error:  # A value that belies its tag.
        raise ValueError(str(error)) from None
    return documents


def _document(dialect: Dialect, text: str) -> object:
    first, *others = _documents(dialect, text) or [None]
    if others:
        raise ValueError("it holds more than one document")
    return first


@cache
def _parser(dialect: Dialect, is_stream: bool) -> Callable[[str], object]:
    return partial(_documents if is_stream else _document, dialect)


def load_yaml(text: str | None, dialect: Dialect = "1.1", *, is_stream: bool = False) -> Value:
    if text is not None and HOLE in text:  # What is missing could be any part of the syntax.
        text = None
    return load(text, "YAML", _parser(dialect, is_stream), "yaml.load", YAMLError)


class BaseLoader(Model):
    """The loader for which every scalar is a string."""


def _members(dialect: Dialect) -> dict[str, Value]:
    def extend(*_arguments: Value, **_options: Value) -> None:
        nonlocal dialect
        dialect = "custom" if dialect == "custom" else "extended"

    def construct(tag: Value, *_arguments: Value, **_options: Value) -> None:
        nonlocal dialect
        dialect = "custom" if isinstance(tag, str) and tag in _SCALAR_TAGS else dialect

    def read(is_stream: bool, stream: Value, Loader: Value = None, **_options: Value) -> Value:
        return load_yaml(text_of(stream), "base" if Loader is BaseLoader else dialect, is_stream=is_stream)

    extensions = {"add_implicit_resolver": extend, "add_constructor": construct}
    loader = type("Loader", (Model,), {name: staticmethod(each) for name, each in extensions.items()})
    members: dict[str, Value] = dict.fromkeys(_LOADERS.split(), loader)
    for prefix in ("", "safe_", "full_", "unsafe_", "round_trip_"):
        members[f"{prefix}load"] = lambda *given, **named: read(False, *given, **named)
        members[f"{prefix}load_all"] = lambda *given, **named: read(True, *given, **named)
    errors = dict.fromkeys(("YAMLError", "MarkedYAMLError"), YAMLError)
    return {**members, **errors, **extensions, "BaseLoader": BaseLoader}


class YAML(Model):
    """`ruamel.yaml.YAML`, which reads version 1.2."""

    def __init__(self, typ: Value = None, **_options: Value) -> None:
        self._dialect: Dialect = "base" if typ == "base" else "1.2"

    def load(self, stream: Value) -> Value:
        return load_yaml(text_at(stream) if isinstance(stream, PathLike) else text_of(stream), self._dialect)

    def load_all(self, stream: Value) -> Value:
        return load_yaml(text_of(stream), self._dialect, is_stream=True)

    def dump(self, data: Value, stream: Value = None, **_options: Value) -> Unknown:
        if isinstance(stream, PathLike):
            current().files.note_write(str(stream))
        return library_result("yaml.dump")


def yaml_module(_library: PythonLibrary) -> LibraryModule:
    members = _members("1.1")
    return LibraryModule("yaml", {**members, "loader": LibraryModule("yaml.loader", members)})


def ruamel_yaml_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("yaml", {**_members("1.2"), "YAML": YAML})


def ruamel_module(library: PythonLibrary) -> LibraryModule:
    return LibraryModule("ruamel", {"yaml": ruamel_yaml_module(library)})
