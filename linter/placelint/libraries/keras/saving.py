"""Models and layers that come from a file, a configuration or another model.

Their variables are made where they are loaded, under the scopes that are open there.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from placelint.interpreter.modelling import Declined, Value, call, get_attribute, is_open
from placelint.libraries.keras.configurations import NETWORKS, class_named, model_maker
from placelint.libraries.keras.generations import Generation
from placelint.libraries.keras.keras_object import in_each_keras
from placelint.libraries.keras.layer import Layer
from placelint.libraries.keras.networks import SavedModels, unseen_model
from placelint.libraries.keras.optimizer_names import optimizer_class
from placelint.libraries.keras.optimizers import BaseOptimizer
from placelint.libraries.settings.parsing import text_of
from placelint.source import HOLE
from placelint.tensorflow.runtime.state import runtime

_MODULES = ("layers", "optimizers", "optimizers.schedules", "losses", "metrics")


def _load_model(generation: Callable[[], Generation]) -> Callable[..., Value]:
    def load(filepath: Value = None, compile: Value = True) -> Value:
        restore = runtime().state(SavedModels).find(filepath)
        if restore is None:
            return unseen_model(generation(), "is loaded from a file", is_built=True)
        return restore(compile is True)

    return load


def _model_from_text(generation: Callable[[], Generation]) -> Callable[..., Value]:
    def build(json_string: Value = None, yaml_string: Value = None, custom_objects: Value = None) -> Value:
        restore = runtime().state(SavedModels).find(yaml_string if json_string is None else json_string)
        if restore is not None:
            return restore(False)
        text = text_of(json_string)
        custom = {} if custom_objects is None else custom_objects
        make = None if text is None or HOLE in text else model_maker(text, generation(), custom)
        return unseen_model(generation(), "comes from a configuration") if make is None else make()

    return build


def _cloned_with(clone_function: Value, model: Value, options: Mapping[str, Value]) -> Value:
    """The function gives each layer's copy, which may be the layer itself."""
    is_plain = all(each is None or each is False for each in options.values())
    if is_plain and isinstance(model, Layer) and hasattr(type(model), "recipe_with_"):
        make = model.recipe_with_(lambda layer: partial(call, clone_function, layer))
        if make is not None:
            return make()
    raise Declined("the copy may share the layers of the original")


def _clone_model(generation: Callable[[], Generation]) -> Callable[..., Value]:
    def clone(model: Value = None, clone_function: Value = None, **options: Value) -> Value:
        if clone_function is not None or options.get("call_function") is not None:
            return _cloned_with(clone_function, model, options)
        make = model.recipe_() if isinstance(model, Layer) and options.get("input_tensors") is None else None
        if make is not None:
            return make()
        is_functional = getattr(model, "calls_", None) is not None
        return unseen_model(generation(), "is a copy of another", is_built=is_functional)

    return clone


def _deserialize(modules: tuple[str, ...], generation: Callable[[], Generation]) -> Callable[..., Value]:
    def deserialize(config: Value = None, identifier: Value = None, custom_objects: Value = None) -> Value:
        recipe = identifier if config is None else config
        name = dict.get(recipe, "class_name") if isinstance(recipe, dict) else None
        if not isinstance(name, str) or is_open(recipe) or "build_config" in recipe:
            raise Declined("the class is unknown, or it is built as well")
        if name in NETWORKS:
            return unseen_model(generation(), "comes from a configuration")
        cls = class_named(name, modules, generation(), {} if custom_objects is None else custom_objects)
        return call(get_attribute(cls, "from_config"), dict.get(recipe, "config", {}))

    return deserialize


def _deserialize_optimizer(generation: Callable[[], Generation]) -> Callable[..., Value]:
    def deserialize(config: Value = None, custom_objects: Value = None) -> Value:
        match config:
            case {"class_name": str(name), "config": dict(options)} if not (
                custom_objects or is_open(config)
            ):
                # Keras 2 takes settings that do not say otherwise to be those of an old optimizer.
                is_legacy = bool(options) and dict.get(options, "is_legacy_optimizer") is not False
                cls = optimizer_class(name, generation(), is_legacy=is_legacy)
                if cls is not None and not is_open(options):
                    return call(get_attribute(cls, "from_config"), options)
        return _deserialize(("optimizers",), generation)(config, None, custom_objects)

    return deserialize


def _get_optimizer(generation: Callable[[], Generation]) -> Callable[..., Value]:
    def get(identifier: Value = None) -> Value:
        if isinstance(identifier, BaseOptimizer):
            return identifier
        recipe = {"class_name": identifier, "config": {}} if isinstance(identifier, str) else identifier
        return _deserialize_optimizer(generation)(recipe)

    return get


in_each_keras("models.load_model", _load_model)
in_each_keras("models.model_from_json", _model_from_text)
in_each_keras("models.model_from_yaml", _model_from_text)
in_each_keras("models.clone_model", _clone_model)
in_each_keras("utils.deserialize_keras_object", partial(_deserialize, _MODULES))
in_each_keras("optimizers.get", _get_optimizer)
in_each_keras("optimizers.deserialize", _deserialize_optimizer)
for _module in _MODULES:
    if _module != "optimizers":
        in_each_keras(f"{_module}.deserialize", partial(_deserialize, (_module,)))
