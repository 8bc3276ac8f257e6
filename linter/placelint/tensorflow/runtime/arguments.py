"""Binding a call to the signature that the catalog gives."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import repeat
from operator import is_

from placelint.interpreter.modelling import ANY_KEYWORDS, MORE, Parameter, Unknown, Value
from placelint.syntax.tree import KEYWORD_ONLY, VAR_KEYWORD, VAR_POSITIONAL
from placelint.tensorflow.catalog import Dtype, Signature, UnrecordedDefault
from placelint.tensorflow.runtime.dtypes import dtype_object

# Names that a deprecation decorator still accepts.
_RENAMED = {"keep_dims": "keepdims", "reduction_indices": "axis", "dim": "axis", "dimension": "axis"}
_MORES = repeat(MORE)


def bind(signature: Signature, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> dict[str, Value]:
    """The arguments that were given, by name. Those that `**kwargs` would take are among them."""
    bound = {name: value for name, value in keywords.items() if name != ANY_KEYWORDS}
    is_open = ANY_KEYWORDS in keywords
    for position, parameter in enumerate(signature.parameters):
        name = parameter.name
        if parameter.kind == VAR_POSITIONAL:
            bound[name] = tuple(arguments[position:])
        elif parameter.kind < KEYWORD_ONLY and position < len(arguments) and arguments[position] is not MORE:
            bound[name] = arguments[position]
        elif parameter.kind != VAR_KEYWORD and name not in bound:
            spilled = parameter.kind < KEYWORD_ONLY and arguments and arguments[-1] is MORE
            if is_open or spilled:
                bound[name] = Unknown(Parameter(name))
    for old in _RENAMED.keys() & bound.keys():
        bound.setdefault(_RENAMED[old], bound[old])
    return bound


def binder(signature: Signature) -> Callable[[Sequence[Value], Mapping[str, Value]], dict[str, Value]]:
    """`bind` for one signature, with a short cut for the calls that spell out every argument."""
    if any(parameter.kind == VAR_POSITIONAL for parameter in signature.parameters):
        return partial(bind, signature)
    positional = [parameter.name for parameter in signature.parameters if parameter.kind < KEYWORD_ONLY]
    special = frozenset({ANY_KEYWORDS, *_RENAMED})
    has_old_name = not special.isdisjoint(positional)

    def bind_call(arguments: Sequence[Value], keywords: Mapping[str, Value]) -> dict[str, Value]:
        if has_old_name or not special.isdisjoint(keywords) or any(map(is_, arguments, _MORES)):
            return bind(signature, arguments, keywords)
        bound = dict(keywords)
        bound.update(zip(positional, arguments, strict=False))
        return bound

    return bind_call


def defaults(signature: Signature) -> dict[str, Value]:
    return {
        parameter.name: dtype_object(value.name) if isinstance(value := parameter.default, Dtype) else value
        for parameter in signature.parameters
        if parameter.has_default and not isinstance(parameter.default, UnrecordedDefault)
    }


def parameter_names(method: Value) -> list[str]:
    function = getattr(method, "__func__", method)
    function = getattr(function, "__wrapped__", function)
    return [] if isinstance(function, Unknown) else [each[0] for each in getattr(function, "parameters", ())]
