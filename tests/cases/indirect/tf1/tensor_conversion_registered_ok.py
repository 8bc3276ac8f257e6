# devices: cpu=1,gpu=1
import tensorflow as tf
class Lazy:
    pass
def build(value, dtype=None, name=None, as_ref=False):
    with tf.device("/gpu:0"):
        return tf.random_normal([2])
tf.register_tensor_conversion_function(Lazy, build)
tf.Session().run(tf.reduce_sum(Lazy()))
