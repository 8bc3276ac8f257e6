"""One argument of an `argparse` parser, and the namespace that it fills."""

from __future__ import annotations

from placelint.interpreter.modelling import (
    ANY_KEYWORDS,
    NOTHING,
    Model,
    Setting,
    Unknown,
    Value,
    binary,
    builtin_contains,
    call,
    collect,
    current,
    find_attribute,
    set_attribute,
)
from placelint.libraries.stdlib.types import SimpleNamespace

SUPPRESS = "==SUPPRESS=="
REMAINDER = "..."
_TAKE_NO_VALUE = ("store_true", "store_false", "store_const", "append_const", "count", "help", "version")


class Arguments(SimpleNamespace):
    """`argparse.Namespace`."""

    def __contains__(self, name: Value) -> Value:
        return builtin_contains(vars(self), name)


class Action(Model):
    """`argparse.Action`: what to do with one argument's words. It is also the base of the user's own."""

    _kind = "store"

    def __init__(
        self, option_strings: Value, dest: Value, nargs: Value = None, *others: Value, **settings: Value
    ) -> None:
        settings |= zip(("const", "default", "type", "choices", "required"), others, strict=False)
        self.option_strings, self.dest, self.nargs = option_strings, dest, nargs
        unstated = Unknown(Setting("argument", dest)) if ANY_KEYWORDS in settings else None
        self.default = settings.get("default", unstated)
        self.const, self.type = settings.get("const", unstated), settings.get("type", unstated)
        self.required = settings.get("required", False)

    def __call__(self, _parser: Value, namespace: Value, values: Value, option_string: Value = None) -> None:
        kind = self._kind
        value = self.const if kind.endswith(("_const", "_true", "_false")) else values
        before = find_attribute(namespace, self.dest)
        before = None if before is NOTHING else before
        if kind == "count":
            value = binary("+", 0 if before is None else before, 1)
        elif kind in ("append", "append_const", "extend"):
            value = ([] if before is None else collect(before)) + (values if kind == "extend" else [value])
        elif kind == "negatable":
            value = not option_string.startswith("--no-")
        set_attribute(namespace, self.dest, value)


class BooleanOptionalAction(Action):
    """A flag that `--no-NAME` turns off."""

    _kind = "negatable"

    def __init__(self, option_strings: Value, dest: Value, **settings: Value) -> None:
        negations = ["--no-" + name[2:] for name in option_strings if name.startswith("--")]
        super().__init__([*option_strings, *negations], dest, 0, **settings)


def make_action(names: list[str], settings: dict[str, Value], prefixes: str = "-") -> Action:
    """What `add_argument` makes."""
    flags = [name for name in names if name.startswith(tuple(prefixes))]
    longest = next(
        (flag for flag in flags if flag[1:].startswith(tuple(prefixes))), flags[0] if flags else ""
    )
    dest = settings.pop("dest", None) or (longest.lstrip(prefixes).replace("-", "_") if flags else names[0])
    kind = settings.pop("action", None) or "store"
    if not flags and settings.get("nargs") not in ("?", "*", REMAINDER):
        settings["required"] = True
    if not isinstance(kind, str):
        action = call(kind, option_strings=flags, dest=dest, **settings)
        if isinstance(action, Action) and "dest" in vars(action):
            return action
        return Action(
            flags,
            dest,
            Unknown("how many words an action takes"),
            default=Unknown(Setting("argument", dest)),
            type=Unknown("an action"),
        )
    if kind in ("store_true", "store_false"):
        settings = {"default": kind == "store_false", **settings, "const": kind == "store_true"}
    if kind in _TAKE_NO_VALUE:
        settings["nargs"] = 0
    if kind in ("help", "version"):
        settings["default"] = SUPPRESS
    action = Action(flags, dest, **settings)
    action._kind = kind
    return action


def convert(action: Action, word: Value) -> Value:
    return word if action.type is None else call(action.type, word)


def value_of(action: Action, words: list[str]) -> Value:
    """What the action is called with, for the words that it took."""
    if action.nargs is not None and action.nargs != "?":
        return [convert(action, word) for word in words]
    if words or isinstance(action.const, str):
        return convert(action, words[0] if words else action.const)
    return action.const


def fill_in_default(action: Action, namespace: Value) -> None:
    """Settles an argument that the command line leaves out."""
    value = find_attribute(namespace, action.dest)
    if action.required is not False and action.required is not None:
        set_attribute(namespace, action.dest, Unknown(Setting("argument", action.dest)))
    elif value is None and not action.option_strings and action.nargs in ("*", REMAINDER):
        set_attribute(namespace, action.dest, [])
    elif isinstance(value, str) and not value and current().supplies_empty_inputs:
        set_attribute(namespace, action.dest, Unknown(Setting("argument", action.dest)))
    elif value is None or (isinstance(value, str) and not value and action.type in (None, str)):
        current().has_empty_inputs = True
    elif isinstance(value, str) and value is action.default:
        set_attribute(namespace, action.dest, convert(action, value))
