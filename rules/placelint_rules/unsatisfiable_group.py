"""No device suits a whole group of tied ops, though no one op is at fault.

The ops of a group pool their requests field by field. One can ask for a job and another for a GPU, each
of which exists, while that job has no GPU. TensorFlow raises "Could not satisfy explicit device
specification ... because the node was colocated with a group of nodes that required incompatible device".

## Bad

```python
# devices: ps=1:cpu=1;worker=1:cpu=1,gpu=1
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
with tf.device("/job:ps"):
    total = tf.Variable(0.0, name="total")
with tf.device("/gpu:0"):
    add = total.assign_add(tf.reduce_sum(tf.ones([2])))
with tf.Session("grpc://worker:2222") as session:
    session.run(total.initializer)
```

## Good

```python
# devices: ps=1:cpu=1;worker=1:cpu=1,gpu=1
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
with tf.device("/job:ps"):
    total = tf.Variable(0.0, name="total")
with tf.device("/gpu:0"):
    amount = tf.reduce_sum(tf.ones([2]))
add = total.assign_add(amount)
with tf.Session("grpc://worker:2222") as session:
    session.run(total.initializer)
```
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import permutations

from placelint.messages.diagnoses import Diagnosis, Label
from placelint.placement.results import Conflict
from placelint.rule import Rule
from placelint.trace import Execution, Trace
from placelint_rules._conflicts import diagnose_each, explained, pin_label
from placelint_rules._proposals import made_on
from placelint_rules._wording import called, listed, listed_devices


class UnsatisfiableGroup(Rule):
    name = "unsatisfiable-group"
    severity = "error"

    def check(self, trace: Trace) -> Iterable[Diagnosis]:
        return diagnose_each(trace, "unsatisfiable-group", diagnose)


def diagnose(conflict: Conflict, execution: Execution, trace: Trace) -> Diagnosis:
    node, wanted = conflict.node, conflict.wanted
    members = listed(called(member) for member in (*(pin.node for pin in conflict.pins), node))
    if len(conflict.pins) == 2 and not conflict.pins[0].device.matches(conflict.pins[1].device):
        old, new = conflict.pins
        message = (
            f"{called(new.node)} is pinned to {new.device.short}, "
            f"but is tied to {called(old.node)}, which an earlier run put on {old.device.short}"
        )
        advice = f"create {called(new.node)} on {old.device.short}."
    elif any(map(wanted.matches, conflict.available)):
        where = f"no device that matches {wanted.short}" if conflict.pins else "no device"
        message = f"{where} can run all the ops that are tied to {called(node)}"
        advice = "ask for a device that has kernels for all of them."
    else:
        message = f"the requests of {members} add up to {wanted.short}, which is not there"
        advice = "make this op outside its scope, or name a whole device in each scope, job and type."
    pairs = permutations(conflict.pins, 2) if len(conflict.pins) == 2 else ()
    proposals = (each for theirs, ours in pairs for each in made_on(ours.node, theirs.device))
    notes = [f"The devices here are {listed_devices(conflict.available)}."]
    diagnosis = Diagnosis(
        message,
        Label(node.stack.site, f"{called(node)} is in that group"),
        advice,
        [pin_label(pin) for pin in conflict.pins],
        notes=[] if execution.has_assumed_devices else notes,
        proposals=list(proposals),
    )
    return explained(diagnosis, conflict)
