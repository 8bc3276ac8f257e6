"""The classes that programs compare versions with: packaging's, distutils's and setuptools's."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from functools import partialmethod

from placelint.interpreter.modelling import Declined, Model, Unknown, Value, current
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.source import HOLE

_NUMBERS = re.compile(rf"v?(\d{{1,9}}(?:\.\d{{1,9}}){{0,5}})(\.{HOLE}|[\w.+-]{{0,40}})")
_LOOSE_PARTS = re.compile(r"\d+|[a-z]+")
_ANY_LATER = 10**10


class Version(Model):
    """`packaging.version.Version`, or `StrictVersion`. Its last number may be unknown."""

    def __init__(self, version: Value) -> None:
        found = _NUMBERS.fullmatch(version.strip()) if isinstance(version, str) else None
        if found is None:
            raise Declined("the version is not known")
        self._text = found[0]
        self._numbers = tuple(map(int, found[1].split(".")))
        self._last = Unknown("the last number of a version") if HOLE in self._text else None
        self.release = self.version = self._numbers if self._last is None else (*self._numbers, self._last)
        self.major, self.minor, self.micro = (*self.release, 0, 0)[:3]
        self.base_version = found[1] if self._last is None else self._text

    def __str__(self) -> str:
        return self._text

    def _key(self, last: int) -> Value:
        from packaging import version

        return version.Version(self._text.replace(HOLE, str(last)))

    def _compare(self, holds: Callable[[Value, Value], bool], other: Value) -> bool | Unknown:
        """Known if it is the same whatever the unknown number is."""
        try:
            other = type(self)(other) if isinstance(other, str) else other
            if not isinstance(other, Version):
                raise Declined("it is not compared with a version")
            current().spend(20)
            lasts = {0, _ANY_LATER, *self._numbers, *other._numbers}
            answers = {holds(self._key(mine), other._key(its)) for mine in lasts for its in lasts}
        except (Declined, ValueError, TypeError):
            answers = set()
        return answers.pop() if len(answers) == 1 else Unknown("a test of a version")

    __lt__ = partialmethod(_compare, operator.lt)
    __le__ = partialmethod(_compare, operator.le)
    __gt__ = partialmethod(_compare, operator.gt)
    __ge__ = partialmethod(_compare, operator.ge)
    __eq__ = partialmethod(_compare, operator.eq)  # type: ignore[assignment]
    __hash__ = Model.__hash__


class LooseVersion(Version):
    """`distutils.version.LooseVersion`: a list of numbers and words, so that "2.4" is below "2.4.0"."""

    def __init__(self, vstring: Value) -> None:
        super().__init__(vstring)
        self.vstring = self._text
        self.version = self._key(0) if self._last is None else list(self.release)  # type: ignore[assignment]

    def _key(self, last: int) -> Value:
        parts = _LOOSE_PARTS.findall(self._text.replace(HOLE, str(last)))
        return [int(part) if part.isdecimal() else part for part in parts]


def packaging_module(_library: PythonLibrary) -> LibraryModule:
    members = {"Version": Version, "parse": Version}
    return LibraryModule("packaging", {"version": LibraryModule("packaging.version", members)})


def distutils_module(_library: PythonLibrary) -> LibraryModule:
    members = {"LooseVersion": LooseVersion, "StrictVersion": Version}
    return LibraryModule("distutils", {"version": LibraryModule("distutils.version", members)})


def looseversion_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("looseversion", {"LooseVersion": LooseVersion})


def pkg_resources_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("pkg_resources", {"parse_version": Version})
