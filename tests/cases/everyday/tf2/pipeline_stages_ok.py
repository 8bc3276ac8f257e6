# devices: cpu=1,gpu=2
"""Two-stage regressor with one stage on each card."""

import tensorflow as tf

CONFIG = {"widths": [6, 8, 1], "learning_rate": 0.05, "steps": 3, "xla": False}


class Stage(tf.Module):
    def __init__(self, fan_in, fan_out, card, name=None):
        super().__init__(name=name)
        self.card = card
        with tf.device(card):
            self.kernel = tf.Variable(tf.random.normal([fan_in, fan_out], stddev=0.1))
            self.bias = tf.Variable(tf.zeros([fan_out]))

    def __call__(self, x):
        with tf.device(self.card):
            return tf.tanh(x @ self.kernel + self.bias)


class Pipeline(tf.Module):
    def __init__(self, widths):
        super().__init__()
        self.stages = [Stage(a, b, f"/GPU:{i}") for i, (a, b) in enumerate(zip(widths, widths[1:]))]

    def __call__(self, x):
        for stage in self.stages:
            x = stage(x)
        return x


model = Pipeline(CONFIG["widths"])


@tf.function(jit_compile=CONFIG["xla"])
def train_step(x, y):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.square(model(x) - y))
    grads = tape.gradient(loss, model.trainable_variables)
    for variable, grad in zip(model.trainable_variables, grads):
        variable.assign_sub(CONFIG["learning_rate"] * grad)
    return loss


for step in range(CONFIG["steps"]):
    print(step, float(train_step(tf.random.normal([4, 6]), tf.ones([4, 1]))))
