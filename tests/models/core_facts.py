"""Short programs, each with what real TensorFlow does with it. `tests/live` asks the referee about them."""

from textwrap import dedent
from typing import NamedTuple

from support import errors, placed

GRAPH = """import os
import tensorflow.compat.v1 as tf
tf.disable_eager_execution()
def variable(name, device, resource=True, value=(1.0,)):
    with tf.device(device):
        return tf.Variable(value, name=name, use_resource=resource)
def join(a, b):
    return tf.raw_ops.ResourceApplyMomentum(var=a.handle, accum=b.handle, lr=0.1, grad=[1.0], momentum=0.9)
def session(target="", **options):
    return tf.Session(target, config=tf.ConfigProto(**options))
def run(target="", **options):
    session(target, **options).run(tf.no_op())
"""
EAGER = """import tensorflow as tf
def variable(name, device, value=(1.0,)):
    with tf.device(device):
        return tf.Variable(value, name=name)
def join(a, b):
    return tf.raw_ops.ResourceApplyMomentum(var=a.handle, accum=b.handle, lr=0.1, grad=[1.0], momentum=0.9)
"""
CLUSTER = "ps=1:cpu=1;worker=2:cpu=1,gpu=2"
SERVER = """
cluster = tf.train.ClusterSpec({"ps": ["a:1"], "worker": ["b:1", "c:1"]})
target = tf.train.Server(cluster, job_name="worker", task_index=1).target
"""


class Fact(NamedTuple):
    name: str
    version: str
    text: str
    outcome: str | dict[str, str]  # The rule that it breaks, or some ops' devices in short form.

    @property
    def devices(self):
        return self.text.partition("\n")[0].removeprefix("# devices: ")

    def __str__(self):
        return f"{self.name} ({self.version})"

    def verify(self):
        program = self.text, self.devices, self.version
        assert errors(*program) == ([self.outcome] if isinstance(self.outcome, str) else [])
        if isinstance(self.outcome, dict):
            found = placed(*program)
            assert {name: found[name] for name in self.outcome} == self.outcome


def graph(name, body, outcome, devices="cpu=1,gpu=2", only=None):
    text = f"# devices: {devices}\n{GRAPH}{SERVER if devices == CLUSTER else ''}{dedent(body)}\n"
    return [Fact(name, version, text, outcome) for version in ([only] if only else ["1.15", "2.22"])]


def eager(name, body, outcome, strict=False):
    setting = "tf.config.set_soft_device_placement(False)\n" * strict
    return [Fact(name, "2.22", f"# devices: cpu=1,gpu=2\n{EAGER}{setting}{dedent(body)}\n", outcome)]
