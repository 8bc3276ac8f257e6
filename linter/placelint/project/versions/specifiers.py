"""Which releases of TensorFlow a dependency allows."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple, TypeAlias
from urllib.parse import unquote

from packaging.markers import InvalidMarker, Marker, UndefinedComparison, UndefinedEnvironmentName
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from placelint.project.versions.allowed import DISTRIBUTIONS, MINORS, Allowed, narrowed, united
from placelint.releases import KERAS_3, Minor, minor_of

# Their versions are numbered as the TensorFlow that they need.
_COMPANIONS = ("tf-keras", "tf-keras-nightly", "tf-models-official", "tf-models-no-deps")
_KERAS = ("keras", "keras-nightly")
# An operator, a release, what follows its numbers, and conda's build string.
_CLAUSE = re.compile(
    r"(===?|~=|<=?|>=?|!=|\^|~|=)?\s*+v?(\d{1,4}(?:\.\d{1,4}){0,2})([\w.*+-]*+)"
    r"(?:[= ]\w*[a-z_*][\w*]*+|=\w++)?"
)
# As pip and conda write it: a channel, the name, extras, and the rest.
_REQUIREMENT = re.compile(r"(?:[\w/-]++::)?([A-Za-z][\w.-]*+)\s*+(?:\[[^\]]*+\])?\s*+(.*)", re.DOTALL)
_WHEEL = re.compile(r"([A-Za-z]\w*+)-(\d[\w.+]*+)-[^/\\]*\.whl\b")
_LINUX = {
    "sys_platform": "linux",
    "platform_system": "Linux",
    "os_name": "posix",
    "platform_machine": "x86_64",
}
_Probe: TypeAlias = tuple[Minor, str]


class Dependency(NamedTuple):
    """One package that a file asks for."""

    name: str
    versions: str  # In the syntax of pip, Poetry or conda.
    marker: str = ""  # The condition on the machine, if there is one.
    is_optional: bool = False  # It belongs to an extra or a group.


def dependency_from(text: str, *, is_optional: bool = False) -> Dependency | None:
    """Reads a requirement, or the path or address of a wheel."""
    text, _, marker = text.strip().partition(";")
    if wheel := _WHEEL.search(unquote(text)):
        return Dependency(wheel[1], "==" + wheel[2], marker.strip(), is_optional)
    found = _REQUIREMENT.fullmatch(text)
    return found and Dependency(found[1], found[2], marker.strip(), is_optional)


def is_tensorflow(dependency: Dependency) -> bool:
    return canonicalize_name(dependency.name) in DISTRIBUTIONS


def allowed_by(dependencies: Iterable[Dependency], *, is_implied: bool) -> Allowed:
    """What a file's dependencies on TensorFlow allow, or else what those on its companions imply.

    Those with a marker are alternatives, as are the optional ones. The result is empty if none says.
    """
    names = (*_COMPANIONS, *_KERAS) if is_implied else DISTRIBUTIONS
    relevant = [each for each in dependencies if canonicalize_name(each.name) in names]
    relevant = [each for each in relevant if _may_hold_on_linux(each.marker)] or relevant
    required = [each for each in relevant if not each.is_optional]
    optional = [_allowed(each) for each in relevant if each.is_optional]
    return narrowed(
        *(_allowed(each) for each in required if not each.marker),
        united(_allowed(each) for each in required if each.marker),
        united(optional) if all(optional) else {},  # An extra that takes any release says nothing.
    )


def _may_hold_on_linux(marker: str) -> bool:
    pythons = ({"python_version": f"3.{each}", "python_full_version": f"3.{each}.0"} for each in range(5, 20))
    try:
        return (
            not marker or "extra" in marker or any(Marker(marker).evaluate(_LINUX | each) for each in pythons)
        )
    except (InvalidMarker, UndefinedComparison, UndefinedEnvironmentName, RecursionError):
        return True


def _allowed(dependency: Dependency) -> Allowed:
    name = canonicalize_name(dependency.name)
    if name not in _KERAS:
        allowed = _matching(dependency.versions, MINORS)
        return allowed if name in DISTRIBUTIONS else dict.fromkeys(allowed, "")
    keras = _matching(dependency.versions, [(major, minor) for major in (1, 2, 3) for minor in range(40)])
    if any(each < (3, 0) for each in keras) and any(each >= (3, 0) for each in keras):
        return {}  # It goes with any TensorFlow.
    return {minor: "" for each in keras for minor in MINORS if _goes_with(each, minor)}


def _goes_with(keras: Minor, tensorflow: Minor) -> bool:
    """Keras 2.4 is a shell around `tf.keras`, and from 2.5 to 2.15 the two are released together."""
    if keras >= (3, 0):
        return tensorflow >= KERAS_3
    if keras >= (2, 5):
        return tensorflow == keras < KERAS_3
    if keras == (2, 4):
        return (2, 2) <= tensorflow <= (2, 4)
    return tensorflow <= ((2, 1) if keras == (2, 3) else (1, 15))


def _matching(versions: str, minors: Iterable[Minor]) -> Allowed:
    if versions.lstrip().startswith("@"):
        return {}  # An address that names no release.
    probes = [(each, f"{each[0]}.{each[1]}.{patch}") for each in minors for patch in (0, 99)]
    return united(_matching_all(_CLAUSE.findall(each), probes) for each in versions.split("|"))


def _matching_all(clauses: list[tuple[str, str, str]], probes: list[_Probe]) -> Allowed:
    if not clauses:
        return {}
    specifiers = SpecifierSet(",".join(_as_specifier(*clause) for clause in clauses))
    named = [(minor_of(release), release) for _, release, _ in clauses if "." in release]
    pinned = {
        minor_of(release): release
        for operator, release, _ in clauses
        if operator in ("", "=", "==", "===") and release.count(".") == 2
    }
    return {minor: pinned.get(minor, "") for minor, release in (*probes, *named) if release in specifiers}


def _as_specifier(operator: str, release: str, rest: str) -> str:
    """One clause in pip's syntax, from that or Poetry's or conda's. A pre-release counts as its release."""
    parts = release.split(".")
    if operator == "!=":
        return f"!={release}.*" if rest == ".*" else f"!={release}"
    if operator.startswith(("<", ">")):
        return operator + release
    fixed = {"^": parts[:1], "~": parts[:2], "~=": parts[:-1] or parts}.get(operator)
    return f"=={release}.*" if fixed is None else f">={release},=={'.'.join(fixed)}.*"
