"""`argparse`. The command line is taken to be valid, so whatever it must supply and does not is unknown."""

from __future__ import annotations

import re
from itertools import takewhile

from placelint.interpreter.modelling import (
    ANY_KEYWORDS,
    NOTHING,
    Model,
    Unknown,
    Value,
    call,
    collect,
    current,
    exit_program,
    find_attribute,
    forget_attributes,
    holds,
    is_vague,
    more,
    set_attribute,
)
from placelint.libraries.namespaces import LibraryModule, nothing
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib import argparse_actions
from placelint.libraries.stdlib.argparse_actions import REMAINDER, SUPPRESS, Action, Arguments

_FLAG = re.compile(r"-[^\d.\s]\S*$|--[^\s=]+=")


class Subparsers(Model):
    def __init__(self, dest: Value) -> None:
        self.dest = dest
        self.choices: dict[Value, ArgumentParser] = {}

    def add_parser(self, name: Value, aliases: Value = (), **settings: Value) -> ArgumentParser:
        parser = ArgumentParser(**settings)
        self.choices.update(dict.fromkeys([name, *collect(aliases)], parser))
        return parser

    def _choose(self, words: list[str] | None) -> Value:
        """The command that is given, or else each in turn on different paths."""
        if words and words[0] in self.choices:
            return words[0]
        names = list(self.choices)
        while len(names) > 1 and not holds(Unknown("the subcommand")):
            del names[0]
        return names[0]


class ArgumentParser(Model):
    def __init__(self, *_description: Value, **settings: Value) -> None:
        self._actions: list[Action] = []
        self._defaults: dict[str, Value] = {}
        self._commands: Subparsers | None = None
        self._is_open = False  # It may have arguments that are not in sight.
        self._reads_files = settings.get("fromfile_prefix_chars") is not None
        self._argument_default = settings.get("argument_default")
        for parent in collect(settings.get("parents", ())):
            if isinstance(parent, ArgumentParser):
                self._actions += parent._actions[: 10_000 - len(self._actions)]
                self._defaults |= parent._defaults
            self._is_open |= not isinstance(parent, ArgumentParser) or parent._is_open

    def _escape_(self) -> None:
        self._is_open = True

    def add_argument(self, *names: Value, **settings: Value) -> Value:
        names = names or (settings.get("dest"),)
        if not all(isinstance(name, str) for name in names) or is_vague([names, settings.get("dest")]):
            self._is_open = True
            return Unknown("argparse.Action")
        if self._argument_default is not None:
            settings.setdefault("default", self._argument_default)
        is_stated = "default" in settings
        action = argparse_actions.make_action(list(names), settings)
        if not is_stated and action.dest in self._defaults:
            action.default = self._defaults[action.dest]
        # With `conflict_handler="resolve"` the later one wins, and otherwise there is no later one.
        replaced = action.option_strings or None
        self._actions = [other for other in self._actions if other.option_strings != replaced] + [action]
        current().spend(len(self._actions) // 50)
        return action

    def add_argument_group(self, *_arguments: Value, **_settings: Value) -> ArgumentParser:
        return self

    add_mutually_exclusive_group = add_argument_group

    def add_subparsers(self, dest: Value = None, **_settings: Value) -> Subparsers:
        self._commands = Subparsers(dest)
        return self._commands

    def set_defaults(self, **defaults: Value) -> None:
        if defaults.pop(ANY_KEYWORDS, NOTHING) is not NOTHING:
            self._is_open = True
            defaults = {
                action.dest: Unknown(f"the argument {action.dest}") for action in self._actions
            } | defaults
        self._defaults |= defaults
        for action in self._actions:
            action.default = defaults.get(action.dest, action.default)

    def get_default(self, dest: Value) -> Value:
        stated = (action.default for action in self._actions if action.dest == dest)
        return next(stated, self._defaults.get(dest))

    def parse_args(self, args: Value = None, namespace: Value = None) -> Value:
        return ArgumentParser.parse_known_args(self, args, namespace)[0]

    def parse_known_args(self, args: Value = None, namespace: Value = None) -> tuple[Value, list[Value]]:
        if args is None:
            words = collect(find_attribute(current().importer.load("sys"), "argv"))
            words = words if is_vague(words[:1]) else words[1:]
        else:
            words = collect(args)
        namespace = Arguments() if namespace is None else namespace
        is_known = all(isinstance(word, str) for word in words) and not is_vague(words)
        if is_known and self._reads_files:
            is_known = not any(word.startswith("@") for word in words)
        return namespace, self._parse(words if is_known else None, namespace)

    parse_intermixed_args, parse_known_intermixed_args = parse_args, parse_known_args
    print_help = print_usage = register = nothing

    def error(self, message: Value = None) -> None:
        exit_program(2)

    def exit(self, status: Value = 0, message: Value = None) -> None:
        exit_program(status)

    def _parse(self, words: list[str] | None, namespace: Value) -> list[Value]:
        """Fills the namespace and returns the words that are left over. None stands for unknown words."""
        current().spend(len(self._actions))
        if self._is_open and isinstance(namespace, Arguments) and not vars(namespace):
            forget_attributes(namespace)
        for name, default in [*((a.dest, a.default) for a in self._actions), *self._defaults.items()]:
            is_unset = name not in getattr(namespace, "__dict__", ())
            if is_unset and not (isinstance(default, str) and default == SUPPRESS):
                set_attribute(namespace, name, default)
        given: list[Action] = []
        spare: list[Value] = [more()]
        rest = None
        if words is not None:
            spare, rest = self._consume(words, namespace, given)
        for action in self._actions:
            if words is None:
                set_attribute(namespace, action.dest, Unknown(f"the argument {action.dest}"))
            elif all(action.dest != other.dest for other in given):
                argparse_actions.fill_in_default(action, namespace)
        if self._commands is not None and self._commands.choices:
            name, inner = self._commands._choose(rest), Arguments()
            if isinstance(self._commands.dest, str):
                set_attribute(namespace, self._commands.dest, name)
            spare += self._commands.choices[name]._parse(None if rest is None else rest[1:], inner)
            for key, value in vars(inner).items():
                set_attribute(namespace, key, value)
        return spare

    def _consume(
        self, words: list[str], namespace: Value, given: list[Action]
    ) -> tuple[list[str], list[str]]:
        """Returns the words that nothing takes, and those of a subcommand."""
        positionals = [action for action in self._actions if not action.option_strings]
        spare: list[str] = []
        while words:
            current().spend(1 + len(words) // 8)
            flag, equals, attached = words[0].partition("=")
            is_flag = _FLAG.match(words[0]) is not None
            if is_flag and self._find(flag) is None and (short := self._find(flag[:2])) and short.nargs != 0:
                flag, equals, attached = flag[:2], "=", words[0][2:]
            action = self._find(flag) if is_flag else positionals.pop(0) if positionals else None
            if action is None and not is_flag and self._commands is not None:
                break
            if action is None:
                spare, words = [*spare, words[0]], words[1:]
                continue
            words = words[is_flag:]
            ahead = list(takewhile(lambda word: action.nargs == REMAINDER or not _FLAG.match(word), words))  # noqa: B023
            value, used = argparse_actions.take(action, [attached] if is_flag and equals else ahead)
            words = words if is_flag and equals else words[used:]
            call(action, self, namespace, value, flag if is_flag else None)
            given.append(action)
        return spare, words

    def _find(self, flag: str) -> Action | None:
        exact = [action for action in self._actions if flag in action.option_strings]
        longer = [a for a in self._actions if any(name.startswith(flag) for name in a.option_strings)]
        return (
            exact[-1]
            if exact
            else longer[0]
            if len(longer) == 1 and flag.startswith("--") and flag[2:]
            else None
        )


class ArgumentTypeError(Exception):
    pass


def argparse_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule(
        "argparse",
        {
            "OPTIONAL": "?",
            "ZERO_OR_MORE": "*",
            "ONE_OR_MORE": "+",
            "REMAINDER": REMAINDER,
            "SUPPRESS": SUPPRESS,
            "Action": Action,
            "ArgumentParser": ArgumentParser,
            "ArgumentTypeError": ArgumentTypeError,
            "BooleanOptionalAction": argparse_actions.BooleanOptionalAction,
            "Namespace": Arguments,
        },
    )
