# devices: cpu=1,gpu=2
"""Run a scoring head under OneDeviceStrategy on a reserved card."""

import tensorflow as tf


class Runtime:
    def __init__(self, card, strict=True):
        gpus = tf.config.list_physical_devices("GPU")
        tf.config.set_visible_devices(gpus[card], "GPU")
        tf.config.set_soft_device_placement(not strict)
        self.strategy = tf.distribute.OneDeviceStrategy("/gpu:0")

    def build(self, factory):
        with self.strategy.scope():
            return factory()

    def run(self, function, *inputs):
        return self.strategy.run(function, args=inputs)


class Head(tf.Module):
    def __init__(self):
        super().__init__()
        self.kernel = tf.Variable(tf.random.normal([4, 2]))

    @tf.function
    def probabilities(self, x):
        return tf.nn.softmax(tf.matmul(x, self.kernel))


runtime = Runtime(card=1)
head = runtime.build(Head)
print(runtime.run(head.probabilities, tf.ones([3, 4])))
