"""`Supervisor` and `SessionManager`, the older ways to open a session that is ready to train."""

from __future__ import annotations

from contextlib import nullcontext

from placelint.interpreter.modelling import Model, Unknown, Value, call, get_attribute
from placelint.libraries.namespaces import nothing
from placelint.tensorflow.api.python_callbacks import may_call
from placelint.tensorflow.api.session import open_session
from placelint.tensorflow.api.train.global_step import get_global_step
from placelint.tensorflow.api.train.hooks import Coordinator
from placelint.tensorflow.api.train.monitored_session import report_uninitialized_variables
from placelint.tensorflow.api.train.savers import default_saver, run_in
from placelint.tensorflow.runtime.graphs import Graph
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import Scope
from placelint.tensorflow.runtime.state import api, internal, runtime

_USE_DEFAULT = 0


@models("compat.v1.train.SessionManager")
class SessionManager(Model):
    """Opens sessions. The checks that it then runs place the graph."""

    def __init__(
        self,
        local_init_op: Value = None,
        ready_op: Value = None,
        ready_for_local_init_op: Value = None,
        graph: Value = None,
        *_: Value,
        **__: Value,
    ) -> None:
        self.graph_ = Graph.of_(runtime().default_graph) if graph is None else graph
        self.checks_ = [op for op in (local_init_op, ready_op, ready_for_local_init_op) if op is not None]

    def open_(self, master: Value, config: Value, init_op: Value = None) -> Value:
        session = open_session(master, self.graph_, config)
        if self.checks_ or init_op is not None:
            run_in(session, [init_op, *self.checks_])
        return session

    def prepare_session(
        self,
        master: Value,
        init_op: Value = None,
        saver: Value = None,
        checkpoint_dir: Value = None,
        checkpoint_filename_with_path: Value = None,
        wait_for_checkpoint: Value = False,
        max_wait_secs: Value = None,
        config: Value = None,
        init_feed_dict: Value = None,
        init_fn: Value = None,
    ) -> Value:
        session = self.open_(master, config, init_op)
        if init_fn is not None:
            call(init_fn, session)
        return session

    def recover_session(
        self,
        master: Value,
        saver: Value = None,
        checkpoint_dir: Value = None,
        checkpoint_filename_with_path: Value = None,
        wait_for_checkpoint: Value = False,
        max_wait_secs: Value = None,
        config: Value = None,
    ) -> tuple[Value, Unknown]:
        return self.open_(master, config), Unknown("a checkpoint")

    def wait_for_session(self, master: Value, config: Value = None, max_wait_secs: Value = None) -> Value:
        return self.open_(master, config)


def _is_default(setting: Value) -> bool:
    return type(setting) is int and setting == _USE_DEFAULT


@models("compat.v1.train.Supervisor")
class Supervisor(Coordinator):
    """Adds the initializer, the checks, the summaries and the saver when it is made."""

    USE_DEFAULT = _USE_DEFAULT

    def __init__(
        self,
        graph: Value = None,
        ready_op: Value = _USE_DEFAULT,
        ready_for_local_init_op: Value = _USE_DEFAULT,
        is_chief: Value = True,
        init_op: Value = _USE_DEFAULT,
        init_feed_dict: Value = None,
        local_init_op: Value = _USE_DEFAULT,
        logdir: Value = None,
        summary_op: Value = _USE_DEFAULT,
        saver: Value = _USE_DEFAULT,
        global_step: Value = _USE_DEFAULT,
        *_: Value,
        session_manager: Value = None,
        init_fn: Value = None,
        **__: Value,
    ) -> None:
        self.is_chief, self.init_fn, self.coord = is_chief, init_fn, Coordinator()
        with graph.entered_() if isinstance(graph, Graph) else nullcontext(), internal():
            is_here = not isinstance(graph, Unknown)
            if is_here and _is_default(ready_op):
                ready_op = report_uninitialized_variables()
            if is_here and _is_default(saver):
                saver = default_saver(sharded=False)
            if is_here and _is_default(summary_op):
                summary_op = api("compat.v1.summary.merge_all")()
            if is_here and _is_default(init_op):
                init_op = api("compat.v1.global_variables_initializer")()
            self.global_step = get_global_step(graph) if _is_default(global_step) else global_step
        self.saver, self.summary_op, self.init_op = saver, summary_op, init_op
        self.session_manager = session_manager
        if session_manager is None:
            self.session_manager = SessionManager(local_init_op, ready_op, graph=graph)

    def prepare_or_wait_for_session(
        self, master: Value = "", config: Value = None, *_: Value, **__: Value
    ) -> Value:
        prepare = get_attribute(self.session_manager, "prepare_session")
        init_fn = self.init_fn if self.is_chief is True else None
        return call(prepare, master, init_op=self.init_op, config=config, init_fn=init_fn)

    def managed_session(self, master: Value = "", config: Value = None, *_: Value, **__: Value) -> Scope:
        return Scope(lambda: nullcontext(self.prepare_or_wait_for_session(master, config)))

    def start_queue_runners(self, sess: Value, queue_runners: Value = None) -> Unknown:
        return Unknown("threads")

    def loop(self, timer_interval_secs: Value, target: Value, *_: Value, **__: Value) -> Unknown:
        may_call(target)
        return Unknown("a thread")

    stop = start_standard_services = summary_computed = wait_for_stop = nothing
    Loop = loop
    PrepareSession, StartQueueRunners = prepare_or_wait_for_session, start_queue_runners
    ShouldStop, Stop, RequestStop, SummaryComputed = Coordinator.should_stop, nothing, nothing, nothing
