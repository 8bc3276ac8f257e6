"""Reads the dependency fields of lock files, packaging files, requirements files and conda's files."""

from __future__ import annotations

import configparser
import json
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from placelint.project.versions.setup_script import requirements_in
from placelint.project.versions.specifiers import Dependency, dependency_from

_INCLUDE = re.compile(r"(?:-[rc]|--requirement|--constraint)[\s=]*+(.+)")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_LINE_OPTIONS = re.compile(r"\s--\w.*")


class Include(NamedTuple):
    """Another requirements file, by its path from this one's folder."""

    path: str


class Malformed(Exception):
    """The message says what is wrong with the file."""


_Items: TypeAlias = Iterator[Dependency | Include | None]


def declared_in(name: str, text: str) -> list[Dependency | Include]:
    """Any file whose name tells nothing else is a requirements file. Raises Malformed."""
    kind, read = (
        ("YAML", _conda) if name.lower().endswith((".yml", ".yaml")) else _READERS.get(name, ("", _pip))
    )
    try:
        return [item for item in read(text) if item is not None]
    except (ValueError, SyntaxError, configparser.Error, RecursionError, MemoryError) as problem:
        reason = " ".join(str(problem).split())[:200] or "it is nested too deeply"
        raise Malformed(f"it is not valid {kind} ({reason})") from None


def _at(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _pairs(value: object) -> list[tuple[str, object]]:
    return list(value.items()) if isinstance(value, dict) else []


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _lines(lines: Iterable[object], *, is_optional: bool = False) -> _Items:
    for line in lines:
        text = _COMMENT.sub("", line).strip() if isinstance(line, str) else ""
        if include := _INCLUDE.fullmatch(text):
            yield Include(include[1].strip("'\"").removeprefix("file:"))
        else:
            yield dependency_from(_LINE_OPTIONS.sub("", text), is_optional=is_optional)


def _pip(text: str) -> _Items:
    return _lines(text.replace("\\\n", " ").splitlines())


def _table(table: object, *, is_optional: bool = False) -> _Items:
    """Poetry's, Pipenv's and pixi's form: each name with a version, a table, or a list of tables."""
    for name, value in _pairs(table):
        choices = _listed(value)
        for each in choices:
            marker = str(_at(each, "markers") or "")
            optional = is_optional or len(choices) > 1 or _at(each, "optional") is True
            version = each if isinstance(each, str) else _at(each, "version")
            wheel = _at(each, "url") or _at(each, "file") or _at(each, "path")
            if isinstance(version, str):
                yield Dependency(name, version, marker, optional)
            elif isinstance(wheel, str):
                yield dependency_from(f"{name} @ {wheel};{marker}", is_optional=optional)


def _pyproject(text: str) -> _Items:
    file = tomllib.loads(text)
    tools = _at(file, "tool")
    yield from _lines(_listed(_at(file, "project", "dependencies")))
    yield from _lines(_listed(_at(tools, "flit", "metadata", "requires")))
    yield from _lines(_listed(_at(tools, "uv", "constraint-dependencies")))
    yield from _table(_at(tools, "poetry", "dependencies"))
    yield from _table(_at(tools, "pixi", "dependencies"))
    yield from _table(_at(tools, "pixi", "pypi-dependencies"))
    for path in _listed(_at(tools, "setuptools", "dynamic", "dependencies", "file")):
        yield Include(str(path))
    extras, groups = _at(file, "project", "optional-dependencies"), _at(file, "dependency-groups")
    for _, lines in (*_pairs(extras), *_pairs(groups), *_pairs(_at(tools, "pdm", "dev-dependencies"))):
        yield from _lines(_listed(lines), is_optional=True)
    yield from _table(_at(tools, "poetry", "dev-dependencies"), is_optional=True)
    for _, group in _pairs(_at(tools, "poetry", "group")):
        yield from _table(_at(group, "dependencies"), is_optional=True)


def _setup_py(text: str) -> _Items:
    for requirement, is_optional in requirements_in(text):
        if requirement.endswith((".txt", ".in")):
            yield Include(requirement)
            continue
        # A script often picks one of several by a condition of its own, so they are alternatives.
        for item in _lines(requirement.splitlines(), is_optional=is_optional):
            if isinstance(item, Dependency):
                yield item._replace(marker=item.marker or "python_version >= '3'")


def _setup_cfg(text: str) -> _Items:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(text, "setup.cfg")
    required = parser.get("options", "install_requires", fallback="").strip()
    if required.startswith("file:"):
        yield from (Include(path.strip()) for path in required.removeprefix("file:").split(","))
    else:
        yield from _lines(required.splitlines())
    for section in {"options.extras_require"} & set(parser.sections()):
        for _, lines in parser.items(section):
            yield from _lines(lines.splitlines(), is_optional=True)


def _conda(text: str) -> _Items:
    import yaml

    try:
        file = yaml.load(text, yaml.BaseLoader)  # It makes only strings, lists and tables.
    except yaml.YAMLError as problem:
        raise ValueError(str(problem).replace('in "<unicode string>", ', "")) from None
    for item in _listed(_at(file, "dependencies")):
        yield from _lines(_listed(_at(item, "pip")) or [item])


def _pipfile(text: str) -> _Items:
    file = tomllib.loads(text)
    yield from _table(_at(file, "packages"))
    yield from _table(_at(file, "dev-packages"), is_optional=True)


def _pipfile_lock(text: str) -> _Items:
    file = json.loads(text)
    yield from _table(_at(file, "default"))
    yield from _table(_at(file, "develop"), is_optional=True)


def _toml_lock(text: str) -> _Items:
    """A lock may hold a release for each platform or Python."""
    file = tomllib.loads(text)
    for package in _listed(_at(file, "package") or _at(file, "packages")):
        name, version = _at(package, "name"), _at(package, "version")
        markers = _listed(
            _at(package, "resolution-markers") or _at(package, "markers") or _at(package, "marker")
        )
        marker = " or ".join(f"({each})" for each in markers if isinstance(each, str))
        if isinstance(name, str) and isinstance(version, str):
            yield Dependency(name, f"=={version}", marker, is_optional=True)


_READERS: dict[str, tuple[str, Callable[[str], _Items]]] = {
    **dict.fromkeys(("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"), ("TOML", _toml_lock)),
    "Pipfile.lock": ("JSON", _pipfile_lock),
    "Pipfile": ("TOML", _pipfile),
    "pyproject.toml": ("TOML", _pyproject),
    "setup.py": ("Python 3", _setup_py),
    "setup.cfg": ("INI", _setup_cfg),
}
