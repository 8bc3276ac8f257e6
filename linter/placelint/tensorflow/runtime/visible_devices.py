"""The devices that the program can see, after it has hidden or split some."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from placelint.graph.devices import DeviceName
from placelint.graph.hardware import LOCALHOST, DeviceSet, ample_devices, cluster_devices, local_devices
from placelint.interpreter.modelling import Value
from placelint.source import HOLE
from placelint.tensorflow.runtime.state import runtime


class Counts(NamedTuple):
    """Local devices of each type. None is as many as the program asks for."""

    cpus: int | None
    gpus: int | None


@dataclass
class Configuration:
    """What `tf.config` was told."""

    visible: dict[str, list[int] | None] = field(default_factory=dict)  # None where unknown.
    splits: dict[tuple[str, int], int | None] = field(default_factory=dict)
    is_lost: bool = False  # It was told something that the analysis could not follow.
    is_remote: bool = False  # Eager code has joined a cluster.
    was_asked: bool = False  # The program looked at the hardware.


def listed_cards(listing: Value, present: int | None) -> int | None:
    """How many of the cards a list such as "0,2" leaves. It stops at the first that is not there."""
    if not isinstance(listing, str) or HOLE in listing:
        return None
    count = 0
    for item in listing.replace(" ", "").split(","):
        if item.startswith(("GPU-", "MIG-")):
            return None
        if not item.isdecimal() or len(item) > 6 or (present is not None and int(item) >= present):
            break
        count += 1
    return count


def physical_counts(*, for_guard: bool = False) -> Counts:
    """The cards that CUDA shows. Hardware that is not declared has a size only for the program's guards."""
    state = runtime()
    hardware = state.assumptions.hardware
    cpus: int | None
    gpus: int | None
    if for_guard:
        state.state(Configuration).was_asked = True
    if hardware is not None:
        cpus, gpus = hardware.local_counts
    else:
        cpus = 1 if for_guard else None
        gpus = state.assumptions.gpus if for_guard or state.assumptions.has_only_those else None
    listing = state.python.environ.get("CUDA_VISIBLE_DEVICES", None)
    if listing is not None and (isinstance(listing, str) or not state.assumptions.has_unknown_caller):
        gpus = gpus if gpus == 0 else listed_cards(listing, gpus)
    return Counts(cpus, gpus)


def logical_counts(*, for_guard: bool = False) -> Counts:
    configuration = runtime().state(Configuration)
    if configuration.is_lost:
        return Counts(None, None)
    cpus, gpus = physical_counts(for_guard=for_guard)
    return Counts(_logical("CPU", cpus, configuration), _logical("GPU", gpus, configuration))


def _logical(kind: str, physical: int | None, configuration: Configuration) -> int | None:
    cards = configuration.visible.get(kind, None if physical is None else list(range(physical)))
    if cards is None:
        return None
    parts = [configuration.splits.get((kind, card), 1) for card in cards]
    return None if None in parts else sum(filter(None, parts))


def machine_devices(counts: Counts, requests: Iterable[DeviceName]) -> tuple[DeviceSet, bool]:
    """One machine's devices, and whether they only stand in for hardware that is not known."""
    version = runtime().version
    if counts.cpus is not None and counts.gpus is not None:
        return local_devices(max(counts.cpus, 1), counts.gpus, version), False
    return ample_devices(requests, version, cluster=False, max_gpus=counts.gpus, max_cpus=counts.cpus), True


def remote_devices(
    own_task: DeviceName | None, filters: Sequence[DeviceName], requests: Iterable[DeviceName]
) -> tuple[DeviceSet, bool]:
    """What a session with a target sees."""
    state = runtime()
    hardware = state.assumptions.hardware
    if hardware is None:
        return ample_devices(requests, state.version, cluster=True), True
    return cluster_devices(hardware, own_task, filters, state.version), False


def eager_devices(requests: Iterable[DeviceName]) -> tuple[DeviceSet, bool]:
    state = runtime()
    requests = list(requests)
    # An unknown caller may have joined a cluster, which matters only to code that names a job.
    names_a_job = any(request.job not in (None, LOCALHOST.job) for request in requests)
    if state.state(Configuration).is_remote or (state.assumptions.has_unknown_caller and names_a_job):
        return ample_devices(requests, state.version, cluster=True), True
    return machine_devices(logical_counts(), requests)
