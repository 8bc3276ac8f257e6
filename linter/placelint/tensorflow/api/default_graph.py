"""The functions that act on the default graph and on its collections."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext

from placelint.interpreter.modelling import Unknown, Value
from placelint.tensorflow.runtime.graphs import Graph, add_to_collection, get_collection
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import Scope
from placelint.tensorflow.runtime.state import runtime


@models("compat.v1.get_default_graph")
def _get_default_graph() -> Graph:
    return Graph.of_(runtime().default_graph)


@models("compat.v1.reset_default_graph")
def _reset_default_graph() -> None:
    state = runtime()
    state.global_graph.is_consumed |= not state.global_graph.has_escaped
    state.global_graph = state.new_graph()


@models("get_current_name_scope", "python.framework.ops.get_name_scope")
def _get_name_scope() -> str:
    return runtime().graph.name_prefix.removesuffix("/")


@models("compat.v1.container")
def _container() -> Scope:
    return Scope(nullcontext)


@models("compat.v1.add_to_collections")
def _add_to_collections(names: Value, value: Value) -> None:
    _get_default_graph().add_to_collections(names, value)


@models("compat.v1.get_collection_ref")
def _get_collection_ref(key: Value) -> list[Value] | Unknown:
    return _get_default_graph().get_collection_ref(key)


def _lister(key: str) -> Callable[..., list[Value]]:
    return lambda scope=None: get_collection(key, scope)


models("compat.v1.add_to_collection")(add_to_collection)
models("compat.v1.get_collection")(get_collection)
models("compat.v1.global_variables", "compat.v1.all_variables")(_lister("variables"))
for _key in ("local_variables", "trainable_variables", "model_variables", "moving_average_variables"):
    models(f"compat.v1.{_key}")(_lister(_key))
