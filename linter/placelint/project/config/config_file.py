"""Reads `placelint.toml`, or `[tool.placelint]` in `pyproject.toml`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Final, NamedTuple, TypeAlias, TypeVar

from placelint.messages.findings import Severity
from placelint.project.config.setting_values import (
    NamedEntry,
    read_arguments,
    read_entry,
    read_hardware,
    read_version,
)
from placelint.project.errors import UsageError, unknown_name
from placelint.project.files.cache import Cache
from placelint.project.files.disk import read_text, read_text_if_any, relative
from placelint.project.files.path_patterns import Patterns

CONFIG_NAMES: Final = ("placelint.toml", ".placelint.toml", "pyproject.toml")
ALL_RULES: Final = "ALL"

_SECTION = re.compile(
    r"""(?m)^[ \t]*+(?:\[+[ \t]*+)?"""
    r"""(?:["']?tool["']?[ \t]*+\.[ \t]*+["']?placelint\b|placelint[ \t]*+(?:\.|=[ \t]*+\{))"""
)
_RUN_KEYS = ("devices", "tensorflow", "args")
_LAYER_KEYS = (*_RUN_KEYS, "select", "extend-select", "ignore", "severity")
_PROJECT_KEYS = (
    *("src", "python", "entries", "exclude", "extend-exclude", "respect-gitignore", "force-exclude"),
    *("baseline", "error-on-warning", "error-on-blind-spot", "profiles", "overrides", "per-file-ignores"),
)

_Value = TypeVar("_Value")


class _WrittenNumber:
    """A TOML float as it was written, so that `tensorflow = 2.10` is not 2.1."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __repr__(self) -> str:
        return self._text


class SettingsLayer(NamedTuple):
    """Settings that lie over earlier ones. None leaves a setting as it was."""

    devices: str | None = None
    tensorflow: str | None = None
    arguments: tuple[str, ...] | None = None
    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    severity: tuple[tuple[str, Severity], ...] = ()


Override: TypeAlias = tuple[Patterns, SettingsLayer]


class Config(NamedTuple):
    base: SettingsLayer = SettingsLayer()
    profiles: tuple[tuple[str, SettingsLayer], ...] = ()
    overrides: tuple[Override, ...] = ()
    source_roots: tuple[str, ...] = ()
    entries: tuple[NamedEntry, ...] = ()
    exclude: tuple[str, ...] | None = None  # None keeps the default exclusions.
    extend_exclude: tuple[str, ...] = ()
    respect_gitignore: bool = True
    force_exclude: bool = False
    baseline: str | None = None
    error_on_warning: bool = False
    python: str | None = None
    error_on_blind_spot: bool = False


def config_file_in(folder: str, names: Collection[str] | None = None) -> str | None:
    """`names` are the folder's files, if the caller has them."""
    for name in CONFIG_NAMES:
        path = os.path.join(folder, name)
        exists = os.path.isfile(path) if names is None else name in names
        if exists and (name != "pyproject.toml" or _has_section(read_text_if_any(path))):
            return path
    return None


def _has_section(text: str) -> bool:
    if "placelint" not in text or not _SECTION.search(text):
        return False
    import tomllib

    try:
        tools = tomllib.loads(text).get("tool")
    except (ValueError, RecursionError):
        return True  # Reading it for its settings says what is wrong.
    return isinstance(tools, dict) and "placelint" in tools


def read_config(path: str, root: str, rules: Collection[str], cache: Cache) -> Config:
    import tomllib

    text = read_text(path)
    with located(relative(path, os.getcwd())):
        try:
            table = tomllib.loads(text, parse_float=_WrittenNumber)
        except (ValueError, RecursionError) as problem:
            raise UsageError(f"not valid TOML: {problem}") from None
        if os.path.basename(path) == "pyproject.toml" or "tool" in table:
            table = _table(_table(table.get("tool", {})).get("placelint", {}))
        return _Reader(root, rules, cache).config(table)


@contextmanager
def located(where: str) -> Iterator[None]:
    try:
        yield
    except UsageError as problem:
        raise UsageError(f"{where}: {problem}") from None


def check_rule_names(names: Collection[str], rules: Collection[str]) -> tuple[str, ...]:
    for name in names:
        if name != ALL_RULES and name not in rules:
            raise unknown_name("rule", name, [*rules, ALL_RULES])
    return tuple(names)


class _Reader(NamedTuple):
    root: str
    rules: Collection[str]
    cache: Cache

    def config(self, table: Mapping[str, object]) -> Config:
        overrides: tuple[Override, ...] = _get(table, "overrides", self.overrides, ())
        ignores: tuple[Override, ...] = _get(table, "per-file-ignores", self.ignores, ())
        return Config(
            self.layer(table, (*_LAYER_KEYS, *_PROJECT_KEYS)),
            _get(table, "profiles", self.profiles, ()),
            (*overrides, *ignores),
            _get(table, "src", self.folders, ()),
            _get(table, "entries", lambda value: tuple(map(read_entry, _strings(value))), ()),
            _get(table, "exclude", _patterns, None),
            _get(table, "extend-exclude", _patterns, ()),
            _get(table, "respect-gitignore", _boolean, True),
            _get(table, "force-exclude", _boolean, False),
            _get(table, "baseline", self.path, None),
            _get(table, "error-on-warning", _boolean, False),
            python=_get(table, "python", self.environment, None),
            error_on_blind_spot=_get(table, "error-on-blind-spot", _boolean, False),
        )

    def layer(self, table: Mapping[str, object], keys: Collection[str]) -> SettingsLayer:
        for key in table:
            if key not in keys:
                raise unknown_name("key", key, keys)
        return SettingsLayer(
            _get(table, "devices", _devices, None),
            _get(table, "tensorflow", lambda value: read_version(str(value)), None),
            _get(table, "args", _arguments, None),
            _get(table, "select", self.rule_names, None),
            _get(table, "extend-select", self.rule_names, ()),
            _get(table, "ignore", self.rule_names, ()),
            _get(table, "severity", self.severities, ()),
        )

    def profiles(self, value: object) -> tuple[tuple[str, SettingsLayer], ...]:
        def profile(value: object) -> SettingsLayer:
            return self.layer({"devices": value} if isinstance(value, str) else _table(value), _RUN_KEYS)

        return tuple((name, _get(_table(value), name, profile, SettingsLayer())) for name in _table(value))

    def overrides(self, value: object) -> tuple[Override, ...]:
        if not isinstance(value, list):
            raise UsageError("expected a list of tables, each written `[[overrides]]`")
        overrides = []
        for table in map(_table, value):
            layer = self.layer(table, (*_LAYER_KEYS, "include"))
            if "include" not in table:
                raise UsageError("each needs `include`, a list of path patterns")
            overrides.append((Patterns(self.root, _get(table, "include", _patterns, ()), self.cache), layer))
        return tuple(overrides)

    def ignores(self, value: object) -> tuple[Override, ...]:
        table = _table(value)
        return tuple(
            (
                Patterns(self.root, _patterns(pattern), self.cache),
                SettingsLayer(ignore=_get(table, pattern, self.rule_names, ())),
            )
            for pattern in table
        )

    def rule_names(self, value: object) -> tuple[str, ...]:
        return check_rule_names(_strings(value), self.rules)

    def severities(self, value: object) -> tuple[tuple[str, Severity], ...]:
        table = _table(value)
        return tuple((rule, _severity(table[rule])) for rule in check_rule_names(table, self.rules))

    def path(self, value: object) -> str:
        return os.path.realpath(os.path.join(self.root, _string(value).replace("\\", "/")))

    def environment(self, value: object) -> str:
        """Links are kept, since a virtual environment's interpreter is one that leads out of it."""
        return os.path.join(self.root, os.path.expanduser(_string(value).replace("\\", "/")))

    def folders(self, value: object) -> tuple[str, ...]:
        from glob import glob

        folders: list[str] = []
        for pattern in _strings(value):
            paths = map(self.path, [pattern, *sorted(glob(pattern, root_dir=self.root))])
            if not (found := list(filter(os.path.isdir, paths))):
                raise UsageError(f"there is no folder `{pattern}`")
            folders += found
        return tuple(dict.fromkeys(folders))


def _get(table: Mapping[str, object], key: str, read: Callable[[object], _Value], default: _Value) -> _Value:
    with located(f"`{key}`"):
        return read(table[key]) if key in table else default


def _table(value: object) -> dict[str, object]:
    if not isinstance(value, dict):
        raise UsageError(f"expected a table, not {value!r}")
    return value


def _string(value: object) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise UsageError(f"expected a string, not {value!r}")
    return value


def _strings(value: object) -> tuple[str, ...]:
    return tuple(map(_string, value if isinstance(value, list) else [value]))


def _boolean(value: object) -> bool:
    if not isinstance(value, bool):
        raise UsageError(f"expected true or false, not {value!r}")
    return value


def _patterns(value: object) -> tuple[str, ...]:
    return tuple(re.sub(r"^\./", "/", pattern.replace("\\", "/")) for pattern in _strings(value))


def _devices(value: object) -> str:
    return str(read_hardware(_string(value)))


def _arguments(value: object) -> tuple[str, ...]:
    return read_arguments(value if isinstance(value, str) else _strings(value))


def _severity(value: object) -> Severity:
    if value not in ("error", "warning"):
        raise unknown_name("severity", str(value), ("error", "warning"))
    return "error" if value == "error" else "warning"
