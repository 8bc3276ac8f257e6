"""Decorators and helpers that make no op."""

from __future__ import annotations

from placelint.interpreter.modelling import Unknown, Value, apply, current, get_attribute
from placelint.libraries.namespaces import no_decoration, unchanged
from placelint.source import HOLE
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import runtime

_DEPRECATIONS = ("deprecated", "deprecated_args", "deprecated_arg_values", "deprecated_endpoints")
_TRACKING = "_self_setattr_tracking"
_DOC_CONTROLS = ("do_not_generate_docs", "do_not_doc_inheritable", "for_subclass_implementers", "doc_private")


models(
    *(f"python.util.deprecation.{name}" for name in _DEPRECATIONS),
    "python.util.tf_export.tf_export",
    "python.util.tf_export.keras_export",
    "python.util.tf_export.api_export",
    "python.util.tf_export.estimator_export",
    "contrib.framework.deprecated",
    "tf_keras.utils.register_keras_serializable",
    "keras.utils.register_keras_serializable",
)(no_decoration)


@models("python.util.dispatch.add_dispatch_support", "autograph.experimental.do_not_convert")
def _decorator(**given: Value) -> Value:
    target = given.get("target", given.get("func"))
    return unchanged if target is None else target


@models("compat.v2.__internal__.tracking.no_automatic_dependency_tracking")
def _untracked(method: Value) -> Value:
    """Keras's own `__setattr__` reads this switch, and would recurse without it."""

    def wrapper(self: Value, /, *arguments: Value, **keywords: Value) -> Value:
        own: Value = {} if isinstance(self, Unknown) else getattr(self, "__dict__", {})
        before, own[_TRACKING] = own.get(_TRACKING, True), False
        try:
            return apply(method, (self, *arguments), keywords)
        finally:
            own[_TRACKING] = before

    return wrapper


for _name in _DOC_CONTROLS:
    models(f"tensorflow.tools.docs.doc_controls.{_name}")(lambda obj: obj)


@models("python.util.tf_decorator.make_decorator", "compat.v2.__internal__.decorator.make_decorator")
def _make_decorator(decorator_func: Value) -> Value:
    return decorator_func


@models("python.util.tf_contextlib.contextmanager")
def _contextmanager(target: Value) -> Value:
    return get_attribute(current().importer.load("contextlib"), "contextmanager")(target)


@models("python.tf2.enabled", "compat.v2.__internal__.tf2.enabled")
def _is_version_2() -> Value:
    state = runtime()
    return (
        Unknown("whether TensorFlow 2 is on")
        if state.assumptions.has_unknown_caller
        else state.tensor_equality
    )


@models("compat.as_str", "compat.as_text", "compat.as_str_any")
def _as_text(**given: Value) -> str:
    value = given.get("bytes_or_text", given.get("value"))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return value if isinstance(value, str) else HOLE
