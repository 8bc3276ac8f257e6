"""`argparse`. The command line is taken to be valid, so whatever it must supply and does not is unknown."""

from __future__ import annotations

from placelint.interpreter.modelling import (
    ANY_KEYWORDS,
    MORE,
    NOTHING,
    Declined,
    Model,
    Setting,
    Unknown,
    Value,
    call,
    collect,
    current,
    exit_program,
    find_attribute,
    forget_attributes,
    get_item,
    holds,
    is_vague,
    metered,
    more,
    set_attribute,
)
from placelint.libraries.namespaces import LibraryModule, nothing
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib import argparse_actions
from placelint.libraries.stdlib.argparse_actions import REMAINDER, SUPPRESS, Action, Arguments
from placelint.libraries.stdlib.command_lines import Spelling, Split, known_words, split_as_argparse
from placelint.source import HOLE

_MOST_NESTED_FILES = 8
_COMMAND = Spelling((), "A...")  # `argparse.PARSER`: a subcommand's name, and all that follows it.


def command_line(args: Value) -> list[str] | None:
    """The words that `parse_args(args)` reads, or None if they are unknown."""
    if args is not None:
        return known_words(collect(args))
    words = collect(find_attribute(current().importer.load("sys"), "argv"))
    return known_words(words if words and words[0] is MORE else words[1:])


class Subparsers(Model):
    """What `add_subparsers` returns: a parser for each subcommand."""

    def __init__(self, dest: Value, parser_class: Value) -> None:
        self.dest, self._parser_class = dest, parser_class
        self.choices: dict[Value, ArgumentParser] = {}

    def add_parser(self, name: Value, aliases: Value = (), **settings: Value) -> ArgumentParser:
        settings.pop("help", None)
        parser = call(self._parser_class, **{"prog": HOLE, **settings})
        if not isinstance(parser, ArgumentParser):
            raise Declined("the subcommand's parser is unknown")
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
    """`argparse.ArgumentParser`. Its groups are the parser itself."""

    def __init__(self, *_description: Value, **settings: Value) -> None:
        self._actions: list[Action] = []
        self._defaults: dict[str, Value] = {}
        self._commands: Subparsers | None = None
        self._is_open = False  # It may have arguments that are not in sight.
        self._file_prefixes = settings.get("fromfile_prefix_chars")
        self._abbreviates = settings.get("allow_abbrev", True)
        self._prefixes = settings.get("prefix_chars", "-")
        if not isinstance(self._prefixes, str) or not self._prefixes or is_vague(self._prefixes):
            raise Declined("the characters that start a flag are unknown")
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
            return Unknown("an argument with an unknown name")
        if self._argument_default is not None:
            settings.setdefault("default", self._argument_default)
        is_stated = "default" in settings
        action = argparse_actions.make_action(list(names), settings, self._prefixes)
        if not is_stated and action.dest in self._defaults:
            action.default = self._defaults[action.dest]
        # With `conflict_handler="resolve"` the later one wins, and otherwise there is no later one.
        replaced = action.option_strings or None
        self._actions = [other for other in self._actions if other.option_strings != replaced] + [action]
        current().spend(len(self._actions) // 50)
        return action

    def add_argument_group(self, *_arguments: Value, **settings: Value) -> ArgumentParser:
        if settings.keys() & {"argument_default", "prefix_chars"}:
            raise Declined("a group with settings of its own")
        return self

    add_mutually_exclusive_group = add_argument_group

    def add_subparsers(
        self, dest: Value = None, parser_class: Value = None, **_settings: Value
    ) -> Subparsers:
        self._commands = Subparsers(dest, type(self) if parser_class is None else parser_class)
        return self._commands

    def set_defaults(self, **defaults: Value) -> None:
        if defaults.pop(ANY_KEYWORDS, NOTHING) is not NOTHING:
            self._is_open = True
            defaults = {
                action.dest: Unknown(Setting("argument", action.dest)) for action in self._actions
            } | defaults
        self._defaults |= defaults
        for action in self._actions:
            action.default = defaults.get(action.dest, action.default)

    def get_default(self, dest: Value) -> Value:
        stated = (action.default for action in self._actions if action.dest == dest)
        return next(stated, self._defaults.get(dest))

    def parse_args(self, args: Value = None, namespace: Value = None) -> Value:
        return get_item(call(self.parse_known_args, args, namespace), 0)

    def parse_known_args(self, args: Value = None, namespace: Value = None) -> tuple[Value, list[Value]]:
        return self._read(args, namespace, intermixed=False)

    def parse_intermixed_args(self, args: Value = None, namespace: Value = None) -> Value:
        return self._read(args, namespace, intermixed=True)[0]

    def parse_known_intermixed_args(
        self, args: Value = None, namespace: Value = None
    ) -> tuple[Value, list[Value]]:
        return self._read(args, namespace, intermixed=True)

    print_help = print_usage = register = nothing

    def error(self, message: Value = None) -> None:
        exit_program(2)

    def exit(self, status: Value = 0, message: Value = None) -> None:
        exit_program(status)

    def _read(self, args: Value, namespace: Value, *, intermixed: bool) -> tuple[Value, list[Value]]:
        namespace = Arguments() if namespace is None else namespace
        return namespace, self._parse(self._with_files(command_line(args)), namespace, intermixed=intermixed)

    def convert_arg_line_to_args(self, arg_line: Value) -> Value:
        return [arg_line]

    def _with_files(self, words: list[str] | None, depth: int = 0) -> list[str] | None:
        """Puts the words of each `@file` in its place."""
        if words is None or self._file_prefixes is None:
            return words
        if not isinstance(self._file_prefixes, str) or depth > _MOST_NESTED_FILES:
            return None
        expanded = []
        for word in words:
            if not word or word[0] not in self._file_prefixes:
                expanded.append(word)
                continue
            text = current().files.text(word[1:])
            if text is None:
                return None
            lines = (
                collect(call(self.convert_arg_line_to_args, line)) for line in metered(text.splitlines())
            )
            inner = self._with_files(known_words([each for line in lines for each in line]), depth + 1)
            if inner is None:
                return None
            expanded += inner
        return expanded

    def _split(self, words: list[str] | None, *, intermixed: bool) -> Split | None:
        """Which words go to which argument, or None if that is unknown."""
        if words == []:
            return Split([], [])
        if words is None:
            return None
        arguments = [Spelling(action.option_strings, action.nargs) for action in self._actions]
        if is_vague(arguments):
            return None
        arguments += [] if self._commands is None else [_COMMAND]
        # What looks like an abbreviation may be the full name of an argument that is not in sight.
        is_settled = isinstance(self._abbreviates, bool) and not self._is_open
        first, *others = (
            split_as_argparse(
                arguments, words, prefixes=self._prefixes, abbreviates=way, intermixed=intermixed
            )
            for way in ([self._abbreviates] if is_settled else [True, False])
        )
        return first if all(other == first for other in others) else None

    def _parse(self, words: list[str] | None, namespace: Value, *, intermixed: bool = False) -> list[Value]:
        """Fills the namespace and returns the words that are left over. None stands for unknown words."""
        current().spend(len(self._actions))
        if self._is_open and isinstance(namespace, Arguments) and not vars(namespace):
            forget_attributes(namespace)
        for name, default in [*((a.dest, a.default) for a in self._actions), *self._defaults.items()]:
            is_unset = name not in getattr(namespace, "__dict__", ())
            if is_unset and not (isinstance(default, str) and default == SUPPRESS):
                set_attribute(namespace, name, default)
        split, actions = self._split(words, intermixed=intermixed), list(self._actions)
        if split is None:
            for action in actions:
                set_attribute(namespace, action.dest, Unknown(Setting("argument", action.dest)))
            return [more(), *self._parse_command(None, namespace)]
        given, command = set(), []
        for position, flag, taken in split.matches:
            if position == len(actions):
                command = taken
                continue
            action = actions[position]
            call(action, self, namespace, argparse_actions.value_of(action, taken), flag)
            given.add(action.dest)
        for action in actions:
            if action.dest not in given:
                argparse_actions.fill_in_default(action, namespace)
        return [*split.spare, *self._parse_command(command, namespace)]

    def _parse_command(self, words: list[str] | None, namespace: Value) -> list[Value]:
        if self._commands is None or not self._commands.choices:
            return []
        name, inner = self._commands._choose(words), Arguments()
        if isinstance(self._commands.dest, str):
            set_attribute(namespace, self._commands.dest, name)
        spare = self._commands.choices[name]._parse(None if words is None else words[1:], inner)
        for key, value in vars(inner).items():
            set_attribute(namespace, key, value)
        return spare


class ArgumentTypeError(Exception):
    """What an argument's `type` raises to refuse a word."""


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
