"""A function that XLA compiles uses a variable on another device.

A function with `jit_compile=True` runs whole on one device: the caller's, or else GPU:0. It ignores the
scopes in its body, and every variable that it uses must be on that device, or TensorFlow raises "Trying
to access resource ... located in device ... from device ...". Soft placement does not help.

An int32 variable is always on the CPU, whatever scope surrounds it. Keras 3 compiles `fit`, `evaluate`
and `predict` by default when it sees a GPU, so the error also arises in code that never mentions XLA.

## Bad

```python
# devices: cpu=1,gpu=1
import tensorflow as tf

steps = tf.Variable(0)


@tf.function(jit_compile=True)
def count():
    steps.assign_add(1)


count()
```

## Good

```python
# devices: cpu=1,gpu=1
import tensorflow as tf

steps = tf.Variable(0, dtype=tf.int64)


@tf.function(jit_compile=True)
def count():
    steps.assign_add(1)


count()
```
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from placelint.messages.diagnoses import Diagnosis, Label
from placelint.messages.edits import Proposal, propose, wrap
from placelint.rule import Rule
from placelint.source import Site
from placelint.trace import CompiledCall, Resource, Trace, XlaChoice
from placelint_rules._conflicts import with_notes
from placelint_rules._proposals import made_on, widened
from placelint_rules._scopes import deciding_scope
from placelint_rules._strategies import made_outside
from placelint_rules._wording import called, device_literal, dtype_of, listed, scope_for
from placelint_rules._xla import how_to_turn_off, turned_off, why_compiled

_MAX_LABELLED = 3


class XlaResourceConflict(Rule):
    name = "xla-resource-conflict"
    severity = "error"

    def check(self, trace: Trace) -> Iterable[Diagnosis]:
        for call in trace.compiled_calls:
            elsewhere = [each for each in call.resources if not each.device.matches(call.device)]
            if elsewhere and not made_outside(call, trace):  # Which `scope-misuse` reports.
                yield _diagnose(call, elsewhere, trace.version)


def _choice(call: CompiledCall) -> XlaChoice:
    return call.choice or XlaChoice(call.compiled_at, call.is_automatic)


def _diagnose(call: CompiledCall, elsewhere: list[Resource], version: str) -> Diagnosis:
    first, here = elsewhere[0], call.device.short
    related = [why_compiled(_choice(call))]
    if call.device_scope is not None:
        related.append(Label(call.device_scope.stack.site, f"runs the call on {here}"))
    by_site: dict[Site, Resource] = {}
    for resource in elsewhere:
        by_site.setdefault(resource.variable.stack.site, resource)
    for resource in list(by_site.values())[:_MAX_LABELLED]:
        related += _origin(resource, version)
    notes = []
    if call.device_scope is None:
        notes.append(f"No scope around the call chooses a device, so it runs on the default one, {here}.")
    if others := [called(each.variable) for each in elsewhere[1:]]:
        notes.append(f"Also not on {here}: {listed(others)}.")
    diagnosis = Diagnosis(
        f"`{call.name}` is compiled for {here}, but uses {called(first.variable)} on {first.device.short}",
        Label(call.stack.site, f"runs whole on {here}"),
        f"{_remedy(call, first, version)} Soft placement does not help.",
        related,
        notes=notes,
        proposals=[*_proposals(call, first, version), turned_off(_choice(call))],
        cause=_line_to_change(call, first, version),
    )
    return with_notes(diagnosis, [first.variable])


def _origin(resource: Resource, version: str) -> list[Label]:
    variable, there = resource.variable, resource.device.short
    name, dtype = called(variable), dtype_of(variable, version)
    why = {
        "requested": "",
        "default": ", the default device",
        "no-kernel": f", because {f'{dtype} variables have' if dtype else 'it has'} no GPU kernel",
        "absent-device": ", because the device that it asks for is not there",
    }[resource.why]
    labels = [Label(variable.stack.site, f"{name} is made here, on {there}{why}")]
    scope = deciding_scope(variable)
    if scope is not None and resource.why == "requested":
        labels.append(Label(scope.stack.site, f"pins {name} to {there}"))
    return labels


def _line_to_change(call: CompiledCall, resource: Resource, version: str) -> Label | None:
    """Whatever took the variable or the call away from the default device."""
    if resource.why == "no-kernel":
        return _origin(resource, version)[0]
    scope = deciding_scope(resource.variable)
    if resource.why == "requested" and scope is not None and scope.by_user:
        return _origin(resource, version)[-1]
    if call.device_scope is not None and call.device_scope.by_user:
        return Label(call.device_scope.stack.site, f"runs the call on {call.device.short}")
    return None


def _proposals(call: CompiledCall, resource: Resource, version: str) -> Iterator[Proposal]:
    variable = resource.variable
    if resource.why == "no-kernel":
        if dtype_of(variable, version) == "int32":
            yield widened(variable)
        return
    if call.device_scope is None and len({each.device for each in call.resources}) == 1:
        header = f"with $tf.device({device_literal(resource.device)})"
        yield propose(f"Call `{call.name}` on {resource.device.short}", wrap(call.stack.site, header))
    scope = deciding_scope(variable)
    if scope is None or scope.by_user:  # A strategy's variable belongs where it is.
        yield from made_on(variable, call.device)


def _remedy(call: CompiledCall, resource: Resource, version: str) -> str:
    name = called(resource.variable)
    switch = how_to_turn_off(_choice(call))
    if resource.why == "no-kernel":
        if dtype_of(resource.variable, version) == "int32":
            return f"give {name} the dtype int64, or {switch}."
        return f"use {name} outside the compiled function, or {switch}."
    if len({each.device for each in call.resources}) == 1:
        move_call = f"make the call under {scope_for(resource.device)}"
        return f"{move_call}, create {name} on {call.device.short}, or {switch}."
    return f"create {name} under {scope_for(call.device)}, or {switch}."
