"""TensorFlow's kernel lookup for one op, with sets of kernels held as bit masks."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TypeAlias

from placelint.tensorflow.catalog.entries import AttrValues, KernelEntry

Support: TypeAlias = tuple[tuple[str, int], ...]


class KernelTable:
    """The kernels that are registered for one op, each with its constraints on the op's attributes."""

    def __init__(
        self, device_types: Sequence[str], kernels: Sequence[KernelEntry], allowed: AttrValues
    ) -> None:
        self._device_types = device_types
        self._kernels = kernels
        self._allowed = allowed
        self._attrs = sorted({attr for *_, constraints in kernels for attr in constraints})
        self._answers: dict[tuple[object, ...], Support | None] = {}

    def lookup(self, attrs: Mapping[str, object]) -> Support | None:
        key = (attrs.get("_kernel"), *map(attrs.get, self._attrs))
        try:
            return self._answers[key]
        except KeyError:
            answer = self._answers[key] = self._solve(*key)
            return answer
        except TypeError:  # Lists are rare, so they are made hashable only when one turns up.
            return self.lookup(dict(zip(("_kernel", *self._attrs), map(_hashable, key), strict=True)))

    def has_kernel(self, device_type: str, attrs: Mapping[str, object]) -> bool | None:
        """None if that depends on an attr that is missing or None."""
        masks = self._matching(attrs.get("_kernel"), *(_hashable(attrs.get(attr)) for attr in self._attrs))
        answers = {device_type in dict(self._support(mask)) for mask in masks}
        return answers.pop() if len(answers) == 1 else None

    def _matching(self, label: object, *values: object) -> set[int]:
        """The kernels that match, for each value that the unknown attrs might have."""
        masks = {sum(1 << bit for bit, kernel in enumerate(self._kernels) if kernel[1] == (label or ""))}
        for attr, value in zip(self._attrs, values, strict=True):
            for item in value if isinstance(value, tuple) else (value,):
                options = self._plausible(attr) if item is None else {self._accepting(attr, item)}
                masks = {mask & option for mask in masks for option in options}
        return masks

    def _solve(self, label: object, *values: object) -> Support | None:
        answers = {self._support(mask) for mask in self._matching(label, *values)}
        # A value that no ordinary device can run is not one that a working program has.
        answers = {each for each in answers if any(kind in ("CPU", "GPU") for kind, _ in each)} or answers
        if len({tuple(entry for entry in each if entry[0] in ("CPU", "GPU")) for each in answers}) != 1:
            return None
        # XLA's devices take fewer dtypes, which must not hide that no dtype has a kernel for a GPU.
        widest = max(answers, key=len)
        return widest if all(set(each) <= set(widest) for each in answers) else None

    def _accepting(self, attr: str, value: object) -> int:
        masks = self._masks[attr]
        return masks.get(value, 0) | masks[None]

    def _plausible(self, attr: str) -> set[int]:
        return {self._accepting(attr, value) for value in self._allowed.get(attr) or self._masks[attr]}

    @cached_property
    def _masks(self) -> dict[str, dict[object, int]]:
        """For each attr, the kernels that name each value. Under None are those that take any."""
        masks: dict[str, dict[object, int]] = {attr: {None: 0} for attr in self._attrs}
        for bit, (*_, constraints) in enumerate(self._kernels):
            for attr, by_value in masks.items():
                for value in constraints.get(attr, [None]):
                    by_value[value] = by_value.get(value, 0) | 1 << bit
        return masks

    def _support(self, mask: int) -> Support:
        best: dict[str, int] = {}
        for bit, (device_type, _, priority, _) in enumerate(self._kernels):
            if mask >> bit & 1:
                best[device_type] = max(priority, best.get(device_type, priority))
        found = ((kind, best.get(kind, best.get("DEFAULT"))) for kind in self._device_types)
        supported = [(kind, priority) for kind, priority in found if priority is not None]
        return tuple(sorted(supported, key=lambda pair: -pair[1]))


def _hashable(value: object) -> object:
    if isinstance(value, list | tuple):
        return tuple(map(_hashable, value))
    return value if isinstance(value, str | int) else None
