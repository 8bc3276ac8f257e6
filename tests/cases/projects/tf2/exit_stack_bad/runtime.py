from contextlib import ExitStack
import tensorflow.compat.v1 as tf
from settings import FLAGS


def replica(index, first):
    slot = first + index % FLAGS.gpu_count
    stack = ExitStack()
    stack.enter_context(tf.variable_scope(f"replica{index}"))
    stack.enter_context(tf.device(tf.DeviceSpec(device_type="GPU", device_index=slot)))
    return stack
