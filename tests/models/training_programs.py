"""Short programs that use the training and input APIs, each tried under several scopes and sessions.

`PYTHONPATH=tests python -m models.training_programs` records what real TensorFlow does with them.
"""

import json
import re
import textwrap
from functools import cache
from pathlib import Path

import support
from tools.compare.referee import ask
from tools.compare.writing import Program

FOLDER = Path(__file__).parent / "programs" / "training"
ONE_MACHINE, CLUSTER = "cpu=1,gpu=2", "ps=2:cpu=1;worker=1:cpu=1,gpu=2"
SETTER = 'tf.device(tf.train.replica_device_setter(2, worker_device="/job:worker/task:0{}"))'
# For each setting: the hardware, what `scope()` opens, and whether placement is soft.
GRAPH_SETTINGS = {
    "plain": (ONE_MACHINE, 'tf.device("")', False),
    "gpu": (ONE_MACHINE, 'tf.device("/gpu:1")', False),
    "soft": (ONE_MACHINE, 'tf.device("/gpu:1")', True),
    "beside": (ONE_MACHINE, "tf.colocate_with(anchor)", False),
    "cluster": (CLUSTER, SETTER.format(""), False),
}
EAGER_SETTINGS = {name: GRAPH_SETTINGS[name] for name in ("plain", "gpu", "soft")}
# For each dialect: the version, and the switch that a graph program starts with.
DIALECTS = {
    "1.15": ("1.15", "tf.disable_v2_behavior()"),
    "v1": ("2.22", "tf.disable_v2_behavior()"),
    "v2": (
        "2.22",
        "tf.disable_eager_execution(); tf.enable_resource_variables(); tf.enable_control_flow_v2()",
    ),
    "eager": ("2.22", None),
}
GRAPH_START = """\
import numpy as np
import tensorflow.compat.v1 as tf
{switch}
config = tf.ConfigProto(allow_soft_placement={soft})
target = "{target}"
x = tf.constant([[1.0, 2.0], [3.0, 4.0]])
ids = tf.constant([0, 1], tf.int64)
flag = tf.placeholder_with_default(True, [])
with tf.device("/gpu:0"):
    anchor = tf.constant(1.0)
"""
EAGER_START = """\
import numpy as np
import tensorflow as tf
tf.config.set_soft_device_placement({soft})
x = tf.constant([[1.0, 2.0], [3.0, 4.0]])
flag = tf.constant(True)
"""
VARIABLES = ("VariableV2", "VarHandleOp")


def _text(body, switch, devices, scope, soft):
    start = GRAPH_START if switch else EAGER_START
    target = "grpc://worker" if devices == CLUSTER else ""
    if "scope()" not in body:
        body = "with scope():\n" + textwrap.indent(body, "    ")
    if switch and "config" not in body:
        body += "tf.Session(target, config=config).run(tf.no_op())\n"
    start = start.format(switch=switch, soft=soft, target=target)
    return f"# devices: {devices}\n{start}def scope():\n    return {scope}\n{body}"


@cache
def programs(topic):
    """A section starts with `## name: dialects`, and may go on to name the only settings to try."""
    found = []
    for section in re.split(r"^## ", (FOLDER / f"{topic}.txt").read_text(), flags=re.MULTILINE)[1:]:
        head, _, body = section.partition("\n")
        name, _, listed = head.partition(": ")
        words = listed.split()
        for dialect in (word for word in words if word in DIALECTS):
            version, switch = DIALECTS[dialect]
            settings = GRAPH_SETTINGS if switch else EAGER_SETTINGS
            for setting in [word for word in words if word in settings] or settings:
                text = _text(body.strip() + "\n", switch, *settings[setting])
                found.append(Program(f"{name}, {dialect}, {setting}", version, text))
    return found


def topics():
    return sorted(path.stem for path in FOLDER.glob("*.txt"))


def _short(device):
    return device and re.sub(r"/job:localhost/replica:0/task:0|/replica:0|/device:", "", device)


def _is_compared(name, op):
    """Variables, and the ops that a program names in capitals."""
    return op in VARIABLES or name.rpartition("/")[2].isupper()


def real_outcomes(topic):
    """For each program, "fails" or the devices of its variables and named ops."""
    outcomes = {}
    for program, answer in zip(programs(topic), ask(programs(topic)), strict=True):
        ops = answer.get("ops", ()) if "session" in answer else ()
        devices = {op["name"]: _short(op["device"]) for op in ops if _is_compared(op["name"], op["op"])}
        outcomes[program.name] = {"places": devices, "fails": "fails"}.get(
            answer["verdict"], answer.get("message")
        )
    return outcomes


def modelled_outcome(program):
    arguments = (program.text, program.devices, program.version)
    if support.errors(*arguments):
        return "fails"
    sessions = [each for each in support.trace(*arguments).executions if each.kind == "session"]
    devices = sessions[-1].placement.devices if sessions else {}
    return {
        node.name: _short(device and str(device))
        for node, device in devices.items()
        if _is_compared(node.name, node.op)
    }


def recorded_outcomes(topic):
    return json.loads((FOLDER / f"{topic}.json").read_text())


def record(topic):
    lines = [f"{json.dumps(name)}: {json.dumps(outcome)}" for name, outcome in real_outcomes(topic).items()]
    (FOLDER / f"{topic}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    for each in topics():
        record(each)
