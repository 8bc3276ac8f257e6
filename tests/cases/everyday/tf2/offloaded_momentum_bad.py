# devices: cpu=1,gpu=1
"""A momentum optimizer built on the fused training kernel."""

import tensorflow as tf


class FusedMomentum:
    def __init__(self, params, rate=0.1, momentum=0.9, state_device=None):
        self.params = params
        self.rate = rate
        self.momentum = momentum
        self.velocity = []
        for param in params:
            with tf.device(state_device or param.device):
                self.velocity.append(tf.Variable(tf.zeros(param.shape), trainable=False))

    def apply(self, grads):
        for param, velocity, grad in zip(self.params, self.velocity, grads):
            tf.raw_ops.ResourceApplyKerasMomentum(
                var=param.handle, accum=velocity.handle, lr=self.rate, grad=grad, momentum=self.momentum
            )


with tf.device("/GPU:0"):
    w = tf.Variable(tf.random.normal([3, 2]))
    b = tf.Variable(tf.zeros([2]))
optimizer = FusedMomentum([w, b], state_device="/CPU:0")


@tf.function
def step(x, y):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean((tf.matmul(x, w) + b - y) ** 2)
    optimizer.apply(tape.gradient(loss, [w, b]))
    return loss


for _ in range(3):
    print(step(tf.ones([4, 3]), tf.zeros([4, 2])).numpy())
