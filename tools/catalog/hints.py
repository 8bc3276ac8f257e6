"""First calls for the functions whose arguments must fit together in ways that their names do not tell.

A hint is only a guess for TensorFlow to accept or refuse. What the function makes is still traced.
"""

from __future__ import annotations

import re
from collections.abc import Container
from typing import Any

from arguments import Data, Literal
from tracing import Call

_LENGTHS = Data("int32", 1)
_ONES = [1, 1, 1, 1]
_IMAGE = {"input": Data(), "value": Data(), "images": Data(), "image": Data()}
_WINDOW = {**_IMAGE, "strides": _ONES, "rates": _ONES, "padding": "SAME"}
_MORPHOLOGY = {**_WINDOW, "filter": Data(rank=-1), "kernel": Data(rank=-1)}
_BOXES = {"boxes": Data("float32", 2), "box_ind": _LENGTHS, "crop_size": Literal([2, 2])}


def _call(arguments: dict[str, Any], rank: int, size: int = 3, dtype: str = "float32") -> Call:
    return Call(arguments, dtype, rank, size)


# A pattern for the end of a function's id. Arguments that the function does not have are left out.
_HINTS = {
    r"ctc_loss": _call(
        {"labels": Data("int32", 2, kind="sparse"), "inputs": Data(), "sequence_length": _LENGTHS}, 3
    ),
    r"ctc_loss_v\d": _call(
        {
            "labels": Data("int32", 2, kind="sparse"),
            "logits": Data(),
            "label_length": _LENGTHS,
            "logit_length": _LENGTHS,
            "blank_index": 0,
        },
        3,
    ),
    r"combined_non_max_suppression": _call(
        {
            "boxes": Data(),
            "scores": Data(rank=-1),
            "max_output_size_per_class": Literal(2),
            "max_total_size": Literal(2),
        },
        4,
        4,
    ),
    r"(stateless_)?sample_distorted_bounding_box(_v2)?": _call(
        {"image_size": Literal([9, 9, 3]), "bounding_boxes": Literal([[[0.0, 0.0, 1.0, 1.0]]], "float32")}, 3
    ),
    r"stateless_sample_distorted_bounding_box": _call(
        {
            "image_size": Literal([9, 9, 3]),
            "bounding_boxes": Literal([[[0.0, 0.0, 1.0, 1.0]]], "float32"),
            "seed": Literal([1, 2]),
        },
        3,
    ),
    r"dilation2d_v1|erosion2d": _call(_MORPHOLOGY, 4),
    r"(dilation|erosion)2d_v2": _call(
        {**_WINDOW, "filters": Data(rank=-1), "data_format": "NHWC", "dilations": _ONES}, 4
    ),
    r"extract_image_patches": _call({**_WINDOW, "ksizes": _ONES}, 4),
    r"fractional_(avg|max)_pool(_v2)?": _call({**_IMAGE, "pooling_ratio": [1.0, 1.5, 1.5, 1.0]}, 4),
    r"extract_glimpse(_v2)?": _call({**_IMAGE, "size": Literal([2, 2]), "offsets": Data(rank=2)}, 4, 2),
    r"crop_and_resize_v[12]": _call({**_IMAGE, **_BOXES, "box_indices": _LENGTHS}, 4, 4),
    r"atrous_conv2d(_transpose)?": _call(
        {**_IMAGE, "filters": Data(), "output_shape": [3, 3, 3, 3], "rate": 2, "padding": "SAME"}, 4
    ),
    r"conv3d_transpose": _call(
        {"value": Data(), "filter": Data(), "output_shape": [3] * 5, "strides": [1] * 5}, 5
    ),
    r"conv2d_backprop_input": _call(
        {
            "input_sizes": [3] * 4,
            "filter": Data(),
            "out_backprop": Data(),
            "strides": _ONES,
            "padding": "SAME",
        },
        4,
    ),
    r"space_to_batch": _call({**_IMAGE, "paddings": [[0, 0], [0, 0]], "block_size": 2}, 4, 4),
    r"batch_to_space_v2": _call({**_IMAGE, "block_shape": [2, 2], "crops": [[0, 0], [0, 0]]}, 4, 4),
    r"_i?rfft(#\d)?": _call({"input_tensor": Data()}, 3, 4),
    r"_irfft(#\d)?": _call({"input_tensor": Data()}, 3, 4, "complex64"),
    r"ragged_math_ops\.range": _call({"starts": Data(rank=1)}, 1, dtype="int32"),
    r"ragged_array_ops\.boolean_mask": _call({"data": Data(kind="ragged"), "mask": Data("bool", 1)}, 2),
    r"ragged_gather_ops\.gather": _call({"params": Data(kind="ragged"), "indices": _LENGTHS}, 2)._replace(
        fixed=("axis", "batch_dims")  # The linter uses this template for rows only.
    ),
    r"from_value_rowids": _call({"values": Data(), "value_rowids": Data("int64", 1)}, 1),
    r"ngrams": _call({"data": Data(kind="ragged"), "ngram_width": 2}, 2, dtype="string"),
    r"row_splits_to_segment_ids": _call({"splits": Data()}, 1, dtype="int64"),
    r"segment_ids_to_row_splits": _call({"segment_ids": Data()}, 1, dtype="int64"),
    r"set_(difference|intersection|union)": _call({"a": Data(), "b": Data()}, 2, dtype="int32"),
    r"sparse_to_indicator": _call({"sp_input": Data(kind="sparse"), "vocab_size": 5}, 2, dtype="int64"),
    r"sparse_slice": _call(
        {
            "sp_input": Data(kind="sparse"),
            "start": Literal([0, 0], "int64"),
            "size": Literal([1, 1], "int64"),
        },
        2,
    ),
    r"sparse_reshape": _call({"sp_input": Data(kind="sparse"), "shape": Literal([-1], "int64")}, 2),
}


def calls(target: str, parameters: Container[str]) -> list[Call]:
    return [
        call._replace(arguments={name: value for name, value in call.arguments.items() if name in parameters})
        for pattern, call in _HINTS.items()
        if re.search(rf"\.({pattern})$", target)
    ]
