"""Which of the modelled versions of TensorFlow judge a program, given the version that it uses."""

from __future__ import annotations

from typing import NamedTuple

from placelint.releases import KERAS_3, NEW_OPTIMIZERS, NEWEST, UNDECIDED, minor_of
from placelint.tensorflow import catalog
from placelint.tensorflow.behaviour import BEHAVIOURS


class Judges(NamedTuple):
    first: str  # It has the same generation of Keras as the program.
    second: str | None = None  # An error needs it to agree.


def modelled_versions() -> list[str]:
    """Those with a catalog and a record of behaviours, oldest first."""
    return [version for version in catalog.versions() if version in BEHAVIOURS]


def judges_of(stated: str) -> Judges:
    versions = modelled_versions()
    if stated == UNDECIDED:
        with_keras_2 = [each for each in versions if (2, 0) <= minor_of(each) < KERAS_3]
        return Judges(versions[-1], with_keras_2[-1] if with_keras_2 else None)
    if stated == NEWEST:
        return Judges(versions[-1])
    wanted = minor_of(stated)
    kin = [each for each in versions if (minor_of(each) < (2, 0)) == (wanted < (2, 0))]
    below = next((each for each in reversed(kin) if minor_of(each) <= wanted), kin[0])
    above = next((each for each in kin if minor_of(each) >= wanted), kin[-1])
    if below == above:
        return Judges(above)
    return Judges(below, above) if _keras_changes_between(stated, above) else Judges(above, below)


def _keras_changes_between(older: str, newer: str) -> bool:
    return any(minor_of(older) < edge <= minor_of(newer) for edge in (NEW_OPTIMIZERS, KERAS_3))
