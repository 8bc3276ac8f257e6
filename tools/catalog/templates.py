"""Builds a function's templates from its traces, keeping as certain only what all of them share."""

from __future__ import annotations

import re
from typing import Any

import tensorflow as tf

import arguments
import search
from arguments import OMITTED, Data, Literal
from registry import op_defs
from tracing import LAYOUT, UNKNOWN, Call, Trace, TracedOp, Tracer

_DTYPES = (
    "float32", "float64", "float16", "int32", "int64", "uint8", "bool", "string", "complex64",
    "bfloat16", "int8", "int16", "uint16", "complex128",
)  # fmt: skip
_INDEX_ATTRS = ("Tidx", "Tindices", "Tshape", "Tperm", "Tpaddings", "Tmultiples", "Tdim", "Index")
_PROBE = "probe"


def entry(tracer: Tracer, call: Call, host_only: set[str]) -> dict[str, Any] | None:
    """The templates, by dtype, for the calls that are like this one."""
    driver = search.dtype_driver(tracer) or _main_tensor(tracer, call)
    groups: dict[str, dict[str, tuple[Call, Trace]]] = {}
    for dtype in dict.fromkeys((call.dtype, *_DTYPES)) if driver else [call.dtype]:
        for typed in _typed_calls(call._replace(dtype=dtype), driver):
            trace = tracer.plain_trace(typed)
            if trace:
                groups.setdefault(trace.skeleton(), {})[dtype] = (typed, trace)
                break
    if not groups:
        return None
    is_generic = sum(map(len, groups.values())) > 1
    by_dtype = {}
    for group in groups.values():
        family = _Family(tracer, driver, group, is_generic, host_only)
        by_dtype.update({dtype: family.template(dtype) for dtype in group})
    variants = [_usual(list(by_dtype.values()))]
    for each in by_dtype.values():
        if each not in variants:
            variants.append(each)
    dtypes = {dtype: variants.index(each) for dtype, each in by_dtype.items()} if driver else {}
    return {"driver": driver, "dtypes": dtypes, "variants": variants}


def _main_tensor(tracer: Tracer, call: Call) -> str | None:
    """The first tensor that the function does not just cast to another's dtype, as it often does labels."""
    typed = {name: value for name, value in call.arguments.items() if isinstance(value, (Data, Literal))}
    names = [name for name, value in typed.items() if value.dtype == "$T"]
    names.sort(key=lambda name: name in ("labels", "targets") or name.endswith("_labels"))
    usual = tracer.trace(call)
    for name in names:
        trace = tracer.trace(call.given(name, typed[name]._replace(dtype="float64")))
        if trace is None or trace.result_types != usual.result_types:
            return name
    return next(iter(names), None)


def _typed_calls(call: Call, driver: str | None) -> list[Call]:
    """A function that converts to `dtype` does nothing to data that has it, so other data is tried first."""
    data = [name for name, value in call.arguments.items() if isinstance(value, Data) and value.dtype == "$T"]
    if driver != "dtype" or not data:
        return [call]
    other = "float64" if call.dtype == "float32" else "float32"
    return [call.given(data[0], call.arguments[data[0]]._replace(dtype=other)), call]


def _usual(templates: list[dict[str, Any]]) -> dict[str, Any]:
    """The variant for an unknown dtype, certain only of what every variant is certain of."""
    usual = next((each for each in templates if each["steps"]), templates[0])
    certain = [[(step[0], step[3]) for step in each["steps"] if step[4]] for each in templates]
    steps = [
        [*step[:4], step[4] and all((step[0], step[3]) in each for each in certain), *step[5:]]
        for step in usual["steps"]
    ]
    return {
        **usual,
        "steps": steps,
        "result": UNKNOWN if any(each["result"] == UNKNOWN for each in templates) else usual["result"],
        "unsettled_by": sorted({name for each in templates for name in each["unsettled_by"]}),
    }


def _identity(step: TracedOp) -> str:
    """What makes two ops alike for the placer. No op has int64 index kernels without int32 ones."""
    types = {
        attr: "int32" if dtype == "int64" and attr in _INDEX_ATTRS else dtype
        for attr, dtype in step.types.items()
        if not isinstance(dtype, list)  # These follow the length of a list argument.
    }
    return repr((step.op, types, step.device, bool(step.colocate)))


def _inferred_attrs(op: str) -> set[str]:
    return {name for arg in op_defs()[op].input_arg for name in (arg.type_attr, arg.type_list_attr)}


def _stated(step: TracedOp) -> str:
    """An op with the dtypes that a template must state, since no input gives them."""
    return repr((step.op, {k: v for k, v in step.types.items() if k not in _inferred_attrs(step.op)}))


def _results_differ(one: Trace, other: Trace) -> bool:
    return (one.result_types or "op") != (other.result_types or "op")


def _reads(step: TracedOp, parameter: str) -> list[Any]:
    """The step's input Args that take the parameter."""
    return [
        op_defs()[step.op].input_arg[index]
        for index, wired in enumerate(step.inputs)
        for ref in (wired if isinstance(wired, list) else [wired])
        if ref[1] == parameter
    ]


class _Family:
    """The dtypes for which a function makes the same ops. The first stands for all in the variations."""

    def __init__(
        self,
        tracer: Tracer,
        driver: str | None,
        group: dict[str, tuple[Call, Trace]],
        is_generic: bool,
        host_only: set[str],
    ) -> None:
        self._host_only = host_only
        self._tracer, self._driver, self._is_generic = tracer, driver, is_generic
        self._traces = {dtype: trace for dtype, (_, trace) in group.items()}
        self._calls = {dtype: call for dtype, (call, _) in group.items()}
        self._call, self._base = next(iter(group.values()))
        self._certain = [not step.calls_function for step in self._base.steps]
        self._optional_tensors = set(search.aliases(tracer))
        # By dtype, the optional parameters that can change the result. None stands for the required ones.
        self._unsettled_by: dict[str, set[str | None]] = {dtype: set() for dtype in group}
        self._free: set[str] = set()  # Tensor parameters whose dtype is their own.
        self._pinned: set[tuple[int, str]] = set()  # Type attrs that an input's dtype may not give.
        self._chosen_by: dict[tuple[int, str], str] = {}  # Type attrs that a dtype parameter gives.
        self._layouts = {(step.op, step.attrs.get(LAYOUT)) for step in self._base.steps}
        self._unknown_layout: set[str] = set()  # Ops whose data format the arguments can change.
        self._vary_arguments()
        for name, parameter in tracer.parameters.items():
            if name != driver and arguments.takes_dtype(parameter):
                self._vary_dtype_parameter(name)
            elif name != driver and isinstance(self._call.arguments.get(name), Data):
                self._vary_tensor_dtype(name)
        self._scope, self._default_name, self._names = _naming(tracer, self._call, self._base)

    def _keep_shared(self, trace: Trace, identity: Any, base: Trace | None = None) -> None:
        shared = set(map(identity, trace.steps))
        layouts = {(step.op, step.attrs.get(LAYOUT)) for step in trace.steps}
        self._unknown_layout |= {op for op, _ in self._layouts - layouts} & {op for op, _ in layouts}
        # Where such an op can run does not depend on its dtypes.
        on_host = self._host_only & {step.op for step in trace.steps}
        for index, step in enumerate((base or self._base).steps):
            self._certain[index] &= identity(step) in shared or step.op in on_host

    def _vary_arguments(self) -> None:
        seen = {(None, self._base.skeleton())}
        for optional, call in search.variations(self._tracer, self._call):
            trace = self._tracer.trace(call)
            if trace is None:
                continue
            if call.known in ("array", "list"):  # Such a value need not keep its dtype.
                self._keep_shared(trace, lambda step: step.op)
                continue
            self._keep_shared(trace, _identity)
            self._optional_tensors |= trace.used - self._base.used
            if _results_differ(trace, self._base):
                self._unsettle(optional)
            if not {(None, trace.skeleton()), (optional, trace.skeleton())} & seen:
                seen.add((optional, trace.skeleton()))
                self._vary_other_dtypes(optional, call)

    def _vary_other_dtypes(self, optional: str | None, call: Call) -> None:
        """Other ops can treat other dtypes differently: only some ways to resize an image give float32."""
        others = list(self._traces)[1:]
        integer = [dtype for dtype in others if tf.as_dtype(dtype).is_integer]
        for dtype in dict.fromkeys(others[:1] + integer[:1]):
            trace = self._tracer.trace(call._replace(dtype=dtype))
            if trace and self._calls[dtype].arguments == self._call.arguments:
                self._keep_shared(trace, _identity, self._traces[dtype])
                if _results_differ(trace, self._traces[dtype]):
                    self._unsettle(optional, others)

    def _unsettle(self, optional: str | None, dtypes: list[str] | None = None) -> None:
        for dtype in dtypes or self._traces:
            self._unsettled_by[dtype].add(optional)

    def _vary_dtype_parameter(self, name: str) -> None:
        for dtype in ("float32", "float64", "int32", "int64", "uint16"):
            call = self._call.given(name, tf.as_dtype(dtype))
            # A Python value converts to a dtype that a tensor may not.
            trace = self._tracer.trace(call) or self._tracer.trace(call._replace(known="list"))
            if trace is None:
                continue
            if trace.skeleton() != self._base.skeleton():
                self._keep_shared(trace, _identity)
                if trace.result_types != self._base.result_types:
                    self._unsettle(name if self._call.arguments.get(name, OMITTED) is OMITTED else None)
                continue
            for index, step in enumerate(trace.steps):
                for attr, value in step.types.items():
                    if value == dtype != self._base.steps[index].types[attr]:
                        self._chosen_by[index, attr] = name
                    elif value != self._base.steps[index].types[attr]:
                        self._certain[index] = False

    def _vary_tensor_dtype(self, name: str) -> None:
        value = self._call.arguments[name]
        for dtype in ("float32", "float64", "int32", "int64"):
            if dtype == self._base.tensors[name][0]:
                continue
            trace = self._tracer.trace(self._call.given(name, value._replace(dtype=dtype)))
            if trace is None:
                continue
            if value.dtype != "int32" or dtype != "int64":
                self._free.add(name)
            self._keep_shared(trace, lambda step: step.op)
            stated, made = set(map(_stated, trace.steps)), {step.op for step in trace.steps}
            if any(step.op in made and _stated(step) not in stated for step in self._base.steps):
                # A template can make a stated dtype follow the driver's, but no other tensor's.
                self._keep_shared(trace, _identity)
                if _results_differ(trace, self._base):
                    self._unsettle(None)
            readers = {step.op for step in trace.steps if _reads(step, name)}
            for index, step in enumerate(self._base.steps):
                if "Cast" in readers and step.op not in readers:
                    self._pinned |= {(index, arg.type_attr) for arg in _reads(step, name)}

    def _symbol(self, dtype: str, read: Any) -> Any:
        """A dtype in the trace for `dtype`, as "$T" if it follows the driver's."""
        value = read(self._traces[dtype])
        is_fixed = len(self._traces) > 1 and all(read(each) == value for each in self._traces.values())
        if is_fixed or not self._is_generic:
            return value
        if isinstance(value, list):
            return ["$T" if each == dtype else each for each in value]
        return "$T" if value == dtype else value

    def _type(self, dtype: str, index: int, attr: str) -> Any:
        return self._symbol(dtype, lambda trace: trace.steps[index].types[attr])

    def _step(self, dtype: str, index: int) -> list[Any]:
        step = self._base.steps[index]
        inferred = _inferred_attrs(step.op)
        attrs = dict(step.attrs)
        if step.op in self._unknown_layout:
            attrs[LAYOUT] = None
        for attr in step.types:
            if attr not in inferred or (index, attr) in self._pinned:
                chooser = self._chosen_by.get((index, attr))
                attrs[attr] = f"${chooser}" if chooser else self._type(dtype, index, attr)
        name, certain = self._names[index], self._certain[index]
        return [step.op, name, step.inputs, attrs, certain, step.colocate, step.device]

    def _tensor(self, dtype: str, name: str) -> list[Any]:
        taken = None if name in self._free else self._symbol(dtype, lambda trace: trace.tensors[name][0])
        return [taken, self._base.tensors[name][1]]

    def template(self, dtype: str) -> dict[str, Any]:
        return {
            "scope": self._scope,
            "default_name": self._default_name,
            "tensors": {name: self._tensor(dtype, name) for name in self._base.tensors},
            "steps": [self._step(dtype, index) for index in range(len(self._base.steps))],
            "result": UNKNOWN if None in self._unsettled_by[dtype] else self._base.result,
            "optional_tensors": sorted(self._optional_tensors - set(self._base.tensors)),
            "unsettled_by": sorted(filter(None, self._unsettled_by[dtype])),
            "dtype_defaults": {
                name: self._type(dtype, *slot)
                for slot, name in self._chosen_by.items()
                if self._call.arguments.get(name, OMITTED) is OMITTED
            },
            "collection": self._base.collection,
        }


def _naming(tracer: Tracer, call: Call, base: Trace) -> tuple[str | None, str | None, list[str]]:
    """The default name scope, the function's default name, and each step's name relative to the scope."""
    names = [step.name for step in base.steps]
    parameter = next((each for each in ("name", "scope") if each in tracer.parameters), None)
    probed = tracer.trace(call.given(parameter, _PROBE)) if parameter else None
    own = None
    if probed and len(probed.steps) == len(names):
        pairs = [(step.name, names[index]) for index, step in enumerate(probed.steps)]
        own = next((usual.split("/")[0] for name, usual in pairs if name.split("/")[0] == _PROBE), None)
    if own:
        names, root = [name for name, _ in pairs], _PROBE
    elif any("/" in name for name in names) and len({name.split("/")[0] for name in names}) == 1:
        own = root = names[0].split("/")[0]
    else:
        return None, None, [_unnumbered(name) for name in names]
    is_scoped = any(name.startswith(f"{root}/") for name in names)
    relative = [name[len(root) + 1 :] if name.split("/")[0] == root else _unnumbered(name) for name in names]
    return _unnumbered(own) if is_scoped else None, _unnumbered(own), relative


def _unnumbered(name: str) -> str:
    return re.sub(r"_\d+$", "", name)
