# devices: cpu=1,gpu=1
"""Fit a line and report the loss every few steps."""

import tempfile

import tensorflow as tf

tf.config.set_soft_device_placement(False)
LOG_EVERY = 2


class Line(tf.Module):
    def __init__(self):
        self.slope = tf.Variable(0.0)
        self.offset = tf.Variable(0.0)

    def __call__(self, x):
        return self.slope * x + self.offset


@tf.function
def train_step(line, x, y, step):
    with tf.device("/GPU:0"):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(line(x) - y))
        d_slope, d_offset = tape.gradient(loss, [line.slope, line.offset])
        line.slope.assign_sub(0.1 * d_slope)
        line.offset.assign_sub(0.1 * d_offset)
        if step % LOG_EVERY == 0:
            tf.print("step", step, "loss", loss)
    return loss


with tempfile.TemporaryDirectory() as logdir:
    line = Line()
    xs = tf.linspace(0.0, 1.0, 8)
    losses = [train_step(line, xs, 3 * xs + 1, step) for step in tf.range(4, dtype=tf.int64)]
    with open(f"{logdir}/losses.txt", "w") as log:
        log.writelines(f"{float(loss)}\n" for loss in losses)
