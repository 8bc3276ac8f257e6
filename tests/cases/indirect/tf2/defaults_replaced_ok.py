# devices: cpu=1,gpu=1
import tensorflow as tf
def pick(a="auto", *, b="auto"):
    return a, b
pick.__defaults__ = ("CPU:0",)
pick.__kwdefaults__ = {"b": "CPU:0"}
for name in pick():
    with tf.device(name):
        tf.ones([2])
