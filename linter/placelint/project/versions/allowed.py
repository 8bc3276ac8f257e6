"""Sets of TensorFlow's releases, as plain data that can be cached."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final, TypeAlias

from placelint.releases import Minor

# Each minor version, with its exact release if one is pinned, or else "". An empty set says nothing.
Allowed: TypeAlias = dict[Minor, str]

# Stands for releases yet to come, so a range that allows it has no upper end.
FAR_FUTURE: Final = (2, 59)
MINORS: Final = (*((1, minor) for minor in range(16)), *((2, minor) for minor in range(FAR_FUTURE[1] + 1)))

DISTRIBUTIONS: Final = (
    "tensorflow",
    *(f"tensorflow-{kind}" for kind in ("gpu", "cpu", "macos", "aarch64", "cpu-aws", "intel", "rocm", "tpu")),
    *(f"tensorflow-{kind}" for kind in ("base", "mkl", "eigen", "directml")),
    *("intel-tensorflow", "intel-tensorflow-avx512", "nvidia-tensorflow"),
    *(f"tf-nightly{kind}" for kind in ("", "-gpu", "-cpu", "-macos", "-intel", "-rocm", "-cpu-aws")),
    *("tf-nightly-2-0-preview", "tf-nightly-gpu-2-0-preview"),
)


def narrowed(*sets: Allowed) -> Allowed:
    """What all allow. One that contradicts those before it is passed over."""
    result: Allowed = {}
    for each in sets:
        result = {minor: result[minor] or each[minor] for minor in result if minor in each} or result or each
    return result


def united(sets: Iterable[Allowed]) -> Allowed:
    """What any allows."""
    return {minor: release for each in sets for minor, release in each.items()}
