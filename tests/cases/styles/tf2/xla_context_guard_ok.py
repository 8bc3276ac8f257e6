# devices: cpu=1,gpu=1
import tensorflow as tf
from tensorflow.python.ops import control_flow_util


def resize(x):
    compiled = control_flow_util.GraphOrParentsInXlaContext(tf.compat.v1.get_default_graph())
    return tf.image.resize(x, (4, 4), "bilinear" if compiled else "bicubic")


tf.function(resize, jit_compile=True)(tf.ones([1, 2, 2, 1]))
