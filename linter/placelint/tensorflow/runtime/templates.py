"""Replays the ops that the catalog recorded for a plain function."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext

from placelint.graph.nodes import Output
from placelint.interpreter.modelling import Declined, ElementType, Unknown, Value, is_open, more, sources_of
from placelint.tensorflow.catalog import Json, Ref, Results, Template, TemplateStep
from placelint.tensorflow.runtime.composites import VALUES, Composite, first_ragged, part_of
from placelint.tensorflow.runtime.dtypes import dtype_name, literal_dtype
from placelint.tensorflow.runtime.emitting import (
    Outputs,
    absent,
    as_name,
    conversion_of,
    convert,
    dtype_of,
    emit_op,
    input_of,
    opaque,
)
from placelint.tensorflow.runtime.scopes import colocated, named, on_device
from placelint.tensorflow.runtime.state import api, runtime
from placelint.tensorflow.runtime.tensors import Operand, Operation, Tensor, tensor
from placelint.tensorflow.runtime.unknown_ranks import check_weights

# Such a constant goes wherever the op that uses it can, so leaving it out loses nothing.
_ON_EVERY_DEVICE = ("int32", "int64", "float32")
# A function that makes one of these hands its own `data_format` on.
_TAKE_THE_LAYOUT = frozenset(
    {"AvgPool", "Conv2D", "DepthToSpace", "DepthwiseConv2dNative", "MaxPool", "SpaceToDepth"}
)
_NO_SCOPES = nullcontext()
_COMPOSITES = {"sparse": "SparseTensor", "ragged": "RaggedTensor"}


def replay(target: str, given: Mapping[str, Value], defaults: Mapping[str, Value]) -> Value:
    catalog = runtime().catalog
    arguments = {**defaults, **given}
    case = catalog.case(target, lambda name: _as_choice(arguments.get(name)))
    dtype = _driving_dtype(case, arguments)
    template = catalog.template(case, dtype)
    assert template is not None
    if first_ragged(given.values()) is not None and not _takes_composites(template):
        raise Declined("TensorFlow has other ops for a ragged tensor")
    own_name = as_name(arguments.get("name", arguments.get("scope")), template.default_name or "")
    with nullcontext(own_name) if template.scope is None else named(own_name or template.scope) as own_name:
        check_weights(target, arguments)
        result = _Replay(template, arguments, dtype, own_name).run()
    if template.unsettled_by and any(given.get(name) is not None for name in template.unsettled_by):
        result = Unknown(
            f"the result of `{target.rpartition('.')[2]}`", sources_of([result, *given.values()])
        )
    collection = arguments.get("loss_collection", template.collection)
    if template.collection and collection is not None:
        api("compat.v1.add_to_collection")(collection, result)
    return result


def _takes_composites(template: Template) -> bool:
    refs = (step_input for step in template.steps for step_input in step.inputs)
    return any(each[0] == "part" for ref in refs for each in (ref if isinstance(ref, list) else [ref]))


def _as_choice(value: Value) -> Json:
    if isinstance(value, Composite):
        return {"kind": value.kind_}
    return value if value is None or isinstance(value, int | str) else {}


def _driving_dtype(target: str, arguments: Mapping[str, Value]) -> str | None:
    catalog = runtime().catalog
    driver = catalog.driver(target)
    value = arguments.get(driver) if driver else None
    if value is None:
        return catalog.usual_dtype(target)
    if isinstance(value, Composite):
        return value.parts_[VALUES].dtype_
    usual = catalog.template(target, None)
    assert usual is not None
    if driver not in usual.tensors:
        return dtype_name(value)
    alike = [arguments.get(name) for name, parameter in usual.tensors.items() if parameter.dtype == "$T"]
    own = next(filter(None, map(dtype_of, [value, *alike])), None)
    if own or any(isinstance(each, Operand | Unknown) for each in alike):
        return own
    return literal_dtype(value)


class _Replay:
    """One call of a recorded function: makes the template's ops from that call's arguments."""

    def __init__(
        self, template: Template, arguments: Mapping[str, Value], dtype: str | None, name: str
    ) -> None:
        self._template = template
        self._arguments = arguments
        self._dtype = dtype
        self._name = name
        self._tensors: dict[str, Value] = {}
        self._made: list[Tensor | Operation] = []
        self._is_sure = any(step.op != "Cast" for step in template.steps)  # A cast may have nothing to do.

    def run(self) -> Value:
        template = self._template
        extras = [
            convert(value)
            for name in template.optional_tensors
            if isinstance(value := self._arguments.get(name), Operand | Unknown)
        ]
        for position, step in enumerate(template.steps):
            self._made.append(self._step(step, is_last=position == len(template.steps) - 1))
        if extras and self._made:
            self._made[-1].node_.attrs["sources"] = [
                extra.output_ for extra in extras if extra.graph_ is runtime().graph
            ]
        return self._result(template.result)

    def _type(self, written: Value) -> Value:
        if isinstance(written, tuple):
            return tuple(map(self._type, written))
        if not isinstance(written, str) or not written.startswith("$"):
            return written
        if written == "$T":
            return self._dtype or Unknown(ElementType())
        chosen = self._arguments.get(written[1:])
        return self._type(self._template.dtype_defaults.get(written[1:])) if chosen is None else chosen

    def _parameter(self, name: str) -> Value:
        if name not in self._tensors:
            value, (written, is_list) = self._arguments.get(name), self._template.tensors[name]
            dtype = dtype_name(self._type(written))
            if value is None:
                converted: Value = opaque(dtype=dtype)
            elif is_list and isinstance(value, list | tuple):
                converted = [convert(item, dtype) for item in value] + ([more()] if is_open(value) else [])
            elif written and dtype is None and not isinstance(value, Operand):
                converted = opaque(value) if conversion_of(value) is None else convert(value)
            elif isinstance(value, Operand) and not is_list and self._name:
                converted = input_of(self._name, value)
            else:
                converted = value if is_list else convert(value, dtype, name)
            self._tensors[name] = converted
        return self._tensors[name]

    def _value(self, ref: Ref | list[Ref]) -> Value:
        if isinstance(ref, list):
            return [self._value(each) for each in ref]
        if ref[0] == "param":
            return self._parameter(ref[1])
        if ref[0] == "item":
            items = self._parameter(ref[1])
            return items[ref[2]] if isinstance(items, list) and ref[2] < len(items) else opaque(items)
        if ref[0] == "part":
            return part_of(self._arguments.get(ref[1]), ref[2])
        if ref[0] == "unknown":
            return Unknown("a function's result", sources_of([*self._made[-1:], *self._arguments.values()]))
        made = self._made[ref[1]]
        if ref[0] == "op":
            return made if isinstance(made, Operation) else made.op
        return (
            tensor(made.graph_, Output(made.node_, ref[2]))
            if ref[2] < len(made.node_.dtypes)
            else opaque(made)
        )

    def _step(self, step: TemplateStep, *, is_last: bool) -> Tensor | Operation:
        if step.op == "Const" and not is_last:
            dtype = dtype_name(self._type(step.attrs["dtype"]))
            if dtype in _ON_EVERY_DEVICE:
                return absent(dtype)
        attrs = {
            name: Unknown(name) if value is None else self._type(value) for name, value in step.attrs.items()
        }
        inputs = [self._value(ref) for ref in step.inputs]
        if self._dtype is None and not step.certain and step.attrs.get("T") == "$T":
            # For some dtypes this step converts an argument, whose own dtype then says nothing of the rest.
            inputs = [
                opaque(each) if ref[:1] == ("param",) and dtype_of(each) else each
                for ref, each in zip(step.inputs, inputs, strict=True)
            ]
        if step.op in _TAKE_THE_LAYOUT and step.attrs.get("data_format") is None and self._is_nchw():
            attrs["data_format"] = "NCHW"
            op = "AvgPool" if _as_choice(self._arguments.get("pooling_type")) == "AVG" else step.op
            step = step._replace(op=op, certain=step.certain or self._dtype == "float32")
        with self._scopes(step) if step.colocate or step.device else _NO_SCOPES:
            made = emit_op(
                step.op,
                inputs,
                attrs,
                step.name or self._name or step.op,
                certain=self._is_sure and (step.certain or not (step.colocate or step.device)),
                sure_of_kernels=step.certain,
                internal=not is_last,
            )
        while isinstance(made, (list, tuple)):
            made = made[0] if made else opaque()
        first: Tensor | Operation = made
        return first

    def _is_nchw(self) -> bool:
        """Such a layout also fixes the rank, and with it the op. One dimension is widened to two."""
        return _as_choice(self._arguments.get("data_format")) in ("NCW", "NCHW")

    @contextmanager
    def _scopes(self, step: TemplateStep) -> Iterator[None]:
        with ExitStack() as scopes:
            for ref in step.colocate if step.certain else ():
                scopes.enter_context(colocated(self._value(ref)))
            if step.device:
                scopes.enter_context(on_device(step.device))
            yield

    def _result(self, result: Ref | Results | None) -> Value:
        if not isinstance(result, Results):
            return None if result is None else self._value(result)
        items = [self._result(item) for item in result.items]
        if result.kind in _COMPOSITES:
            return api(_COMPOSITES[result.kind]).of_(*items)
        if result.fields:
            return Outputs.of(items, result.fields)
        return items if result.kind == "list" else tuple(items)
