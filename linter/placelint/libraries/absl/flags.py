"""`absl.flags`, which is also `tf.flags`. It defines flags, and says how each kind reads a word."""

from __future__ import annotations

import csv
from collections.abc import Callable

from placelint.interpreter.modelling import (
    NOTHING,
    Declined,
    Setting,
    Unknown,
    Value,
    call,
    collect,
    find_attribute,
    is_vague,
)
from placelint.libraries.absl.flag_values import Flag, FlagValues, Parse
from placelint.libraries.namespaces import LibraryModule, no_decoration, nothing, unchanged
from placelint.libraries.packages import PythonLibrary


def _boolean(value: Value) -> Value:
    return value.lower() in ("true", "t", "1") if isinstance(value, str) else call(bool, value)


def _integer(value: Value) -> Value:
    if isinstance(value, str):
        return call(int, value, {"0x": 16, "0o": 8}.get(value[:2], 10))
    return value


def _float(value: Value) -> Value:
    return call(float, value) if isinstance(value, str | int) else value


def _list(*, by_commas: bool) -> Parse:
    def parse(value: Value) -> Value:
        if not isinstance(value, str):
            return value
        parts = (
            next(csv.reader([value.replace("\n", " ").replace("\r", " ")])) if by_commas else value.split()
        )
        return [part.strip() for part in parts]

    return parse


def _held(holder: Value) -> Flag:
    if not isinstance(holder, Flag):
        raise Declined("the flag is not in sight")
    return holder


def flags_module(library: PythonLibrary) -> LibraryModule:
    flags = FlagValues(lambda: library.argv[1:])
    if library.arguments is None:
        flags._parse_if_needed()  # The unknown caller has.

    def owner(*given: Value) -> FlagValues:
        return next((each for each in given if isinstance(each, FlagValues)), flags)

    def definer(parse: Parse, *, multi: bool = False) -> Callable[..., Flag | Unknown]:
        def define(
            name: Value = None, default: Value = None, *others: Value, **options: Value
        ) -> Flag | Unknown:
            name, default = options.get("flag_name", name), options.get("default_value", default)
            if not isinstance(name, str) or is_vague(name):
                return Unknown("a flag")
            values = owner(*others, *options.values())
            flag = values._flags[name] = Flag(
                values, name, default, parse, multi=multi, boolean=parse is _boolean
            )
            flag._is_required = options.get("required") is True
            if isinstance(options.get("short_name"), str):
                values._flags[options["short_name"]] = flag
            return flag

        return define

    def define_enum(
        name: Value, default: Value, enum_values: Value, *others: Value, **options: Value
    ) -> Flag | Unknown:
        def parse(value: Value) -> Value:
            if not isinstance(value, str):
                return value
            alike = (
                each
                for each in collect(enum_values)
                if isinstance(each, str) and each.upper() == value.upper()
            )
            return next(alike, Unknown(Setting("flag", name)))

        ignores_case = options.get("case_sensitive") is False
        return definer(parse if ignores_case else unchanged)(name, default, *others, **options)

    def define_enum_class(
        name: Value, default: Value, enum_class: Value, *others: Value, **options: Value
    ) -> Flag | Unknown:
        def parse(value: Value) -> Value:
            member = find_attribute(enum_class, value.upper()) if isinstance(value, str) else value
            return Unknown(Setting("flag", name)) if member is NOTHING else member

        return definer(parse)(name, default, *others, **options)

    def define_alias(
        name: Value, original_name: Value, flag_values: Value = None, *_: Value, **__: Value
    ) -> Flag | Unknown:
        known = owner(flag_values)._flags
        if original_name not in known:
            return Unknown("a flag")
        known[name] = known[original_name]
        return known[name]

    def require(flag_name: Value, flag_values: FlagValues = flags) -> None:
        flag = flag_name if isinstance(flag_name, Flag) else owner(flag_values)._flags.get(flag_name)
        if flag is not None:
            flag._is_required = True

    def require_all(flag_names: Value, flag_values: FlagValues = flags) -> None:
        for name in collect(flag_names):
            require(name, flag_values)

    parsers = {"string": unchanged, "enum": unchanged, "integer": _integer, "float": _float}
    return LibraryModule(
        "absl.flags",
        {
            **{f"DEFINE_{kind}": definer(parse) for kind, parse in parsers.items()},
            **{f"DEFINE_multi_{kind}": definer(parse, multi=True) for kind, parse in parsers.items()},
            **dict.fromkeys(("DEFINE_bool", "DEFINE_boolean"), definer(_boolean)),
            **dict.fromkeys(("validator", "multi_flags_validator"), no_decoration),
            **dict.fromkeys(("register_validator", "register_multi_flags_validator"), nothing),
            **dict.fromkeys(("declare_key_flag", "adopt_module_key_flags", "disclaim_key_flags"), nothing),
            "DEFINE_list": definer(_list(by_commas=True)),
            "DEFINE_spaceseplist": definer(_list(by_commas=False)),
            "DEFINE_enum": define_enum,
            "DEFINE_enum_class": define_enum_class,
            "DEFINE_alias": define_alias,
            "FLAGS": flags,
            "FlagValues": FlagValues,
            "mark_flag_as_required": require,
            "mark_flags_as_required": require_all,
            "set_default": lambda flag_holder, value: _held(flag_holder)._set_default(value),
            "override_value": lambda flag_holder, value: setattr(_held(flag_holder), "value", value),
        },
    )
