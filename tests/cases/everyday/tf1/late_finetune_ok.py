# devices: cpu=1,gpu=1
"""Inspect a factorisation model, then fine-tune it in the same session."""

import tensorflow as tf


def build_scores(users, items):
    user_vectors = tf.get_variable("users", [10, 3])
    item_vectors = tf.get_variable("items", [12, 3])
    return tf.reduce_sum(tf.gather(user_vectors, users) * tf.gather(item_vectors, items), axis=1)


def initialise_missing(sess):
    variables = tf.global_variables()
    ready = sess.run([tf.is_variable_initialized(v) for v in variables])
    sess.run(tf.variables_initializer([v for v, done in zip(variables, ready) if not done]))


def finetune_op(loss):
    return tf.train.MomentumOptimizer(0.05, momentum=0.9).minimize(loss)


scores = build_scores(tf.constant([1, 4, 7]), tf.constant([0, 2, 11]))
loss = tf.losses.mean_squared_error([5.0, 3.0, 1.0], scores)
train_op = finetune_op(loss)

sess = tf.Session(config=tf.ConfigProto(allow_soft_placement=True))
sess.run(tf.global_variables_initializer())
print("before", sess.run(loss))

initialise_missing(sess)
for _ in range(3):
    sess.run(train_op)
print("after", sess.run(loss))
sess.close()
