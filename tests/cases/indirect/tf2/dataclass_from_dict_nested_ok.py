# devices: cpu=1,gpu=1
import dataclasses
import json
import typing
import tensorflow as tf
@dataclasses.dataclass
class Machine:
    device: str = "cpu:0"
@dataclasses.dataclass
class Config:
    machine: Machine
def build(cls, raw):
    if not dataclasses.is_dataclass(cls):
        return raw
    return cls(**{f.name: build(f.type, raw[f.name]) for f in dataclasses.fields(cls)})
config = build(Config, json.loads('{"machine": {"device": "gpu:0"}}'))
with tf.device(config.machine.device):
    tf.ones([2])
