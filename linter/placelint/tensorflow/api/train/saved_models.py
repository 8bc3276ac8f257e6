"""TensorFlow 1's SavedModel: a session's graph, written with its devices and loaded into another session."""

from __future__ import annotations

from placelint.interpreter.modelling import Declined, Model, Unknown, Value
from placelint.source import HOLE
from placelint.tensorflow.api.session import Session
from placelint.tensorflow.api.train import meta_graphs
from placelint.tensorflow.api.train.meta_graphs import MetaGraph
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import runtime


class _Exports(dict[tuple[str, frozenset[str]], MetaGraph]):
    """The graphs that this run has exported, by folder and tags."""


def _key(folder: Value, tags: Value) -> tuple[str, frozenset[str]] | None:
    if not isinstance(tags, list | tuple | set):
        return None
    is_known = all(isinstance(each, str) and HOLE not in each for each in (folder, *tags))
    return (folder, frozenset(tags)) if is_known else None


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
        if (key := _key(self.folder_, tags)) is not None:
            runtime().state(_Exports)[key] = MetaGraph(runtime().default_graph, clear_devices)

    def save(self, as_text: Value = False) -> Unknown:
        return Unknown("the path of a SavedModel")


@models("compat.v1.saved_model.load")
def _load(sess: Value, tags: Value, export_dir: Value, import_scope: Value = None, **options: Value) -> Unknown:
    key = _key(export_dir, tags)
    exported = None if key is None else runtime().state(_Exports).get(key)
    if exported is None or not isinstance(sess, Session):
        raise Declined("this run did not export that graph")
    with runtime().building(sess.graph_):
        meta_graphs.load(exported, options.get("clear_devices"), import_scope, options.get("input_map"))
    if exported.graph_.shared.collections.get("variables"):  # Restoring them is the session's first run.
        sess.run_([], None)
    return Unknown("a MetaGraphDef")
