"""What a catalog's lookups return. Dtypes are names, such as "float32"."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, TypeAlias

from placelint.tensorflow.catalog.entries import MemberKind

Constant: TypeAlias = "bool | int | float | str | tuple[Constant, ...] | Mapping[str, object] | None"


class Member(NamedTuple):
    """A name in one of TensorFlow's modules or classes."""

    kind: MemberKind
    target: str  # A module's name or a canonical id; empty for dtypes and constants.
    value: Constant = None


class Dtype(NamedTuple):
    """A dtype as a parameter's default."""

    name: str


class UnrecordedDefault:
    """A default that is neither a constant nor a dtype."""


class SignatureParameter(NamedTuple):
    """One parameter of a function or a constructor."""

    name: str
    kind: int  # As in `syntax.tree`.
    has_default: bool
    default: "Constant | Dtype | UnrecordedDefault"


class Signature(NamedTuple):
    """What `inspect.signature` says of a function or a constructor."""

    parameters: tuple[SignatureParameter, ...]


class Arg(NamedTuple):
    """An OpDef's ArgDef: one input or output, which may be a list of tensors."""

    name: str
    dtype: str | None
    type_attr: str | None
    number_attr: str | None
    type_list_attr: str | None
    is_ref: bool


class Attr(NamedTuple):
    """An OpDef's AttrDef."""

    kind: str  # TensorFlow's spelling: "type", "list(type)", "int", ...
    has_default: bool
    default: Constant  # None for a shape, tensor or function.


class OpDef(NamedTuple):
    """An op as TensorFlow's registry defines it."""

    inputs: tuple[Arg, ...]
    outputs: tuple[Arg, ...]
    attrs: dict[str, Attr]
    stateful: bool


# Where a template finds a value.
Ref: TypeAlias = (
    tuple[Literal["param"], str]  # An argument, by name.
    | tuple[Literal["item"], str, int]  # One of an argument's items.
    | tuple[Literal["part"], str, int]  # One of the dense tensors of a sparse or ragged argument.
    | tuple[Literal["step"], int, int]  # One of an earlier step's outputs.
    | tuple[Literal["op"], int]  # An earlier step's op.
    | tuple[Literal["unknown"]]
)


class TensorParameter(NamedTuple):
    """A parameter that a function converts to a tensor, or to a list of them."""

    dtype: str | None  # What a Python value becomes: a dtype, "$T", or None if the value decides.
    is_list: bool


class TemplateStep(NamedTuple):
    """One op that a function makes."""

    op: str
    name: str  # Relative to the function's name scope; "" takes the function's own name.
    inputs: tuple[Ref | list[Ref], ...]  # One entry an input Arg.
    attrs: Mapping[str, Constant]  # None for one that the arguments can change.
    certain: bool  # The op is made, with these dtypes, whatever the arguments.
    colocate: tuple[Ref, ...]
    device: str | None


class Results(NamedTuple):
    """A function's result that is a list, a tuple, a named tuple or a composite tensor."""

    kind: Literal["list", "tuple", "sparse", "ragged"]
    items: tuple["Ref | Results | None", ...]
    fields: tuple[str, ...] | None


class Template(NamedTuple):
    """The ops that a function made when it was traced, and how they were wired."""

    scope: str | None
    tensors: Mapping[str, TensorParameter]
    steps: tuple[TemplateStep, ...]
    result: Ref | Results | None
    default_name: str | None
    optional_tensors: tuple[str, ...]
    collection: str | None
    unsettled_by: tuple[str, ...]  # Optional parameters that can change the result's dtype or length.
    dtype_defaults: Mapping[str, str]  # What "$name" means when that argument is absent or None.


class Gradient(NamedTuple):
    """What an op's gradient function made when it was traced."""

    flows: tuple[bool, ...] | None  # One entry an input Arg; None if it could not be traced.
    steps: tuple[tuple[str, ...], ...]
    sparse: bool  # The gradient can be IndexedSlices.
