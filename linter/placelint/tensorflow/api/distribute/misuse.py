"""What TensorFlow refuses under a strategy: objects made outside it, and calls in the wrong context."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from placelint.graph.devices import UNKNOWN
from placelint.graph.nodes import Node
from placelint.interpreter.modelling import Value, current
from placelint.tensorflow.api.distribute.contexts import (
    context,
    creating_with,
    may_be_in_unseen_strategy,
    running_replica,
)
from placelint.tensorflow.runtime.failures import note_failure
from placelint.tensorflow.runtime.placing import reject
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tracing import FunctionSettings
from placelint.tensorflow.runtime.variables import Variable
from placelint.trace import ContextReason, Made, Outsider, Rejection, WrongContext

if TYPE_CHECKING:
    from placelint.tensorflow.api.distribute.strategies import Strategy


class Owner(NamedTuple):
    """A model or another holder of variables, which a finding names in their place."""

    made: Made
    strategy: Strategy  # The one in force when it was made.
    variables: Callable[[], Iterable[Value]]


class Owners(list[Owner]):
    """In the order in which they were made, so a model comes after its parts."""


class _FoundOwners(dict[tuple["Strategy", int], dict[Node, Made]]):
    """The outermost holder of each variable, for a strategy and the number of holders so far."""


def was_made_by(strategy: Strategy, variable: Value) -> bool | None:
    """Whether a variable was made under a strategy's scope, or None if that is unknown."""
    if not isinstance(variable, Variable) or not strategy.is_modelled_:
        return None
    maker = getattr(variable, "strategy_", None)
    if maker is not None:
        return maker is strategy if maker.is_modelled_ else None
    return None if variable.handle_.node_.requested.job == UNKNOWN else strategy.is_default_


def require_made_by(strategy: Strategy, variable: Value, user: str) -> bool:
    """TensorFlow rejects a variable that was made outside the strategy's scope. False if it does."""
    if strategy.is_default_ or was_made_by(strategy, variable) is not False:
        return True
    reject_outsider(_owner_of(variable, strategy), strategy, variable, user)
    return False


def reject_outsider(made: Made, strategy: Strategy, variable: Variable, user: str) -> None:
    rejection = Rejection("outside-strategy", current().stack(), user, variable.handle_.node_)
    reject(rejection, ValueError("The variable was not created in this strategy's scope"))
    blame(made, strategy, rejection)


def blame(made: Made, strategy: Strategy, rejection: Rejection) -> None:
    """Notes that the cause of a rejection is an object that belongs under the strategy's scope."""
    runtime().trace.outsiders.append(Outsider(made, strategy.use_, rejection))


def _owner_of(variable: Variable, strategy: Strategy) -> Made:
    state, handle = runtime(), variable.handle_.node_
    owners = state.state(Owners)
    # An optimizer asks about every weight of a model in turn.
    found = state.state(_FoundOwners).setdefault((strategy, len(owners)), {})
    if handle not in found:
        found.clear()
        for owner in (each for each in owners if each.strategy is not strategy):
            held = (each.handle_.node_ for each in owner.variables() if isinstance(each, Variable))
            found.update(dict.fromkeys(held, owner.made))
    return found.setdefault(handle, Made("variable", handle.stack))


def is_mixed_with_current(strategy: Strategy, user: Made | None = None) -> bool:
    """Whether another strategy is in force, which TensorFlow rejects. `user` is what kept `strategy`."""
    now = context()
    if now is None or now.strategy is strategy:
        return False
    if now.strategy.is_modelled_ and strategy.is_modelled_:
        text = f"{strategy.shown_} is used inside the scope of {now.strategy.shown_}"
        rejection = Rejection("mixed-strategies", current().stack(), text)
        reject(rejection, RuntimeError("Mixing strategies"))
        if user is not None and strategy.is_default_:
            blame(user, now.strategy, rejection)
        elif strategy.is_default_:
            blame(
                Made("default strategy", strategy.asked_for_at_ or rejection.stack), now.strategy, rejection
            )
    return True


def require_scope(strategy: Strategy, user: str) -> bool:
    """For what TensorFlow allows only while the strategy is in force. False if it is not."""
    if context() is not None or may_be_in_unseen_strategy() or not strategy.is_modelled_:
        return True
    reject(Rejection("needs-scope", current().stack(), user), RuntimeError("Need to be inside a scope"))
    return False


def check_restored_slots(variables: Iterable[Value], user: str) -> None:
    """For an optimizer that makes its slots as they are restored, under whichever strategy is in force."""
    if context() is not None or may_be_in_unseen_strategy() or not runtime().graph.is_eager:
        return
    makers = (getattr(each, "strategy_", None) for each in variables if isinstance(each, Variable))
    is_distributed = any(maker is not None and maker.is_modelled_ and maker.mirrors_ for maker in makers)
    if is_distributed and current().presume(current().site(), "`{}` finds the optimizer's state"):
        error = ValueError("Trying to create optimizer slot variable under another scope")
        reject(Rejection("restored-outside", current().stack(), user), error)


def refuse(reason: ContextReason, call: str, strategy: Strategy, error: Exception) -> None:
    """TensorFlow's Python would raise `error` here, because of the context in which `call` is made."""
    if not strategy.is_modelled_:
        return
    if current().recovers_from(error):
        current().throw(error)
    replica = running_replica()
    run_at = replica.run.stack if replica and replica.run else None
    runtime().trace.wrong_contexts.append(
        WrongContext(reason, current().stack(), call, strategy.use_, run_at)
    )
    note_failure()


def require_cross_replica(strategy: Strategy, call: str) -> bool:
    """For what acts on all the replicas at once. False if TensorFlow rejects it."""
    if is_mixed_with_current(strategy):
        return False
    if running_replica() is None or not strategy.is_modelled_:
        return True
    refuse("inside-replica", call, strategy, RuntimeError("Method requires being in cross-replica context"))
    return False


def is_under_xla() -> bool:
    return runtime().state(FunctionSettings).is_compiling


def synchronise(call: str, *, even_under_xla: bool = False) -> None:
    """The replica waits for the others, which it can do only in the graph in which it was started.

    Under XLA, replicas on GPUs use collective ops instead, and wait only in an explicit `merge_call`.
    """
    replica, state = running_replica(), runtime()
    if replica is None or replica.run is None or not replica.strategy.has_replica_threads_:
        return
    is_nested = state.graph is not replica.run.graph or current().staged_depth > replica.run.staged_depth
    if not state.graph.is_function or not is_nested:
        return
    if is_under_xla() and replica.strategy.may_be_all_gpus_ and not even_under_xla:
        return
    refuse("nested-graph", call, replica.strategy, RuntimeError("`merge_call` called in a new graph"))


def check_apply_gradients() -> None:
    """Under a strategy an optimizer needs a replica, which then waits for the others."""
    now = context()
    if now is not None and now.replica is None:
        error = RuntimeError("`apply_gradients` cannot be called in cross-replica context")
        refuse("outside-replica", "`apply_gradients`", now.strategy, error)
    synchronise("`apply_gradients`")


def applying_gradients() -> AbstractContextManager[None]:
    """Surrounds an optimizer's work, whose own assignments wait for no other replica."""
    check_apply_gradients()
    replica = running_replica()
    return nullcontext() if replica is None else creating_with(replace(replica, is_update=True))


def is_surely_outside_replicas() -> bool:
    now = context()
    return not may_be_in_unseen_strategy() if now is None else now.replica is None


def check_update(strategy: Strategy, variable: Variable, is_users: bool, op: str) -> None:
    """What a distributed variable demands of the code that assigns to it.

    The models of libraries do not give their variables an aggregation, so only the user's can lack one.
    """
    state, options = runtime(), vars(variable)
    aggregation = getattr(options.get("aggregation"), "name", None)
    if getattr(options.get("synchronization"), "name", None) == "ON_READ":
        is_added = op in ("AssignAddVariableOp", "AssignSubVariableOp") and aggregation == "SUM"
        if is_added and strategy.mirrors_ and is_surely_outside_replicas():
            error = ValueError("SyncOnReadVariable does not support this in cross-replica context")
            refuse("summed-outside-replica", "a variable that is summed on read", strategy, error)
    elif not op.startswith("Assign") or not isinstance(aggregation, str):
        return
    elif aggregation != "NONE":
        synchronise(f"assigning to a variable with `aggregation={aggregation}`")
    elif (
        state.behaviour.replica_updates_need_aggregation
        and is_users
        and strategy.mirrors_
        and not state.library_depth
        and running_replica() is not None
    ):
        error = ValueError("You must specify an aggregation method")
        refuse("no-aggregation", "this assignment", strategy, error)
