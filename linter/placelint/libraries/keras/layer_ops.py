"""The ops that layers make."""

from __future__ import annotations

from collections.abc import Sequence

from placelint.graph.nodes import Node
from placelint.interpreter.modelling import Unknown, Value, call
from placelint.tensorflow.runtime.emitting import add_node, convert, dtype_of, emit_op, opaque, output_of
from placelint.tensorflow.runtime.nest import leaves
from placelint.tensorflow.runtime.scopes import colocated, named
from placelint.tensorflow.runtime.state import internal, runtime
from placelint.tensorflow.runtime.tensors import Operand, Tensor
from placelint.tensorflow.runtime.variables import Variable

_PRODUCTS = {"Dense": "MatMul", "Conv2D": "Conv2D", "Conv3D": "Conv3D"}
_ACTIVATIONS = {
    "relu": "Relu",
    "relu6": "Relu6",
    "tanh": "Tanh",
    "sigmoid": "Sigmoid",
    "softmax": "Softmax",
    "elu": "Elu",
    "selu": "Selu",
    "softplus": "Softplus",
}


def operands(*values: Value) -> list[Operand | Unknown]:
    return [leaf for leaf in leaves(values) if isinstance(leaf, Operand | Unknown)]


def stand_in_op(kind: str, *inputs: Value, dtype: str | None = None, certain: bool = True) -> Tensor:
    """Makes one op in place of the many that Keras would. It takes the same inputs under the same scopes.

    Its kernels are unknown, and its gradients are dense. `certain` says that Keras makes at least one op.
    """
    with internal():
        tensors = [convert(each) for each in operands(*inputs)]
    dtype = dtype or dtype_of(tensors)
    node = add_node(kind, tensors, [dtype], kind, None, certain=certain, internal=True)
    node.attrs["gradient"] = lambda incoming: _dense_gradients(node, incoming[0], certain)
    return output_of(node)


def _dense_gradients(node: Node, incoming: Value, certain: bool) -> list[Tensor]:
    dtypes = [given.dtype and given.dtype.removesuffix("_ref") for given in node.inputs]
    name = f"{node.op}Grad"
    back = add_node(name, [convert(incoming)], dtypes, name, None, certain=certain)
    if certain or node.op == "Loss":  # These are not linear, so their gradients are no constants.
        back.attrs["reads"] = node.inputs
    return [output_of(back, position) for position in range(len(dtypes))]


def usual_op(op: str, inputs: Sequence[Value], dtype: str | None, name: str = "") -> Tensor:
    """The op that a layer makes in the usual case. Ranks, layouts and casts can turn it into others."""
    if dtype is None or any(dtype_of(each) not in (None, dtype) for each in inputs):
        return stand_in_op(op, *inputs, dtype=dtype)
    given = [each if isinstance(each, Operand) else opaque(each, dtype=dtype) for each in inputs]
    with internal():
        made: Tensor = emit_op(op, given, {"T": dtype}, name or op, sure_of_kernels=False)
    return made


def linear(kind: str, inputs: Value, kernels: Sequence[Value], bias: Value, dtype: str | None) -> Tensor:
    """A dense or convolutional layer, up to its activation."""
    op = _PRODUCTS.get(kind)
    outputs = (
        usual_op(op, [inputs, *kernels], dtype) if op else stand_in_op(kind, inputs, kernels, dtype=dtype)
    )
    return outputs if bias is None else usual_op("BiasAdd", [outputs, bias], dtype)


def activated(activation: Value, value: Tensor) -> Value:
    if activation is None or (isinstance(activation, str) and activation == "linear"):
        return value
    if isinstance(activation, str) and activation in _ACTIVATIONS:
        return usual_op(_ACTIVATIONS[activation], [value], value.dtype_)
    is_keras_function = "keras" in str(getattr(activation, "target_", ""))
    if isinstance(activation, str | Unknown) or is_keras_function:
        return stand_in_op("Activation", value, certain=False)
    return call(activation, value)


def update_average(variable: Value, value: Value, *, may_be_in_branch: bool = False) -> Value:
    """Moves a moving average. In a graph, Keras 2 does that beside the variable."""
    if not isinstance(variable, Variable):
        return opaque(value)
    state = runtime()
    with named("AssignMovingAvg") as scope, internal():
        if state.outermost.is_eager:
            return variable.assign_sub(stand_in_op("Sub", variable, value))
        with colocated(variable, may_be_in_branch and state.control_flow_v2):
            step = usual_op("Sub", [variable, value], dtype_of(variable), "sub")
            return variable.assign_sub(step, name=scope)
