"""A scope asks for a device or a job that is not there.

TensorFlow raises "was explicitly assigned to ... but available devices are ...". Soft placement rescues
an absent GPU, and never an absent job or task. Nor does it rescue an eager op on another task's absent GPU.

The devices are those that the program sees. `CUDA_VISIBLE_DEVICES` and `visible_device_list` renumber
cards from 0, and `device_count` hides them. A session with no target sees one machine, whatever cluster
surrounds it, and `device_filters` hides other tasks. With no declared hardware, the rule reports only a
device that no machine could supply.

An index past the end of a list of devices, such as `gpus[2]` on a machine with two, raises IndexError, and
Keras's `multi_gpu_model` raises ValueError for a GPU that its session lacks. With no declared hardware these
only add to what the program needs.

## Bad

```python
# devices: cpu=1,gpu=2
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
towers = []
for index in range(1, 3):
    with tf.device(f"/gpu:{index}"):
        towers.append(tf.square(tf.ones([2])))
with tf.Session() as session:
    session.run(towers)
```

## Good

```python
# devices: cpu=1,gpu=2
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
towers = []
for index in range(2):
    with tf.device(f"/gpu:{index}"):
        towers.append(tf.square(tf.ones([2])))
with tf.Session() as session:
    session.run(towers)
```
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from placelint.graph.devices import DeviceName
from placelint.messages.diagnoses import Diagnosis, Label
from placelint.messages.edits import Proposal, propose, replace, wrap
from placelint.placement import names
from placelint.placement.results import Conflict
from placelint.rule import Rule
from placelint.source import Site
from placelint.trace import DeviceIndex, Execution, Trace
from placelint_rules._absent_devices import present_instead
from placelint_rules._conflicts import diagnose_each, with_notes
from placelint_rules._requests import Request, request_behind
from placelint_rules._scopes import deciding_scope
from placelint_rules._spelling import literal_edit, respelt
from placelint_rules._wording import called, listed, listed_devices


class MissingDevice(Rule):
    name = "missing-device"
    severity = "error"

    def check(self, trace: Trace) -> Iterable[Diagnosis]:
        yield from (_past_the_end(index) for index in trace.device_indices if index.present is not None)
        yield from diagnose_each(trace, "missing-device", diagnose)


def _past_the_end(index: DeviceIndex) -> Diagnosis:
    kind, present = index.device_type, index.present
    has = f"{present or 'no'} {kind}{'' if present == 1 else 's'}"
    needs = Label(index.stack.site, f"needs {index.needed} {kind}{'' if index.needed == 1 else 's'}")
    if index.checked_by:
        return Diagnosis(
            f"`{index.checked_by}` asks for {kind}:{index.needed - 1}, and its session has {has}",
            needs,
            f"count the {kind}s first, and ask only for those. Soft placement does not get past this check.",
        )
    return Diagnosis(
        f"this index is past the end of the list of devices, which has {has}",
        needs,
        "check the length of the list first; devices are numbered from 0.",
        [Label(index.listed_at, f"lists {has}")] if index.listed_at.line != index.stack.site.line else [],
        proposals=list(_within_the_list(index)),
    )


def _within_the_list(index: DeviceIndex) -> Iterator[Proposal]:
    site = index.stack.site
    found = re.fullmatch(r"([\w.]+)\[(\d+)\]", site.text)
    if found and index.present:
        number = Site(site.source, site.start + found.start(2), site.start + found.end(2))
        yield propose(
            f"Take {index.device_type} {index.present - 1}", replace(number, str(index.present - 1))
        )
    elif (
        found
        and ".config." in (line := site.source.line_text(site.line))
        and "=" not in line.partition("(")[0]
    ):
        guard = wrap(site, f"if {found[1]}")
        yield propose(f"Make this setting only if there is a {index.device_type}", guard, safety="unsafe")


def diagnose(conflict: Conflict, execution: Execution, trace: Trace) -> Diagnosis:
    node, available = conflict.node, conflict.available
    wanted = conflict.pins[0].device if conflict.pins else conflict.wanted
    absent = _absent_field(wanted, available)
    scope = deciding_scope(node, absent)
    related = [Label(node.stack.site, f"{called(node)} is made here")] if scope else []
    message, advice = _cause(wanted, absent, execution, trace)
    if execution.configured_at and not conflict.soft_helps and execution.kind == "session":
        sees = "one machine" if execution.is_local else _jobs(available)
        related.append(Label(execution.configured_at, f"this session sees {sees}"))
    spelling = respelt(scope.shown, wanted, available) if scope else None
    request = request_behind(scope, wanted, absent, trace)
    proposals = present_instead(request, wanted, absent, available) if request else iter(())
    diagnosis = Diagnosis(
        message,
        Label((scope or node).stack.site, f"asks for {wanted.short}"),
        f'write "{spelling}".' if spelling else advice,
        related,
        notes=[] if execution.has_assumed_devices else [f"The devices here are {listed_devices(available)}."],
        replacement=literal_edit(scope.stack.site, scope.shown, spelling) if scope and spelling else (),
        proposals=list(proposals),
        cause=_line_to_change(request, wanted, absent, execution),
    )
    return with_notes(diagnosis, [node])


def _line_to_change(
    request: Request | None, wanted: DeviceName, absent: DeviceName, execution: Execution
) -> Label | None:
    is_remote = absent.type is None and absent.id is None
    if is_remote and execution.kind == "session" and execution.is_local and execution.configured_at:
        return Label(execution.configured_at, "this session sees one machine")
    return Label(request.site, f"asks for {wanted.short}") if request else None


def _absent_field(wanted: DeviceName, available: Sequence[DeviceName]) -> DeviceName:
    """The first field of `wanted`, from the job down, that leaves no device."""
    for count, (label, field) in enumerate(zip(DeviceName._fields, wanted, strict=True), start=1):
        if not any(map(DeviceName(*wanted[:count]).matches, available)):  # type: ignore[arg-type]
            return DeviceName._make(field if each == label else None for each in DeviceName._fields)
    return wanted


def _jobs(available: Sequence[DeviceName]) -> str:
    return listed(f"/job:{device.job}" for device in available if device.type != "XLA_CPU")


def _cause(wanted: DeviceName, absent: DeviceName, execution: Execution, trace: Trace) -> tuple[str, str]:
    available = execution.devices.devices
    declared = trace.hardware.jobs if trace.hardware else ()
    if absent.type is None and absent.id is None:
        task = names.address(wanted)
        is_local = execution.is_local and all(device.job == "localhost" for device in available)
        if is_local and execution.kind in ("eager", "function"):
            advice = "remove the job and task from the name, or connect to the cluster first."
            return f"{task} is not on this machine, and eager code sees no other", advice
        if is_local:
            advice = "give the session the server's target, or remove the job and task from the name."
            return f"{task} is not on this machine, and a session with no target sees no other", advice
        tasks = (DeviceName(job.name, 0, index) for job in declared for index in range(job.tasks))
        if not execution.is_local and any(map(task.matches, tasks)):
            return f"the session's `device_filters` hide {task}", f'add "{task}" to `device_filters`.'
        if absent.job is not None:
            return f"the cluster has no job `{absent.job}`", f"use one of its jobs: {_jobs(available)}."
        return f"the cluster has no {task}", "ask for a task that exists; they are numbered from 0."
    task = names.address(wanted)
    same_type = [d for d in available if wanted._replace(id=None).matches(d) and d.type != "XLA_CPU"]
    message = f"there is no device {wanted.short}"
    cards = [job.gpus for job in declared if wanted.job in (None, "localhost", job.name)]
    count = len({device.id for device in same_type})
    is_hidden = execution.has_assumed_devices or (bool(cards) and count < cards[-1])
    if wanted.type == "GPU" and is_hidden:
        left = f"{count} visible" if count else "none visible"
        return (
            f"{message}: the program leaves {left}",
            "ask for a visible device. `CUDA_VISIBLE_DEVICES`, `visible_device_list`, `device_count` and "
            "`set_visible_devices` hide cards, and those left are numbered from 0.",
        )
    choices = same_type or [device for device in available if task.matches(device)]
    return message, f"ask for a device that is there: {listed_devices(choices, 'or')}."
