"""`dataclasses` and `attrs`."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import (
    ANY_KEYWORDS,
    NOTHING,
    Model,
    Plain,
    Unknown,
    Value,
    apply,
    bind,
    call,
    collect,
    compare,
    current,
    entries,
    equal,
    find_attribute,
    get_attribute,
    is_user_class,
    is_vague,
    library_result,
    make_class,
    set_attribute,
)
from placelint.libraries.namespaces import LibraryModule, unchanged
from placelint.libraries.packages import PythonLibrary
from placelint.syntax.tree import KEYWORD_ONLY, POSITIONAL

_FIELDS = "__dataclass_fields__"
_SIMPLE_TYPES = {kind.__name__: kind for kind in (bool, dict, float, int, list, str, tuple)}
_ORDERINGS = {"__lt__": "<", "__le__": "<=", "__gt__": ">", "__ge__": ">="}


class Missing(Plain):
    """`dataclasses.MISSING`."""


class Factory(Plain):
    """`attr.Factory`: a default that is made anew for each instance."""

    def __init__(self, factory: Value, takes_self: Value = False) -> None:
        self.factory, self.takes_self = factory, takes_self


class Field(Model):
    """What `dataclasses.field` and `attr.ib` return."""

    def __init__(self, default: Value = Missing, **options: Value) -> None:
        factory = options.get("default_factory", options.get("factory"))
        self.name = ""
        self.default = default if factory is None else Missing
        self.default_factory = Missing if factory is None else factory
        self.init, self.kw_only = options.get("init", True), options.get("kw_only", False)
        self.compare = options.get("compare", options.get("eq", True))
        self.metadata = options.get("metadata") or {}
        self._converter = options.get("converter")
        self._is_init_only = False

    validator = staticmethod(unchanged)

    def _initial(self, instance: Value) -> Value:
        if isinstance(self.default, Factory):
            return apply(self.default.factory, [instance] if self.default.takes_self else [], {})
        return self.default if self.default_factory is Missing else call(self.default_factory)


class AttrsField(Field):
    """`attr.ib`. While its class is being defined, its `default` is a decorator."""

    def __init__(self, default: Value = Missing, **options: Value) -> None:
        super().__init__(default, **options)
        self._awaits_default = self.default is Missing
        if self._awaits_default:
            self.default = self._take_default

    def _take_default(self, method: Value) -> Value:
        self.default, self._awaits_default = Factory(method, takes_self=True), False
        return method


def _converting_setter(fields: dict[str, Field]) -> Callable[[Value, Value, Value], None]:
    def set_converted(self: Value, name: Value, value: Value) -> None:
        converter = fields[name]._converter if name in fields else None
        object.__setattr__(self, name, value if converter is None else call(converter, value))

    return set_converted


def _class_named(annotation: str) -> type | None:
    """The class that a plain annotation stands for. Annotations are kept as text, so others are unknown."""
    frame = current().frame
    is_top_level = frame.variables is frame.module.variables
    kind = _SIMPLE_TYPES.get(annotation) or (frame.variables.get(annotation) if is_top_level else None)
    return kind if isinstance(kind, type) and "import annotations" not in frame.module.source.text else None


def _declared_fields(cls: type, *, annotated: bool, keyword_only: bool) -> dict[str, Field]:
    own = vars(cls)
    annotations = own.get("__annotations__", {})
    unannotated = [name for name, value in own.items() if isinstance(value, Field)]
    fields = {}
    for name in annotations if annotated and annotations else unannotated:
        annotation = annotations.get(name, "")
        keyword_only |= annotation.endswith("KW_ONLY")
        if "ClassVar" in annotation or annotation.endswith("KW_ONLY"):
            continue
        default = find_attribute(cls, name)
        field = default if isinstance(default, Field) else Field(Missing if default is NOTHING else default)
        if isinstance(field, AttrsField) and field._awaits_default:
            field.default = Missing
        field.name, field.kw_only = name, field.kw_only or keyword_only
        field._is_init_only = "InitVar" in annotation
        if (kind := _class_named(annotation)) is not None:
            vars(field)["type"] = kind
        fields[name] = field
        if own.get(name) is field:
            delattr(cls, name) if field.default is Missing else setattr(cls, name, field.default)
    return fields


def _initializer(fields: dict[str, Field], *, is_attrs: bool) -> Callable[..., None]:
    def parameter(field: Field) -> str:
        return field.name.lstrip("_") if is_attrs else field.name

    taken = sorted((field for field in fields.values() if field.init), key=lambda field: bool(field.kw_only))
    parameters = [(parameter(field), KEYWORD_ONLY if field.kw_only else POSITIONAL, None) for field in taken]
    optional = {
        parameter(f): NOTHING for f in taken if f.default is not Missing or f.default_factory is not Missing
    }

    def initialize(self: Value, /, *arguments: Value, **keywords: Value) -> None:
        current().spend(len(fields))
        try:
            bound = bind(parameters, optional, arguments, keywords)
        except TypeError as mismatch:
            bound = {name: current().fail(mismatch) for name, _, _ in parameters}
        for_post_init = []
        for field in fields.values():
            value = bound.get(parameter(field), NOTHING)
            value = field._initial(self) if value is NOTHING else value
            if field._is_init_only:
                for_post_init.append(value)
            elif value is not Missing and field._converter is not None:
                set_attribute(self, field.name, call(field._converter, value), object.__setattr__)
            elif value is not Missing:
                set_attribute(self, field.name, value)
        finish = getattr(type(self), "__attrs_post_init__" if is_attrs else "__post_init__", None)
        if finish is not None:
            call(finish, self, *for_post_init)

    return initialize


def _decorator(*, is_attrs: bool, annotated: bool = True, converts: bool = False) -> Callable[..., Value]:
    def decorate(cls: Value = None, /, **options: Value) -> Value:
        if cls is None:
            return lambda cls: decorate(cls, **options)
        if not isinstance(cls, type) or not is_user_class(cls):
            return cls
        fields: dict[str, Field] = {}
        for base in reversed(cls.__mro__):
            fields |= vars(base).get(_FIELDS, {})
        by_annotation = annotated or options.get("auto_attribs") is True
        fields |= _declared_fields(cls, annotated=by_annotation, keyword_only=options.get("kw_only") is True)
        added: dict[str, Value] = {"__match_args__": tuple(fields)}
        if options.get("init") is not False:
            added["__init__"] = _initializer(fields, is_attrs=is_attrs)
        if options.get("eq") is not False and "__eq__" not in vars(cls):
            added["__eq__"] = lambda a, b: type(a) is type(b) and equal(_compared(a), _compared(b))
            added["__hash__"] = lambda _: 0
        if (
            converts
            and "on_setattr" not in options
            and any(f._converter is not None for f in fields.values())
        ):
            added["__setattr__"] = _converting_setter(fields)
        if options.get("order") is True:
            added |= {name: _ordering(symbol) for name, symbol in _ORDERINGS.items()}
        for name in added.keys() - vars(cls).keys():
            setattr(cls, name, added[name])
        setattr(cls, _FIELDS, fields)
        return cls

    return decorate


def _fields(owner: Value) -> Value:
    fields = find_attribute(owner, _FIELDS)
    if not isinstance(fields, dict):
        return library_result("dataclasses.fields")
    return tuple(field for field in fields.values() if not field._is_init_only)


def _values(instance: Value) -> Value:
    fields = _fields(instance)
    if isinstance(fields, Unknown):
        return None
    current().spend(len(fields))
    return {field.name: get_attribute(instance, field.name) for field in fields}


def _compared(instance: Value) -> tuple[Value, ...]:
    return tuple(get_attribute(instance, field.name) for field in _fields(instance) if field.compare)


def _ordering(symbol: str) -> Callable[[Value, Value], Value]:
    return lambda a, b: compare(symbol, _compared(a), _compared(b)) if type(a) is type(b) else NotImplemented


def _make(
    cls_name: Value, fields: Value, *, bases: Value = (), namespace: Value = None, **options: Value
) -> Value:
    rows = [(field,) if isinstance(field, str) else collect(field) for field in collect(fields)]
    if is_vague([cls_name, [row[0] for row in rows]]):
        return library_result("dataclasses.make_dataclass")
    body = {**dict(entries(namespace or {})), **{row[0]: row[2] for row in rows if len(row) > 2}}
    body["__annotations__"] = {row[0]: "" for row in rows}
    return _decorator(is_attrs=False)(make_class(cls_name, collect(bases), body, {}), **options)


def _as_tuple(instance: Value) -> Value:
    values = _values(instance)
    return library_result("dataclasses.astuple") if values is None else tuple(values.values())


def _as_dict(instance: Value, **_options: Value) -> Value:
    values = _values(instance)
    if values is None:
        return library_result("dataclasses.asdict")
    return {
        name: _as_dict(value) if hasattr(type(value), _FIELDS) else value for name, value in values.items()
    }


def _replace(instance: Value, /, **changes: Value) -> Value:
    values = _values(instance)
    if values is None:
        return library_result("dataclasses.replace")
    kept = {} if ANY_KEYWORDS in changes else {f.name: values[f.name] for f in _fields(instance) if f.init}
    return apply(type(instance), (), kept | changes)


def _is_dataclass(value: Value) -> Value:
    return value.derive("is a dataclass") if isinstance(value, Unknown) else isinstance(_fields(value), tuple)


_SHARED = {"asdict": _as_dict, "astuple": _as_tuple, "field": Field, "fields": _fields}


def dataclasses_module(_library: PythonLibrary) -> LibraryModule:
    members = {"dataclass": _decorator(is_attrs=False), "is_dataclass": _is_dataclass, "replace": _replace}
    return LibraryModule(
        "dataclasses", {**_SHARED, **members, "Field": Field, "MISSING": Missing, "make_dataclass": _make}
    )


def attr_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule(
        "attr",
        {
            **_SHARED,
            **dict.fromkeys(("s", "attrs"), _decorator(is_attrs=True, annotated=False)),
            **dict.fromkeys(("dataclass", "frozen"), _decorator(is_attrs=True)),
            **dict.fromkeys(("define", "mutable"), _decorator(is_attrs=True, converts=True)),
            **dict.fromkeys(("ib", "attrib", "field"), AttrsField),
            "Factory": Factory,
            "evolve": _replace,
            "has": _is_dataclass,
        },
    )


attrs_module = attr_module
