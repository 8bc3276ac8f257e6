"""absl's `Flag` and `FlagValues`.

A flag works out its value when it is read, from the command lines that were parsed since it last did. So a
flag in a module whose import was put off still gets the value that it would have had.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from placelint.interpreter.modelling import (
    MORE,
    NOTHING,
    Model,
    Setting,
    Unknown,
    Value,
    collect,
    current,
    forget_attributes,
    is_vague,
    metered,
    more,
)
from placelint.libraries.namespaces import unchanged

Parse = Callable[[Value], Value]


def with_flag_files(words: list[Value], open_files: tuple[str, ...] = ()) -> list[Value]:
    """Puts the lines of each `--flagfile` in its place. One that cannot be read stays as it is."""
    expanded: list[Value] = []
    ahead = iter(words)
    for word in ahead:
        if not isinstance(word, str) or word.partition("=")[0] not in ("--flagfile", "-flagfile"):
            expanded.append(word)
            continue
        path = word.partition("=")[2] if "=" in word else next(ahead, "")
        text = current().files.text(path) if isinstance(path, str) else None
        if text is None:
            expanded.append("--flagfile=")
        elif text not in open_files:
            lines = [line.strip() for line in metered(text.split("\n")) if not line.startswith(("#", "//"))]
            expanded += with_flag_files(list(filter(None, lines)), (*open_files, text))
    return expanded


class FlagState(NamedTuple):
    """What `flagsaver` puts back."""

    value: Value
    default: Value
    uses: int | None


class Flag(Model):
    """One flag. It also serves as the holder that `DEFINE_*` returns."""

    def __init__(
        self,
        values: FlagValues,
        name: str,
        default: Value,
        parse: Parse,
        *,
        multi: bool = False,
        boolean: bool = False,
    ) -> None:
        self.name, self.boolean = name, boolean
        self._values, self._parse, self._is_multi = values, parse, multi
        self._is_required = False
        self._value = NOTHING  # While it has its default.
        self._uses: int | None = 0  # How often it was on a command line, if that is known.
        self._lines_read = 0 if values._may_predate_parsing() else len(values._command_lines)
        self._unknown = Unknown(Setting("flag", name))
        self._set_default(default)

    def _set_default(self, default: Value) -> None:
        if self._is_multi and default is not None and not isinstance(default, Unknown):
            items = default if isinstance(default, list | tuple) else [default]
            self._default: Value = [self._parsed(item) for item in items]
        else:
            self._default = self._parsed(default)
        self.default = self._default  # Assigning to this one leaves the value as it is.

    def _parsed(self, value: Value) -> Value:
        if isinstance(value, str) and is_vague(value) and self._parse is not unchanged:
            return self._unknown
        return None if value is None else self._parse(value)

    def _take(self, word: Value) -> Value:
        """The value after one more use on a command line."""
        value = self._parsed(word)
        if self._is_multi:
            earlier = [] if self._uses == 0 else self._value
            value = [*earlier, value] if isinstance(earlier, list) else self._unknown
        self._uses = None if self._uses is None else self._uses + 1
        return value

    def _catch_up(self) -> None:
        lines = self._values._command_lines
        unread, self._lines_read = lines[self._lines_read :], len(lines)
        for words in unread:
            if not all(isinstance(w, str) and not is_vague(w) and "-flagfile" not in w for w in words):
                self._value, self._uses = self._unknown, None
                continue
            for flag, word in self._values._split(words)[0]:
                if flag is self:
                    self._value = self._take(word)

    def _save(self) -> FlagState:
        self._catch_up()
        return FlagState(self._value, self._default, self._uses)

    def _restore(self, state: FlagState) -> None:
        self._value, self._default, self._uses = state
        self._lines_read = len(self._values._command_lines)

    @property
    def value(self) -> Value:
        self._values._parse_if_needed()
        self._catch_up()
        if self._value is not NOTHING:
            return self._value
        is_empty = isinstance(self._default, str) and not self._default
        if (self._is_required and self._default is None) or (is_empty and current().supplies_empty_inputs):
            return self._unknown
        if self._default is None or is_empty:
            current().has_empty_inputs = True
        return self._default

    @value.setter
    def value(self, value: Value) -> None:
        self._catch_up()
        current().store(vars(self), "_value", value)

    @property
    def present(self) -> int | Unknown:
        self._values._parse_if_needed()
        self._catch_up()
        return self._unknown.derive("present") if self._uses is None else self._uses

    def parse(self, argument: Value) -> None:
        self._catch_up()
        self.value = self._take(argument)

    def unparse(self) -> None:
        self._restore(FlagState(NOTHING, self.default, 0))


class AnyFlag(Model):
    """A flag whose name is unknown."""

    _values: FlagValues

    def __init__(self, values: FlagValues) -> None:
        vars(self)["_values"] = values

    def parse(self, *_arguments: Value) -> None:
        forget_attributes(self._values)

    __setattr__ = parse


class FlagValues(Model):
    """A set of flags, such as `FLAGS`. A short name or an alias is a second key for the same flag."""

    _is_record_ = True  # Reading a flag changes nothing.
    _flags: dict[str, Flag]
    _command_lines: list[list[Value]]  # Each that was parsed, without the program's name.
    _implicit: Callable[[], list[Value]] | None
    _undefined: Unknown
    _stops_at_a_positional: bool

    def __init__(self, implicit: Callable[[], list[Value]] | None = None) -> None:
        """`implicit` gives the words that `tf.flags` parses if a flag is read before any are parsed."""
        vars(self).update(
            _flags={},
            _command_lines=[],
            _implicit=implicit,
            _undefined=Unknown("a flag"),
            _stops_at_a_positional=False,
        )

    def _parse_if_needed(self) -> None:
        if self._implicit is not None and not self._command_lines:
            self._command_lines.append(with_flag_files(self._implicit()))

    def _may_predate_parsing(self) -> bool:
        """Whether a flag that is being defined may really have been defined before any parsing."""
        frame = current().frame
        while frame.caller is not None and not frame.module.is_lazy:
            frame = frame.caller
        return frame.module.is_lazy or any(word is MORE for line in self._command_lines for word in line)

    def _split(self, words: list[Value]) -> tuple[list[tuple[Flag, Value]], list[Value]]:
        """Each use of a flag with its word, and the words that no flag in sight takes."""
        current().spend(len(words) // 4)
        uses: list[tuple[Flag, Value]] = []
        spare, ahead = [], iter(words)
        for word in ahead:
            is_dashed = isinstance(word, str) and word.startswith("-")
            name, equals, attached = word[1:].removeprefix("-").partition("=") if is_dashed else ("", "", "")
            flag, negated = self._flags.get(name), self._flags.get(name.removeprefix("no"))
            if flag is not None:
                uses.append((flag, attached if equals else "true" if flag.boolean else next(ahead, "")))
            elif negated is not None and negated.boolean:
                uses.append((negated, "false"))
            else:
                spare.append(word)
                if (is_dashed and word == "--") or (not name and self._stops_at_a_positional):
                    break
        return uses, [*spare, *ahead]

    def __getattr__(self, name: str) -> Value:
        if name.startswith("_"):
            raise AttributeError(name)
        flag = self._flags.get(name)
        # A flag that is not in sight is defined by a library, or by a module that has not been run.
        return self._undefined.derive(name, Setting("flag", name)) if flag is None else flag.value

    def __setattr__(self, name: str, value: Value) -> None:
        if name not in self._flags:
            self._flags[name] = Flag(self, name, Unknown(Setting("flag", name)), unchanged)
        self._flags[name].value = value

    def __delattr__(self, name: str) -> None:
        self._flags.pop(name, None)

    def __getitem__(self, name: Value) -> Flag | AnyFlag | Unknown:
        return AnyFlag(self) if is_vague(name) else self._flags.get(name) or Unknown(Setting("flag", name))

    def __contains__(self, name: Value) -> Value:
        return name in self._flags or self._undefined.derive(("defined", name))

    def __iter__(self) -> Iterator[Value]:
        return iter([*self._flags, more()])

    def __call__(self, argv: Value, known_only: Value = False) -> list[Value]:
        words = with_flag_files(collect(argv))
        self._command_lines.append(words if words and words[0] is MORE else words[1:])
        spare = self._split(words[1:])[1]
        if known_only is False:
            end = next(
                (at for at, word in enumerate(spare) if isinstance(word, str) and word == "--"), len(spare)
            )
            # The other flags belong to libraries, or the program would stop here.
            positional = [
                w for w in spare[:end] if not (isinstance(w, str) and w.startswith("-") and w != "-")
            ]
            spare = positional + spare[end + 1 :]
        return words[:1] + spare

    def set_default(self, name: Value, value: Value) -> None:
        if is_vague(name):
            forget_attributes(self)
        elif name in self._flags:
            self._flags[name]._set_default(value)

    def set_gnu_getopt(self, gnu_getopt: Value = True) -> None:
        vars(self)["_stops_at_a_positional"] = not gnu_getopt

    def get_flag_value(self, name: Value, default: Value) -> Value:
        value = Unknown("a flag") if is_vague(name) else FlagValues.__getattr__(self, name)
        return default if value is None else value

    def flag_values_dict(self) -> dict[Value, Value]:
        return {**{name: flag.value for name, flag in self._flags.items()}, more(): Unknown("a flag")}

    def is_parsed(self) -> bool:
        return self._implicit is None or bool(self._command_lines)

    def mark_as_parsed(self) -> None:
        self._command_lines.append([])

    def unparse_flags(self) -> None:
        self._command_lines.clear()
        for flag in self._flags.values():
            flag.unparse()

    def _parse_flags(self, *_arguments: Value, **_options: Value) -> None:
        """Early versions of `tf.flags` had this."""
        self._parse_if_needed()
