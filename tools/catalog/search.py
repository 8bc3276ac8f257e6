"""Finds a call that a function accepts, and the calls that differ from it in one respect."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, islice, product
from typing import Any

import arguments
from arguments import OMITTED, Data, Literal, Repeated
from modules import IS_V1
from tracing import LAYOUT, Call, Tracer

_MOST_ATTEMPTS = 700
_MOST_LEADING = 4
_FIRST_DTYPES = ("float32", "string", "int32", "bool", "complex64", "uint8")
_LAYOUTS = ((2, 3), (4, 3), (3, 3), (1, 3), (0, 3), (5, 3), (4, 4), (2, 4), (4, 1))  # Rank and size.


def dtype_driver(tracer: Tracer) -> str | None:
    """The `dtype` parameter, unless it defaults to None and so leaves the choice to a tensor."""
    parameter = tracer.parameters.get("dtype")
    return "dtype" if parameter is not None and parameter.default is not None else None


def first_call(tracer: Tracer, hinted: list[Call]) -> Call | None:
    found = next(filter(tracer.plain_trace, hinted or islice(_guesses(tracer), _MOST_ATTEMPTS)), None)
    return _without_packing(tracer, found) if found else None


def _without_packing(tracer: Tracer, call: Call) -> Call:
    """Passes one tensor in place of a list that TensorFlow merely packs into one."""
    for name, value in call.arguments.items():
        if isinstance(value, Data) and value.count:
            single = call.given(name, value._replace(count=None))
            readers = [step.op for step in tracer.trace(call).steps if [("param", name)] in step.inputs]
            trace = tracer.plain_trace(single)
            if set(readers) == {"Pack"} and trace and trace.steps:
                call = single
    return call


def _guesses(tracer: Tracer) -> Iterator[Call]:
    required, needed = {}, {}
    for name, parameter in tracer.parameters.items():
        if name == dtype_driver(tracer):
            required[name] = ["$T"]
        elif arguments.is_required(parameter):
            required[name] = arguments.candidates(parameter)
        elif arguments.may_be_needed(parameter):
            needed[name] = [*arguments.candidates(parameter), OMITTED]
    # A v1 function gives a renamed parameter a default of None, and lists its new name last.
    leading = {k: v for k, v in required.items() if tracer.parameters[k].default is not None}
    for name, parameter in list(tracer.parameters.items())[: _MOST_LEADING if aliases(tracer) else 0]:
        if parameter.default is None and name != "name":
            leading[name] = arguments.candidates(parameter)
            for dtype, layout in product(_FIRST_DTYPES[:2], _LAYOUTS[:4]):
                yield Call(next(_choices(leading, 0)), dtype, *layout)
    for changes in range(3):
        for dtypes in (_FIRST_DTYPES[:1], _FIRST_DTYPES[1:]):
            layouts = _LAYOUTS if dtypes[0] == "float32" or changes == 0 else _LAYOUTS[:1]
            for options in [required, {**required, **needed}] if needed else [required]:
                for chosen, dtype, layout in product(_choices(options, changes), dtypes, layouts):
                    yield Call(chosen, dtype, *layout)


def aliases(tracer: Tracer) -> list[str]:
    """The parameters that may be new names for a v1 function's leading ones."""
    names = list(tracer.parameters)
    if "name" not in names or tracer.parameters[names[0]].default is not None:
        return []
    return names[names.index("name") + 1 :]


def _choices(options: dict[str, list[Any]], changes: int) -> Iterator[dict[str, Any]]:
    """Each way to take the first candidate for all but `changes` parameters."""
    first = {name: values[0] for name, values in options.items()}
    for names in combinations(options, changes):
        for values in product(*(options[name][1:] for name in names)):
            yield {**first, **{name: values[index] for index, name in enumerate(names)}}


def wire_literals(tracer: Tracer, call: Call) -> Call:
    """Passes as tensors the required literals that reach the same final op that way."""
    plain = {name: _as_python(value, call) for name, value in call.arguments.items()}
    wired = call._replace(arguments=plain, literals="constant")
    usual = tracer.trace(wired)
    for name, value in call.arguments.items():
        if isinstance(value, (Literal, Repeated)) and arguments.is_required(tracer.parameters[name]):
            trace = tracer.plain_trace(wired.given(name, value))
            if trace and name in trace.used and _last_op(trace) == _last_op(usual):
                wired = wired.given(name, value)
    return wired


def _as_python(value: Any, call: Call) -> Any:
    if isinstance(value, Repeated):
        return [value.item] * call.rank
    return value.value if isinstance(value, Literal) else value


def _last_op(trace: Any) -> list[str]:
    return [step.op for step in trace.steps[-1:]]


def variations(tracer: Tracer, call: Call) -> Iterator[tuple[str | None, Call]]:
    """Calls with the same dtypes, each with the optional parameter that it adds, if any."""
    for rank in range(6):
        yield None, call._replace(rank=rank)
    for size in (1, 4):
        yield None, call._replace(size=size)
    for known in ("value", "array", "list", "batchless", "rank", "nothing"):
        yield None, call._replace(known=known)
    yield None, call._replace(is_aliased=True)
    yield None, call._replace(literals="python")
    yield None, call._replace(literals="python", known="value")
    for fill in ((0, 1), (2, -1), (-1, 0)):  # An assertion that static data passes may make no op.
        yield None, call._replace(literals="python", known="value", fill=fill)
    yield None, call._replace(literals="placeholder")
    yield None, call._replace(context="other control flow")
    if not IS_V1:
        yield None, call._replace(context="function")
    defaulted = {name for name, each in tracer.parameters.items() if each.default is not each.empty}
    defaulted -= {dtype_driver(tracer), *call.fixed}
    yield None, call._replace(arguments={k: v for k, v in call.arguments.items() if k not in defaulted})
    for name, parameter in tracer.parameters.items():
        value = call.arguments.get(name, OMITTED)
        optional = name if value is OMITTED else None
        if isinstance(value, Data):
            others = [value._replace(rank=0), value._replace(rank=1)]
            others += [value._replace(count=count) for count in (1, 3) if value.count]
            if value.kind != "dense" and name not in call.fixed:
                others.append(value._replace(kind="dense"))
        elif name in call.fixed:
            continue
        else:
            others = arguments.alternatives(parameter)
        if value is not OMITTED and name not in call.fixed and arguments.may_be_none(parameter):
            others = [*others, None]
        for other in others:
            yield optional, call.given(name, other)._replace(literals="python")
            if name == LAYOUT and other and len(other) != call.rank:
                yield optional, call.given(name, other)._replace(literals="python", rank=len(other))
        for other in [each for each in others if isinstance(each, (Literal, Repeated))][:1]:
            yield optional, call.given(name, other)._replace(literals="placeholder")
