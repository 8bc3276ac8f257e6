"""`tf.train.Saver`, whose ops handle strings and so run only on a CPU."""

from __future__ import annotations

from contextlib import nullcontext

from placelint.interpreter.modelling import MORE, Model, Unknown, Value, collect
from placelint.source import HOLE
from placelint.tensorflow.api.control_flow.dependencies import group
from placelint.tensorflow.api.session import Session
from placelint.tensorflow.api.train import meta_graphs
from placelint.tensorflow.api.train.meta_graphs import MetaGraph
from placelint.tensorflow.api.train.slots import is_plain_variable
from placelint.tensorflow.runtime.emitting import constant, emit
from placelint.tensorflow.runtime.graphs import add_to_collection, get_collection
from placelint.tensorflow.runtime.nest import leaves
from placelint.tensorflow.runtime.partial_ops import sketch, sketch_action, sketch_all
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import after, named, on_device
from placelint.tensorflow.runtime.state import internal, runtime
from placelint.tensorflow.runtime.tensors import Operation, Tensor

_HOST = "/device:CPU:0"
_OLD_FORMAT, _NEW_FORMAT = 1, 2


def run_in(session: Value, fetches: Value) -> None:
    """Runs the fetches, if the session is one that the analysis knows."""
    if isinstance(session, Session):
        session.run_(fetches, None)


@models("compat.v1.train.Saver")
class Saver(Model):
    """Adds its ops when it is made, under the open scopes. Each restore runs beside its variable."""

    save_: Tensor | Operation | None = None
    restore_: Operation | None = None
    is_built_ = False

    def __init__(
        self,
        var_list: Value = None,
        reshape: Value = False,
        sharded: Value = False,
        max_to_keep: Value = 5,
        keep_checkpoint_every_n_hours: Value = None,
        name: Value = None,
        restore_sequentially: Value = False,
        saver_def: Value = None,
        builder: Value = None,
        defer_build: Value = False,
        allow_empty: Value = False,
        write_version: Value = _NEW_FORMAT,
        *_: Value,
        **__: Value,
    ) -> None:
        self.listed_, self.sharded_, self.name_, self.format_ = var_list, sharded, name, write_version
        # A SaverDef names ops that exist already, and a builder makes its own, which are not followed.
        self.is_built_ = saver_def is not None or builder is not None
        if defer_build is False:
            self.build()

    def build(self) -> None:
        if self.is_built_ or runtime().graph.is_eager:
            return
        self.is_built_ = True
        listed = _saved_objects(self.listed_)
        if not listed:
            return
        variables = list(filter(is_plain_variable, listed))
        with named(self.name_, "save"), internal():
            path = constant(None, "string", "filename/input")
            path = sketch("PlaceholderWithDefault", [path], "string", "Const", dtype="string")
            if self.sharded_ is True:
                self.add_shards_(path, variables)
            elif self.sharded_ is False:
                self.save_ = _save(path, variables, self.format_)
                self.restore_ = _restore(path, variables, "restore_all")

    def add_shards_(self, path: Tensor, variables: list[Value]) -> None:
        """Saves the variables of each device with an op of their own, on that task's CPU."""
        shards: dict[str, list[Value]] = {}
        for variable in variables:
            shards.setdefault(variable.device, []).append(variable)
        saves, restores = [], []
        for device, members in sorted(shards.items()):
            with on_device(device):
                with nullcontext() if self.format_ == _OLD_FORMAT else on_device(_HOST):
                    saves.append(_save(sketch("ShardedFilename", [path], "string"), members, self.format_))
                restores.append(_restore(path, members, "restore_shard"))
        self.save_, self.restore_ = group(saves), group(restores, "restore_all")

    def save(
        self,
        sess: Value,
        save_path: Value,
        global_step: Value = None,
        latest_filename: Value = None,
        meta_graph_suffix: Value = "meta",
        write_meta_graph: Value = True,
        *_: Value,
        **__: Value,
    ) -> str:
        run_in(sess, self.save_)
        prefix = f"{save_path}"
        if global_step is not None:
            prefix += f"-{global_step if type(global_step) is int else HOLE}"
        if isinstance(sess, Session) and write_meta_graph is True:
            meta_graphs.remember(f"{prefix}.{meta_graph_suffix}", sess.graph_)
        return prefix

    def restore(self, sess: Value, save_path: Value) -> None:
        run_in(sess, self.restore_)

    def export_meta_graph(
        self,
        filename: Value = None,
        collection_list: Value = None,
        as_text: Value = False,
        export_scope: Value = None,
        clear_devices: Value = False,
        *_: Value,
        **__: Value,
    ) -> MetaGraph:
        return meta_graphs.export_meta_graph(filename, None, None, export_scope, clear_devices)


def _saved_objects(var_list: Value) -> list[Value]:
    if var_list is None:
        return get_collection("variables") + get_collection("saveable_objects")
    listed = leaves(var_list) if isinstance(var_list, dict) else collect(var_list)
    return [part for each in listed for part in getattr(each, "parts_", [each])]


def _save(path: Tensor, variables: list[Value], version: Value) -> Tensor:
    # A resource variable is saved from the read that was made with it, so saving it ties nothing.
    values = [each.handle_ for each in variables if not each.is_resource_]
    with after([sketch_action("SaveSlices" if version == _OLD_FORMAT else "SaveV2", [path, *values])]):
        return sketch("Identity", [path], "string", "control_dependency", T="string")


def _restore(path: Tensor, variables: list[Value], name: str) -> Operation | None:
    with on_device(_HOST):
        values = sketch_all("RestoreV2", [path], [each.dtype_ for each in variables])
    assignments = []
    for variable, value in zip(variables, values, strict=True):
        if variable.is_resource_:
            with on_device(variable.device):
                assignments.append(emit("AssignVariableOp", variable.handle_, value))
        else:
            assignments.append(emit("Assign", variable.handle_, value))
    return group(assignments, name)


def default_saver(*, sharded: bool) -> Value:
    """The graph's own saver, which is made if there is none."""
    savers = get_collection("savers")
    if savers and savers[0] is not MORE:
        return savers[0]
    saver = Saver(sharded=sharded)
    add_to_collection("savers", saver)
    return saver


@models("compat.v1.train.import_meta_graph")
def _import_meta_graph(
    meta_graph_or_file: Value, clear_devices: Value = False, import_scope: Value = None, **options: Value
) -> Saver:
    meta_graphs.load(meta_graph_or_file, clear_devices, import_scope, options.get("input_map"))
    return Saver(saver_def=Unknown("a SaverDef"))
