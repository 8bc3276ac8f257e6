"""Models that a known configuration describes, such as the JSON file that lies beside a model's weights.

The whole configuration is read before any layer is made, so one that is declined leaves no variables behind.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import NamedTuple

from placelint.interpreter.modelling import (
    Declined,
    Shape,
    Unknown,
    Value,
    apply,
    call,
    current,
    get_attribute,
    is_open,
)
from placelint.libraries.keras.generations import Generation
from placelint.tensorflow.runtime.nest import leaves, map_leaves
from placelint.tensorflow.runtime.state import api, runtime

_Maker = Callable[[], Value]
_FUNCTIONAL = ("Functional", "Model")
NETWORKS = ("Sequential", *_FUNCTIONAL)
# Their work is in code that the configuration only names, or holds as bytecode.
_HOLD_CODE = ("Lambda", "TFOpLambda", "SlicingOpLambda", "TensorFlowOpLayer")
_INNER_LAYERS = ("layer", "backward_layer", "cell")


class _Output:
    """Names a result of a call of a layer. It is no tuple, so that it is a leaf among arguments."""

    def __init__(self, history: Value) -> None:
        match history:
            case [str(layer), int(number), int(position), *_]:
                self.call, self.position = (layer, number), position
            case _:
                raise Declined("a layer's input is not named as Keras names it")


class _Call(NamedTuple):
    layer: str
    number: int  # Among that layer's calls.
    given: list[Value]  # The arguments and the keywords.


def class_named(name: str, modules: tuple[str, ...], generation: Generation, custom: Value) -> Value:
    if not isinstance(custom, dict) or is_open(custom):
        raise Declined("a custom object may have that name")
    if name in custom:
        return custom[name]
    package = generation.package
    for module in modules:
        path = f"{package}.{module}.{name}"
        if runtime().catalog.resolve(f"tensorflow.{path}" if package.startswith("compat") else path):
            return api(path)
    raise Declined("Keras has no class of that name")


def model_maker(text: str, generation: Generation, custom: Value) -> _Maker | None:
    """The means to make the model that the JSON describes, if all of its layers are in sight."""
    current().spend(len(text) // 100)
    try:
        return _Reader(generation, custom).layer(json.loads(text))
    except (Declined, json.JSONDecodeError, RecursionError):
        return None


class _Reader:
    def __init__(self, generation: Generation, custom: Value) -> None:
        self._generation, self._custom = generation, custom

    def _api(self, name: str) -> Value:
        return api(f"{self._generation.package}.{name}")

    def layer(self, described: Value) -> _Maker:
        match described:
            case {"class_name": "Sequential", "config": {"layers": list(layers)} | list(layers)}:
                makers = [self.layer(each) for each in layers]
                return lambda: call(self._api("Sequential"), [make() for make in makers])
            case {"class_name": str(name), "config": dict(config)} if name in _FUNCTIONAL:
                return self._functional(config)
            case {"class_name": "InputLayer", "config": dict(config)}:
                return lambda: call(self._api("Input"), Unknown(Shape()), dtype=config.get("dtype"))
            case {"class_name": str(name), "config": dict(config)} if name not in _HOLD_CODE:
                cls = class_named(name, ("layers",), self._generation, self._custom)
                if name in self._custom:
                    return lambda: call(get_attribute(cls, "from_config"), config)
                inner = {key: self.layer(config[key]) for key in _INNER_LAYERS if config.get(key)}
                options = {key: _option(value) for key, value in config.items() if _bears_on_ops(key)}
                return lambda: apply(cls, [], options | {key: make() for key, make in inner.items()})
        raise Declined("the layer is not described in full")

    def _functional(self, config: dict[str, Value]) -> _Maker:
        layers = _listed(config.get("layers"))
        if not all(isinstance(each, dict) and each.get("class_name") not in NETWORKS for each in layers):
            raise Declined("versions of Keras number the calls of an inner model differently")
        makers = {str(each.get("name")): self.layer(each) for each in layers}
        starts = [str(each.get("name")) for each in layers if each["class_name"] == "InputLayer"]
        calls = [
            _Call(str(each.get("name")), number, _given(node))
            for each in layers
            for number, node in enumerate(_listed(each.get("inbound_nodes")))
        ]
        ends = [_ends(config.get("input_layers")), _ends(config.get("output_layers"))]
        ordered = _in_order(calls, starts, ends)

        def make() -> Value:
            made = {name: each() for name, each in makers.items()}
            results = {(name, 0): made[name] for name in starts}
            for layer, number, given in ordered:
                results[layer, number] = apply(made[layer], *_filled(given, results))
            return apply(self._api("Model"), _filled(ends, results), {})

        return make


def _bears_on_ops(option: str) -> bool:
    return not option.endswith("_initializer")


def _option(value: Value) -> Value:
    match value:
        case {"class_name": "Policy" | "DTypePolicy", "config": {"name": str(policy)}}:
            return policy
        case dict():
            return Unknown("an object in a configuration")
    return value


def _listed(value: Value) -> list[Value]:
    if not isinstance(value, list):
        raise Declined("a part of the configuration is no list")
    return value


def _given(node: Value) -> list[Value]:
    """The arguments and the keywords of one call, from Keras 3's form or from the older one."""
    match node:
        case {"args": list(arguments), "kwargs": dict(keywords)}:
            return [[_with_outputs(each) for each in arguments], _with_outputs(keywords)]
        case [[_, _, _, *rest], *_]:
            inputs = [_Output(each) for each in node]
            keywords = _with_outputs(rest[0]) if rest and isinstance(rest[0], dict) else {}
            return [inputs if len(inputs) == 1 else [inputs], keywords]
    raise Declined("a call is not described as Keras describes one")


def _with_outputs(value: Value) -> Value:
    match value:
        case {"class_name": "__keras_tensor__", "config": {"keras_history": history}}:
            return _Output(history)
        case {"class_name": str()}:
            raise Declined("an argument is some other serialized object")
        case [str(), int(), int()]:
            return _Output(value)
        case list():
            return [_with_outputs(each) for each in value]
        case dict():
            return {key: _with_outputs(each) for key, each in value.items()}
    return value


def _ends(listed: Value) -> Value:
    ends = _with_outputs(listed)
    if not _outputs_in(ends):
        raise Declined("the model's inputs or outputs are not named")
    return ends[0] if isinstance(ends, list) and len(ends) == 1 else ends


def _outputs_in(structure: Value) -> list[_Output]:
    return [leaf for leaf in leaves(structure) if isinstance(leaf, _Output)]


def _in_order(calls: list[_Call], starts: list[str], ends: Value) -> list[_Call]:
    """A shared layer is listed once, so a call may come before those whose results it takes."""
    done, ordered = {(name, 0) for name in starts}, []
    while calls:
        waiting = []
        for each in calls:
            if all(output.call in done for output in _outputs_in(each.given)):
                done.add((each.layer, each.number))
                ordered.append(each)
            else:
                waiting.append(each)
        if len(waiting) == len(calls):
            break
        calls = waiting
    if calls or not all(output.call in done for output in _outputs_in(ends)):
        raise Declined("the configuration names a result that no call gives")
    return ordered


def _filled(structure: Value, results: Mapping[tuple[str, int], Value]) -> Value:
    def fill(leaf: Value) -> Value:
        if not isinstance(leaf, _Output):
            return leaf
        # A layer with no model of its own gives one value, which stands for all of its results.
        parts = leaves(results[leaf.call]) or [Unknown("a layer's result")]
        return parts[leaf.position if 0 <= leaf.position < len(parts) else 0]

    return map_leaves(fill, structure)
