import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
with tf.device("/cpu:0"):
    a = tf.Variable([1.0], name="a")
with tf.device("/gpu:0"):
    b = tf.Variable([1.0], name="b")
tf.raw_ops.ResourceApplyMomentum(var=a.handle, accum=b.handle, lr=0.1, grad=[1.0], momentum=0.9)
tf.Session().run(tf.global_variables_initializer())
