"""`absl.flags`, which is also `tf.flags`. A flag looks at the command line when it is first read."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from placelint.interpreter.modelling import (
    NOTHING,
    Model,
    Unknown,
    Value,
    call,
    collect,
    current,
    find_attribute,
    forget_attributes,
    is_vague,
    more,
)
from placelint.libraries.namespaces import LibraryModule, no_decoration, nothing
from placelint.libraries.packages import PythonLibrary

Parse = Callable[[Value], Value]


def _text(value: Value) -> Value:
    return value


def _boolean(value: Value) -> Value:
    return value.lower() in ("true", "t", "1") if isinstance(value, str) else call(bool, value)


def _number(kind: type) -> Parse:
    return lambda value: call(kind, value) if isinstance(value, str | int) else value


def _list(separator: str | None) -> Parse:
    def parse(value: Value) -> Value:
        if not isinstance(value, str):
            return value
        return [part.strip() for part in value.split(separator)] if value else []

    return parse


class Flag(Model):
    """One flag. It also serves as the holder that `DEFINE_*` returns."""

    def __init__(self, values: FlagValues, name: str, default: Value, parse: Parse, *, multi: bool) -> None:
        self.name = name
        self._values, self._parse, self._is_multi = values, parse, multi
        self._is_required = False
        self._value = NOTHING
        self._unknown = Unknown(f"the flag --{name}")
        self._set_default(default)

    def _set_default(self, default: Value) -> None:
        if self._is_multi and default is not None and not isinstance(default, Unknown):
            items = default if isinstance(default, list | tuple) else [default]
            self.default: Value = [self._parsed(item) for item in items]
        else:
            self.default = self._parsed(default)

    def _parsed(self, value: Value) -> Value:
        if isinstance(value, str) and is_vague(value) and self._parse is not _text:
            return self._unknown
        return None if value is None else self._parse(value)

    def _given(self) -> list[str] | None:
        """Each value that the command line gives it, or None if that is unknown."""
        words = self._values._words()
        if not all(
            isinstance(word, str) and not is_vague(word) and "-flagfile" not in word for word in words
        ):
            return None
        found = []
        for word, following in zip(words, [*words[1:], ""], strict=False):
            name, equals, value = word.lstrip("-").partition("=")
            if word == "--":
                break
            if word.startswith("-") and name == self.name:
                found.append(value if equals else "true" if self._parse is _boolean else following)
            elif word.startswith("-") and name == "no" + self.name and self._parse is _boolean:
                found.append("false")
        return found

    @property
    def value(self) -> Value:
        if self._value is not NOTHING:
            return self._value
        given = self._given()
        if given:
            self._value = [self._parse(word) for word in given] if self._is_multi else self._parse(given[-1])
            return self._value
        if given is None or (self._is_required and self.default is None):
            return self._unknown
        if isinstance(self.default, str) and not self.default and current().supplies_empty_inputs:
            return self._unknown
        if self.default is None or (isinstance(self.default, str) and not self.default):
            current().has_empty_inputs = True
        return self.default

    @value.setter
    def value(self, value: Value) -> None:
        current().store(vars(self), "_value", value)

    @property
    def present(self) -> Value:
        given = self._given()
        return self._unknown.derive("present") if given is None else len(given)

    def parse(self, text: Value) -> None:
        self.value = self._parsed(text)


class AnyFlag(Model):
    """A flag whose name is unknown."""

    _values: FlagValues

    def __init__(self, values: FlagValues) -> None:
        vars(self)["_values"] = values

    def parse(self, *_arguments: Value) -> None:
        forget_attributes(self._values)

    __setattr__ = parse


class FlagValues(Model):
    _flags: dict[str, Flag]
    _words: Callable[[], list[Value]]
    _undefined: Unknown

    def __init__(self, words: Callable[[], list[Value]] = list) -> None:
        vars(self).update(_flags={}, _words=words, _undefined=Unknown("the flag"))

    def __getattr__(self, name: str) -> Value:
        if name.startswith("_"):
            raise AttributeError(name)
        flag = self._flags.get(name)
        # A flag that is not in sight is defined by a library, or by a module that has not been run.
        return self._undefined.derive(name, f" --{name}") if flag is None else flag.value

    def __setattr__(self, name: str, value: Value) -> None:
        if name not in self._flags:
            self._flags[name] = Flag(self, name, None, _text, multi=False)
        self._flags[name].value = value

    def __delattr__(self, name: str) -> None:
        self._flags.pop(name, None)

    def __getitem__(self, name: Value) -> Value:
        return AnyFlag(self) if is_vague(name) else self._flags.get(name) or Unknown("a flag")

    def __contains__(self, name: Value) -> Value:
        return name in self._flags or self._undefined.derive(("defined", name))

    def __iter__(self) -> Iterator[Value]:
        return iter([*self._flags, more()])

    def __call__(self, argv: Value, known_only: Value = False) -> Value:
        words = collect(argv)
        vars(self)["_words"] = lambda: words[1:] if isinstance(words[0], str) else words
        return self._remaining(words)

    def _remaining(self, argv: list[Value]) -> list[Value]:
        """The words that are not flags."""
        remaining, words = argv[:1], iter(argv[1:])
        for word in words:
            if not isinstance(word, str) or not word.startswith("-"):
                remaining.append(word)
            elif (flag := self._flags.get(word.lstrip("-"))) and flag._parse is not _boolean:
                next(words, None)
        return remaining

    def set_default(self, name: Value, value: Value) -> None:
        if name in self._flags:
            self._flags[name]._set_default(value)

    def get_flag_value(self, name: str, default: Value) -> Value:
        value = FlagValues.__getattr__(self, name)
        return default if value is None else value

    def flag_values_dict(self) -> dict[Value, Value]:
        return {**{name: flag.value for name, flag in self._flags.items()}, more(): Unknown("a flag")}

    def is_parsed(self) -> bool:
        return True

    mark_as_parsed = unparse_flags = _parse_flags = nothing


def flags_module(library: PythonLibrary) -> LibraryModule:
    flags = FlagValues(lambda: library.argv[1:])

    def definer(parse: Parse, *, multi: bool = False) -> Callable[..., Value]:
        def define(name: Value = None, default: Value = None, *others: Value, **options: Value) -> Value:
            name, default = options.get("flag_name", name), options.get("default_value", default)
            if not isinstance(name, str) or is_vague(name):
                return Unknown("a flag")
            owners = [owner for owner in (*others, *options.values()) if isinstance(owner, FlagValues)]
            values = owners[0] if owners else flags
            flag = values._flags[name] = Flag(values, name, default, parse, multi=multi)
            flag._is_required = options.get("required") is True
            if isinstance(options.get("short_name"), str):
                values._flags[options["short_name"]] = flag
            return flag

        return define

    def define_enum_class(name: Value, default: Value, enum_class: Value, *_: Value, **__: Value) -> Value:
        def parse(value: Value) -> Value:
            member = find_attribute(enum_class, value.upper()) if isinstance(value, str) else value
            return Unknown(f"the flag --{name}") if member is NOTHING else member

        return definer(parse)(name, default)

    def define_alias(name: Value, original_name: Value, *_: Value, **__: Value) -> None:
        if original_name in flags._flags:
            flags._flags[name] = flags._flags[original_name]

    def require(flag_name: Value, flag_values: FlagValues = flags) -> None:
        flag = flag_name if isinstance(flag_name, Flag) else flag_values._flags.get(flag_name)
        if flag is not None:
            flag._is_required = True

    def require_all(flag_names: Value, flag_values: FlagValues = flags) -> None:
        for name in collect(flag_names):
            require(name, flag_values)

    parsers = {"string": _text, "enum": _text, "integer": _number(int), "float": _number(float)}
    return LibraryModule(
        "absl.flags",
        {
            **{f"DEFINE_{kind}": definer(parse) for kind, parse in parsers.items()},
            **{f"DEFINE_multi_{kind}": definer(parse, multi=True) for kind, parse in parsers.items()},
            **dict.fromkeys(("DEFINE_bool", "DEFINE_boolean"), definer(_boolean)),
            **dict.fromkeys(("validator", "multi_flags_validator"), no_decoration),
            **dict.fromkeys(("register_validator", "register_multi_flags_validator"), nothing),
            **dict.fromkeys(("declare_key_flag", "adopt_module_key_flags", "disclaim_key_flags"), nothing),
            "DEFINE_list": definer(_list(",")),
            "DEFINE_spaceseplist": definer(_list(None)),
            "DEFINE_enum_class": define_enum_class,
            "DEFINE_alias": define_alias,
            "FLAGS": flags,
            "FlagValues": FlagValues,
            "mark_flag_as_required": require,
            "mark_flags_as_required": require_all,
            "set_default": lambda flag_holder, value: flag_holder._set_default(value),
        },
    )
