import tensorflow.compat.v1 as tf

HEAD_WEIGHTS = "head_weights"


def logits(features):
    kernel = tf.get_variable("kernel", [3, 2], collections=[HEAD_WEIGHTS, tf.GraphKeys.GLOBAL_VARIABLES])
    return tf.matmul(features, kernel)


def momentum_step(loss):
    updates = []
    for var in tf.get_collection(HEAD_WEIGHTS):
        velocity = tf.Variable(tf.zeros(var.shape), trainable=False)
        grad = tf.gradients(loss, var)[0]
        updates.append(
            tf.raw_ops.ResourceApplyMomentum(
                var=var.handle, accum=velocity.handle, lr=0.1, grad=grad, momentum=0.9
            )
        )
    return tf.group(updates)
