"""Classes that derive from one out of sight."""

from __future__ import annotations

from placelint.interpreter.values.basics import Value
from placelint.interpreter.values.library_objects import Model, is_user_class
from placelint.interpreter.values.unknown import Unknown
from placelint.source import HOLE


class UnknownBase(Model):
    """Stands in for a base class that the analysis cannot see."""

    def __init__(self, /, *arguments: Value, **keywords: Value) -> None:
        """It may be a record class, whose constructor overrides the defaults in the class body."""
        own = object.__getattribute__(self, "__dict__")
        for cls in filter(is_user_class, type(self).__mro__):
            fields = vars(cls).get("__annotations__", ()) if arguments or HOLE in keywords else ()
            for name in (*fields, *keywords):
                if name in vars(cls) and not hasattr(type(vars(cls)[name]), "__get__"):
                    own.setdefault(name, Unknown(f"the field {name}"))

    def __init_subclass__(cls, /, **_keywords: Value) -> None:
        pass
