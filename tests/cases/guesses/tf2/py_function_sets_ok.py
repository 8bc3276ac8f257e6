# devices: cpu=1,gpu=1
import tensorflow as tf

state = {"device": "auto"}


def choose():
    state["device"] = "/gpu:0"
    return 0


tf.py_function(choose, [], tf.int32)
with tf.device(state["device"]):
    tf.random.normal([2])
