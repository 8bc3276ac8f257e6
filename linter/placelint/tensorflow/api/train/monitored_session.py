"""Monitored sessions, with the scaffold that completes their graph and the creators that open them."""

from __future__ import annotations

from placelint.interpreter.modelling import Model, TensorValue, Unknown, Value, call, get_attribute, get_item
from placelint.tensorflow.api.control_flow.dependencies import group
from placelint.tensorflow.api.session import open_session
from placelint.tensorflow.api.train.hooks import Coordinator, RunContext, SessionRunArgs, listed_hooks, notify
from placelint.tensorflow.api.train.savers import Saver, default_saver, run_in
from placelint.tensorflow.api.train.slots import is_plain_variable
from placelint.tensorflow.runtime.emitting import constant, emit, opaque
from placelint.tensorflow.runtime.graphs import get_collection
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import named, on_device
from placelint.tensorflow.runtime.state import api, internal
from placelint.tensorflow.runtime.tensors import Operation, Tensor


@models("compat.v1.report_uninitialized_variables")
def report_uninitialized_variables(var_list: Value = None, name: Value = None) -> Tensor:
    """Checks each variable on its own device, and lists the names on the CPU."""
    if var_list is None:
        var_list = get_collection("variables") + get_collection("local_variables")
    with named(name, "report_uninitialized_variables"), internal():
        checks = [
            emit("VarIsInitializedOp" if each.is_resource_ else "IsVariableInitialized", each.handle_)
            for each in filter(is_plain_variable, var_list)
        ]
        with on_device("/cpu:0"):
            names = constant(None, "string")
    names.node_.control_inputs += tuple(check.node_ for check in checks)
    return names


@models("compat.v1.train.Scaffold")
class Scaffold(Model):
    """Adds the initializer, the checks, the summaries and the saver that it was not given."""

    def __init__(
        self,
        init_op: Value = None,
        init_feed_dict: Value = None,
        init_fn: Value = None,
        ready_op: Value = None,
        ready_for_local_init_op: Value = None,
        local_init_op: Value = None,
        summary_op: Value = None,
        saver: Value = None,
        copy_from_scaffold: Value = None,
        local_init_feed_dict: Value = None,
    ) -> None:
        parts = {"init_op": init_op, "init_fn": init_fn, "ready_op": ready_op, "saver": saver}
        parts |= {"local_init_op": local_init_op, "summary_op": summary_op}
        for name, part in parts.items():
            is_copied = part is None and copy_from_scaffold is not None
            vars(self)[name] = get_attribute(copy_from_scaffold, name) if is_copied else part

    init_op: Value
    init_fn: Value
    ready_op: Value
    summary_op: Value
    saver: Value

    @staticmethod
    def default_local_init_op() -> Operation | None:
        return group([api("compat.v1.local_variables_initializer")(), get_collection("table_initializer")])

    def finalize(self) -> Scaffold:
        with internal():
            if self.init_op is None:
                self.init_op = api("compat.v1.global_variables_initializer")()
            if self.ready_op is None:
                self.ready_op = report_uninitialized_variables()
            if self.summary_op is None:
                self.summary_op = api("compat.v1.summary.merge_all")()
        if self.saver is None:
            self.saver = default_saver(sharded=True)
        if isinstance(self.saver, Saver):
            self.saver.build()
        return self


@models("compat.v1.train.SessionCreator")
class SessionCreator(Model):
    """The base of a user's own way to open a session."""


@models("compat.v1.train.WorkerSessionCreator")
class WorkerSessionCreator(SessionCreator):
    """Completes the graph and opens a session, whose first run places the graph."""

    def __init__(
        self, scaffold: Value = None, master: Value = "", config: Value = None, *_: Value, **__: Value
    ) -> None:
        self.scaffold_ = Scaffold() if scaffold is None else scaffold
        self.master_, self.config_ = master, config

    def create_session(self) -> Value:
        is_known = isinstance(self.scaffold_, Scaffold)
        if is_known:
            call(self.scaffold_.finalize)
        session = open_session(self.master_, None, self.config_)
        run_in(session, [self.scaffold_.init_op, self.scaffold_.ready_op] if is_known else opaque())
        return session


@models("compat.v1.train.ChiefSessionCreator")
class ChiefSessionCreator(WorkerSessionCreator):
    """Opens a session as a worker does, and then calls the scaffold's `init_fn`."""

    def create_session(self) -> Value:
        session = super().create_session()
        if isinstance(self.scaffold_, Scaffold) and self.scaffold_.init_fn is not None:
            call(self.scaffold_.init_fn, self.scaffold_, session)
        return session


class _StepContext(Model):
    """What `run_step_fn` passes to its function."""

    def __init__(self, monitored: MonitoredSession) -> None:
        self.session, self.run_with_hooks = monitored.session_, monitored.run


@models("compat.v1.train.MonitoredSession")
class MonitoredSession(Model):
    """A session that is ready to train when it is made, and calls hooks around each run."""

    def __init__(self, session_creator: Value = None, hooks: Value = None, *_: Value, **__: Value) -> None:
        self.hooks_ = listed_hooks(hooks)
        notify(self.hooks_, "begin")
        creator = ChiefSessionCreator() if session_creator is None else session_creator
        self.session_ = call(get_attribute(creator, "create_session"))
        notify(self.hooks_, "after_create_session", self.session_, Coordinator())

    @property
    def graph(self) -> Value:
        return get_attribute(self.session_, "graph")

    def raw_session(self) -> Value:
        return self.session_

    _tf_sess = raw_session

    def run(self, fetches: Value, feed_dict: Value = None, *_: Value, **__: Value) -> Value:
        context = RunContext(SessionRunArgs(fetches, feed_dict), self.session_)
        asked = [
            each for each in notify(self.hooks_, "before_run", context) if isinstance(each, SessionRunArgs)
        ]
        run = get_attribute(self.session_, "run")
        # What a hook feeds may cut ops off from the fetches.
        if asked and all(each.feed_dict is None for each in asked):
            extra = [each.fetches for each in asked if each.fetches is not None]
            results = get_item(call(run, [fetches, extra], feed_dict), 0)
        else:
            results = call(run, fetches, feed_dict)
        notify(self.hooks_, "after_run", context, Unknown(TensorValue()))
        return results

    def run_step_fn(self, step_fn: Value) -> Value:
        return call(step_fn, _StepContext(self))

    def should_stop(self) -> Unknown:
        return Unknown("whether to stop")

    def close(self) -> None:
        notify(self.hooks_, "end", self.session_)

    def __enter__(self) -> MonitoredSession:
        return self

    def __exit__(self, kind: Value, *_: Value) -> None:
        if kind is None:
            self.close()


@models("compat.v1.train.SingularMonitoredSession")
class SingularMonitoredSession(MonitoredSession):
    """A monitored session that is always the chief's."""

    def __init__(
        self,
        hooks: Value = None,
        scaffold: Value = None,
        master: Value = "",
        config: Value = None,
        *_: Value,
        **__: Value,
    ) -> None:
        super().__init__(ChiefSessionCreator(scaffold, master, config), hooks)


@models("compat.v1.train.MonitoredTrainingSession")
def monitored_training_session(
    master: Value = "",
    is_chief: Value = True,
    scaffold: Value = None,
    hooks: Value = None,
    chief_only_hooks: Value = None,
    config: Value = None,
) -> MonitoredSession:
    # Both kinds of task place the same graph, so an unknown role needs no decision.
    if isinstance(is_chief, Unknown) or not is_chief:
        return MonitoredSession(WorkerSessionCreator(scaffold, master, config), hooks)
    creator = ChiefSessionCreator(scaffold, master, config)
    return MonitoredSession(creator, listed_hooks(chief_only_hooks, hooks))


@models("contrib.training.train")
def _train(
    train_op: Value,
    master: Value = "",
    is_chief: Value = True,
    scaffold: Value = None,
    hooks: Value = None,
    chief_only_hooks: Value = None,
    config: Value = None,
) -> Unknown:
    with monitored_training_session(master, is_chief, scaffold, hooks, chief_only_hooks, config) as session:
        session.run(train_op)
    return Unknown(TensorValue())
