"""What a value can be.

Constants, containers, classes and instances are real Python objects, so Python itself supplies method
resolution, descriptors and equality. `objects.attributes` decides what the user's code may reach through
them. This package holds the values that are not plain Python ones.
"""

from placelint.interpreter.values.basics import NOTHING, PRIMITIVES, Value, active, contents
from placelint.interpreter.values.bindings import Lazy, Namespace
from placelint.interpreter.values.containers import (
    alternatives,
    as_key,
    is_open,
    is_unwieldy,
    is_vague,
    may_equal,
)
from placelint.interpreter.values.library_objects import Model, ModuleName, Plain, Staged, is_user_class
from placelint.interpreter.values.signals import Exit, GeneratorClosed, Interrupt, OutOfBudget, ProcessEnd
from placelint.interpreter.values.unknown import (
    MORE,
    Unknown,
    library_result,
    may_describe_machine,
    more,
    sources_of,
    unknown_from,
)
from placelint.interpreter.values.unknown_base import UnknownBase

__all__ = [
    "MORE",
    "NOTHING",
    "PRIMITIVES",
    "Exit",
    "GeneratorClosed",
    "Interrupt",
    "Lazy",
    "Model",
    "ModuleName",
    "Namespace",
    "OutOfBudget",
    "Plain",
    "ProcessEnd",
    "Staged",
    "Unknown",
    "UnknownBase",
    "Value",
    "active",
    "alternatives",
    "as_key",
    "contents",
    "is_open",
    "is_unwieldy",
    "is_user_class",
    "is_vague",
    "library_result",
    "may_describe_machine",
    "may_equal",
    "more",
    "sources_of",
    "unknown_from",
]
