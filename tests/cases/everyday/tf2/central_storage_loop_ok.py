# devices: cpu=1,gpu=2
"""Synchronous training with the parameters kept in one place."""

import tensorflow as tf

strategy = tf.distribute.experimental.CentralStorageStrategy()

with strategy.scope():
    kernel = tf.Variable(tf.random.normal([3, 1]), name="kernel")
    bias = tf.Variable(tf.zeros([1]), name="bias")


@tf.function(jit_compile=True)
def squared_error(x, y, kernel, bias):
    return tf.reduce_sum(tf.square(tf.matmul(x, kernel) + bias - y))


def replica_gradients(x, y):
    with tf.GradientTape() as tape:
        loss = squared_error(x, y, kernel.read_value(), bias.read_value()) / 8
    return loss, tape.gradient(loss, [kernel, bias])


@tf.function
def train_step(x, y):
    loss, grads = strategy.run(replica_gradients, args=(x, y))
    for variable, grad in zip([kernel, bias], grads):
        variable.assign_sub(0.1 * strategy.reduce("SUM", grad, axis=None))
    return strategy.reduce("SUM", loss, axis=None)


dataset = tf.data.Dataset.from_tensor_slices((tf.random.normal([16, 3]), tf.ones([16, 1]))).batch(8)
for x, y in strategy.experimental_distribute_dataset(dataset):
    print(train_step(x, y).numpy())
