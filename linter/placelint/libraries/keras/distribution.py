"""What Keras's models, optimizers, metrics and losses demand of the distribution strategy in force."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from placelint.interpreter.modelling import Value
from placelint.tensorflow.api.distribute.contexts import context, running_replica
from placelint.tensorflow.api.distribute.misuse import (
    check_apply_gradients,
    is_surely_outside_replicas,
    is_under_xla,
    refuse,
    reject_outsider,
    require_made_by,
    was_made_by,
)
from placelint.tensorflow.api.distribute.reduction_notes import note_gradients
from placelint.tensorflow.api.distribute.reductions import all_reduced
from placelint.tensorflow.api.distribute.strategies import Strategy
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import Tensor
from placelint.tensorflow.runtime.variables import Variable
from placelint.trace import Made


def require_metric_in(strategy: Strategy, model: Made, variables: Iterable[Value]) -> None:
    """Keras 2's `compile` takes only metrics of the model's own strategy."""
    for variable in variables:
        if was_made_by(strategy, variable) is not False:
            continue
        if strategy.is_default_:
            reject_outsider(model, variable.strategy_, variable, "`compile`")
        else:
            reject_outsider(Made("metric", variable.handle_.node_.stack), strategy, variable, "`compile`")
        return


def check_summed_metric(variables: Iterable[Value]) -> None:
    """Keras 2 mirrors a metric as variables that are summed on read, which only a replica may add to."""
    for variable in variables:
        strategy = getattr(variable, "strategy_", None) if isinstance(variable, Variable) else None
        if strategy is not None and strategy.mirrors_ and is_surely_outside_replicas():
            error = ValueError("SyncOnReadVariable does not support `assign_add` in cross-replica context")
            refuse("summed-outside-replica", "a metric of the strategy", strategy, error)
            return


def check_loss_reduction(name: str, reduction: Value) -> None:
    """Keras 2's losses will not average over one replica's part of the batch."""
    now = context()
    if now is not None and isinstance(reduction, str) and reduction in ("auto", "sum_over_batch_size"):
        refuse(
            "loss-reduction", f"`{name}`", now.strategy, ValueError("Please use `Reduction.SUM` or `NONE`")
        )


def begin_updates(
    own: Strategy, made: Made, pairs: Sequence[Sequence[Value]], state: Iterable[Value]
) -> bool:
    """`apply_gradients` sums the replicas' gradients, and has the strategy update each variable.

    `own` is the strategy under which the optimizer was made, and `state` is the optimizer's variables.
    False if there is no replica to do it in.
    """
    check_apply_gradients()
    replica = running_replica()
    if replica is None and context() is not None:
        return False
    strategy = own if replica is None else replica.strategy
    if replica is not None:
        note_gradients(pairs)
        all_reduced(
            [each for each, _ in pairs if isinstance(each, Tensor)]
            if len(strategy.devices_ or ()) > 1
            else []
        )
        if own is not strategy:
            owners = runtime().trace.owners
            owners.update((each.handle_.node_, made) for each in state if isinstance(each, Variable))
    if strategy.mirrors_ and not (replica is not None and is_under_xla()):
        all(require_made_by(strategy, variable, "the optimizer") for _, variable in pairs)
    return True


def check_lone_optimizer(strategy: Strategy, weights: Iterable[Value]) -> None:
    """`fit` trains a plain model under the default strategy, and a legacy optimizer enters its own there."""
    if strategy.mirrors_ and context() is None:
        all(require_made_by(strategy, weight, "the optimizer") for weight in weights)


def check_accumulation(steps: Value) -> None:
    """Keras 3 applies accumulated gradients inside a `cond`, where a replica cannot wait for the others."""
    replica = running_replica()
    is_traced = runtime().graph.is_function and not is_under_xla()
    if type(steps) is int and steps > 1 and is_traced and replica and replica.strategy.has_replica_threads_:
        error = RuntimeError("`merge_call` called while defining a new graph")
        refuse("gradient-accumulation", "Keras 3's gradient accumulation", replica.strategy, error)
