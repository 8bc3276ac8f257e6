"""Models from a JSON file of the project. The verdicts are the referee's."""

import json

import pytest

import support

PROGRAM = """
import numpy as np, tensorflow as tf
with open("model.json") as file:
    model = tf.keras.models.model_from_json(file.read())
model.predict(np.ones((1, 4, 4, 4)))
"""


def layer(kind, name, *calls, **config):
    return {"class_name": kind, "name": name, "config": {"name": name, **config}, "inbound_nodes": calls}


def convolution(layout, *calls):
    zeros = {"class_name": "Zeros", "config": {}}
    options = {"filters": 4, "kernel_size": [1, 1], "bias_initializer": zeros, "data_format": layout}
    return layer("Conv2D", "conv", *calls, **options, batch_input_shape=[None, 4, 4, 4])


def functional(*layers, last):
    ends = {"input_layers": [["in", 0, 0]], "output_layers": [[last, 0, 0]]}
    return {"class_name": "Functional", "config": {"name": "model", "layers": layers, **ends}}


def sequential(layout):
    return {"class_name": "Sequential", "config": {"name": "model", "layers": [convolution(layout)]}}


def shared(layout):
    """The convolution's second call takes the result of a layer that is listed after it."""
    return functional(
        layer("InputLayer", "in", batch_input_shape=[None, 4, 4, 4], dtype="float32"),
        convolution(layout, [["in", 0, 0, {}]], [["relu", 0, 0, {}]]),
        layer("ReLU", "relu", [["conv", 0, 0, {}]]),
        layer("Add", "add", [["conv", 1, 0, {}], ["in", 0, 0, {}]]),
        last="add",
    )


def resizing(interpolation):
    """In Keras 3's form."""
    tensor = {"shape": [None, 4, 4, 4], "dtype": "float32", "keras_history": ["in", 0, 0]}
    call = {"args": [{"class_name": "__keras_tensor__", "config": tensor}], "kwargs": {}}
    layers = [
        layer("InputLayer", "in", batch_shape=[None, 4, 4, 4], dtype="float32"),
        layer("Resizing", "resize", call, height=8, width=8, interpolation=interpolation),
    ]
    model = functional(*({**each, "module": "keras.layers"} for each in layers), last="resize")
    return {**model, "module": "keras.src.models.functional", "registered_name": "Functional"}


def outcome(text, devices="cpu=1", tensorflow="2.4"):
    report = support.check({"main.py": PROGRAM, "model.json": text}, devices, tensorflow)
    return [each.rule for each in report.findings if each.severity == "error"], len(report.suspects)


@pytest.mark.parametrize("model", [sequential, shared])
@pytest.mark.parametrize(("layout", "expected"), [("channels_first", ["no-kernel"]), ("channels_last", [])])
def test_the_layers_in_the_file_are_checked(model, layout, expected):
    assert outcome(json.dumps(model(layout))) == (expected, 0)


@pytest.mark.parametrize(("method", "expected"), [("bicubic", ["xla-unsupported-op"]), ("bilinear", [])])
def test_keras_3_has_its_own_form(method, expected):
    assert outcome(json.dumps(resizing(method)), "cpu=1,gpu=1", "2.22") == (expected, 0)


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(shared("channels_first")).replace("ReLU", "Lambda"),
        json.dumps(shared("channels_first")).replace("ReLU", "Custom"),
        json.dumps(shared("channels_first")).replace('["relu", 0', '["absent", 0'),
        json.dumps(shared("channels_first"))[:-1],
        '{"class_name": "Model", "config": {"layers": [3]}}',
        "[" * 5000,
    ],
    ids=["code", "class", "dangling", "cut", "odd", "deep"],
)
def test_a_file_that_does_not_describe_every_layer_is_a_blind_spot(text):
    assert outcome(text) == ([], 1)
