"""Turns a catalog's JSON entries into records."""

from typing import Any

from placelint.tensorflow.catalog.records import (
    OPAQUE,
    Arg,
    Attr,
    Dtype,
    Gradient,
    Member,
    OpDef,
    Parameter,
    Ref,
    Results,
    Signature,
    Step,
    Template,
    TensorParameter,
    frozen,
)


def member(kind: str, target: str | None, value: Any = None) -> Member:
    return Member(kind, target or "", frozen(value))


def signature(entry: Any) -> Signature:
    return Signature(tuple(_parameter(*each) for each in entry))


def _parameter(name: str, kind: int, *defaults: Any) -> Parameter:
    default = defaults[0] if defaults else None
    if isinstance(default, dict):
        default = Dtype(default["dtype"]) if default else OPAQUE
    return Parameter(name, kind, bool(defaults), frozen(default))


def op(inputs: Any, outputs: Any, attrs: Any, stateful: bool) -> OpDef:
    return OpDef(
        tuple(Arg(*each) for each in inputs),
        tuple(Arg(*each) for each in outputs),
        {name: Attr(*frozen(each)) for name, each in attrs.items()},
        stateful,
    )


def template(entry: Any) -> Template:
    return Template(
        entry["scope"],
        {name: TensorParameter(*each) for name, each in entry["tensors"].items()},
        tuple(_step(*each) for each in entry["steps"]),
        _result(entry["result"]),
        entry["default_name"],
        tuple(entry["optional_tensors"]),
        entry["collection"],
        tuple(entry["unsettled_by"]),
        entry["dtype_defaults"],
    )


def _step(op: str, name: str, inputs: Any, attrs: Any, certain: bool, colocate: Any, device: Any) -> Step:
    wired = tuple(
        tuple(each) if each and isinstance(each[0], str) else [tuple(ref) for ref in each] for each in inputs
    )
    return Step(op, name, wired, {k: frozen(v) for k, v in attrs.items()}, certain, frozen(colocate), device)


def _result(entry: Any) -> Ref | Results | None:
    if isinstance(entry, dict):
        return Results(entry["kind"], tuple(map(_result, entry["items"])), frozen(entry["fields"]))
    return None if entry is None else tuple(entry)


def gradient(entry: Any) -> Gradient:
    return Gradient(*frozen(entry))
