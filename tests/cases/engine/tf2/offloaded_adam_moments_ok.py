# devices: cpu=1,gpu=1
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()


def offload(op):
    if op.type == "VarHandleOp" or "moment" in op.name:
        return "/cpu:0"
    return "/gpu:0"


def adam_step(var, grad):
    m, v = [tf.get_variable("moment_%d" % i, var.shape, initializer=tf.zeros_initializer()) for i in (1, 2)]
    return tf.raw_ops.ResourceApplyAdam(
        var=var.handle,
        m=m.handle,
        v=v.handle,
        beta1_power=0.9,
        beta2_power=0.99,
        lr=0.01,
        beta1=0.9,
        beta2=0.99,
        epsilon=1e-8,
        grad=grad,
    )


with tf.device(offload):
    kernel = tf.get_variable("kernel", [2, 2], initializer=tf.ones_initializer())
    loss = tf.reduce_sum(tf.square(kernel))
    train_op = adam_step(kernel, tf.gradients(loss, kernel)[0])

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(train_op)
