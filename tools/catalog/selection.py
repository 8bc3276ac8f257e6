"""Decides which functions are safe to trace, and which are believed to leave TensorFlow's state alone."""

from __future__ import annotations

import inspect
import re
from typing import Any

from tensorflow.python.ops.ragged import ragged_dispatch
from tensorflow.python.util import dispatch

from names import Names, signature, unwrap
from registry import op_defs, wrapped_op

# Only these modules are ever called: in a graph, none of them touches files, the network or processes.
_TRACED = re.compile(
    r"ops\.(array_ops(_stack)?|bincount_ops|candidate_sampling_ops|check_ops|clip_ops|confusion_matrix"
    r"|control_flow_assert|ctc_ops|histogram_ops|image_ops_impl|linalg\.linalg_impl|linalg_ops"
    r"|losses\.losses_impl|manip_ops|math_ops|nn_impl|nn_ops|numerics|parsing_ops|random_crop_ops|random_ops"
    r"|signal\.\w+|sort_ops|sparse_ops|special_math_ops|stateless_random_ops|string_ops)\.\w+"
    r"|ops\.(control_flow_ops\.Assert|logging_ops\.(Print|print_v2)|io_ops\.(read_file|serialize_tensor))"
    r"|ops\.ragged\.(ragged_string_ops\.\w+|ragged_math_ops\.range|ragged_array_ops\.boolean_mask"
    r"|segment_id_ops\.\w+|ragged_tensor\.RaggedTensor\.\w+)"
    r"|ops\.sets_impl\.set_(difference|intersection|union)"
    r"|summary\.summary\.(scalar|histogram|image|audio|text|tensor_summary)"
)
# These read a variable through its handle, which a trace with tensors does not show.
_TAKES_HANDLES = re.compile(r".*\.((batch_)?gather(_nd)?(_v2)?|identity|(sampled_softmax|nce)_loss(_v2)?)")
# What a public function hands a ragged argument to.
_DISPATCHED_TO = ("ops.ragged.ragged_gather_ops.gather",)
_PURE = re.compile(
    r"(ops\.(ragged\.\w+|numpy_ops\.np_(array|math)_ops|sets_impl|shape_util|weights_broadcast_ops)"
    r"|framework\.(dtypes|sparse_tensor|tensor_shape|tensor_util|constant_op)|util\.(compat|nest)"
    r"|keras\.src\.(ops\.(numpy|nn|math|linalg|image)|activations\.activations|losses\.losses)"
    r"|(tf_keras\.src|keras)\.(activations|losses))\.\w+"
)
_COLLECTS = re.compile(r"ops\.losses\.|summary\.")
_CHANGES_STATE = re.compile(
    r"Variable(V1)?\(|variable\(|variable_scope\(|add_to_collection|add_loss|\bglobal \w+\n|\.assign"
)
_TAKES_CALLABLE = re.compile(r"(\w+_)?(fn|func|function)|f|op|body|cond")


def traceable(names: Names) -> list[str]:
    public = [target for target in names.public_paths if _TRACED.fullmatch(target)]
    return sorted([*_DISPATCHED_TO, *(target for target in public if not _TAKES_HANDLES.fullmatch(target))])


def elementwise(names: Names) -> list[str]:
    """The functions that TensorFlow applies to a ragged argument's flat values."""
    if hasattr(dispatch, "unary_elementwise_apis"):
        listed = [*dispatch.unary_elementwise_apis(), *dispatch.binary_elementwise_apis()]
    else:
        listed = [*ragged_dispatch._UNARY_ELEMENTWISE_OPS, *ragged_dispatch._BINARY_ELEMENTWISE_OPS]
    codes = {id(unwrap(each).__code__) for each in listed}
    return [target for target, each in names.functions.items() if id(unwrap(each).__code__) in codes]


def is_pure(target: str, function: Any) -> bool:
    wrapped = wrapped_op(function)
    if wrapped:
        op = op_defs()[wrapped[0]]
        return not op.is_stateful and not any(arg.is_ref for arg in op.input_arg)
    if not (_TRACED.fullmatch(target) or _PURE.fullmatch(target)) or _COLLECTS.match(target):
        return False
    if any(map(_TAKES_CALLABLE.fullmatch, signature(function).parameters)):
        return False
    code = re.sub(r'(?s)""".*?"""', "", inspect.getsource(unwrap(function)))
    return not _CHANGES_STATE.search(code)
