# devices: cpu=1,gpu=1
import tensorflow as tf


class Scaler(tf.Module):
    @tf.function(jit_compile=True, input_signature=[tf.TensorSpec([None]), tf.TensorSpec([], tf.int32)])
    def __call__(self, x, times, label="scaled"):
        return x * tf.cast(times, x.dtype)

    @tf.function(jit_compile=True)
    def describe(self, x, verbose=False):
        if verbose:
            tf.print(x)
        return x


scaler = Scaler()
scaler([1.0], 2)
scaler.__call__.get_concrete_function()(tf.ones([1]), tf.constant(2))
scaler.describe.get_concrete_function(tf.TensorSpec([1]), False)(tf.ones([1]))
