"""A call is made in the wrong one of a strategy's two contexts, or synchronises inside a nested graph.

Code in `strategy.run` is in *replica context*. Code that is only under `strategy.scope()` is in
*cross-replica context*. TensorFlow's Python raises when:

- a replica synchronises inside a nested `tf.function`, or a traced `cond`, `if` or loop. `apply_gradients`,
  `all_reduce`, `merge_call` and assigning to a variable that has an `aggregation` all synchronise, even on
  one device. A `tf.function` that is passed straight to `run` is fine, and so is `OneDeviceStrategy`;
- a replica calls `run`, `reduce`, `gather` or `scope`;
- `apply_gradients` is called directly under `scope()`;
- a Keras 2 metric that was made in the scope, or another variable that is summed on read, is added to
  outside a replica;
- a Keras 2 loss object with the default reduction is called under a strategy, other than by Keras itself;
- Keras 3 accumulates gradients over several replicas;
- on TensorFlow 1.15, a replica assigns to a mirrored variable that has no `aggregation`.

## Bad

```python
# devices: cpu=1,gpu=2
import tensorflow as tf

strategy = tf.distribute.MirroredStrategy(cross_device_ops=tf.distribute.ReductionToOneDevice())


@tf.function
def total(loss):
    return tf.distribute.get_replica_context().all_reduce("SUM", loss)


strategy.run(lambda: total(tf.ones([])))
```

## Good

```python
# devices: cpu=1,gpu=2
import tensorflow as tf

strategy = tf.distribute.MirroredStrategy(cross_device_ops=tf.distribute.ReductionToOneDevice())


def total(loss):
    return tf.distribute.get_replica_context().all_reduce("SUM", loss)


strategy.run(lambda: total(tf.ones([])))
```
"""

from __future__ import annotations

from collections.abc import Iterable

from placelint.messages.diagnoses import Diagnosis, Label
from placelint.rule import Rule
from placelint.trace import ContextReason, Trace, WrongContext

# The message, the label of the call, and the advice.
_WORDING: dict[ContextReason, tuple[str, str, str]] = {
    "nested-graph": (
        "{call} synchronises the replicas inside a nested `tf.function`, condition or loop",
        "waits for the other replicas here",
        "keep it out of any `tf.function`, `tf.cond`, or `if` or loop on a tensor, that the replica enters. "
        "Put those around `strategy.run` instead.",
    ),
    "inside-replica": (
        "{call} needs cross-replica context, and is called in a replica",
        "acts on all the replicas at once",
        "make the call outside `strategy.run`. Within a replica, combine values with "
        "`tf.distribute.get_replica_context().all_reduce`.",
    ),
    "outside-replica": (
        "{call} needs replica context, and is called directly under the strategy's scope",
        "is outside `strategy.run`",
        "put the call in a function, and pass that to `strategy.run`.",
    ),
    "summed-outside-replica": (
        "{call} is updated outside the replicas",
        "is outside `strategy.run`",
        "update it in the function that `strategy.run` calls, or create it outside the strategy's scope.",
    ),
    "no-aggregation": (
        "a replica assigns to a mirrored variable that has no aggregation",
        "each replica would write its own value",
        "create the variable with an `aggregation`, such as `tf.VariableAggregation.ONLY_FIRST_REPLICA`.",
    ),
    "loss-reduction": (
        "{call} averages over the batch, which Keras 2 refuses under a strategy",
        "does not know the global batch size",
        'create the loss with `reduction="none"`, and average with `tf.nn.compute_average_loss`.',
    ),
    "gradient-accumulation": (
        "{call} synchronises the replicas inside a condition",
        "applies the accumulated gradients here",
        "leave out `gradient_accumulation_steps` under this strategy.",
    ),
}
_MOST_CALLERS = 3


class ReplicaContext(Rule):
    name = "replica-context"
    severity = "error"

    def check(self, trace: Trace) -> Iterable[Diagnosis]:
        return map(_diagnose, trace.wrong_contexts)


def _diagnose(wrong: WrongContext) -> Diagnosis:
    message, label, advice = _WORDING[wrong.reason]
    site, related = wrong.stack.site, []
    if wrong.run_at is not None:
        outside = set(wrong.run_at.sites())
        callers = [each for each in wrong.stack.sites() if each != site and each not in outside]
        related += [Label(each, "is reached through this call") for each in callers[:_MOST_CALLERS]]
        related.append(Label(wrong.run_at.site, "starts the replicas"))
    related.append(Label(wrong.strategy.stack.site, f"{wrong.strategy.shown} is made here"))
    related = [each for each in related if each.site != site]
    return Diagnosis(message.format(call=wrong.call), Label(site, label), advice, related)
