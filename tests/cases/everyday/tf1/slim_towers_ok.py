# devices: cpu=1,gpu=2
"""Multi-tower slim classifier with averaged gradients."""

import tensorflow as tf

slim = tf.contrib.slim
NUM_GPUS = 2


def tower_loss(images, labels):
    with slim.arg_scope([slim.model_variable, slim.variable], device="/cpu:0"):
        net = slim.conv2d(images, 4, [3, 3], scope="conv1")
        net = slim.flatten(slim.max_pool2d(net, [2, 2]))
        logits = slim.fully_connected(net, 3, activation_fn=None, scope="logits")
    return tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits_v2(labels=labels, logits=logits))


def average_gradients(tower_grads):
    averaged = []
    for pairs in zip(*tower_grads):
        averaged.append((tf.reduce_mean(tf.stack([g for g, _ in pairs]), 0), pairs[0][1]))
    return averaged


with tf.Graph().as_default(), tf.device("/cpu:0"):
    step = tf.train.get_or_create_global_step()
    optimizer = tf.train.MomentumOptimizer(0.01, 0.9)
    tower_grads = []
    for i in range(NUM_GPUS):
        with tf.device("/gpu:%d" % i), tf.name_scope("tower_%d" % i):
            with tf.variable_scope("net", reuse=i > 0):
                loss = tower_loss(tf.random_normal([2, 4, 4, 1]), tf.fill([2, 3], 1.0 / 3))
            tower_grads.append(optimizer.compute_gradients(loss))
        tf.summary.scalar("loss_%d" % i, loss)
    train_op = optimizer.apply_gradients(average_gradients(tower_grads), global_step=step)
    summaries = tf.summary.merge_all()
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        sess.run([train_op, summaries])
