# devices: cpu=1,gpu=1
"""Logistic regression with a linear learning-rate warm-up."""

import dataclasses

import tensorflow as tf


@dataclasses.dataclass
class Hyper:
    peak_rate: float = 0.1
    warmup: int = 5
    features: int = 4


def variables_on(device, otherwise):
    def choose(op):
        return device if op.type == "VarHandleOp" else otherwise

    return choose


class Trainer(tf.Module):
    def __init__(self, hyper):
        super().__init__()
        self.hyper = hyper
        with tf.device(variables_on("/cpu:0", otherwise="/gpu:0")):
            self.weights = tf.Variable(tf.zeros([hyper.features, 1]))
            self.step = tf.Variable(0, trainable=False)

    def rate(self):
        progress = tf.cast(self.step, tf.float32) / self.hyper.warmup
        return self.hyper.peak_rate * tf.minimum(progress, 1.0)

    @tf.function
    def update(self, x, y):
        self.step.assign_add(1)
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(y, x @ self.weights))
        self.weights.assign_sub(self.rate() * tape.gradient(loss, self.weights))
        return loss


features = tf.random.normal([12, 4])
labels = tf.cast(features[:, :1] > 0, tf.float32)
trainer = Trainer(Hyper())
for x, y in tf.data.Dataset.from_tensor_slices((features, labels)).batch(4):
    print(trainer.update(x, y).numpy())
