# devices: cpu=1,gpu=2
import tensorflow as tf


class Momentum:
    def __init__(self, variables):
        self.velocities = []
        for var in variables:
            with tf.device(var.device):
                self.velocities.append(tf.Variable(tf.zeros_like(var)))

    def apply(self, grads, variables):
        for grad, var, velocity in zip(grads, variables, self.velocities):
            tf.raw_ops.ResourceApplyKerasMomentum(
                var=var.handle, accum=velocity.handle, lr=0.1, grad=grad, momentum=0.9
            )


weights = []
for index in range(2):
    with tf.device(f"/gpu:{index}"):
        weights.append(tf.Variable(tf.ones([2])))

optimizer = Momentum(weights)
with tf.GradientTape() as tape:
    loss = tf.reduce_sum(weights[0] * weights[1])
with tf.device("/cpu:0"):
    optimizer.apply(tape.gradient(loss, weights), weights)
