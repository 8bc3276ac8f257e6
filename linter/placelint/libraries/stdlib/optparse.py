"""`optparse`. The real one splits the command line, and the actions are those of the model of `argparse`."""

from __future__ import annotations

import optparse
from functools import partial

from placelint.interpreter.modelling import (
    ANY_KEYWORDS,
    NOTHING,
    Model,
    Setting,
    Unknown,
    Value,
    call,
    collect,
    exit_program,
    forget_attributes,
    is_vague,
    more,
    pure,
    set_attribute,
)
from placelint.libraries.namespaces import LibraryModule, nothing
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.argparse import command_line
from placelint.libraries.stdlib.argparse_actions import (
    Action,
    Arguments,
    fill_in_default,
    make_action,
    value_of,
)
from placelint.libraries.stdlib.command_lines import Spelling, Split, split_as_optparse

_ACTIONS = ("store", "store_true", "store_false", "store_const", "append", "append_const", "count")


def _converter(kind: Value) -> Value:
    """Its `int` also reads octal, binary and hexadecimal."""
    name = kind.__name__ if isinstance(kind, type) else kind
    if name is None or (isinstance(name, str) and name in ("str", "string", "choice")):
        return None
    if isinstance(name, str) and name in ("int", "long", "float", "complex"):
        return pure(partial(optparse.Option("-x", type=name).check_value, "-x"))
    return Unknown("an option's type")


class Option(Model):
    """`optparse.Option`, which `make_option` also makes."""

    def __init__(self, *names: Value, **settings: Value) -> None:
        self._action: Action | None = None  # None if its names or destination are unknown.
        self._default = settings.get("default", NOTHING)
        flags, kind = [name for name in names if name], settings.get("action", "store")
        if ANY_KEYWORDS in settings or is_vague([flags, kind, settings.get("dest")]):
            return
        # Any other action, such as a callback, may take any words and set any value.
        self._is_plain = kind in _ACTIONS
        settings |= {"type": _converter(settings.get("type")), "action": kind if self._is_plain else "count"}
        if settings.get("nargs") == 1:
            del settings["nargs"]
        self._action = make_action(flags, settings)
        self.dest = self._action.dest


class OptionParser(Model):
    """`optparse.OptionParser`. Its groups are the parser itself."""

    def __init__(
        self, usage: Value = None, option_list: Value = None, *_others: Value, **settings: Value
    ) -> None:
        self.defaults: dict[str, Value] = {}
        self.allow_interspersed_args = True
        self._options: list[tuple[Option, Action]] = []
        self._is_open = "option_class" in settings  # It may have options that are not in sight.
        self.add_options(() if option_list is None else option_list)

    def _escape_(self) -> None:
        self._is_open = True

    def add_option(self, *names: Value, **settings: Value) -> Option:
        option = names[0] if names and isinstance(names[0], Option) else Option(*names, **settings)
        if option._action is None:
            self._is_open = True
            return option
        self._options.append((option, option._action))
        if option._default is not NOTHING:
            self.defaults[option.dest] = option._default
        elif option._is_plain:
            self.defaults.setdefault(option.dest, None)
        return option

    def add_options(self, option_list: Value) -> None:
        for option in collect(option_list):
            OptionParser.add_option(self, option)

    def add_option_group(self, *_arguments: Value, **_settings: Value) -> OptionParser:
        return self

    def set_default(self, dest: Value, value: Value) -> None:
        OptionParser.set_defaults(self, **{ANY_KEYWORDS if is_vague(dest) else dest: value})

    def set_defaults(self, /, **defaults: Value) -> None:
        if defaults.pop(ANY_KEYWORDS, NOTHING) is not NOTHING:
            self._is_open = True
            self.defaults |= {name: Unknown(Setting("argument", name)) for name in self.defaults}
        self.defaults |= defaults

    def enable_interspersed_args(self) -> None:
        self.allow_interspersed_args = True

    def disable_interspersed_args(self) -> None:
        self.allow_interspersed_args = False

    def _split(self, words: list[str] | None) -> Split | None:
        options = [Spelling(action.option_strings, action.nargs) for _, action in self._options]
        if words is None or (words and is_vague(options)):
            return None
        split = split_as_optparse(options, words, interspersed=bool(self.allow_interspersed_args))
        is_plain = split is not None and all(
            self._options[use.position][0]._is_plain for use in split.matches
        )
        return split if is_plain else None

    def _default_values(self) -> Arguments:
        values = Arguments()
        if self._is_open:
            forget_attributes(values)
        for name, default in self.defaults.items():
            set_attribute(values, name, default)
        for _, action in self._options:
            if action.dest in self.defaults:
                action.default = self.defaults[action.dest]
                fill_in_default(action, values)
        return values

    def parse_args(self, args: Value = None, values: Value = None) -> tuple[Value, list[Value]]:
        values = self._default_values() if values is None else values
        split = self._split(command_line(args))
        if split is None:
            for name in self.defaults:
                set_attribute(values, name, Unknown(Setting("argument", name)))
            forget_attributes(values)
            return values, [more()]
        for position, flag, words in split.matches:
            action = self._options[position][1]
            value = value_of(action, words)
            call(action, self, values, tuple(value) if len(words) > 1 else value, flag)
        return values, list(split.spare)

    def error(self, msg: Value = None) -> None:
        exit_program(2)

    print_help = print_usage = set_usage = set_description = nothing


def optparse_module(_library: PythonLibrary) -> LibraryModule:
    def group(parser: Value, *_arguments: Value, **_settings: Value) -> Value:
        return parser

    members = {"OptionParser": OptionParser, "OptionGroup": group, "Option": Option, "make_option": Option}
    return LibraryModule("optparse", members)
