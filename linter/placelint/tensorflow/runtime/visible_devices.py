"""The devices that the program can see, after it has hidden or split some."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from placelint.graph.devices import DeviceName
from placelint.graph.hardware import (
    LOCALHOST,
    DeviceSet,
    Hardware,
    Job,
    ample_devices,
    cluster_devices,
    local_devices,
    with_xla_devices,
)
from placelint.graph.placer_rules import PLACER_RULES
from placelint.interpreter.modelling import Value
from placelint.source import HOLE
from placelint.tensorflow.runtime.state import runtime

_XLA_DEVICES_FLAG = re.compile(r"--tf_xla_enable_xla_devices(=(true|1))?(?!\S)")


class DeviceCounts(dict[str, int | None]):
    """How many local devices there are of each type. None is as many as the program asks for."""

    @property
    def gpus(self) -> int | None:
        return self["GPU"]

    def all_unknown(self) -> DeviceCounts:
        return DeviceCounts(dict.fromkeys(self))


@dataclass
class DeviceConfiguration:
    """What `tf.config` was told."""

    visible: dict[str, list[int] | None] = field(default_factory=dict)  # None where unknown.
    splits: dict[tuple[str, int], int | None] = field(default_factory=dict)
    is_lost: bool = False  # It was told something that the analysis could not follow.
    is_remote: bool = False  # Eager code has joined a cluster.
    own_task: DeviceName | None = None  # Its place in that cluster, if that is the declared one.
    may_be_remote: bool = False  # A launcher may have made it one task of a cluster.
    has_xla_devices: bool = False  # The eager context was told to list them.
    was_asked: bool = False  # The program looked at the hardware.


@dataclass
class OwnCluster:
    """The cluster that the program gave to a server of its own."""

    has_server: bool = False
    local_tasks: dict[str, int] | None = None  # By job, if all are known to be on this machine.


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


def physical_counts(*, for_guard: bool = False) -> DeviceCounts:
    """The cards that drivers show. Hardware that is not declared has a size only for the program's guards."""
    state = runtime()
    assumptions = state.assumptions
    if for_guard:
        state.state(DeviceConfiguration).was_asked = True
    if assumptions.hardware is not None:
        counts = DeviceCounts(assumptions.hardware.local_devices)
    else:
        gpus = assumptions.gpus if for_guard or assumptions.has_only_those else None
        counts = DeviceCounts(CPU=1 if for_guard else None, GPU=gpus)
    listing = state.python.environ.get("CUDA_VISIBLE_DEVICES", None)
    is_set = listing is not None and (isinstance(listing, str) or not assumptions.has_unknown_caller)
    if is_set and counts.gpus != 0:
        counts["GPU"] = listed_cards(listing, counts.gpus)
    return counts


def logical_counts(*, for_guard: bool = False) -> DeviceCounts:
    """The devices that are left once `tf.config` has hidden and split the cards."""
    configuration = runtime().state(DeviceConfiguration)
    if configuration.is_lost:
        return physical_counts().all_unknown()
    physical = physical_counts(for_guard=for_guard)
    if not configuration.visible and not configuration.splits:
        return physical
    return DeviceCounts({kind: _logical(kind, count, configuration) for kind, count in physical.items()})


def _logical(kind: str, physical: int | None, configuration: DeviceConfiguration) -> int | None:
    cards = configuration.visible.get(kind, None if physical is None else list(range(physical)))
    if cards is None:
        return None
    parts = [configuration.splits.get((kind, card), 1) for card in cards]
    return None if None in parts else sum(filter(None, parts))


def _with_xla(devices: DeviceSet, requests: Iterable[DeviceName]) -> DeviceSet:
    state = runtime()
    flags = state.python.environ.get("TF_XLA_FLAGS", "")
    may_be_listed = (
        PLACER_RULES[state.version].lists_xla_devices
        or state.state(DeviceConfiguration).has_xla_devices
        or not isinstance(flags, str)
        or HOLE in flags
        or _XLA_DEVICES_FLAG.search(flags)
    )
    return with_xla_devices(devices, requests) if may_be_listed else devices


def machine_devices(counts: DeviceCounts, requests: Collection[DeviceName]) -> tuple[DeviceSet, bool]:
    """One machine's devices, and whether they only stand in for hardware that is not known."""
    version = runtime().version
    known = {kind: count for kind, count in counts.items() if count is not None}
    if known.get("CPU") == 0:  # The host cannot be hidden.
        known["CPU"] = 1
    if len(known) == len(counts):
        return _with_xla(local_devices(known, version), requests), False
    return ample_devices(requests, version, cluster=False, most=known), True


def remote_devices(
    own_task: DeviceName | None, filters: Sequence[DeviceName], requests: Collection[DeviceName]
) -> tuple[DeviceSet, bool]:
    """What a session with a target sees."""
    state = runtime()
    hardware = state.assumptions.hardware
    own = state.state(OwnCluster)
    if hardware is not None and not hardware.is_cluster and own.has_server:
        # One machine was declared, which says nothing of the jobs, or of other machines.
        devices = hardware.local_devices
        jobs = tuple(Job.of(name, tasks, devices) for name, tasks in (own.local_tasks or {}).items())
        hardware = Hardware(jobs) if jobs else None
    if hardware is None:
        return ample_devices(requests, state.version, cluster=True), True
    return _with_xla(cluster_devices(hardware, own_task, filters, state.version), requests), False


def _joined_devices(own_task: DeviceName, requests: Collection[DeviceName]) -> tuple[DeviceSet, bool]:
    """The declared cluster. A process outside it has the job `client`'s devices, or the local ones."""
    cluster, assumed = remote_devices(own_task, (), requests)
    tasks = [device for device in cluster.devices if device.job != "client"]
    if own_task != LOCALHOST:
        return DeviceSet(tuple(tasks), own_task), assumed
    own = [device.overlay(LOCALHOST) for device in cluster.devices if device[:3] == ("client", 0, 0)]
    if not own:
        local, assumed = machine_devices(logical_counts(), requests)
        own = list(local.devices)
    return DeviceSet(tuple(dict.fromkeys([*own, *tasks])), LOCALHOST), assumed


def eager_devices(requests: Iterable[DeviceName]) -> tuple[DeviceSet, bool]:
    state = runtime()
    requests = list(requests)
    # An unknown caller may have joined a cluster, which matters only to code that names a job.
    names_a_job = any(request.job not in (None, LOCALHOST.job) for request in requests)
    configuration = state.state(DeviceConfiguration)
    if configuration.own_task is not None and not configuration.is_lost:
        return _joined_devices(configuration.own_task, requests)
    may_be_remote = state.assumptions.has_unknown_caller or configuration.may_be_remote
    if configuration.is_remote or (may_be_remote and names_a_job):
        return ample_devices(requests, state.version, cluster=True), True
    return machine_devices(logical_counts(), requests)
