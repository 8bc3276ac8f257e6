# devices: cpu=1,gpu=1
import copy
import types
import tensorflow as tf
class Config:
    def __init__(self):
        self.device = "cuda:0"
    def __getstate__(self):
        return {"device": self.device.replace("cuda", "gpu")}
class Host:
    device = property(lambda self: "CPU:0")
a, b = copy.deepcopy(Config()), Config()
b.__class__ = Host
def pick(device="auto"):
    return device
pick.__defaults__ = ("CPU:0",)
for name in a.device, b.device, pick():
    with tf.device(name):
        tf.ones([2])
