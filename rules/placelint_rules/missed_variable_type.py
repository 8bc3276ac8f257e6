"""A device function tests for variable op types, but not for the one that the program makes.

Ref variables are `VariableV2` ops and resource variables are `VarHandleOp` ops; `Variable` is older than
both. TensorFlow 2 makes resource variables by default, even in a graph. A function that lists only the
older types treats each variable as an ordinary op, so it stays on the tower or worker that first made it.

## Bad

```python
# devices: cpu=1,gpu=1
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()


def variables_on_cpu(op):
    return "/cpu:0" if op.type in ("Variable", "VariableV2") else "/gpu:0"


with tf.device(variables_on_cpu):
    weights = tf.get_variable("weights", [2])
with tf.Session() as session:
    session.run(weights.initializer)
```

## Good

```python
# devices: cpu=1,gpu=1
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()


def variables_on_cpu(op):
    return "/cpu:0" if op.type in ("Variable", "VariableV2", "VarHandleOp") else "/gpu:0"


with tf.device(variables_on_cpu):
    weights = tf.get_variable("weights", [2])
with tf.Session() as session:
    session.run(weights.initializer)
```
"""

from __future__ import annotations

from collections.abc import Iterable

from placelint.graph.devices import UNSET
from placelint.messages.diagnoses import Diagnosis, Label
from placelint.placement import ops
from placelint.rule import Rule
from placelint.trace import Trace
from placelint_rules._wording import called, listed


class MissedVariableType(Rule):
    name = "missed-variable-type"

    def check(self, trace: Trace) -> Iterable[Diagnosis]:
        for use in trace.device_functions:
            tested = sorted(use.compared_types & ops.VARIABLES)
            missed = [variable for variable in use.variables if variable.op not in use.compared_types]
            if not tested or not missed:
                continue
            variable = missed[0]
            device = variable.requested
            outcome = f", and goes to {device.short}" if device != UNSET and device.is_known else ""
            yield Diagnosis(
                f"`{use.name}` looks for variables but misses {variable.op}, the type that is made here",
                Label(use.defined_at, f"tests for {listed(tested)}"),
                f'add "{variable.op}" to the types that it tests for.',
                [
                    Label(use.scope.stack.site, "the function is applied here"),
                    Label(variable.stack.site, f"{called(variable)} is a {variable.op}{outcome}"),
                ],
            )
