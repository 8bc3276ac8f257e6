"""TensorFlow 1's SavedModel: a session's graph, written with its devices and loaded into another session."""

from __future__ import annotations

from placelint.interpreter.modelling import Declined, Model, Unknown, Value
from placelint.source import HOLE
from placelint.tensorflow.api.session import Session
from placelint.tensorflow.api.train import meta_graphs
from placelint.tensorflow.api.train.meta_graphs import MetaGraph
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import runtime


class _Exports(list[tuple[Value, frozenset[str] | None, MetaGraph]]):
    """The graphs that this run has exported, each with its folder and tags."""

    def find(self, folder: Value, tags: frozenset[str] | None) -> MetaGraph | None:
        is_known = isinstance(folder, str) and HOLE not in folder
        for place, marks, graph in reversed(self):
            is_there = place is folder or (is_known and isinstance(place, str) and place == folder)
            if is_there and tags is not None and marks == tags:
                return graph
        return None


def _known(tags: Value) -> frozenset[str] | None:
    if not isinstance(tags, list | tuple | set):
        return None
    return frozenset(tags) if all(isinstance(each, str) and HOLE not in each for each in tags) else None


@models("compat.v1.saved_model.Builder")
class _Builder(Model):
    """Writes graphs to a folder. The saver that it adds pins its own ops, and is left out."""

    def __init__(self, export_dir: Value) -> None:
        self.folder_ = export_dir

    def add_meta_graph_and_variables(
        self,
        sess: Value,
        tags: Value,
        signature_def_map: Value = None,
        assets_collection: Value = None,
        legacy_init_op: Value = None,
        clear_devices: Value = False,
        *_: Value,
        **__: Value,
    ) -> None:
        if not isinstance(sess, Session):
            raise Declined("the session is unknown")
        sess.run_([], None)
        exported = MetaGraph(runtime().default_graph, clear_devices)
        runtime().state(_Exports).append((self.folder_, _known(tags), exported))

    def save(self, as_text: Value = False) -> Unknown:
        return Unknown("the path of a SavedModel")


@models("compat.v1.saved_model.load")
def _load(
    sess: Value, tags: Value, export_dir: Value, import_scope: Value = None, **options: Value
) -> Unknown:
    exported = runtime().state(_Exports).find(export_dir, _known(tags))
    if exported is None or not isinstance(sess, Session):
        raise Declined("this run did not export that graph")
    with runtime().building(sess.graph_):
        meta_graphs.load(exported, options.get("clear_devices"), import_scope, options.get("input_map"))
    if exported.graph_.shared.collections.get("variables"):  # Restoring them is the session's first run.
        sess.run_([], None)
    return Unknown("a MetaGraphDef")
