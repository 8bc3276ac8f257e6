"""A scope does nothing.

A scope applies to the ops that are made while it is entered. The rule reports:

- a `tf.device` or `colocate_with` call with no `with`;
- a scope that holds only `session.run`, which runs ops that already have their devices;
- a scope that holds only the constructor of a Keras layer or model, whose weights and ops are made by
  its first call;
- a GPU scope that builds a layer's weights, while the layer is called outside any scope and so computes
  on another GPU.

## Bad

```python
# devices: cpu=1,gpu=2
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
product = tf.matmul(tf.ones([2, 2]), tf.ones([2, 2]))
with tf.Session() as session, tf.device("/gpu:1"):
    session.run(product)
```

## Good

```python
# devices: cpu=1,gpu=2
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
with tf.device("/gpu:1"):
    product = tf.matmul(tf.ones([2, 2]), tf.ones([2, 2]))
with tf.Session() as session:
    session.run(product)
```
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from placelint.graph.devices import UNSET
from placelint.graph.nodes import Node
from placelint.messages.diagnoses import Diagnosis, Label
from placelint.rule import Rule
from placelint.source import Site
from placelint.trace import ScopeUse, Trace
from placelint_rules._notices import settled
from placelint_rules._wording import called

_MAX_LABELLED = 3
_READS = ("ReadVariableOp", "Identity", "Cast")


class IneffectiveScope(Rule):
    name = "ineffective-scope"

    def check(self, trace: Trace) -> Iterable[Diagnosis]:
        uses: dict[Site, list[ScopeUse]] = {}
        for use in trace.scopes:
            uses.setdefault(use.stack.site, []).append(use)
        for same_call in uses.values():
            first = same_call[0]
            if first.is_discarded:
                yield Diagnosis(
                    f"{_spelt(first)} does nothing without `with`",
                    Label(first.stack.site, "makes a scope that is never entered"),
                    "write it as a `with` statement around the ops that it should place.",
                )
            elif all(map(_is_empty, same_call)):
                yield _empty(first)
        yield from _weights_only(trace)


def _spelt(use: ScopeUse) -> str:
    return "`tf.device`" if use.kind == "device" else "`colocate_with`"


def _is_empty(use: ScopeUse) -> bool:
    has_content = bool(use.session_runs or use.lazy_layers)
    return has_content and use.is_left and not use.ops and not use.is_opaque


def _empty(use: ScopeUse) -> Diagnosis:
    at = Label(use.stack.site, "no op is made inside this scope")
    if use.lazy_layers:
        return Diagnosis(
            f"{_spelt(use)} does nothing around a layer's constructor",
            at,
            "put the scope around the layer's call: the first call makes its weights.",
            [Label(site, "makes no weights yet") for site in use.lazy_layers[:_MAX_LABELLED]],
        )
    return Diagnosis(
        f"{_spelt(use)} does nothing around `session.run`",
        at,
        "put the scope around the code that builds the ops.",
        [Label(site, "runs ops that were made earlier") for site in use.session_runs[:_MAX_LABELLED]],
    )


def _weights_only(trace: Trace) -> Iterator[Diagnosis]:
    """Scopes that put a layer's weights on one GPU, while nothing says where the layer computes."""
    around_layers = {use.stack.site for use in trace.scopes if use.lazy_layers}
    for execution in settled(trace) if around_layers else ():
        devices = execution.placement.devices
        for node in execution.nodes:
            here = devices.get(node)
            if here is None or here.type != "GPU" or node.requested != UNSET or node.op in _READS:
                continue
            for read, _ in node.inputs:
                weight, there = _weight_behind(read), devices.get(read)
                scope = weight and weight.device_scope
                if not weight or not scope or scope.stack.site not in around_layers:
                    continue
                if there is not None and there.type == "GPU" and there != here:
                    around_layers.remove(scope.stack.site)
                    yield Diagnosis(
                        f"this scope places only the layer's weights; it computes on {here.short}",
                        Label(scope.stack.site, f"puts {called(weight)} on {there.short}"),
                        "put the same scope around the layer's call.",
                        [
                            Label(
                                node.stack.site,
                                f"{called(node)} runs on {here.short}, and copies the weights",
                            )
                        ],
                    )


def _weight_behind(read: Node) -> Node | None:
    if read.op != "ReadVariableOp" or not read.inputs:
        return None
    handle = read.inputs[0].node
    while handle.op == "Identity" and handle.inputs:
        handle = handle.inputs[0].node
    return handle
