"""Holds hand-written models against the ops that TensorFlow made for tools/catalog/model_calls.txt."""

import json
from functools import cache
from pathlib import Path

import pytest

from placelint.tensorflow.catalog import load
from support import trace

VERSIONS = ("1.15", "2.22")
SET_UP = (Path(__file__).parents[2] / "tools/catalog/model_calls.txt").read_text().partition("\n\n")[0]
# Its template has the op that counts the rows' values, but is not certain of it.
KNOWN_MISSES = {"GPU": ["tf.RaggedTensor.from_value_rowids(vector, ids, validate=False)"], "CPU": []}


def lacks(kernels, device_type):
    return kernels is not None and device_type not in dict(kernels)


@cache
def comparisons(version, device_type):
    """For each call, TensorFlow's ops and the model's that have no kernel for the device type."""
    catalog = load(version)
    return [
        (
            call,
            {op for op, types in real if lacks(catalog.kernels(op, types), device_type)},
            {node.op for node in nodes if lacks(node.kernels, device_type)},
        )
        for call, real, nodes in calls(version)
    ]


@cache
def calls(version):
    lines = Path(__file__).with_name(f"models-{version}.jsonl").read_text().splitlines()
    return [(call, real, modelled(call, version)) for call, real in map(json.loads, lines)]


def modelled(call, version):
    program = (
        f"{SET_UP.replace('v1, v2 =', 'tf.compat.v1.disable_eager_execution(); v1, v2 =')}\n"
        f"with tf.device('/gpu:0'): {call}\nv1.Session().run(tf.no_op())\n"
    )
    executions = trace(program, "cpu=1,gpu=1", version).executions
    assert executions, call
    return [node for each in executions for node in each.nodes if node.requested.type == "GPU"]


@pytest.mark.parametrize("device_type", ["GPU", "CPU"])
@pytest.mark.parametrize("version", VERSIONS)
def test_a_model_is_kept_off_a_device_only_if_tensorflow_is(version, device_type):
    assert [(call, ours) for call, real, ours in comparisons(version, device_type) if ours and not real] == []


@pytest.mark.parametrize("device_type", ["GPU", "CPU"])
@pytest.mark.parametrize("version", VERSIONS)
def test_a_model_makes_an_op_that_keeps_tensorflow_off_a_device(version, device_type):
    missed = [
        (call, real) for call, real, ours in comparisons(version, device_type) if real and not real & ours
    ]
    assert [call for call, _ in missed] == KNOWN_MISSES[device_type]
