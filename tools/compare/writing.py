"""What the generators of random programs share."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from random import Random
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Program(NamedTuple):
    name: str
    version: str
    text: str  # The first line names the hardware.

    @property
    def devices(self) -> str:
        return self.text.partition("\n")[0].removeprefix("# devices: ")


class Writer:
    """Python source in the making. Ops are called `n1`, `n2`, ... and variables `v1`, `v2`, ..."""

    def __init__(self, seed: str) -> None:
        self.random = Random(seed)
        self._lines: list[str] = []
        self._count = 0
        self.depth = 0

    @property
    def text(self) -> str:
        return "\n".join(self._lines) + "\n"

    def line(self, text: str) -> None:
        self._lines += ["    " * self.depth + each for each in text.split("\n")]

    @contextmanager
    def block(self, head: str) -> Iterator[None]:
        self.line(f"{head}:")
        start = len(self._lines)
        self.depth += 1
        yield
        if len(self._lines) == start:
            self.line("pass")
        self.depth -= 1

    def fresh(self, prefix: str = "n") -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    def op(self, call: str) -> str:
        """Writes `call`, whose closing bracket is left off, with a new name. Returns that name."""
        name = self.fresh()
        self.line(f'{name} = {call}{"" if call.endswith("(") else ", "}name="{name}")')
        return name

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *options: T) -> T:
        return self.random.choice(options)

    def do_one(self, weights: Mapping[Callable[[], None], float]) -> None:
        self.random.choices(list(weights), list(weights.values()))[0]()

    def spell(self, kind: str, index: int) -> str:
        """One of the many ways to write a device."""
        return self.pick(f"/{kind}:{index}", f"/{kind.upper()}:{index}", f"/device:{kind.upper()}:{index}")
