"""Code that runs among a notebook's variables, out of the analysis's sight."""

from __future__ import annotations

from collections.abc import Iterable

from placelint.interpreter.modelling import (
    NOTHING,
    PRIMITIVES,
    ProcessEnd,
    Unknown,
    Value,
    current,
    forget_settings,
    is_setting,
)
from placelint.libraries.ipython.state import notebook
from placelint.tensorflow.runtime.state import runtime

_CAUSE = "a variable that code out of sight may have set"
# Python's words, magics and commands that change more than the variables beside them.
_FAR_REACHING = frozenset(
    "import exec execfile globals get_ipython cd dotenv env load run set_env sed store writefile".split()  # noqa: SIM905
)


def forget(names: Iterable[str]) -> None:
    machine = current()
    for name in names:
        machine.store(machine.frame.module.variables, name, Unknown(_CAUSE))


def allow_for_any_code(what: str) -> None:
    """`what` names the code in a sentence."""
    variables = current().frame.module.variables
    _forget_settings([name for name in variables if not name.startswith("__")])
    runtime().python.environ.write(None, None)
    _presume_harmless(what)


def allow_for_code_with(names: Iterable[str], what: str) -> None:
    """For code of which only the names that it mentions are known."""
    module, names = current().frame.module, list(names)
    reaches_further = any(name in _FAR_REACHING or not _is_plain(module.get(name)) for name in names)
    _forget_settings([name for name in names if name in module.variables])
    if reaches_further:
        _presume_harmless(what)


def _is_plain(value: Value) -> bool:
    return value is NOTHING or type(value) in PRIMITIVES or isinstance(value, Unknown)


def _forget_settings(names: list[str]) -> None:
    variables = current().frame.module.variables
    for name in names:
        forget_settings(variables[name])
    forget(name for name in names if is_setting(variables[name]))


def _presume_harmless(what: str) -> None:
    """It could also replace any object, or change TensorFlow's state. Then nothing later is certain."""
    machine = current()
    notebook().has_unseen_code = True
    clause = f"{what} changes nothing that it depends on".replace("{", "{{").replace("}", "}}")
    if not machine.presume(machine.site(), clause):
        raise ProcessEnd
