"""`configparser`. The real parser holds the text, until something unknown is read into it."""

from __future__ import annotations

import configparser
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from placelint.interpreter.modelling import (
    NOTHING,
    Declined,
    Model,
    Unknown,
    Value,
    call,
    collect,
    current,
    entries,
    is_vague,
    iterate,
    library_result,
    to_text,
)
from placelint.libraries.namespaces import LibraryModule, nothing
from placelint.libraries.settings.parsing import TooLarge, report_malformed, text_at, text_of
from placelint.source import HOLE

if TYPE_CHECKING:
    from placelint.libraries.packages import PythonLibrary

_MOST_REFERENCES = 200  # That one value may expand.
_ERRORS = ("Error", "NoSectionError", "NoOptionError", "DuplicateSectionError", "ParsingError")


class BasicInterpolation(Model):
    """`%(name)s`."""


class ExtendedInterpolation(Model):
    """`${section:name}`."""


def _query(name: str) -> Callable[..., Value]:
    def ask(self: RawConfigParser, *arguments: Value, **keywords: Value) -> Value:
        return self._ask(name, *arguments, **keywords)

    return ask


def _change(name: str) -> Callable[..., Value]:
    def change(self: RawConfigParser, *arguments: Value) -> Value:
        if is_vague(arguments):
            self._escape_()
        current().advancing(id(self), self._escape_)
        return self._ask(name, *arguments)

    return change


class RawConfigParser(Model):
    """A parser with no interpolation."""

    _interpolation: Value = None

    def __init__(
        self, defaults: Value = None, dict_type: Value = dict, allow_no_value: Value = False, **options: Value
    ) -> None:
        style = options.pop("interpolation", self._interpolation)
        options.pop("converters", None)
        if is_vague([allow_no_value, options]):
            raise Declined("the parser's syntax is unknown")
        real = {BasicInterpolation: configparser.BasicInterpolation}.get(type(style))
        chosen = configparser.ExtendedInterpolation if type(style) is ExtendedInterpolation else real
        self._real = configparser.RawConfigParser(
            allow_no_value=allow_no_value, **options, interpolation=chosen() if chosen else None
        )
        self._real.optionxform = self._transform  # type: ignore[method-assign, assignment]
        self._references_left: float = float("inf")
        self._unseen: Unknown | None = None
        if chosen is None and style is not None:
            self._escape_()
        if defaults is not None:
            self.read_dict({self._real.default_section: defaults})

    def optionxform(self, optionstr: Value) -> Value:
        return optionstr.lower()

    def _transform(self, name: str) -> str:
        """The real parser calls this for each reference that it expands, which is how they are counted."""
        current().spend(1)
        self._references_left -= 1
        if self._references_left < 0:
            raise TooLarge
        return to_text(call(self.optionxform, name))

    def _escape_(self) -> None:
        self._unseen = library_result("configparser.ConfigParser")

    def _ask(self, name: str, *arguments: Value, **keywords: Value) -> Value:
        fallback = keywords.get("fallback")
        if "fallback" in keywords:
            keywords["fallback"] = self
        if is_vague([arguments, keywords]):
            return library_result(f"configparser.ConfigParser.{name}")
        if self._unseen is not None:
            current().unseen_calls += 1  # It may raise.
            return self._unseen.derive((name, *map(to_text, arguments)))
        self._references_left = _MOST_REFERENCES * (50 if name == "items" else 1)
        try:
            answer = getattr(self._real, name)(*arguments, **keywords)
        except (TooLarge, TypeError, AttributeError, configparser.InterpolationError):
            return library_result(f"configparser.ConfigParser.{name}")
        except (configparser.Error, ValueError) as error:
            if ascii(HOLE)[1:-1] in ascii(str(error)):
                return library_result(f"configparser.ConfigParser.{name}")
            return current().fail(error.with_traceback(None))
        finally:
            self._references_left = float("inf")
        return fallback if answer is self else answer

    get, getint, getfloat, getboolean = map(_query, ("get", "getint", "getfloat", "getboolean"))
    sections, options, has_section, has_option = map(
        _query, ("sections", "options", "has_section", "has_option")
    )
    add_section, remove_section, remove_option = map(
        _change, ("add_section", "remove_section", "remove_option")
    )
    write = nothing

    def _take(self, text: str | None) -> None:
        if text is None or HOLE in text:
            self._escape_()
            return
        current().advancing(id(self), self._escape_)
        try:
            self._real.read_string(text, "the file")
        except (configparser.Error, AttributeError) as error:
            report_malformed(text, "INI", error)
            self._escape_()

    def read(self, filenames: Value, encoding: Value = None) -> Value:
        names = collect(filenames) if isinstance(filenames, list | tuple) else [filenames]
        for name in names:
            self._take(text_at(name))
        return names if self._unseen is None else library_result("configparser.ConfigParser.read")

    def read_file(self, f: Value, source: Value = None) -> None:
        self._take(text_of(f))

    readfp = read_file

    def read_string(self, string: Value, source: Value = None) -> None:
        self._take(text_of(string))

    def read_dict(self, dictionary: Value, source: Value = None) -> None:
        for section, values in entries(dictionary):
            if section != self._real.default_section and self.has_section(section) is not True:
                self.add_section(section)
            for option, value in entries(values):
                self.set(section, option, value)

    def set(self, section: Value, option: Value, value: Value = None) -> None:
        if is_vague([section, option]):
            self._escape_()
        current().advancing(id(self), self._escape_)
        if self._unseen is not None:
            self._escape_()  # Its earlier answers no longer hold.
        elif section == self._real.default_section or self._real.has_section(section):
            try:
                self._real.set(section, option, "" if value is None else to_text(value))
            except ValueError:  # A stray `%`.
                self._escape_()

    def items(self, section: Value = NOTHING, **options: Value) -> Value:
        if section is not NOTHING:
            return self._ask("items", section, **options)
        return [(name, self[name]) for name in self._real] if self._unseen is None else self._unseen

    def defaults(self) -> Value:
        return dict(self._real.defaults()) if self._unseen is None else self._unseen

    def keys(self) -> Value:
        return list(self._real) if self._unseen is None else self._unseen

    def __iter__(self) -> Iterator[Value]:
        return iterate(self.keys())

    def __contains__(self, section: Value) -> Value:
        return section == self._real.default_section or self.has_section(section)

    def __getitem__(self, section: Value) -> Value:
        return (
            current().fail(KeyError(section))
            if self.__contains__(section) is False
            else Section(self, section)
        )

    def __setitem__(self, section: Value, values: Value) -> None:
        self.remove_section(section)
        self.read_dict({section: values})


class ConfigParser(RawConfigParser):
    """A parser that expands `%(name)s`."""

    _interpolation = BasicInterpolation()


def _getter(name: str) -> Callable[..., Value]:
    def get(self: Section, option: Value, fallback: Value = None, **options: Value) -> Value:
        return self.parser._ask(name, self.name, option, fallback=fallback, **options)

    return get


class Section(Model):
    """One section, as a mapping."""

    def __init__(self, parser: RawConfigParser, name: Value) -> None:
        self.parser, self.name = parser, name

    get, getint, getfloat, getboolean = map(_getter, ("get", "getint", "getfloat", "getboolean"))

    def _escape_(self) -> None:
        self.parser._escape_()

    def __getitem__(self, option: Value) -> Value:
        value = self.get(option, NOTHING) if self.__contains__(option) is not False else NOTHING
        return current().fail(KeyError(option)) if value is NOTHING else value

    def __setitem__(self, option: Value, value: Value) -> None:
        self.parser.set(self.name, option, value)

    def __contains__(self, option: Value) -> Value:
        return self.parser.has_option(self.name, option)

    def items(self) -> Value:
        return self.parser.items(self.name)

    def keys(self) -> Value:
        return [name for name, _ in entries(self.items())]

    def values(self) -> Value:
        return [value for _, value in entries(self.items())]

    def __iter__(self) -> Iterator[Value]:
        return iterate(self.keys())


def configparser_module(_library: PythonLibrary) -> LibraryModule:
    classes = (RawConfigParser, ConfigParser, BasicInterpolation, ExtendedInterpolation)
    members: dict[str, Value] = {cls.__name__: cls for cls in classes}
    members |= {name: getattr(configparser, name) for name in (*_ERRORS, "DEFAULTSECT")}
    return LibraryModule("configparser", {**members, "SafeConfigParser": ConfigParser})


ConfigParser_module = configparser_module
