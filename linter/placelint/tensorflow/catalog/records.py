"""What a catalog's lookups return. Dtypes are names, such as "float32"."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias


class Member(NamedTuple):
    kind: str  # "module", "function", "class", "object", "enum", "dtype" or "constant".
    target: str  # A module's name or a canonical id; empty for dtypes and constants.
    value: Any = None


class Dtype(NamedTuple):
    """A dtype as a parameter's default."""

    name: str


class Opaque:
    """The type of `OPAQUE`, which stands for a default that is neither a constant nor a dtype."""


OPAQUE = Opaque()


class Parameter(NamedTuple):
    name: str
    kind: int  # As in `syntax.tree`.
    has_default: bool
    default: Any


class Signature(NamedTuple):
    parameters: tuple[Parameter, ...]


class Arg(NamedTuple):
    name: str
    dtype: str | None
    type_attr: str | None
    number_attr: str | None
    type_list_attr: str | None
    is_ref: bool


class Attr(NamedTuple):
    kind: str  # TensorFlow's spelling: "type", "list(type)", "int", ...
    has_default: bool
    default: Any  # None for a shape, tensor or function.


class OpDef(NamedTuple):
    inputs: tuple[Arg, ...]
    outputs: tuple[Arg, ...]
    attrs: dict[str, Attr]
    stateful: bool


# ("param", name), ("item", name, position) or ("step", index, output).
Ref: TypeAlias = tuple[Any, ...]


class TensorParameter(NamedTuple):
    dtype: str | None  # What a Python value becomes: a dtype, "$T", or None if the value decides.
    is_list: bool


class Step(NamedTuple):
    op: str
    name: str  # Relative to the function's name scope; "" takes the function's own name.
    inputs: tuple[Ref | list[Ref], ...]  # One entry an input Arg.
    attrs: Mapping[str, Any]
    certain: bool  # The op is made, with these dtypes, whatever the arguments.
    colocate: tuple[Ref, ...]
    device: str | None


class Results(NamedTuple):
    """A function's result that is a list, a tuple or a named tuple."""

    kind: str  # "list" or "tuple".
    items: tuple[Any, ...]
    fields: tuple[str, ...] | None


class Template(NamedTuple):
    scope: str | None
    tensors: Mapping[str, TensorParameter]
    steps: tuple[Step, ...]
    result: Ref | Results | None  # Also ("op", index) or ("unknown",).
    default_name: str | None
    optional_tensors: tuple[str, ...]
    collection: str | None
    unsettled_by: tuple[str, ...]  # Optional parameters that can change the result's dtype or length.
    dtype_defaults: Mapping[str, str]  # What "$name" means when that argument is absent or None.


class Gradient(NamedTuple):
    flows: tuple[bool, ...] | None  # One entry an input Arg; None if it could not be traced.
    steps: tuple[tuple[str, ...], ...]
    sparse: bool  # The gradient can be IndexedSlices.


def frozen(value: Any) -> Any:
    """A JSON value with its lists as tuples."""
    return tuple(map(frozen, value)) if isinstance(value, list) else value
