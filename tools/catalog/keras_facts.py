"""Finds how a constructor's arguments change the facts that are observed of its object."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any, Dict, List, Tuple

from names import signature

Fact = Tuple[Any, ...]
Facts = List[Fact]
Arguments = Dict[str, Any]

# What a parameter with no default is given.
_REQUIRED = {
    **dict.fromkeys(("units", "filters", "input_dim", "output_dim", "height", "width", "num_bins"), 4),
    **dict.fromkeys(("kernel_size", "pool_size", "output_size", "n", "num_heads", "key_dim"), 2),
    **dict.fromkeys(("head_dim", "num_query_heads", "num_key_value_heads", "num_classes"), 2),
    **dict.fromkeys(
        ("rate", "stddev", "factor", "height_factor", "width_factor", "scale", "learning_rate"), 0.25
    ),
    **dict.fromkeys(("precision", "recall", "sensitivity", "specificity"), 0.5),
    "activation": "relu",
    "axes": -1,
    "dims": (2, 1),
    "equation": "ab,bc->ac",
    "output_shape": 4,
    "target_class_ids": [0],
    "target_shape": (-1,),
    "value_range": (0, 255),
}
# What some classes need before they can be called, though their signatures do not say so.
_NEEDED = {
    "CategoryEncoding": {"num_tokens": 4},
    "Discretization": {"bin_boundaries": [0.0, 1.0]},
    "GroupNormalization": {"groups": 2},
    "IntegerLookup": {"vocabulary": [2, 3]},
    "StringLookup": {"vocabulary": ["a", "b"]},
    "TextVectorization": {"vocabulary": ["a", "b"]},
}
# The values to try for an option that is not a switch. A positive number stands for all of them.
_CHOICES = {
    **{name: [0, 0.25] for name in ("rate", "stddev", "dropout", "recurrent_dropout", "momentum")},
    **{name: [1, 2] for name in ("strides", "dilation_rate", "groups")},
    "activation": [None, "relu", "tanh"],
    "bias_axes": ["c"],
    "data_format": ["channels_last", "channels_first"],
    "fill_mode": ["constant", "nearest", "reflect", "wrap"],
    "interpolation": ["nearest", "bilinear", "bicubic", "area", "lanczos3", "lanczos5", "gaussian"],
    "output_mode": ["int", "one_hot", "multi_hot", "count"],
    "padding": ["valid", "same", "causal"],
    "recurrent_activation": ["sigmoid", "hard_sigmoid"],
    "use_cudnn": ["auto", False],
}


# The kinds of fact that one option may add and a second take away again.
_FRAGILE = ("op", "dense", "sparse")
# These change no weight and no op that is recorded.
_NEUTRAL = ("trainable", "return_sequences", "go_backwards", "unit_forget_bias")


def _parameters(cls: type) -> list[inspect.Parameter]:
    found = signature(cls)
    kinds = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)
    return [each for each in (found.parameters.values() if found else ()) if each.kind in kinds]


def usual_arguments(cls: type) -> Arguments | None:
    """The fewest arguments that make a working object, or None if they cannot be guessed."""
    required = [each.name for each in _parameters(cls) if each.default is each.empty]
    if not set(required) <= set(_REQUIRED):
        return None
    return {**{name: _REQUIRED[name] for name in required}, **_NEEDED.get(cls.__name__, {})}


def _variations(cls: type, usual: Arguments) -> dict[str, list[Any]]:
    """The values to try for each option. The first is the usual one."""
    found = {}
    for each in _parameters(cls):
        first = usual.get(each.name, each.default)
        others = [not first] if isinstance(first, bool) else _CHOICES.get(each.name, [])
        if isinstance(first, tuple) and len(set(first)) == 1:
            first = first[0]
        if others and each.name not in _NEUTRAL and isinstance(first, (str, int, float, type(None))):
            found[each.name] = [first, *(value for value in others if value != first)]
    return found


def record(
    cls: type, usual: Arguments, observe: Callable[[Arguments], Facts | None], is_varied: bool = True
) -> Any:
    """Each fact, with the option that it needs and the options that take it away.

    `observe` gives None for arguments that Keras refuses.
    """
    base = observe(usual)
    if base is None:
        return None
    tried: dict[str, list[Any]] = {}
    seen = []
    for name, (first, *others) in _variations(cls, usual).items() if is_varied else ():
        for value in others:
            facts = observe({**usual, name: value})
            if facts is not None:
                tried.setdefault(name, [first]).append(value)
                seen.append((name, value, facts))
    rows = [
        [fact, None, [[name, value] for name, value, facts in seen if fact not in facts]] for fact in base
    ]
    for name, value, facts in seen:
        added = [fact for fact in facts if fact not in base]
        pairs = [
            (other, choice, observe({**usual, name: value, other: choice}) or [])
            for other, choice, _ in (seen if any(fact[0] in _FRAGILE for fact in added) else ())
            if other != name
        ]
        rows += [
            [fact, [name, value], [[other, choice] for other, choice, both in pairs if fact not in both]]
            for fact in added
        ]
    return {"tried": tried, "facts": rows}
