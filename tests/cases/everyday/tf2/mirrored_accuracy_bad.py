# devices: cpu=1,gpu=2
"""Custom data-parallel evaluation loop."""

import tensorflow as tf
import tf_keras as keras

GLOBAL_BATCH = 8


def build_model():
    inputs = keras.Input((4,))
    hidden = keras.layers.Dense(6, activation="relu")(inputs)
    return keras.Model(inputs, keras.layers.Dense(3)(hidden))


def make_dataset():
    x = tf.random.normal([16, 4])
    y = tf.random.uniform([16], maxval=3, dtype=tf.int64)
    return tf.data.Dataset.from_tensor_slices((x, y)).batch(GLOBAL_BATCH)


strategy = tf.distribute.MirroredStrategy(cross_device_ops=tf.distribute.ReductionToOneDevice())
with strategy.scope():
    model = build_model()


def count_correct(x, y):
    guesses = tf.argmax(model(x, training=False), axis=-1)
    return tf.reduce_sum(tf.cast(guesses == y, tf.float32))


@tf.function(jit_compile=True)
def evaluate(batch):
    counts = strategy.run(count_correct, args=batch)
    return strategy.reduce(tf.distribute.ReduceOp.SUM, counts, axis=None)


correct = 0.0
for batch in strategy.experimental_distribute_dataset(make_dataset()):
    correct += float(evaluate(batch))
print("accuracy", correct / 16)
