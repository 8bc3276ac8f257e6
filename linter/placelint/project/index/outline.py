"""The outline of a file: plain data, kept between runs."""

from __future__ import annotations

from typing import Final, NamedTuple


class Mark:
    """Bits of `Outline.marks`. They are plain numbers because a large project tests them very often."""

    HAS_SCOPE: Final = 1 << 0
    BEARS_ON_PLACEMENT: Final = 1 << 1  # Devices, sessions, strategies or compilation.
    USES_TENSORFLOW: Final = 1 << 2
    IMPORTS_BY_NAME: Final = 1 << 3
    CHANGES_PATH: Final = 1 << 4
    HAS_MAIN_GUARD: Final = 1 << 5
    RUNS_TESTS: Final = 1 << 6  # Its main guard starts a test runner.
    CALLS_AT_TOP_LEVEL: Final = 1 << 7
    ACTS_AT_TOP_LEVEL: Final = 1 << 8  # A loop, a `with`, or a call whose value is dropped.
    MAY_HAVE_IGNORES: Final = 1 << 9
    NEEDS_VERSION_1: Final = 1 << 10
    NEEDS_VERSION_2: Final = 1 << 11
    BORROWS_VERSION_1_NAMES: Final = 1 << 12  # It uses them on a `tf` that another file imported.
    IMPORTS_PLAINLY: Final = 1 << 13
    IMPORTS_COMPAT: Final = 1 << 14
    LOOKS_UNPARSABLE: Final = 1 << 15
    HAS_TOP_LEVEL_SCOPE: Final = 1 << 16
    ACTS_ON_IMPORT: Final = 1 << 17  # Its top level does more than import, define and compute constants.
    DEFINES_TESTS: Final = 1 << 18
    NEEDS_KERAS_2: Final = 1 << 19
    NEEDS_KERAS_3: Final = 1 << 20
    ASKS_FOR_TF_KERAS: Final = 1 << 21  # It has Keras 2 on any TensorFlow 2.
    MAY_INSTALL_TENSORFLOW: Final = 1 << 22  # It is a notebook, with a command that may.
    # It imports modules or names that the `keras` package had only up to that version.
    NEEDS_KERAS_2_3: Final = 1 << 23
    NEEDS_KERAS_2_4: Final = 1 << 24
    NEEDS_KERAS_2_10: Final = 1 << 25


class Outline(NamedTuple):
    imports: tuple[str, ...]  # Dotted names; a relative one keeps its leading dots.
    marks: int
    problems: tuple[tuple[int, str], ...]  # Lines and causes, for text that could not be had.
