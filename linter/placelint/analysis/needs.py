"""The least hardware that has every device that a program asks for."""

from __future__ import annotations

from placelint.graph.devices import UNKNOWN, DeviceName
from placelint.graph.hardware import Hardware, Job
from placelint.trace import Trace


def hardware_needed(trace: Trace) -> str | None:
    """None if it turns on the number of a device or a task that is not known."""
    requests = {node.requested for execution in trace.executions for node in execution.nodes}
    requests |= {DeviceName(type=each.device_type, id=each.needed - 1) for each in trace.device_indices}
    if any(_has_unknown_number(request) for request in requests):
        return None
    names = sorted({request.job or "" for request in requests} - {"", "localhost", UNKNOWN}) or ["localhost"]
    jobs = []
    for name in names:
        # The last job runs whatever names no job.
        own = [each for each in requests if each.job == name or (each.job not in names and name == names[-1])]
        tasks = max([1, *(each.task + 1 for each in own if isinstance(each.task, int))])
        counts = {each.type: _count(own, each.type) for each in own if each.type}
        jobs.append(Job.of(name, tasks, counts))
    return "" if jobs == [Job("localhost", 1, 1, 0)] else str(Hardware(tuple(jobs)))


def _has_unknown_number(request: DeviceName) -> bool:
    is_counted = request.type not in (None, UNKNOWN) and request.id == UNKNOWN
    return is_counted or (request.job not in (None, UNKNOWN, "localhost") and request.task == UNKNOWN)


def _count(requests: list[DeviceName], kind: str) -> int:
    return max(
        [0, *(each.id + 1 if isinstance(each.id, int) else 1 for each in requests if each.type == kind)]
    )
