"""Holds templates against what TensorFlow did for the calls in tools/catalog/samples.txt."""

import json
from pathlib import Path

import pytest

from placelint.tensorflow.catalog import Dtype, Results, load

VERSIONS = ("1.15", "2.22")
SAMPLES = {
    version: [json.loads(line) for line in Path(__file__).with_name(f"samples-{version}.jsonl").open()]
    for version in VERSIONS
}
PYTHON_DTYPES = {bool: "bool", int: "int32", float: "float32", str: "string"}


def dtype_of(value):
    if isinstance(value, list):
        return dtype_of(value[0]) if value else None
    if isinstance(value, dict):
        return value.get("tensor") or value["dtype"]
    return value.name if isinstance(value, Dtype) else PYTHON_DTYPES.get(type(value))


def is_tensor(value):
    return any(map(is_tensor, value)) if isinstance(value, list) else isinstance(value, dict)


class Replay:
    """The dtypes that a template predicts for one call. None is no prediction."""

    def __init__(self, catalog, target, given):
        self.catalog = catalog
        self.arguments = {each.name: each.default for each in catalog.signature(target).parameters} | given
        target = catalog.case(target, self.arguments.get)
        driver = catalog.driver(target)
        self.main = dtype_of(self.arguments.get(driver)) or catalog.usual_dtype(target)
        self.template = catalog.template(target, self.main)
        self.is_settled = not any(given.get(name) is not None for name in self.template.unsettled_by)
        self.steps = []
        for step in self.template.steps:
            self.steps.append((step, self.types(step)))

    def symbol(self, value):
        if value == "$T":
            return self.main
        if isinstance(value, str) and value.startswith("$"):
            name = value[1:]
            return dtype_of(self.arguments[name]) or self.symbol(self.template.dtype_defaults.get(name))
        return value

    def types(self, step):
        definition = self.catalog.op(step.op)
        types = {k: self.symbol(v) for k, v in step.attrs.items() if k in definition.attrs}
        for arg, ref in zip(definition.inputs, step.inputs, strict=True):
            if arg.type_attr and not types.get(arg.type_attr):
                types[arg.type_attr] = self.dtype(ref[0] if isinstance(ref, list) else ref)
        return {k: v for k, v in types.items() if v and definition.attrs[k].kind == "type"}

    def dtype(self, ref):
        if ref[0] in ("param", "item"):
            value = self.arguments[ref[1]]
            converted = None if is_tensor(value) else self.symbol(self.template.tensors[ref[1]].dtype)
            return converted or dtype_of(value)
        if ref[0] != "step":
            return None
        step, types = self.steps[ref[1]]
        outputs = self.catalog.op(step.op).outputs
        output = outputs[min(ref[2], len(outputs) - 1)]
        return output.dtype or types.get(output.type_attr)


def replays(version):
    catalog = load(version)
    for sample in SAMPLES[version]:
        target = catalog.resolve(sample["function"]).target
        if catalog.template(target, None):
            yield sample, Replay(catalog, target, sample["arguments"])


@pytest.mark.parametrize("version", VERSIONS)
def test_certain_steps_are_made_with_the_predicted_dtypes(version):
    wrong = [
        (sample["call"], step.op, types)
        for sample, replay in replays(version)
        for step, types in replay.steps
        if step.certain
        and not any(op == step.op and types.items() <= real.items() for op, real in sample["ops"])
    ]
    assert wrong == []


def agrees(replay, predicted, real):
    if isinstance(predicted, Results) and predicted.kind == "sparse":
        return real == {"sparse": replay.dtype(predicted.items[1])}
    if isinstance(predicted, Results):
        items = predicted.items
        if not isinstance(real, list) or len(real) != len(items):
            return False
        return all(agrees(replay, *pair) for pair in zip(items, real, strict=True))
    dtype = replay.dtype(predicted) if predicted else None
    return dtype is None or real == {"tensor": dtype}


@pytest.mark.parametrize("version", VERSIONS)
def test_settled_results_have_the_predicted_dtypes(version):
    wrong = [
        (sample["call"], sample["result"])
        for sample, replay in replays(version)
        if replay.is_settled and not agrees(replay, replay.template.result, sample["result"])
    ]
    assert wrong == []


@pytest.mark.parametrize("version", VERSIONS)
def test_everyday_functions_have_a_template_or_an_op(version):
    catalog = load(version)
    targets = {catalog.resolve(sample["function"]).target for sample in SAMPLES[version]}
    missing = {each for each in targets if not catalog.template(each, None) and not catalog.raw_op(each)}
    assert missing == set()
