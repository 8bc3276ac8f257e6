"""Dumps and error logs, against real TensorFlow."""

import json
import subprocess
from pathlib import Path

import pytest

from cli.harness import CONFLICT, HEADER, RUN, on_device
from explaining.programs import TOWERS

pytestmark = [pytest.mark.live, pytest.mark.parametrize("version", ["1.15", "2.22"])]

_REFEREE = Path(__file__).parents[2] / "tools/referee/referee"
_READER = """
import json
from tensorflow.python.debug.lib.debug_data import DebugDumpDir

seen = {}
for root in ("towers", "cluster", "eager"):
    dump = DebugDumpDir(root)
    assert dump.loaded_partition_graphs()
    seen[root] = {
        device: {
            "nodes": {name: dump.node_op_type(name, device_name=device) for name in dump.nodes(device)},
            "inputs": {name: dump.node_inputs(name, device_name=device) for name in dump.nodes(device)},
        }
        for device in dump.devices()
    }
    for graph in dump.partition_graphs():
        assert all(node.attr["T"].type for node in graph.node if node.op == "_Send")
with open("seen.json", "w") as file:
    json.dump(seen, file)
"""
_LOGGER = """
import runpy, traceback
try:
    runpy.run_path("{name}.py")
except Exception:
    with open("{name}.log", "w") as file:
        traceback.print_exc(file=file)
"""
_CLUSTER = on_device('"/job:ps/task:1"').replace("tf.Session()", 'b = a * 2\ntf.Session("grpc://worker:1")')
_EAGER = """
import tensorflow as tf
for device in "CPU:0", "GPU:0":
    with tf.device(device):
        tf.nn.relu(tf.ones([2]))
"""


def run_in_tensorflow(folder, version, programs):
    folder.write(
        {name: f"import os; os.chdir({str(folder.path)!r})\n{text}" for name, text in programs.items()}
    )
    command = [_REFEREE, "--tensorflow", version, "--devices", "cpu=1,gpu=1", *programs]
    answers = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert [json.loads(answer)["verdict"] for answer in answers] == ["places"] * len(programs), answers


def test_the_debugger_loads_a_dump(folder, version):
    for root, text, devices, written_for in (
        ("towers", TOWERS, "cpu=1,gpu=8", version),
        ("cluster", _CLUSTER, "ps=2:cpu=1;worker=1:cpu=1,gpu=1", version),
        ("eager", _EAGER, "cpu=1,gpu=1", "2.22"),
    ):
        options = "--dump-root", root, "--devices", devices, "--tensorflow", written_for
        assert folder.write({"main.py": text}).run("dump", "main.py", *options).status == 0
    run_in_tensorflow(folder, version, {"reader.py": _READER})
    seen = json.loads((folder.path / "seen.json").read_text())
    local = "/job:localhost/replica:0/task:0/device:"
    assert len(seen["towers"]) == 9
    assert "model/weights" in seen["towers"][f"{local}CPU:0"]["nodes"]
    tower = seen["towers"][f"{local}GPU:7"]
    assert [tower["nodes"][name] for name in tower["inputs"]["model_7/MatMul"]] == ["Reshape", "_Recv"]
    assert "a" in seen["cluster"]["/job:ps/replica:0/task:1/device:CPU:0"]["nodes"]
    assert all("Relu" in device["nodes"] for device in seen["eager"].values())


def test_real_errors_are_rewritten_with_the_users_lines(folder, version):
    resource = CONFLICT.replace(
        "tf.disable_eager_execution()", "tf.disable_eager_execution(); tf.enable_resource_variables()"
    )
    colocation = (
        f'{HEADER}with tf.device("/cpu:0"):\n    a = tf.constant(1.0, name="a")\n'
        'with tf.device("/gpu:0"):\n    b = tf.constant(1.0, name="b")\n'
        f"with tf.colocate_with(a), tf.colocate_with(b):\n    a + b\n{RUN}"
    )
    programs = {"resource": resource, "colocation": colocation, "absent": on_device('"/gpu:5"')}
    folder.write({f"{name}.py": text for name, text in programs.items()})
    run_in_tensorflow(folder, version, {f"log_{name}.py": _LOGGER.format(name=name) for name in programs})
    for name, expected in (
        ("resource", "node ResourceApplyMomentum (defined at resource.py:7)"),
        ("colocation", "with tf.colocate_with(b): <colocation.py:7>"),
        ("absent", "(defined at absent.py:4)"),
    ):
        log = (folder.path / f"{name}.log").read_bytes()
        _, out, err = folder.run("interpolate", f"{name}.py", "--tensorflow", version, stdin=log)
        assert expected in out
        assert not any(left in out for left in ("{{", "<NA>")), err
