"""Programs to explain."""

TOWERS = """\
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()


def variable(name, shape):
    with tf.device("/cpu:0"):
        return tf.get_variable(name, shape)


def convolution(images, name, channels):
    with tf.variable_scope(name):
        kernel = variable("kernel", [5, 5, channels, 64])
        features = tf.nn.conv2d(images, kernel, [1, 1, 1, 1], padding="SAME")
        features = tf.nn.bias_add(features, variable("bias", [64]))
        features = tf.nn.relu(features)
        return tf.nn.max_pool(features, [1, 3, 3, 1], [1, 2, 2, 1], "SAME")


def tower_loss(images, labels):
    features = convolution(convolution(images, "first", 3), "second", 64)
    flat = tf.reshape(features, [4, -1])
    logits = tf.matmul(flat, variable("weights", [256, 10]))
    errors = tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits)
    return tf.reduce_mean(errors)


with tf.device("/cpu:0"):
    images = tf.random_normal([4, 8, 8, 3])
    labels = tf.zeros([4], tf.int64)
    optimizer = tf.train.MomentumOptimizer(0.1, 0.9)
    towers = []
    for tower in range(8):
        with tf.device(f"/gpu:{tower}"), tf.variable_scope("model", reuse=tower > 0):
            loss = tower_loss(images, labels)
            towers.append(optimizer.compute_gradients(loss))
    averaged = []
    for pairs in zip(*towers):
        mean = tf.add_n([gradient for gradient, _ in pairs]) / 8
        averaged.append((mean, pairs[0][1]))
    step = optimizer.apply_gradients(averaged)

with tf.Session(config=tf.ConfigProto(allow_soft_placement=True)) as session:
    session.run(tf.global_variables_initializer())
    session.run(step)
"""

FALLBACKS = """\
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
lines = tf.placeholder(tf.string, [None])
with tf.device("/cpu:0"):
    table = tf.Variable([[1.0]], name="table")
with tf.device("/gpu:0"):
    numbers = tf.strings.to_number(lines, name="numbers")
    step = tf.Variable(0, name="step")
    count = step.assign_add(1, name="count")
    update = table.assign_add([[1.0]], name="update")
    total = tf.reduce_sum(numbers, name="total")
length = tf.strings.length(lines, name="length")
with tf.Session(config=tf.ConfigProto(allow_soft_placement=True)) as session:
    session.run(tf.global_variables_initializer())
    session.run([total, count, update, length], {lines: ["1"]})
"""

MIRRORED = """\
import tensorflow as tf

strategy = tf.distribute.MirroredStrategy()
with strategy.scope():
    w = tf.Variable([[1.0]], name="w")
    optimizer = tf.keras.optimizers.SGD(0.1)


def replica_step(x):
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(tf.matmul(x, w), axis=0)
    optimizer.apply_gradients(zip(tape.gradient(loss, [w]), [w]))
    return loss


@tf.function
def train_step(x):
    losses = strategy.run(replica_step, (x,))
    return strategy.reduce("SUM", losses, axis=None)


train_step(tf.ones([1, 1]))
"""

KERAS = """\
from contextlib import nullcontext

import numpy as np
import tensorflow as tf

with nullcontext():
    inputs = tf.keras.Input((20,), dtype="int32")
    hidden = tf.keras.layers.Embedding(1000, 16)(inputs)
    model = tf.keras.Model(inputs, tf.keras.layers.Dense(1)(hidden))
    model.compile(optimizer="adam", loss="mse")
x, y = np.zeros((64, 20), "int32"), np.zeros((64, 20, 1), "float32")
model.fit(x, y)
model.predict(x)
"""

XLA_FAILURE = """\
import tensorflow as tf


@tf.function(jit_compile=True)
def step(x):
    text = tf.strings.as_string(x, name="text")
    return tf.strings.length(text)


step(tf.constant([1.0]))
"""
