"""Ref and resource variables, and the ops that read and write them."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack, nullcontext
from functools import partial

from placelint.interpreter.modelling import (
    MORE,
    NOTHING,
    Declined,
    Unknown,
    UserFunction,
    Value,
    call,
    current,
    sources_of,
)
from placelint.tensorflow.runtime.dtypes import DType, dtype_name, dtype_object
from placelint.tensorflow.runtime.emitting import as_name, convert, emit, emit_tensor, opaque, opaque_op
from placelint.tensorflow.runtime.graph_builder import GraphBuilder
from placelint.tensorflow.runtime.graphs import Graph, collect_in
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import (
    Scope,
    after,
    colocated,
    init_scope,
    named,
    on_device,
    replacing,
    uncolocated,
)
from placelint.tensorflow.runtime.state import api, internal, runtime
from placelint.tensorflow.runtime.tensors import IndexedSlices, Operand, Operation, Tensor

_V2_PARAMETERS = (
    *("initial_value", "trainable", "validate_shape", "caching_device", "name", "variable_def", "dtype"),
    *("import_scope", "constraint", "synchronization", "aggregation", "shape"),
)
_V1_PARAMETERS = (
    *(
        "initial_value",
        "trainable",
        "collections",
        "validate_shape",
        "caching_device",
        "name",
        "variable_def",
    ),
    *("dtype", "expected_shape", "import_scope", "constraint", "use_resource", "synchronization"),
)
_RESOURCE_PARAMETERS = (*_V1_PARAMETERS[:6], "dtype")


@models("compat.v2.Variable")
class Variable(Operand):
    """`tf.Variable`. Calling the class makes a resource or a ref variable, through any creators in force."""

    handle_: Tensor = NOTHING  # The resource, or the ref.
    dtype_: str | None
    is_resource_: bool
    snapshot_: Tensor | None = None  # What stands for it in arithmetic, if that is not a fresh read.
    trainable: Value = True
    initializer: Value = None
    initial_value: Value = None
    constraint: Value = None
    check_update_: Callable[[str], None] | None = None  # A strategy's check, given the op of each assignment.

    def __new__(cls, /, *arguments: Value, **keywords: Value) -> Value:
        if cls not in (Variable, VariableV1, ResourceVariable, RefVariable):
            return object.__new__(cls)
        given = dict(zip(_V2_PARAMETERS if cls is Variable else _V1_PARAMETERS, arguments, strict=False))
        if cls is not VariableV1:
            given["use_resource"] = cls is not RefVariable
        if arguments and arguments[-1] is MORE:
            return Unknown("a variable")
        return make_variable(**{"aggregation": None} | given | keywords)

    def __init__(self, /, *arguments: Value, **keywords: Value) -> None:
        """A user's subclass of `ResourceVariable` makes its variable here, and no creator sees it."""
        if self.handle_ is not NOTHING or not isinstance(self, ResourceVariable):
            return
        given = dict(zip(_RESOURCE_PARAMETERS, arguments, strict=False)) | keywords
        is_in_sight = not arguments or arguments[-1] is not MORE
        made = build_variable(**given | {"use_resource": True}) if is_in_sight else None
        if not isinstance(made, Variable):
            raise Declined("the variable has no initial value in sight")
        self.dtype_, self.is_resource_ = made.dtype_, True
        vars(self).update(vars(made))

    def _escape_(self) -> None:
        """Unseen code may use it under the open scope, and so give it a device."""
        graph = runtime().graph
        if self.is_resource_ and graph.devices is not None and not graph.is_eager:
            opaque_op(self.handle_)

    def as_tensor_(self) -> Tensor:
        return self.value()

    @property
    def peek_(self) -> Tensor:
        return self.handle_

    @property
    def handle(self) -> Tensor:
        return self.handle_

    @property
    def name(self) -> str:
        return self.handle_.name

    @property
    def _shared_name(self) -> str:
        return self.handle_.node_.name

    @property
    def dtype(self) -> DType | str | Unknown:
        """A Keras 3 variable answers with the name alone."""
        return dtype_object(self.dtype_) if self.is_resource_ else self.handle_.dtype

    @property
    def op(self) -> Operation:
        return self.handle_.op

    @property
    def device(self) -> str:
        return self.handle_.device

    @property
    def graph(self) -> Graph:
        return self.handle_.graph

    def _ref(self) -> Tensor:
        return self.handle_

    def read_(self) -> Tensor:
        read = emit_tensor("ReadVariableOp", self.handle_, dtype=dtype_object(self.dtype_))
        read.node_.internal = True
        return read

    def value(self) -> Tensor:
        if self.snapshot_ is not None:
            return self.snapshot_
        is_pinned = runtime().behaviour.reads_on_variable_device
        with uncolocated(), on_device(self.device) if is_pinned else nullcontext():
            return self.read_()

    def read_value(self) -> Tensor:
        if not self.is_resource_:
            return emit_tensor("Identity", self.handle_, name="read")
        with named("Read"):
            read = self.read_()
        return emit_tensor("Identity", read)

    def initialized_value(self) -> Tensor:
        return opaque(self.handle_, dtype=self.dtype_)

    def sparse_read(self, indices: Value, name: Value = None) -> Tensor:
        with named(name, "Gather") as scope:
            rows = emit_tensor(
                "ResourceGather", self.handle_, indices, dtype=dtype_object(self.dtype_), name=scope
            )
        return emit_tensor("Identity", rows) if runtime().behaviour.sparse_read_adds_identity else rows

    def update_(
        self, ref_op: str, resource_op: str, *values: Value, name: Value, read: Value = True
    ) -> Value:
        if self.check_update_ is not None:
            self.check_update_(resource_op)
        if not self.is_resource_:
            updated = emit(ref_op, self.handle_, *values, name=name)
            return updated.op if read is False else updated
        *indices, value = values
        op = emit(resource_op, self.handle_, *indices, convert(value, self.dtype_), name=name)
        return op if read is False else self.updated_by_(op)

    def updated_by_(self, op: Operation) -> Variable:
        updated = object.__new__(_UpdatedVariable)
        vars(updated).update(vars(self), pending_=op, snapshot_=None)
        graph = runtime().graph
        if not graph.is_eager and not graph.is_function:
            updated.read_()
        return updated

    def assign(
        self, value: Value, use_locking: Value = None, name: Value = None, read_value: Value = True
    ) -> Value:
        return self.update_("Assign", "AssignVariableOp", value, name=name, read=read_value)

    def assign_add(
        self, delta: Value, use_locking: Value = None, name: Value = None, read_value: Value = True
    ) -> Value:
        return self.update_("AssignAdd", "AssignAddVariableOp", delta, name=name, read=read_value)

    def assign_sub(
        self, delta: Value, use_locking: Value = None, name: Value = None, read_value: Value = True
    ) -> Value:
        return self.update_("AssignSub", "AssignSubVariableOp", delta, name=name, read=read_value)

    def load(self, _value: Value, session: Value = None) -> None:
        self.eval(None, session)


@models("compat.v1.Variable")
class VariableV1(Variable):
    """`tf.compat.v1.Variable`, whose constructor takes its arguments in another order."""


@models(
    "python.ops.resource_variable_ops.ResourceVariable",
    "python.ops.resource_variable_ops.BaseResourceVariable",
)
class ResourceVariable(VariableV1):
    """A variable behind a handle: each read and write is an op with a resource edge."""

    is_resource_ = True


@models("python.ops.variables.RefVariable", "python.ops.ref_variable.RefVariable")
class RefVariable(VariableV1):
    """TensorFlow 1's variable: a VariableV2 that writers take by reference, and a snapshot for readers."""

    is_resource_ = False


class _UpdatedVariable(ResourceVariable):
    """What an assignment returns: the variable, as it is after the update."""

    pending_: Operation

    @property
    def op(self) -> Operation:
        return self.pending_

    def read_(self) -> Tensor:
        with after([self.pending_]):
            return super().read_()

    def value(self) -> Tensor:
        return self.read_()


def make_variable(**options: Value) -> Value:
    """Passes `tf.Variable`'s arguments through the creators, such as a strategy's, that are in force."""
    creator: Callable[..., Value] = build_variable
    for outer in runtime().variable_creators:
        creator = partial(_create_with, outer, creator)
    return creator(**options)


def _create_with(outer: Value, inner: Callable[..., Value], /, **options: Value) -> Value:
    defaults = dict.fromkeys(("name", "dtype", "trainable", "initial_value", "constraint", "caching_device"))
    return call(outer, lambda **chosen: inner(**chosen), **defaults | options)


@models("variable_creator_scope")
def creator_scope(variable_creator: Value) -> Scope:
    state = runtime()
    return Scope(lambda: replacing(state, variable_creators=[*state.variable_creators, variable_creator]))


class ScratchGraphs(set[GraphBuilder]):
    """Function graphs outside any `tf.function`, in which a variable is made as eager code makes it."""


def build_variable(
    initial_value: Value = None,
    name: Value = None,
    dtype: Value = None,
    use_resource: Value = None,
    caching_device: Value = None,
    **options: Value,
) -> Variable | Unknown:
    state = runtime()
    if options.get("variable_def") is not None or initial_value is None:
        return Unknown("a variable")
    if use_resource is None:
        use_resource = api("compat.v1.get_variable_scope")().use_resource
    if use_resource is None:
        use_resource = state.resource_variables
    is_resource = state.outermost.is_eager or state.graph.is_function or bool(use_resource)
    variable = object.__new__(ResourceVariable if is_resource else RefVariable)
    is_traced = state.graph.is_function
    is_lifted = is_traced and state.graph not in state.state(ScratchGraphs)
    with init_scope(), named(name, "Variable") as scope:
        graph = state.graph
        first = len(graph.nodes)
        is_deferred = is_resource or (callable(initial_value) and not isinstance(initial_value, Unknown))
        with internal():
            value = _initial_value(initial_value, dtype, is_deferred, is_traced)
        followers = graph.nodes[first:] if is_deferred else []
        variable.dtype_ = value.dtype_ or dtype_name(dtype)
        op = "VarHandleOp" if is_resource else "VariableV2"
        variable.handle_ = emit(op, dtype=dtype_object(variable.dtype_), name=scope)
        handle = variable.handle_.node_
        for node in followers:
            node.colocated_with = node.colocated_with or (handle,)
        with internal():
            # A `tf.function` makes its variables in a way that ignores the caching device.
            _add_upkeep(variable, value, None if is_lifted and graph.is_eager else caching_device)
    _register(variable, **options)
    current().milestones += 1
    state.variables_made += 1
    return variable


def _initial_value(given: Value, dtype: Value, is_deferred: bool, is_traced: bool) -> Tensor:
    """The ops of a deferred one ignore the device scopes, and follow the variable."""
    with ExitStack() as scopes:
        if is_deferred:
            scopes.enter_context(named("Initializer"))
            if not runtime().graph.is_eager:
                scopes.enter_context(on_device(None))
        value = call(given) if callable(given) and not isinstance(given, Unknown) else given
        if dtype is not None and dtype_name(dtype) is None and not isinstance(value, Operand):
            return opaque()
        if is_traced and sources_of([value]) and not callable(given):
            return opaque(
                dtype=getattr(value, "dtype_", None) if isinstance(value, Operand) else dtype_name(dtype)
            )
        if isinstance(value, RefVariable):
            return opaque(dtype=value.dtype_)
        return convert(value, dtype_name(dtype), "initial_value")


def _add_upkeep(variable: Variable, value: Tensor, caching_device: Value) -> None:
    """Adds the ops that initialize and read a new variable."""
    handle = variable.handle_
    variable.initial_value = value
    if runtime().graph.is_eager:
        emit("AssignVariableOp", handle, value)
        if isinstance(caching_device, UserFunction):
            with on_device(caching_device):  # Eager code refuses a device function.
                pass
        return
    if not variable.is_resource_:
        variable.initializer = emit("Assign", handle, value).op
        with colocated(handle) if caching_device is None else on_device(caching_device):
            variable.snapshot_ = emit_tensor("Identity", handle, name="read")
        return
    with named("IsInitialized"):
        emit("VarIsInitializedOp", handle)
    with uncolocated(), on_device(handle.device):
        variable.initializer = emit("AssignVariableOp", handle, value, name="Assign")
    with named("Read"):
        with on_device(handle.device):
            read = variable.read_()
        if caching_device is not None:
            with uncolocated(), on_device(caching_device):
                variable.snapshot_ = emit_tensor("Identity", read)


def _register(
    variable: Variable,
    trainable: Value = None,
    collections: Value = None,
    synchronization: Value = None,
    **options: Value,
) -> None:
    if trainable is None:
        trainable = getattr(synchronization, "name", None) != "ON_READ"
    variable.trainable = trainable
    vars(variable).update(
        synchronization=synchronization or api("VariableSynchronization.AUTO"),
        aggregation=options.get("aggregation") or api("VariableAggregation.NONE"),
        constraint=options.get("constraint"),
    )
    graph = variable.handle_.graph_
    if graph.is_eager:
        return
    keys = list(collections) if isinstance(collections, list | tuple | set) else [collections or "variables"]
    if isinstance(trainable, Unknown):
        keys.append(trainable)
    elif trainable and "trainable_variables" not in keys:
        keys.append("trainable_variables")
    for key in keys:
        collect_in(graph, key, variable)


def update(ref: Value, ref_op: str, resource_op: str, *values: Value, name: Value = None) -> Value:
    """Changes whatever may be a variable."""
    if isinstance(ref, Variable):
        return ref.update_(ref_op, resource_op, *values, name=name)
    if isinstance(ref, Tensor) and ref.output_.dtype != ref.dtype_:
        return emit(ref_op, ref, *values, name=name)
    return opaque(ref, *values)


def scatter(op: str) -> Callable[..., Value]:
    return lambda ref, indices, updates, name=None: update(
        ref, op, f"Resource{op}", indices, updates, name=name
    )


def _scatter_method(op: str) -> Callable[..., Value]:
    def method(self: Variable, sparse_delta: Value, use_locking: Value = None, name: Value = None) -> Value:
        if not isinstance(sparse_delta, IndexedSlices | Unknown):
            raise Declined("the update is not IndexedSlices")
        return update(
            self, op, f"Resource{op}", sparse_delta.indices, sparse_delta.values, name=as_name(name, "")
        )

    return method


SCATTERS = {
    f"scatter_{kind.lower()}": f"Scatter{kind}"
    for kind in ("Update", "Add", "Sub", "Mul", "Div", "Min", "Max")
}
ND_SCATTERS = {f"scatter_nd_{kind.lower()}": f"ScatterNd{kind}" for kind in ("Update", "Add", "Sub")}
for _name, _op in SCATTERS.items():
    setattr(Variable, _name, _scatter_method(_op))
for _name, _op in ND_SCATTERS.items():
    setattr(Variable, _name, scatter(_op))
