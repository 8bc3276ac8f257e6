"""`tf.TensorArray`: a resource in control flow v1, a list tensor in v2, and a Python list in eager code."""

from __future__ import annotations

from contextlib import AbstractContextManager, ExitStack, nullcontext
from copy import copy

from placelint.interpreter.modelling import Model, Value
from placelint.tensorflow.runtime.dtypes import dtype_name, dtype_object
from placelint.tensorflow.runtime.emitting import absent, convert, opaque
from placelint.tensorflow.runtime.partial_ops import sketch, sketch_action, sketch_all, with_dense_gradient
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import colocated, named, on_device
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import Operation, Tensor

# For each method, the op on a resource and the op on a list.
_OPS = {
    "write": ("TensorArrayWriteV3", "TensorListSetItem"),
    "unstack": ("TensorArrayScatterV3", "TensorListFromTensor"),
    "scatter": ("TensorArrayScatterV3", "TensorListScatterIntoExistingList"),
    "split": ("TensorArraySplitV3", "TensorListSplit"),
    "read": ("TensorArrayReadV3", "TensorListGetItem"),
    "stack": ("TensorArrayGatherV3", "TensorListStack"),
    "gather": ("TensorArrayGatherV3", "TensorListGather"),
    "concat": ("TensorArrayConcatV3", "TensorListConcatV2"),
}


def builds_functions() -> bool:
    """Whether control flow v2 is in force."""
    state = runtime()
    return state.control_flow_v2 or state.graph.is_function


def _with_array_gradient(result: Tensor, handle: Tensor) -> Tensor:
    """The gradient passes through a second array, which is colocated with the first."""

    def gradient(incoming: list[Value]) -> list[Value]:
        dense = convert(incoming[0])
        with colocated(handle):
            sketch("Identity", [], "float32", "TensorArrayGrad/gradient_flow", T="float32")
        return [dense] * len(result.node_.inputs)

    result.node_.attrs["gradient"] = gradient
    return result


@models("TensorArray")
class TensorArray(Model):
    """Each write returns a new array. In v1 the resource goes beside the first value written."""

    handle: Tensor | None = None  # Only in control flow v1.
    flow: Tensor

    def __init__(
        self,
        dtype: Value,
        size: Value = None,
        dynamic_size: Value = None,
        clear_after_read: Value = None,
        tensor_array_name: Value = None,
        handle: Value = None,
        flow: Value = None,
        infer_shape: Value = True,
        element_shape: Value = None,
        colocate_with_first_write_call: Value = True,
        name: Value = None,
    ) -> None:
        self.dtype_ = dtype_name(dtype)
        self.dtype = dtype_object(self.dtype_)
        self.may_grow_ = dynamic_size is True or size is None
        self.is_eager_ = runtime().graph.is_eager
        self.follows_writes_ = colocate_with_first_write_call is not False
        self.first_written_: list[Tensor] = []  # Shared by all that derive from this array.
        if self.is_eager_:
            runtime().startup.start()
            self.flow = opaque()
        elif flow is not None:
            self.handle, self.flow = None if handle is None else convert(handle, "resource"), convert(flow)
        elif builds_functions():
            self.flow = self.list_op_(
                "TensorListReserve", [absent("int32")], "variant", name or "TensorArrayV2"
            )
        else:
            self.create_(name or "TensorArray")

    def create_(self, name: Value) -> None:
        """The resource is made with no device, so that the first write can choose one."""
        with ExitStack() as scopes:
            if self.follows_writes_:
                scopes.enter_context(on_device(None))
                scopes.enter_context(colocated(None, True))
            self.handle, self.flow = sketch_all(
                "TensorArrayV3", [absent("int32")], ["resource", "float32"], name, dtype=self.dtype_
            )

    def with_flow_(self, flow: Tensor) -> TensorArray:
        changed = copy(self)
        changed.flow = flow
        return changed

    def list_op_(self, op: str, inputs: list[Tensor], output: str | None, name: Value) -> Tensor:
        made = sketch(op, inputs, output, name, element_dtype=self.dtype_, shape_type="int32")
        return with_dense_gradient(made)

    def store_(self, method: str, value: Value, name: Value) -> TensorArray:
        on_resource, on_list = _OPS[method]
        with named(name, f"TensorArray{method.title()}"):
            given = convert(value, self.dtype_, "value")
            if self.is_eager_:
                return self.with_flow_(opaque(self.flow, given))
            if self.handle is None:
                inputs = [given] if method in ("unstack", "split") else [self.flow, given]
                return self.with_flow_(self.list_op_(on_list, inputs, "variant", name))
            with self.beside_first_(given):
                flow = sketch(on_resource, [self.handle, given, self.flow], "float32", name, T=self.dtype_)
            return self.with_flow_(_with_array_gradient(flow, self.handle))

    def beside_first_(self, value: Tensor) -> AbstractContextManager[None]:
        if not self.follows_writes_:
            return nullcontext()
        self.first_written_[:] = self.first_written_ or [value]
        return colocated(self.first_written_[0])

    def load_(self, method: str, name: Value) -> Tensor:
        on_resource, on_list = _OPS[method]
        if self.is_eager_:
            return opaque(self.flow, dtype=self.dtype_)
        if self.handle is None:
            with named(name, "TensorArrayV2Read") if method == "read" else nullcontext():
                return self.list_op_(on_list, [self.flow], self.dtype_, name)
        inputs = [self.handle, self.flow]
        loaded = sketch(on_resource, inputs, self.dtype_, name, dtype=self.dtype_)
        return _with_array_gradient(loaded, self.handle)

    def write(self, index: Value, value: Value, name: Value = None) -> TensorArray:
        return self.store_("write", value, name)

    def unstack(self, value: Value, name: Value = None) -> TensorArray:
        return self.store_("unstack", value, name)

    def scatter(self, indices: Value, value: Value, name: Value = None) -> TensorArray:
        return self.store_("scatter", value, name)

    def split(self, value: Value, lengths: Value, name: Value = None) -> TensorArray:
        return self.store_("split", value, name)

    def read(self, index: Value, name: Value = None) -> Tensor:
        return self.load_("read", name)

    def gather(self, indices: Value, name: Value = None) -> Tensor:
        return self.load_("gather", name)

    def concat(self, name: Value = None) -> Tensor:
        return self.load_("concat", name)

    def stack(self, name: Value = None) -> Tensor:
        with (
            nullcontext() if self.handle is None else colocated(self.handle),
            named(name, "TensorArrayStack"),
        ):
            return self.load_("stack", name)

    def size(self, name: Value = None) -> Tensor:
        if self.handle is not None and (self.may_grow_ or runtime().behaviour.tensor_array_size_is_always_op):
            return sketch("TensorArraySizeV3", [self.handle], "int32", name)
        if self.may_grow_ and not self.is_eager_:
            return sketch("TensorListLength", [self.flow], "int32", name)
        return opaque(dtype="int32")

    def identity(self) -> TensorArray:
        return self.with_flow_(self.flow)

    def mark_used(self) -> None:
        pass

    def close(self, name: Value = None) -> Tensor | Operation:
        return opaque() if self.handle is None else sketch_action("TensorArrayCloseV3", [self.handle], name)
