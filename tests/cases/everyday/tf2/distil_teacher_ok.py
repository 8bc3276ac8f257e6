# devices: cpu=1,gpu=2
"""Distil a teacher on the second card into a student on the first."""

import tensorflow as tf
import tf_keras


def mlp(width, device):
    with tf.device(device):
        model = tf_keras.Sequential([tf_keras.layers.Dense(width, "relu"), tf_keras.layers.Dense(3)])
        model.build((None, 4))
    return model


class Distiller:
    def __init__(self, temperature=2.0):
        self.temperature = temperature
        self.teacher = mlp(12, "/GPU:1")
        self.student = mlp(4, "/GPU:0")
        self.optimizer = tf_keras.optimizers.legacy.SGD(0.1)
        self.soft_targets = tf.function(self._soft_targets, jit_compile=True)

    def _soft_targets(self, x):
        return tf.nn.softmax(self.teacher(x) / self.temperature)

    def step(self, x):
        with tf.device("/GPU:1"):
            targets = self.soft_targets(x)
        with tf.GradientTape() as tape:
            logits = self.student(x) / self.temperature
            loss = tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(targets, logits))
        self.optimizer.minimize(loss, self.student.trainable_variables, tape=tape)
        return loss


distiller = Distiller()
for _ in range(2):
    print(float(distiller.step(tf.random.normal([4, 4]))))
