# devices: cpu=1,gpu=2
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()


def zeros_slot(var, name):
    with tf.device(None):
        return tf.get_variable(name, var.shape, initializer=tf.zeros_initializer(), trainable=False)


with tf.device("/gpu:0"):
    weights = tf.get_variable("weights", [4], initializer=tf.ones_initializer())

with tf.device("/gpu:1"):
    loss = tf.reduce_sum(tf.square(weights))
    (grad,) = tf.gradients(loss, [weights])
    train_op = tf.raw_ops.ResourceApplyKerasMomentum(
        var=weights.handle, accum=zeros_slot(weights, "velocity").handle, lr=0.1, grad=grad, momentum=0.9
    )

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(train_op)
