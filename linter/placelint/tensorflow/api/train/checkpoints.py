"""Object-based checkpoints, and the functions that read checkpoint files."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

from placelint.interpreter.modelling import Model, Unknown, Value
from placelint.source import HOLE
from placelint.tensorflow.api.module import Tracked, attributes
from placelint.tensorflow.runtime.dtypes import dtype_object
from placelint.tensorflow.runtime.partial_ops import sketch
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import on_device
from placelint.tensorflow.runtime.state import internal, runtime
from placelint.tensorflow.runtime.tensors import run_in_session
from placelint.tensorflow.runtime.variables import make_variable


def _run_graph(session: Value) -> None:
    if not runtime().outermost.is_eager:
        run_in_session(None, None, session)


class Restorable:
    """An object that makes variables when a checkpoint is restored into it."""

    def restore_(self, variables: Iterable[Value], user: str) -> None:
        """`variables` are restored with it, by the call that `user` names."""
        raise NotImplementedError


class _LoadStatus(Model):
    """What `restore` returns. In a graph, running its ops places the graph."""

    def assert_consumed(self) -> _LoadStatus:
        return self

    expect_partial = assert_existing_objects_matched = assert_nontrivial_match = assert_consumed

    def run_restore_ops(self, session: Value = None) -> None:
        _run_graph(session)

    initialize_or_restore = run_restore_ops


@models("train.Checkpoint")
class Checkpoint(Model):
    """Saves and restores objects. Those ops pin themselves to each variable's host, and are left out."""

    def __init__(self, root: Value = None, **tracked: Value) -> None:
        vars(self).update(tracked, root=root)

    @cached_property
    def save_counter(self) -> Value:
        with on_device("/cpu:0"), internal():
            return make_variable(
                initial_value=0,
                name="save_counter",
                dtype=dtype_object("int64"),
                trainable=False,
                use_resource=True,
            )

    def write(self, file_prefix: Value, session: Value = None, options: Value = None) -> Value:
        # This scope keeps the index of an outer one, so under "/gpu:1" it asks for a second CPU.
        with on_device(runtime().behaviour.checkpoint_host_device), internal():
            sketch("StringJoin", [], "string")
        _run_graph(session)
        return file_prefix

    def save(self, file_prefix: Value, session: Value = None, options: Value = None) -> Value:
        with internal():
            self.save_counter.assign_add(1)
        return self.write(f"{file_prefix}-{HOLE}", session)

    def restore(self, save_path: Value, options: Value = None) -> _LoadStatus:
        if save_path is not None:
            tracked = list(attributes(self))
            variables = [
                *tracked,
                *(v for each in tracked if isinstance(each, Tracked) for v in each.contents_()),
            ]
            for each in tracked:
                if isinstance(each, Restorable):
                    each.restore_(variables, "`restore`")
        return _LoadStatus()

    read = restore


@models("train.CheckpointManager")
class CheckpointManager(Model):
    """Saves a checkpoint under numbered names."""

    def __init__(self, checkpoint: Value, directory: Value, *_: Value, **__: Value) -> None:
        self.checkpoint, self.directory = checkpoint, directory
        self.latest_checkpoint = Unknown("the latest checkpoint")

    def save(self, *_: Value, **__: Value) -> Value:
        return self.checkpoint.save(self.directory) if isinstance(self.checkpoint, Checkpoint) else HOLE

    def restore_or_initialize(self) -> Unknown:
        if isinstance(self.checkpoint, Checkpoint):
            self.checkpoint.restore(self.latest_checkpoint)
        return self.latest_checkpoint


@models(
    *("train.latest_checkpoint", "train.get_checkpoint_state", "train.list_variables", "train.load_variable"),
    *("train.load_checkpoint", "compat.v1.train.NewCheckpointReader", "compat.v1.train.checkpoint_exists"),
)
def _read_checkpoint() -> Unknown:
    return Unknown("a checkpoint")


@models("compat.v1.train.init_from_checkpoint", "compat.v1.train.warm_start")
def _init_from_checkpoint() -> None:
    """The new initializers pin themselves to each variable's host, so they are left out."""
