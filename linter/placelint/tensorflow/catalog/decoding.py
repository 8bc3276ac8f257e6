"""Turns a catalog's JSON entries into records."""

from typing import cast

from placelint.tensorflow.catalog.entries import (
    GradientEntry,
    Json,
    MemberEntry,
    OpEntry,
    ParameterEntry,
    ResultsEntry,
    StepEntry,
    TemplateEntry,
)
from placelint.tensorflow.catalog.records import (
    Arg,
    Attr,
    Constant,
    Dtype,
    Gradient,
    Member,
    OpDef,
    Ref,
    Results,
    Signature,
    SignatureParameter,
    Template,
    TemplateStep,
    TensorParameter,
    UnrecordedDefault,
)


def member(entry: MemberEntry) -> Member:
    return Member(entry[0], entry[1] or "", _frozen(entry[2]) if len(entry) == 3 else None)


def signature(entry: list[ParameterEntry]) -> Signature:
    return Signature(tuple(map(_parameter, entry)))


def _parameter(entry: ParameterEntry) -> SignatureParameter:
    if len(entry) == 2:
        return SignatureParameter(*entry, False, None)
    name, kind, default = entry
    if not isinstance(default, dict):
        return SignatureParameter(name, kind, True, _frozen(default))
    return SignatureParameter(
        name, kind, True, Dtype(str(default["dtype"])) if default else UnrecordedDefault()
    )


def op(entry: OpEntry) -> OpDef:
    inputs, outputs, attrs, stateful = entry
    return OpDef(
        tuple(Arg(*each) for each in inputs),
        tuple(Arg(*each) for each in outputs),
        {name: Attr(kind, has_default, _frozen(value)) for name, (kind, has_default, value) in attrs.items()},
        stateful,
    )


def template(entry: TemplateEntry) -> Template:
    return Template(
        entry["scope"],
        {name: TensorParameter(*each) for name, each in entry["tensors"].items()},
        tuple(map(_step, entry["steps"])),
        _result(entry["result"]),
        entry["default_name"],
        tuple(entry["optional_tensors"]),
        entry["collection"],
        tuple(entry["unsettled_by"]),
        entry["dtype_defaults"],
    )


def _step(entry: StepEntry) -> TemplateStep:
    op, name, inputs, attrs, certain, colocate, device = entry
    wired = tuple(
        _ref(each) if each and isinstance(each[0], str) else list(map(_ref, each)) for each in inputs
    )
    constants = {attr: _frozen(value) for attr, value in attrs.items()}
    return TemplateStep(op, name, wired, constants, certain, tuple(map(_ref, colocate)), device)


def _ref(entry: Json) -> Ref:
    return cast(Ref, _frozen(entry))


def _result(entry: ResultsEntry | list[Json] | None) -> Ref | Results | None:
    if entry is None or isinstance(entry, list):
        return None if entry is None else _ref(entry)
    fields = None if entry["fields"] is None else tuple(entry["fields"])
    return Results(entry["kind"], tuple(map(_result, entry["items"])), fields)


def gradient(entry: GradientEntry) -> Gradient:
    flows, steps, sparse = entry
    return Gradient(None if flows is None else tuple(flows), tuple(map(tuple, steps)), sparse)


def _frozen(value: Json) -> Constant:
    """A JSON value with its lists as tuples."""
    return tuple(map(_frozen, value)) if isinstance(value, list) else value
