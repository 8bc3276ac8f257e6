"""The primitives that make ops: `convert`, `emit` and `opaque`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple, TypeAlias

from placelint.graph.devices import ANYWHERE
from placelint.graph.nodes import ColocationScope, Function, Kernels, Node, Output
from placelint.interpreter.modelling import (
    MORE,
    Model,
    Unknown,
    Value,
    active,
    call,
    current,
    is_open,
    is_user_class,
    more,
    sources_of,
)
from placelint.placement.ops import EVERY_KERNEL
from placelint.source import HOLE, record_of
from placelint.tensorflow.catalog import Arg, Catalog, Constant, OpDef
from placelint.tensorflow.catalog.kernels import KernelTable
from placelint.tensorflow.runtime.dtypes import dtype_name, dtype_object, literal_dtype
from placelint.tensorflow.runtime.eager import device_of, run_eagerly
from placelint.tensorflow.runtime.graph_builder import OPAQUE, GraphBuilder
from placelint.tensorflow.runtime.layouts import fails_on_cpu, note_run
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import Operand, Operation, Tensor, operation, tensor

_OutputDtypes: TypeAlias = list[str | Unknown | None]  # The only Unknown is MORE.
_MOST_OUTPUTS = 512
_MOST_DIMENSIONS = 8
_XLA_DEVICES: dict[str | None, str] = {"XLA_CPU": "CPU", "XLA_GPU": "GPU"}
_RARE_DTYPES = frozenset({"bfloat16", "float16", "int8", "int16", "uint8", "uint16", "uint32", "uint64"})


def as_name(value: Value, default: str) -> str:
    if value is None or (isinstance(value, str) and not value):
        return default
    return value if isinstance(value, str) else HOLE


def add_node(
    op: str,
    inputs: Sequence[Tensor],
    dtypes: Sequence[str | None],
    name: str,
    kernels: Kernels | None,
    *,
    certain: bool = True,
    ref_inputs: tuple[int, ...] = (),
    attrs: dict[str, Value] | None = None,
    stateful: bool = False,
    functions: tuple[Function, ...] = (),
    internal: bool = False,
    exact: bool = False,
) -> Node:
    """Adds one op under the open scopes, and runs it if the code is eager.

    Unless `certain`, TensorFlow may make no op here. Unless `exact`, it may make one of another type.
    """
    graph = runtime().graph
    node = _node(graph, op, inputs, tuple(dtypes), name, kernels, attrs or {})
    node.ref_inputs, node.stateful = ref_inputs, stateful
    node.functions, node.internal, node.is_certain = functions, internal, certain and exact
    _add(graph, node, certain)
    return node


def _node(
    graph: GraphBuilder,
    op: str,
    inputs: Sequence[Tensor],
    dtypes: tuple[str | None, ...],
    name: str,
    kernels: Kernels | None,
    attrs: dict[str, Value],
) -> Node:
    outputs = [(given if given.graph_ is graph else captured(given)).output_ for given in inputs]
    stack = active.machine.frame.stack()
    return Node(graph.unique_name(name), op, stack, outputs, dtypes, kernels, attrs=attrs)


def _add(graph: GraphBuilder, node: Node, certain: bool) -> None:
    if node.ref_inputs:
        _add_beside_references(node, graph, certain)
    else:
        graph.add(node, certain=certain)
    if node.is_certain and (kind := _XLA_DEVICES.get(node.requested.type)):
        compiles = graph.runtime.catalog.xla_compiles(node.op, node.attrs, kind)
        node.lacks_xla_kernel = compiles is False and _is_host_only(node.kernels)
    if graph.is_eager:
        run_eagerly(node)
        if "data_format" in node.attrs and fails_on_cpu(node):
            note_run(node, device_of(node))


def _add_beside_references(node: Node, graph: GraphBuilder, certain: bool) -> None:
    """TensorFlow's Python puts an op beside whatever it takes by reference."""
    devices, colocations = graph.devices, graph.colocations
    anchors = [node.inputs[position].node for position in node.ref_inputs]
    graph.colocations += tuple(ColocationScope(anchor, node.stack, False) for anchor in anchors)
    graph.devices = None
    try:
        graph.add(node, certain=certain)
    finally:
        graph.devices, graph.colocations = devices, colocations


def _is_host_only(kernels: Kernels | None) -> bool:
    """An XLA device has kernels of its own for plumbing, which are not catalogued but which a GPU has too."""
    return kernels is not None and [kind for kind, _ in kernels] == ["CPU"]


def output_of(node: Node, position: int = 0) -> Tensor:
    return tensor(runtime().graph, record_of(Output, (node, position)))


def opaque(*inputs: Value, dtype: str | None = None) -> Tensor:
    """A tensor that was computed from the inputs in some way, on some device."""
    graph = runtime().graph
    wires = []
    for source in sources_of(inputs):
        found = source if isinstance(source, Tensor) else getattr(source, "peek_", None)
        if isinstance(found, Tensor) and (found.graph_ is graph or graph.is_function):
            wires.append(found.output_ if found.graph_ is graph else captured(found).output_)
    node = Node(HOLE, OPAQUE, current().stack(), [], (dtype,), None, ANYWHERE, internal=True)
    # These are no edges for the placer: they only tell gradients and pruning what may be needed.
    node.attrs["sources"] = wires
    if wires and all(isinstance(given, Unknown) and _is_shape(given) for given in inputs):
        node.attrs["is_shape"] = True
    if not graph.is_eager:
        graph.nodes.append(node)
    return tensor(graph, Output(node))


def _is_shape(value: Unknown) -> bool:
    return any(step.last_name in ("shape", "get_shape", "ndim", "dtype") for step in value.origin.chain())


def absent(dtype: str | None) -> Tensor:
    """An input that does not bear on placement, and so is in no graph."""
    graph = runtime().graph
    found = graph.absent_inputs.get(dtype)
    if found is None:
        node = Node(HOLE, "Const", current().stack(), [], (dtype,), EVERY_KERNEL, internal=True)
        found = graph.absent_inputs[dtype] = Tensor(graph, Output(node))
    return found


def opaque_op(*inputs: Value, name: str = HOLE, dtype: str | None = None, certain: bool = False) -> Tensor:
    """Some op with unknown kernels, under the open scopes and tied to the resources among its inputs."""
    tensors = [convert(given) for given in inputs]
    refs = tuple(index for index, given in enumerate(tensors) if given.output_.dtype != given.dtype_)
    return output_of(
        add_node(OPAQUE, tensors, [dtype], name, None, certain=certain, ref_inputs=refs, internal=True)
    )


def captured(outside: Tensor) -> Tensor:
    """What stands for a tensor of another graph in the current one."""
    graph = runtime().graph
    if outside.graph_ is graph:
        return outside
    if not graph.is_function:
        return opaque(dtype=outside.dtype_)
    if outside.output_ in graph.aliases:
        alias = graph.aliases[outside.output_]
        return opaque(dtype=outside.dtype_) if alias is None else alias
    if outside.output_ not in graph.captures:
        parameter = argument(graph, outside)
        graph.captures[outside.output_] = (outside, parameter)
        # TensorFlow makes the parameter where it is first needed, under the colocations open there.
        if scopes := tuple(scope for scope in graph.colocations if scope.by_user):
            groups = (scope.anchor.colocated_with or (scope.anchor,) for scope in scopes)
            parameter.node_.colocated_with = tuple(dict.fromkeys(chain.from_iterable(groups)))
            parameter.node_.colocation_scopes += scopes
    return graph.captures[outside.output_][1]


def argument(graph: GraphBuilder, outside: Tensor) -> Tensor:
    """A function's parameter. One for a resource takes its name and lines, for the sake of messages."""
    source = outside.node_
    node = Node(source.name, "_Arg", source.stack, [], (outside.dtype_,), EVERY_KERNEL, internal=True)
    if outside.dtype_ == "resource":
        node.device_scope, node.colocation_scopes = source.device_scope, source.colocation_scopes
        node.attrs["variable"], node.internal = source.attrs.get("variable", source), source.internal
    graph.nodes.append(node)
    return tensor(graph, Output(node))


def constant(value: Value, dtype: str | None, name: str = "Const", *, internal: bool = False) -> Tensor:
    state = runtime()
    dtype = dtype or literal_dtype(value)
    # An eager constant is made on the host and copied.
    kernels = EVERY_KERNEL if state.graph.is_eager else state.catalog.kernels("Const", {"dtype": dtype})
    made = output_of(add_node("Const", (), [dtype], name, kernels, attrs={"dtype": dtype}, internal=internal))
    made.constant_, made.shape_ = value, _literal_shape(value)
    return made


def _literal_shape(value: Value) -> tuple[int, ...] | None:
    shape: list[int] = []
    while type(value) in (list, tuple) and value and not is_open(value) and len(shape) < _MOST_DIMENSIONS:
        shape.append(len(value))
        value = value[0]
    return tuple(shape) if type(value) in (bool, int, float) else None


class Conversions(list[tuple[type, Value]]):
    """The program's own classes that convert to tensors, each with the function that does it."""


def conversion_of(value: Value) -> Value:
    """The function that the program registered for the value's class, or None."""
    if not is_user_class(type(value)):
        return None
    return next((each for kind, each in runtime().state(Conversions) if kind in type(value).__mro__), None)


def convert(value: Value, dtype: str | None = None, name: str = "Const") -> Tensor:
    """`convert_to_tensor`. `dtype` applies only to a value that has none of its own."""
    if type(value) is Tensor:
        return value
    if isinstance(value, Operand):
        return value.as_tensor_()
    if isinstance(value, list | tuple):
        parts = sources_of(value)
        if any(isinstance(part, Operand) for part in parts):
            packed: Tensor = emit("Pack", value, name=name if name != "Const" else "packed")
            return packed
    elif isinstance(value, Unknown) or (isinstance(value, Model) and literal_dtype(value) is None):
        return opaque(value, dtype=dtype)
    elif (function := conversion_of(value)) is not None:
        made = call(function, value, dtype=dtype and dtype_object(dtype), name=None, as_ref=False)
        return made.as_tensor_() if isinstance(made, Operand) else opaque(made, dtype=dtype)
    return constant(value, dtype, name, internal=True)


def input_of(op_name: str, value: Operand) -> Tensor:
    """Converts an op's input. A variable's read is named after the op."""
    if type(value) is Tensor or op_name.endswith("/"):
        return value.as_tensor_()
    graph = runtime().graph
    outside, graph.name_prefix = graph.name_prefix, graph.unique_name(op_name, mark=False) + "/"
    try:
        return value.as_tensor_()
    finally:
        graph.name_prefix = outside


def dtype_of(value: Value) -> str | None:
    """The dtype of a tensor or variable, or of the first one in a list; None for anything else."""
    if type(value) is Tensor:
        return value.dtype_
    if isinstance(value, (list, tuple)):
        return next(filter(None, (dtype_of(item) for item in value[:8] if isinstance(item, Operand))), None)
    found = getattr(value, "dtype_", None) if isinstance(value, Operand) else None
    return found if isinstance(found, str) else None


def _has_own_dtype(value: Value) -> bool:
    if isinstance(value, list | tuple):
        return any(isinstance(item, Operand | Unknown) for item in value[:8])
    return isinstance(value, Operand | Unknown)


def emit(op: str, /, *inputs: Value, name: Value = None, **attrs: Value) -> Value:
    """Makes an op from one value for each of its inputs. Returns its tensor, tensors or Operation."""
    return emit_op(op, inputs, attrs, as_name(name, op))


def emit_tensor(op: str, /, *inputs: Value, name: Value = None, **attrs: Value) -> Tensor:
    """`emit`, for an op with one output."""
    made: Tensor = emit_op(op, inputs, attrs, as_name(name, op))
    return made


def emit_action(op: str, /, *inputs: Value, name: Value = None, **attrs: Value) -> Operation:
    """`emit`, for an op with no output."""
    made: Operation = emit_op(op, inputs, attrs, as_name(name, op))
    return made


def emit_op(
    op: str,
    inputs: Sequence[Value],
    given: Mapping[str, Value],
    name: str,
    *,
    certain: bool = True,
    sure_of_kernels: bool = True,
    functions: tuple[Function, ...] = (),
    internal: bool = False,
) -> Value:
    state = runtime()
    form = _form_of(state.catalog, op)
    if form is None:
        return opaque(*inputs)
    definition, defaults, kernel_table, single = form
    attrs = _attributes(defaults, definition, inputs, given)
    tensors: list[Tensor] = []
    refs: list[int] = []
    for arg, value in zip(definition.inputs, inputs, strict=True):
        _, dtype, type_attr, number_attr, type_list_attr, is_ref = arg
        if type(value) is Tensor and not (is_ref or number_attr or type_list_attr):
            dtype = attrs[type_attr] if type_attr else dtype
            # By far the commonest case: nothing to convert.
            if dtype is not None and (dtype != "resource" or value.dtype_ is not None):
                tensors.append(value)
                continue
        converted = _convert_input(arg, value, attrs, name)
        if is_ref:
            refs += range(len(tensors), len(tensors) + len(converted))
        tensors += converted
    kernels = kernel_table.lookup(attrs)
    if _usual_devices(kernels) < 2:
        kernels = _trusted(kernels, attrs, sure_of_kernels)
    dtypes: tuple[str | None, ...]
    if single is None:
        groups = [_output_dtypes(arg, attrs) for arg in definition.outputs]
        dtypes = tuple([dtype for group in groups for dtype in group if not isinstance(dtype, Unknown)])
    else:
        dtypes = (attrs.get(single.type_attr) if single.type_attr else single.dtype,)
    graph = state.graph
    node = _node(graph, op, tensors, dtypes, name, kernels, attrs)
    node.ref_inputs, node.stateful = tuple(refs), definition.stateful
    node.functions, node.internal, node.is_certain = functions, internal, certain and sure_of_kernels
    _add(graph, node, certain)
    if single is None:
        return _results(node, definition, groups)
    return tensor(graph, record_of(Output, (node, 0)))


class _Form(NamedTuple):
    """What is the same for every op of one type."""

    definition: OpDef
    defaults: dict[str, Constant]  # For the attributes that no input's dtype decides.
    kernels: KernelTable
    single: Arg | None  # Its output, if that is one plain tensor.


@cache
def _form_of(catalog: Catalog, op: str) -> _Form | None:
    definition = catalog.op(op)
    if definition is None:
        return None
    inferred, attrs = {arg.type_attr for arg in definition.inputs}, definition.attrs.items()
    defaults = {name: attr.default for name, attr in attrs if attr.has_default and name not in inferred}
    plain = [arg for arg in definition.outputs if not (arg.number_attr or arg.type_list_attr or arg.is_ref)]
    single = plain[0] if len(plain) == len(definition.outputs) == 1 else None
    return _Form(definition, defaults, catalog.kernel_table(op), single)


@cache
def _usual_devices(kernels: Kernels | None) -> int:
    return sum(kind in ("CPU", "GPU") for kind, _ in kernels or ())


def _trusted(kernels: Kernels | None, attrs: Mapping[str, Value], is_sure: bool) -> Kernels | None:
    """For an op that lacks a kernel on the CPU or on a GPU."""
    # With an everyday dtype, an op that runs on neither is for a TPU, or is a type error and not ours.
    has_rare_dtype = any(isinstance(value, str) and value in _RARE_DTYPES for value in attrs.values())
    return kernels if is_sure and (_usual_devices(kernels) or has_rare_dtype) else None


def _attributes(
    defaults: dict[str, Constant], definition: OpDef, inputs: Sequence[Value], given: Mapping[str, Value]
) -> dict[str, Value]:
    attrs: dict[str, Value] = defaults.copy()
    for name, value in given.items():
        kind = definition.attrs[name].kind if name in definition.attrs else ""
        if value is None and kind:
            continue
        if kind == "type":
            attrs[name] = dtype_name(value)
        elif kind == "list(type)":
            is_known = isinstance(value, list | tuple) and not is_open(value)
            attrs[name] = tuple(map(dtype_name, value)) if is_known else None
        else:
            attrs[name] = None if isinstance(value, (Unknown, Model)) else value
    for arg, value in zip(definition.inputs, inputs, strict=True):
        if (type_attr := arg.type_attr) and attrs.get(type_attr) is None:
            if type(value) is Tensor:
                attrs[type_attr] = value.dtype_
            elif _has_own_dtype(value):
                attrs[type_attr] = dtype_of(value)
    return attrs


def _convert_input(arg: Arg, value: Value, attrs: dict[str, Value], op_name: str) -> list[Tensor]:
    is_list = arg.number_attr or arg.type_list_attr
    is_closed = not is_list or (isinstance(value, list | tuple) and not is_open(value))
    items = value if is_list and isinstance(value, list | tuple) else [value]
    if arg.type_attr and arg.type_attr not in attrs:
        attrs[arg.type_attr] = literal_dtype(items if is_list else value)
    dtype = attrs[arg.type_attr] if arg.type_attr else arg.dtype
    tensors = []
    for item in items:
        if (arg.is_ref or dtype == "resource") and hasattr(type(item), "handle_"):
            tensors.append(item.handle_)
        elif (arg.is_ref or dtype == "resource") and not isinstance(item, Tensor):
            tensors.append(opaque(dtype=f"{dtype or ''}_ref" if arg.is_ref else dtype))
        elif arg.type_attr and dtype is None and not _has_own_dtype(item):
            tensors.append(absent(None))  # It takes the dtype of another input, which is unknown.
        elif isinstance(item, Operand):
            is_lost = dtype == "resource" and isinstance(item, Tensor) and item.dtype_ is None
            tensors.append(opaque(dtype=dtype) if is_lost else input_of(op_name, item))
        else:
            # A name that ends in a slash is a scope that is already open.
            own = arg.name if op_name.endswith("/") else f"{op_name.rpartition('/')[2]}/{arg.name}"
            tensors.append(convert(item, dtype, own))
    if arg.type_attr and dtype is None:
        attrs[arg.type_attr] = dtype_of(tensors)
    if arg.number_attr:
        attrs[arg.number_attr] = len(tensors) if is_closed else None
    if arg.type_list_attr:
        attrs[arg.type_list_attr] = tuple(each.dtype_ for each in tensors) if is_closed else None
    return tensors


def _output_dtypes(arg: Arg, attrs: Mapping[str, Value]) -> _OutputDtypes:
    """The dtypes of one output Arg, ending in MORE if their number is unknown."""
    if arg.type_list_attr:
        listed = attrs.get(arg.type_list_attr)
        return [None, MORE] if listed is None else list(listed)
    dtype = attrs.get(arg.type_attr) if arg.type_attr else arg.dtype
    if arg.is_ref:
        dtype = f"{dtype or ''}_ref"
    if not arg.number_attr:
        return [dtype]
    count = attrs.get(arg.number_attr)
    return [dtype] * count if type(count) is int and count <= _MOST_OUTPUTS else [dtype, MORE]


def _results(node: Node, definition: OpDef, groups: Iterable[_OutputDtypes]) -> Value:
    if not definition.outputs:
        return operation(runtime().graph, node)
    results: list[Value] = []
    position = 0
    for arg, group in zip(definition.outputs, groups, strict=True):
        made: list[Value] = []
        for dtype in group:
            made.append(more() if dtype is MORE else output_of(node, position))
            position += dtype is not MORE
        results.append(made if arg.number_attr or arg.type_list_attr else made[0])
    if len(results) == 1:
        return results[0]
    return Outputs.of(results, [arg.name for arg in definition.outputs])


class Outputs(tuple[Value, ...], Model):
    """A named tuple of tensors."""

    @staticmethod
    def of(items: Sequence[Value], names: Sequence[str]) -> Outputs:
        outputs = Outputs(items)
        vars(outputs).update(zip(names, items, strict=True))
        return outputs
