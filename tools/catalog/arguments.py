"""Guesses a function's arguments from its parameter names."""

from __future__ import annotations

import inspect
import re
from typing import Any, NamedTuple

import tensorflow as tf


class Data(NamedTuple):
    """A placeholder, or a list of `count` placeholders."""

    dtype: str = "$T"
    rank: int | None = None  # None follows the call's rank, and a negative rank is relative to it.
    count: int | None = None
    kind: str = "dense"  # Or "sparse" or "ragged": a composite tensor whose parts are placeholders.


class Literal(NamedTuple):
    """A Python value that the function may also take as a tensor."""

    value: Any
    dtype: str = "int32"


class Repeated(NamedTuple):
    """A literal list with one item for each dimension of the call's tensors."""

    item: Any


OMITTED = object()
_INDICES = [Data("int32"), Data("int32", 1), Data("int32", -1), Data("int64"), Data("int64", 1)]
_FRACTIONS = [Literal(0.5, "$T"), Literal(0.5, "float32"), Literal(1, "$T"), Literal(0, "$T")]
_FEATURES = [tf.io.FixedLenFeature([], tf.float32), tf.io.VarLenFeature(tf.int64)]
_GENERIC = [Data(), Data(rank=1), Data(rank=0), Literal(1), Data("int32", 1), Data("float32")]

# The first pattern that matches a parameter's whole name gives its candidates, likeliest first.
_BY_NAME = {
    r"sp_(?!inputs)\w+|st_input|hypothesis|truth": [Data(kind="sparse")],
    r"self": [Data(kind="ragged")],
    r"to_retain": [Data("bool", 1)],
    r"values|inputs|tensors|t_list": [Data(count=2), Data(), Data(rank=1)],
    r"condition|mask|pred": [Data("bool"), Data("bool", 1), Data("bool", 0)],
    r"labels?|targets|true_classes": [Data(), Data("int32", -1), Data("int64"), Data("int32", 1)],
    r"(\w+_)?indices|ids|segment_ids|partitions|box_ind|arr|\w*lengths|sequence_length": _INDICES,
    r"bias(es)?|mean|variance|offset|scale|gamma|beta": [Data(rank=1), Data(rank=0), Data()],
    r"weights?": [Data(), Data(rank=0), Data(rank=1), 1.0, Data("float32"), Data("float64")],
    r"boxes|bounding_boxes": [Data(), Data("float32", 2), Data("float32", 3)],
    r"axis|dim|dimension|\w+_(axis|dim)": [Literal(0), Literal(-1), Literal(1), Literal([0]), [0, 1]],
    r"axes|reduction_indices|squeeze_dims": [[0], [0, 1], [-1], 1, 0, [[0], [1]]],
    r"(\w+_)?shape|dims": [Repeated(3), Literal([-1]), Literal([3, 3]), Literal([]), Literal([100, 100])],
    r"size|crop_size": [Literal([2, 2]), Repeated(1), Repeated(3), Literal([3, 3]), Literal(2)],
    r"begin|start_indices": [Repeated(0), Repeated(1)],
    r"end|multiples": [Repeated(2), Repeated(1)],
    r"paddings|crops": [Repeated([1, 1]), Repeated([0, 0]), Literal([[0, 1], [0, 1]]), Literal([[0, 0]] * 2)],
    r"perm": [Literal([1, 0]), Literal([0, 1])],
    r"contents": [Data("string", 0)],
    r"repeats": [Literal(2), Literal(1), Literal([1, 2, 3]), Literal([2] * 9)],  # One for each of 3 x 3.
    r"target_(height|width)": [Literal(3), Literal(2), Literal(4), Literal(1)],
    r"stride": [1, 2, [1, 1, 1]],
    r"vocab_size": [5],
    r"value_range": [Literal([0, 5], "$T")],
    r"features": [Data(), *({"a": each} for each in _FEATURES)],
    r"strides|ksizes?|sizes|rates|dilations?|dilation_rate|window_shape": [
        Repeated(1), 1, [1, 1], [1] * 4, [1] * 5, [1], 2, [1, 2, 2, 1], [2, 2],
    ],
    r"padding": ["SAME", "VALID"],
    r"data_format": ["NHWC", "NCHW", "NWC", "NCW", "NDHWC", "NCDHW"],
    r"pooling_type": ["MAX", "AVG"],
    r"mode": ["CONSTANT", "REFLECT", "SYMMETRIC"],
    r"method": [
        "bilinear", "nearest", "bicubic", "area", "lanczos3", "lanczos5", "gaussian", "mitchellcubic",
        0, 1, 2, 3,
    ],
    r"reduction": ["none", "weighted_sum", "weighted_mean", "weighted_sum_over_batch_size"],
    r"direction": ["ASCENDING", "DESCENDING"],
    r"side": ["left", "right"],
    r"ord": [1, 2, 3, float("inf")],
    r"unit": ["BYTE", "UTF8_CHAR"],
    r"\w*encoding": ["UTF-8"],
    r"equation": ["ij,jk->ik", "ij,ij->ij", "ij,ij->", "ij,kl->ijkl"],
    r"seed": [Literal([1, 2]), 1],
    r"record_defaults": [[[0.0], [0.0]], [[""]]],
    r"name|pattern|rewrite|sep|separator|delimiter|message|template|msg": ["a", "{}", ""],
    r"data": [Data(), Data(count=1), Data("string", count=1)],
    r"num_or_size_splits": [3, 1, [1, 2]],
    r"keep_prob|rate": [*_FRACTIONS, Literal(2)],
    r"clip_\w+|\w*epsilon|\w*delta|\w+_factor|\w+_fraction|lower|minval|stddev|alpha|pos_weight": _FRACTIONS,
    r"upper|maxval|stop|limit": [Literal(2, "$T"), Literal(2.0, "float32")],
    r"start|\w+_value|constant_values": [Data(rank=0), Literal(0, "$T"), 1, 1.0],
    r"offset_\w+|pos": [Literal(0), Literal(1)],
    r"num(_\w+)?|\w+_(size|height|width|length|step|rank|quality)|k|n|depth|rank|len|shift|maxlen|channels"
    r"|range_max|nbins|batch_dims": [Literal(2), Literal(1), Literal(3), Literal(0), Literal(4)],
    r"unique|\w+_repeated|is_\w+": [True, False],
}  # fmt: skip

# Parameters that default to None, though a call needs them or nearly always has them.
_NEEDED = re.compile(
    r"labels|logits|targets|input|value|filter|strides|padding|ksize|keep_prob|axis|dtype|seq_axis"
)
_ALWAYS_GIVEN = ("x", "y")
_TAKES_NONE = ("offset", "scale", "axes", "axis", "weights", "shift", "bias", "biases")
_NEVER_VARIED = ("name", "scope", "loss_collection", "_sentinel", "output_stream")
_NAMED_CHOICES = ("pooling_type", "result_type")
_CHOOSING = ("data_format", "method", "mode", "pooling_type")
_DTYPE_NAME = re.compile(r"(\w+_)?d?type|out_idx|Tout")


def takes_dtype(parameter: inspect.Parameter) -> bool:
    if isinstance(parameter.default, tf.DType):
        return True
    is_open = parameter.default is None or parameter.default is parameter.empty
    return is_open and parameter.name not in _NAMED_CHOICES and bool(_DTYPE_NAME.fullmatch(parameter.name))


def is_required(parameter: inspect.Parameter) -> bool:
    return parameter.default is parameter.empty or parameter.name in _ALWAYS_GIVEN


def may_be_needed(parameter: inspect.Parameter) -> bool:
    return parameter.default is None and bool(_NEEDED.fullmatch(parameter.name))


def may_be_none(parameter: inspect.Parameter) -> bool:
    return parameter.default is None or parameter.name in _TAKES_NONE


def candidates(parameter: inspect.Parameter) -> list[Any]:
    if parameter.kind == parameter.VAR_POSITIONAL:
        return [Data(count=2)]
    if takes_dtype(parameter):
        return [tf.float32, tf.int32]
    return _named(parameter.name) or _GENERIC


def alternatives(parameter: inspect.Parameter) -> list[Any]:
    """Other values that a caller might pass."""
    default = parameter.default
    if parameter.name in _NEVER_VARIED or takes_dtype(parameter):
        return []
    if isinstance(default, bool):
        return [not default, Data("bool", 0)]
    if is_required(parameter):
        return _named(parameter.name)
    if isinstance(default, (int, float)):
        scalars = [Data(rank=0), Data("int32" if isinstance(default, int) else "float32", 0)]
        return [*_named(parameter.name), *map(type(default), (0, 1, 2)), 0.5, *scalars]
    if isinstance(default, str):
        return _named(parameter.name)
    return _named(parameter.name) or [True, 2, 0.5, Data(), Data(rank=0), Data("int32", 0), Data("int32", 1)]


def choices(parameter: inspect.Parameter) -> list[Any]:
    """The values of a parameter that is a switch or takes one of a few names; empty for any other."""
    default = parameter.default
    if isinstance(default, bool):
        return [default, not default]
    if parameter.name not in _CHOOSING:
        return []
    return list(dict.fromkeys([*([] if default is parameter.empty else [default]), *_named(parameter.name)]))


def _named(name: str) -> list[Any]:
    return next((values for pattern, values in _BY_NAME.items() if re.fullmatch(pattern, name)), [])
