# devices: cpu=1,gpu=2
import tensorflow as tf


def replica(index):
    with tf.device(f"/gpu:{index}"):
        return tf.Variable(tf.ones([2])), tf.Variable(tf.zeros([2]))


@tf.function
def apply_update(var, velocity):
    tf.raw_ops.ResourceApplyMomentum(
        var=var.handle, accum=velocity.handle, lr=0.1, grad=2.0 * var, momentum=0.9
    )


@tf.function
def train_step(variables, velocities):
    with tf.device("/gpu:0"):
        for var, velocity in zip(variables, velocities):
            apply_update(var, velocity)


variables, velocities = zip(*[replica(index) for index in range(2)])
train_step(variables, velocities)
train_step(variables[::-1], velocities)
