"""Tells a loop over the machine's devices, which may not run, from one over data, which runs at least once.

Names play a part here. That is safe, since the answer can only turn an error into a warning.
"""

from __future__ import annotations

import re

from placelint.interpreter.evaluate.text_facts import once_a_source
from placelint.interpreter.state.frames import Frame
from placelint.interpreter.values import Unknown, Value, is_open, is_vague, may_describe_machine
from placelint.interpreter.values.effects import Effect
from placelint.source import Source
from placelint.syntax import tree
from placelint.syntax.walk import last_name, walk

_SOUNDS_LIKE_DEVICES = re.compile(r"gpu|tpu(?!t)|device|tower|accelerator|cuda|nvidia", re.IGNORECASE)
_START_OF_A_DEVICE = re.compile(r"(gpu|tpu|device):", re.IGNORECASE)
_FORMATS_A_DEVICE = re.compile(r"""[gt]pu:(%|\{|["'] *\+)""", re.IGNORECASE)
_COUNTS = re.compile(r"(range|enumerate)\(")
_DEFINITION = re.compile(r"\bdef (\w+)")


def sounds_like_devices(text: str) -> bool:
    return _SOUNDS_LIKE_DEVICES.search(text) is not None


def is_skipped(
    loop: tree.Syntax, variable: tree.Expression, source: tree.Expression, items: Value, frame: Frame
) -> bool:
    """Whether the plan has the loop run no pass. `items` is the value of `source`."""
    if not isinstance(items, Unknown) and not (is_open(items) and is_vague(next(iter(items)))):
        return False
    is_over_devices = (
        _describes_machine(items, frame)
        or any(_SOUNDS_LIKE_DEVICES.search(frame.site(part).text) for part in (variable, source))
        or _names_a_device(frame.module.source, variable, source, loop)
    )
    return is_over_devices and not frame.machine.presume(
        frame.site(source), "the loop over `{}` runs", is_about_machine=True
    )


def _describes_machine(items: Value, frame: Frame) -> bool:
    if not isinstance(items, Unknown):
        first = next(iter(items))
        row = first if type(first) is tuple else (first,)  # As `enumerate` and `zip` give.
        return any(isinstance(item, Unknown) and _describes_machine(item, frame) for item in row)
    origin = items.origin
    if any(_SOUNDS_LIKE_DEVICES.search(step.last_name) for step in origin.chain()):
        return True
    # What a third party hands over to be looped over is far more often data.
    return may_describe_machine(items) and Effect.MAY_MAKE_VARIABLES not in frame.machine.library.effects_of(
        origin
    )


@once_a_source
def _names_a_device(
    file: Source, variable: tree.Expression, source: tree.Expression, loop: tree.Syntax
) -> bool:
    """Whether the loop gives the variable to `device`, or formats it into a device's name.

    A count may also go to a function of the same file that formats a device's name.
    """
    text = file.text[loop.start : loop.end]
    counts = _COUNTS.search(file.text, source.start, source.end) is not None
    helpers = _formatters(file) if counts else frozenset()
    if not helpers and not _SOUNDS_LIKE_DEVICES.search(text):
        return False
    names = {part.name for part in walk(variable) if isinstance(part, tree.Name)}
    return any(
        isinstance(part, tree.Name) and part.name in names
        for node in walk(loop)
        if _makes_a_device(node, helpers)
        for part in walk(node)
    )


@once_a_source
def _formatters(file: Source) -> frozenset[str]:
    """The names of the file's functions that put a number into a device's name."""
    text = file.text
    parts = _DEFINITION.split(text) if _FORMATS_A_DEVICE.search(text) else [""]
    pairs = zip(parts[1::2], parts[2::2], strict=True)
    return frozenset(name for name, rest in pairs if _formats_its_own_number(rest))


def _formats_its_own_number(function: str) -> bool:
    """A function that loops over the devices by itself takes no device's number from its caller."""
    found = _FORMATS_A_DEVICE.search(function)
    if found is None:
        return False
    formatted = set(re.findall(r"\w+", function[found.end() :].partition("\n")[0]))
    return formatted.isdisjoint(re.findall(r"\bfor (\w+)", function[: found.start()]))


def _makes_a_device(node: tree.Syntax, helpers: frozenset[str]) -> bool:
    match node:
        case (
            tree.FString(parts=[str(text), *_])
            | tree.Binary(first=tree.Const(value=str(text)))
            | tree.Call(function=tree.Attribute(value=tree.Const(value=str(text))))
        ):
            return _START_OF_A_DEVICE.search(text) is not None
        case tree.Call(function=callee):
            return last_name(callee) in ("device", "DeviceSpec", *helpers)
    return False
