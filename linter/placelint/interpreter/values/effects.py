"""What code that the analysis cannot follow is able to do."""

from enum import Flag, auto


class Effect(Flag):
    """The library says which of these an unknown has, given its origin. With none it is inert."""

    NONE = 0
    BUILDS = auto()  # May add ops, and may change or keep the library objects that it is given.
    MAY_MAKE_VARIABLES = auto()
    MAY_SET_DEVICES = auto()  # As a context manager or decorator.
    MAY_WRITE_ARGUMENTS = auto()  # The program's own dictionaries, lists and objects, and its receiver.
    WRITES_ARGUMENTS = auto()
    SHUFFLES = auto()  # Reorders the list that it is given.
    MAY_DESCRIBE_MACHINE = auto()
    ASKS_THE_MACHINE = auto()  # Whether it succeeds, too, depends on the machine.
    MAY_SWALLOW_FAILURES = auto()  # As a context manager or decorator.
    EXPECTS_FAILURE = auto()  # As a context manager.
    MAKES_PROPERTY = auto()  # As a decorator.
    MAY_BE_ABSTRACT = auto()  # As a class, it may count as its instances objects that do not derive from it.

    def __contains__(self, other: "Effect") -> bool:
        """Every unknown call asks this several times, and `Flag`'s own is slow."""
        return other._value_ & self._value_ == other._value_
