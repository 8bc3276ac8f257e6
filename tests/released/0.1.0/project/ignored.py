import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
with tf.device("/gpu:7"):  # placelint: ignore[missing-device]
    a = tf.Variable([1.0], name="a")
tf.Session().run(a)
