"""The shape of each section's JSON, as `tools/catalog` writes it. A tuple here is a list in the file."""

from typing import Literal, TypeAlias, TypedDict

Json: TypeAlias = "bool | int | float | str | list[Json] | dict[str, Json] | None"

MemberKind: TypeAlias = Literal["module", "function", "class", "object", "enum", "dtype", "constant"]
MemberEntry: TypeAlias = "tuple[MemberKind, str | None] | tuple[MemberKind, str | None, Json]"
ModuleEntry: TypeAlias = "dict[str, MemberEntry] | str"  # The members, or the module that it is an alias of.
ClassEntry: TypeAlias = "tuple[list[str], dict[str, MemberEntry]]"  # The bases and the members.
ParameterEntry: TypeAlias = "tuple[str, int] | tuple[str, int, Json]"  # The name, kind and any default.
ArgEntry: TypeAlias = tuple[str, str | None, str | None, str | None, str | None, bool]
OpEntry: TypeAlias = "tuple[list[ArgEntry], list[ArgEntry], dict[str, tuple[str, bool, Json]], bool]"
WrapperEntry: TypeAlias = tuple[str, dict[str, str]]  # The op, and its name for each renamed parameter.
AttrValues: TypeAlias = dict[str, list[str | int]]
KernelEntry: TypeAlias = tuple[str, str, int, AttrValues]  # Device type, label, priority and constraints.
KernelsEntry: TypeAlias = tuple[list[KernelEntry], AttrValues]  # With the values that the op allows.
GradientEntry: TypeAlias = tuple[list[bool] | None, list[list[str]], bool]
# The parameters that choose a template, and the case for each JSON list of their values.
CasesEntry: TypeAlias = tuple[list[str], dict[str, int]]
StepEntry: TypeAlias = "tuple[str, str, list[list[Json]], dict[str, Json], bool, list[Json], str | None]"


class ResultsEntry(TypedDict):
    kind: Literal["list", "tuple", "sparse", "ragged"]
    items: list["ResultsEntry | list[Json] | None"]
    fields: list[str] | None


class TemplateEntry(TypedDict):
    scope: str | None
    tensors: dict[str, tuple[str | None, bool]]
    steps: list[StepEntry]
    result: ResultsEntry | list[Json] | None
    default_name: str | None
    optional_tensors: list[str]
    collection: str | None
    unsettled_by: list[str]
    dtype_defaults: dict[str, str]


class TemplatesEntry(TypedDict):
    driver: str | None  # The parameter whose dtype picks the variant.
    dtypes: dict[str, int]  # The variant for each dtype that was traced.
    variants: list[TemplateEntry]
