"""Proposes devices that are there in place of one that is not."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from placelint.graph.devices import DeviceName
from placelint.messages import edits
from placelint.messages.edits import Proposal, propose
from placelint.source import Site
from placelint_rules._proposals import renamed, whole_file
from placelint_rules._requests import Request
from placelint_rules._spelling import respelt
from placelint_rules._wording import device_literal

_MOST_NUMBERS = 4


def present_instead(
    request: Request, wanted: DeviceName, absent: DeviceName, available: Sequence[DeviceName]
) -> Iterator[Proposal]:
    """`absent` has the field of `wanted` that nothing matches."""
    site, text = request
    if spelling := respelt(text, wanted, available):
        yield renamed(site, text, spelling)
    elif absent.type and absent.type.upper() in {device.type for device in available} - {absent.type}:
        yield renamed(site, f"device:{absent.type}", f"device:{absent.type.upper()}")
    if isinstance(absent.id, int):
        others = [each.id for each in available if wanted._replace(id=None).matches(each)]
        yield from _renumbered(site, text, rf"(?i)(?<=[cg]pu:){absent.id}\b", others)
        if set(others) == {0}:
            yield from _always(site, wanted._replace(id=0))
    elif isinstance(absent.task, int):
        others = [each.task for each in available if wanted.job in (None, each.job)]
        yield from _renumbered(site, text, rf"(?<=task:){absent.task}\b", others)
    elif absent.type == "GPU":
        # The name may be right on the machines that the program was written for.
        on_cpu = re.sub(r"(?i)gpu(:\d+)?", lambda found: "CPU:0" if found[0][0] == "G" else "cpu:0", text)
        yield renamed(site, text, on_cpu, "unsafe")
        yield from _always(site, wanted._replace(type="CPU", id=0))
    elif absent.job is not None:
        jobs = sorted({each.job for each in available if each.job} - {"localhost"}, reverse=True)
        for job in jobs:
            yield renamed(whole_file(site), f"job:{absent.job}", f"job:{job}", "unsafe")


def _always(call: Site, device: DeviceName) -> Iterator[Proposal]:
    """One name in place of one that the call formats itself, and that can only be a GPU's."""
    takes_a_name = call.text.partition("(")[0].endswith((".device", "OneDeviceStrategy"))
    if takes_a_name and "gpu:" in call.text.lower() and device.job in (None, "localhost"):
        name = device_literal(device)
        yield propose(f"Always ask for {name}", edits.set_argument(call, name), safety="unsafe")


def _renumbered(site: Site, text: str, number: str, others: Sequence[int | str | None]) -> Iterator[Proposal]:
    count = 1 + max((each for each in others if isinstance(each, int)), default=-1)
    # The last may be taken: a strategy refuses a device twice.
    for index in range(count)[::-1][:_MOST_NUMBERS]:
        yield renamed(site, text, re.sub(number, str(index), text))
    if count > 1:
        # It writes this machine's size into a program that may run on larger ones.
        yield propose(f"Take the index modulo {count}", edits.fold_index(site, count), safety="unsafe")
