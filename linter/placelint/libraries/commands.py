"""Commands, groups and their parameters, as click has them. typer builds the same from signatures."""

from __future__ import annotations

from dataclasses import dataclass, field

from placelint.interpreter.modelling import (
    NOTHING,
    Imported,
    Model,
    Setting,
    Unknown,
    Value,
    apply,
    call,
    current,
    exit_program,
    find_attribute,
    get_attribute,
    holds,
    is_user_class,
    is_vague,
    set_attribute,
    to_text,
)
from placelint.libraries.stdlib.argparse import command_line
from placelint.libraries.stdlib.command_lines import Spelling, split_as_optparse

_TRUE = ("1", "true", "t", "yes", "y", "on")


@dataclass
class CommandParameter:
    """An option, or with no flags an argument. `settings` are click's keywords."""

    name: str
    flags: list[str]
    settings: dict[str, Value]
    negations: list[str] = field(default_factory=list)

    @property
    def is_switch(self) -> bool:
        switches = self.settings.get("is_flag") is True or self.settings.get("count") is True
        return switches or bool(self.negations) or "flag_value" in self.settings

    def value(self, uses: list[tuple[str | None, list[str]]], context: Context) -> Value:
        """`uses` are the flags and words that the command line has for it."""
        settings, default = self.settings, self.settings.get("default")
        if settings.get("cls") is not None:  # Its own class may work the value out in any way.
            return Unknown(Setting("argument", self.name))
        if settings.get("count") is True:
            return len(uses)
        if not uses:
            return self._default(context)
        if self.is_switch:
            is_pair = bool(self.negations)
            return uses[-1][0] in self.flags if is_pair else settings.get("flag_value", default is not True)
        is_single = settings.get("nargs", 1) == 1
        values = [self._read(words[0]) if is_single else tuple(map(self._read, words)) for _, words in uses]
        return tuple(values) if settings.get("multiple") is True else values[-1]

    def _from_outside(self, context: Context) -> Value:
        """What the environment or the context's `default_map` has for it, or None."""
        variables, prefix = self.settings.get("envvar"), context.auto_envvar_prefix
        names = list(variables) if isinstance(variables, list | tuple) else [variables]
        if prefix is not None and self.flags:
            names.append(f"{to_text(prefix)}_{self.name}".upper())
        for name in names:
            if name is not None:
                given = call(find_attribute(current().importer.load("os"), "getenv"), name)
                if given is not None:
                    return given
        return context.lookup_default(self.name)

    def _default(self, context: Context) -> Value:
        settings, default = self.settings, self.settings.get("default")
        is_repeated = settings.get("multiple") is True or settings.get("nargs") == -1
        is_required = settings.get("required", not self.flags and default is None and not is_repeated)
        given = self._from_outside(context)
        if (is_required is not False and given is None) or settings.get("prompt"):
            return Unknown(Setting("argument", self.name))
        default = default if given is None else given
        if callable(default) and not isinstance(default, Unknown):
            default = call(default)
        if "flag_value" in settings:
            return settings["flag_value"] if default is True else default
        if default is None:
            return () if is_repeated else False if self.is_switch else None
        return self._read(default) if isinstance(default, str) else default

    def _read(self, word: str) -> Value:
        default = self.settings.get("default")
        kind = self.settings.get("type")
        if kind is None:
            kind = type(default) if type(default) in (bool, int, float) else str
        if kind is bool and not is_vague(word):
            return word.lower() in _TRUE
        if is_user_class(type(kind)) and "convert" in vars(type(kind)):
            return call(
                get_attribute(kind, "convert"), word, Unknown(Imported("click.Parameter")), running_context()
            )
        return call(kind, word) if callable(kind) else Unknown(Setting("argument", self.name))


class Context(Model):
    """`click.Context`: a running command's parameters, and the object that it shares with those below."""

    def __init__(self, parent: Context | None, obj: Value = None) -> None:
        self.parent = parent
        self.obj: Value = obj if parent is None else parent.obj
        self.params: dict[str, Value] = {}
        self.invoked_subcommand: Value = None
        self.resilient_parsing = False
        self.default_map: Value = None
        self.auto_envvar_prefix: Value = None

    def lookup_default(self, name: Value) -> Value:
        return None if self.default_map is None else call(get_attribute(self.default_map, "get"), name)

    def child_(self, name: Value) -> Context:
        """The context of a subcommand, which has its own part of the defaults and of the environment."""
        child = Context(self)
        child.default_map = self.lookup_default(name)
        if self.auto_envvar_prefix is not None:
            child.auto_envvar_prefix = f"{to_text(self.auto_envvar_prefix)}_{to_text(name)}".replace("-", "_")
        return child

    def adopt_(self, settings: Value) -> None:
        """Takes those of a command's `context_settings` that it does not have yet."""
        for name in ("obj", "default_map", "auto_envvar_prefix"):
            if settings is not None and getattr(self, name) is None:
                setattr(self, name, call(get_attribute(settings, "get"), name))

    def ensure_object(self, kind: Value) -> Value:
        if self.obj is None:
            set_attribute(self, "obj", call(kind))
        return self.obj

    def invoke(self, command: Value, /, *arguments: Value, **keywords: Value) -> Value:
        if not isinstance(command, Command):
            return apply(command, arguments, keywords)
        context = self.child_(command.name)
        defaults = {each.name: each.value([], context) for each in command.parameters_}
        return command.call_back_(context, {**defaults, **keywords})

    def forward(self, command: Value, /, **keywords: Value) -> Value:
        return self.invoke(command, **{**self.params, **keywords})

    def exit(self, code: Value = 0) -> None:
        exit_program(code)

    def fail(self, message: Value = None) -> None:
        exit_program(2)

    abort = fail


def running_context() -> Value:
    return current().importer.load("click").variables.get("its context") or Unknown(Imported("click.Context"))


class Command(Model):
    """`click.Command`, or with commands of its own `click.Group`. Calling it runs it and exits."""

    def __init__(
        self, name: Value = None, commands: Value = None, callback: Value = None, **settings: Value
    ) -> None:
        self.name, self.callback = name, callback
        self.parameters_: list[CommandParameter] = []
        self.commands: dict[Value, Value] = dict(commands) if isinstance(commands, dict) else {}
        self.hides_values_ = False  # Its class is not click's own, and may change what it parses.
        self._context_settings = settings.get("context_settings")
        self._chains = settings.get("chain") is True
        self._runs_alone = settings.get("invoke_without_command") is True
        for command in commands if isinstance(commands, list | tuple) else ():
            self.add_command(command)

    def add_command(self, cmd: Value, name: Value = None) -> None:
        self.commands[name or find_attribute(cmd, "name")] = cmd

    def main(self, args: Value = None, prog_name: Value = None, **settings: Value) -> Value:
        context = Context(None)
        context.adopt_(settings)
        result, _ = self._run(command_line(args), context)
        return exit_program() if holds(settings.get("standalone_mode", True)) else result

    def __call__(self, *arguments: Value, **settings: Value) -> Value:
        return self.main(*arguments, **settings)

    def call_back_(self, context: Context, values: dict[str, Value]) -> Value:
        context.params = values
        current().importer.load("click").variables["its context"] = context
        return None if self.callback is None else apply(self.callback, (), values)

    def _run(
        self, words: list[str] | None, context: Context, *, is_chained: bool = False
    ) -> tuple[Value, list[str] | None]:
        """The result, and the words that are left for the next command of a chain."""
        context.adopt_(self._context_settings)
        values, rest = self._parse(words, context, stops_early=is_chained or bool(self.commands))
        if self.hides_values_:
            values = {name: Unknown(Setting("argument", name)) for name in values}
        if not self.commands:
            return self.call_back_(context, values), rest
        names = [*self.commands, *[None] * self._runs_alone]
        if rest and rest[0] not in names:
            # A command may have been added out of sight, and click before 7 kept underscores.
            rest = [rest[0].replace("_", "-"), *rest[1:]] if rest[0].replace("_", "-") in names else None
        name = rest.pop(0) if rest else names[current().choose_command(len(names))]
        context.invoked_subcommand = name
        result = self.call_back_(context, values)
        while (command := self.commands.get(name, NOTHING)) is not NOTHING:
            if not isinstance(command, Command):
                return call(command), None
            result, rest = command._run(rest, context.child_(name), is_chained=self._chains)
            name = rest.pop(0) if rest and self._chains else NOTHING
        return result, rest

    def _parse(
        self, words: list[str] | None, context: Context, *, stops_early: bool
    ) -> tuple[dict[str, Value], list[str] | None]:
        options = [each for each in self.parameters_ if each.flags]
        syntax = [
            Spelling([*each.flags, *each.negations], 0 if each.is_switch else each.settings.get("nargs", 1))
            for each in options
        ]
        split = None if words is None else split_as_optparse(syntax, words, interspersed=not stops_early)
        if split is None:
            return {each.name: Unknown(Setting("argument", each.name)) for each in self._exposed()}, None
        given = []
        rest, positional = list(split.spare), [each for each in self.parameters_ if not each.flags]
        for each in self.parameters_:
            uses = [(flag, taken) for at, flag, taken in split.matches if options[at] is each]
            if not each.flags:
                positional.pop(0)
                count = each.settings.get("nargs", 1)
                count = (
                    count if isinstance(count, int) and count >= 0 else max(len(rest) - len(positional), 0)
                )
                uses, rest = [(None, rest[:count])] if rest[:count] else [], rest[count:]
            given.append((each, uses))
        values = context.params
        # Callbacks may set later defaults. Eager parameters come first, and then those that were given.
        given.sort(key=lambda pair: (pair[0].settings.get("is_eager") is not True, not pair[1]))
        for each, uses in given:
            if uses or values.get(each.name) is None:  # Several switches may set one name.
                values[each.name] = each.value(uses, context)
            if (callback := each.settings.get("callback")) is not None:
                values[each.name] = call(
                    callback, context, Unknown(Imported("click.Parameter")), values[each.name]
                )
        return {each.name: values[each.name] for each in self._exposed()}, rest

    def _exposed(self) -> list[CommandParameter]:
        return [each for each in self.parameters_ if each.settings.get("expose_value") is not False]


def declared(declarations: list[str], settings: dict[str, Value]) -> CommandParameter:
    """The parameter that words such as `"-g", "--gpus/--no-gpus", "name"` declare."""
    pairs = [each.partition("/") for each in declarations if each.lstrip().startswith(("-", "/"))]
    flags = [on.strip() for on, _, _ in pairs if on.strip()]
    long_first = sorted(flags, key=lambda flag: not flag.startswith("--"))
    name = next((each for each in declarations if each[:1].isidentifier()), None)
    if name is None or not flags:
        name = (name or "".join(long_first[:1])).lstrip("-").replace("-", "_").lower()
    return CommandParameter(name, flags, settings, [off.strip() for _, _, off in pairs if off])
