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
