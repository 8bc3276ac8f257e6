"""Declared hardware, and the devices that a session sees on it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from itertools import product
from types import MappingProxyType
from typing import Final, NamedTuple

from placelint.graph.devices import UNKNOWN, DeviceName, is_plugin_type
from placelint.graph.placer_rules import PLACER_RULES

LOCALHOST: Final = DeviceName("localhost", 0, 0)
MAX_COUNT: Final = 4096
MAX_DEVICES: Final = 65536
_SYNTAX = "write `cpu=1,gpu=2` for one machine, or `ps=2:cpu=1;worker=3:cpu=1,gpu=2` for a cluster"


class _JobFields(NamedTuple):
    """What a job has as a tuple."""

    name: str
    tasks: int
    cpus: int
    gpus: int


class Job(_JobFields):
    """A number of identical tasks. It unpacks as its four fields; `devices` also has the plug-in types."""

    _plugins: tuple[tuple[str, int], ...] = ()

    @staticmethod
    def of(name: str, tasks: int, devices: Mapping[str, int]) -> Job:
        job = Job(name, tasks, devices.get("CPU", 1), devices.get("GPU", 0))
        job._plugins = tuple(sorted(item for item in devices.items() if item[1] and is_plugin_type(item[0])))
        return job

    @property
    def devices(self) -> dict[str, int]:
        """How many devices of each type, such as "GPU", one task has."""
        return {"CPU": self.cpus, "GPU": self.gpus, **dict(self._plugins)}

    def __eq__(self, other: object) -> bool:
        return tuple(self) == other if not isinstance(other, Job) else self._key == other._key

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = _JobFields.__hash__

    @property
    def _key(self) -> tuple[object, ...]:
        return *self, self._plugins


class Hardware(NamedTuple):
    """One machine, which is the one task of a job called localhost, or a cluster."""

    jobs: tuple[Job, ...]

    @property
    def is_cluster(self) -> bool:
        return [(job.name, job.tasks) for job in self.jobs] != [("localhost", 1)]

    @property
    def local_devices(self) -> dict[str, int]:
        """How many devices of each type code sees when it joins no cluster."""
        return self.jobs[-1].devices

    @property
    def local_counts(self) -> tuple[int, int]:
        """The CPUs and the GPUs among those."""
        return self.jobs[-1].cpus, self.jobs[-1].gpus

    def __str__(self) -> str:
        return ";".join(
            (f"{job.name}={job.tasks}:" if self.is_cluster else "")
            + ",".join(f"{kind.lower()}={count}" for kind, count in job.devices.items() if count)
            for job in self.jobs
        )


class DeviceSet(NamedTuple):
    """The devices that one placement chooses from, and the task that does the placing."""

    devices: tuple[DeviceName, ...]
    own_task: DeviceName


def parse_hardware(spec: str) -> Hardware:
    """Reads `cpu=1,gpu=2` or `ps=2:cpu=1;worker=3:cpu=1,gpu=2`. Raises ValueError on anything else."""
    try:
        jobs = tuple(_parse_job(part) for part in "".join(spec.split()).split(";"))
        names = [job.name for job in jobs]
        if len(set(names)) < len(names):
            raise ValueError(f"a job is listed twice; {_SYNTAX}")
        if sum(job.tasks * sum(job.devices.values()) for job in jobs) > MAX_DEVICES:
            raise ValueError(f"that is more than {MAX_DEVICES} devices")
    except ValueError as problem:
        raise ValueError(f"bad hardware {spec!r}: {problem}") from None
    return Hardware(jobs)


def _parse_job(text: str) -> Job:
    head, colon, listed = text.rpartition(":")
    name, tasks = _parse_count(head, least=1) if colon else ("localhost", 1)
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
        raise ValueError(f"{name!r} is not a job name, which is a letter and then letters, digits or `_`")
    counts: dict[str, int] = {}
    for item in listed.lower().split(","):
        kind, count = _parse_count(item, least=1 if item.startswith("cpu=") else 0)
        if kind not in ("cpu", "gpu") and not is_plugin_type(kind.upper()):
            close = get_close_matches(kind.replace("cuda", "gpu"), ("cpu", "gpu"), n=1, cutoff=0.7)
            hint = f"did you mean {close[0]!r}?" if close else _SYNTAX
            raise ValueError(f"{kind!r} is not cpu, gpu or a plug-in type such as xpu; {hint}")
        if kind.upper() in counts:
            raise ValueError(f"{kind} is counted twice")
        counts[kind.upper()] = count
    return Job.of(name, tasks, counts)


def _parse_count(text: str, least: int) -> tuple[str, int]:
    found = re.fullmatch(r"([^=]+)=([0-9]+)", text)
    if found is None:
        raise ValueError(f"expected NAME=COUNT, not {text!r}; {_SYNTAX}")
    if len(found[2]) > 9 or not least <= int(found[2]) <= MAX_COUNT:
        raise ValueError(f"the count of {found[1]} must be from {least} to {MAX_COUNT}")
    return found[1], int(found[2])


def _task_devices(task: DeviceName, counts: Mapping[str, int]) -> list[DeviceName]:
    return [task._replace(type=kind, id=index) for kind, count in counts.items() for index in range(count)]


def _xla_devices(version: str) -> list[DeviceName]:
    return [LOCALHOST._replace(type="XLA_CPU", id=0)] if PLACER_RULES[version].lists_xla_devices else []


def local_devices(counts: Mapping[str, int], version: str) -> DeviceSet:
    """One machine, with so many devices of each type."""
    return DeviceSet((*_task_devices(LOCALHOST, counts), *_xla_devices(version)), LOCALHOST)


def cluster_devices(
    hardware: Hardware, own_task: DeviceName | None, filters: Sequence[DeviceName], version: str
) -> DeviceSet:
    """What a session sees from `own_task`, or from task 0 of the last job if that names no one task."""
    tasks = {DeviceName(job.name, 0, index): job for job in hardware.jobs for index in range(job.tasks)}
    own = DeviceName(own_task.job, 0, own_task.task or 0) if own_task else None
    if own is None or own not in tasks:
        own = DeviceName(hardware.jobs[-1].name, 0, 0)
    others = [
        device
        for task, job in tasks.items()
        if task != own
        for device in _task_devices(task, job.devices)
        if not filters or any(allowed.matches(device) for allowed in filters)
    ]
    mine = _task_devices(own, tasks[own].devices)
    return DeviceSet((*mine, *others, *_xla_devices(version)), own)


def ample_devices(
    requests: Iterable[DeviceName],
    version: str,
    *,
    cluster: bool,
    most: Mapping[str, int | None] = MappingProxyType({}),
) -> DeviceSet:
    """Stands in for undeclared hardware: every request that some machine could satisfy is present.

    The placer merges requests field by field, so every combination of the requested fields is here.
    `most` bounds the count of a type.
    """
    asked = set(requests)
    tasks = [LOCALHOST]
    if cluster:
        jobs = sorted({name.job for name in asked if name.job and name.job != UNKNOWN}) or ["worker"]
        replicas, indices = _numbers(name.replica for name in asked), _numbers(name.task for name in asked)
        tasks = [DeviceName(*fields) for fields in product(jobs, replicas, indices)]
    kinds = sorted({"CPU", "GPU"} | {name.type for name in asked if name.type and name.type != UNKNOWN})
    ids = _numbers(name.id for name in asked)
    devices = [
        task._replace(type=kind, id=index)
        for task, kind, index in product(tasks, kinds, ids)
        if (cap := most.get(kind)) is None or index < cap
    ]
    own = tasks[-1]._replace(replica=0, task=0)
    return DeviceSet(tuple(dict.fromkeys([*devices, *_xla_devices(version)])), own)


def with_xla_devices(present: DeviceSet, requests: Iterable[DeviceName]) -> DeviceSet:
    """Adds the XLA devices that are asked for: a task has one XLA_CPU, and an XLA_GPU for each GPU."""
    asked = {request.type for request in requests}
    twins = [
        device._replace(type=kind)
        for device in present.devices
        if (kind := f"XLA_{device.type}") in asked and (device.type == "GPU" or device.id == 0)
    ]
    return present._replace(devices=tuple(dict.fromkeys([*present.devices, *twins]))) if twins else present


def _numbers(fields: Iterable[int | str | None]) -> list[int]:
    """Zero and the numbers asked for. An unknown one adds 1, so that it does not seem to mean zero."""
    numbers = {1 if field == UNKNOWN else field for field in fields}
    return sorted({0} | {number for number in numbers if isinstance(number, int) and number > 0})
