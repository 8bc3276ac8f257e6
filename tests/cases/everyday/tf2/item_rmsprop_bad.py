# devices: cpu=1,gpu=1
"""Rating model built in its own graph from an eager program."""

import tensorflow as tf

PARAMS = {"items": 15, "width": 3, "l2": 0.0, "rate": 0.01}


def build_loss(params):
    with tf.device("/device:GPU:0"):
        table = tf.compat.v1.get_variable("item_table", [params["items"], params["width"]])
        taste = tf.compat.v1.get_variable("taste", [params["width"]])
    rows = tf.nn.embedding_lookup(table, tf.constant([2, 9, 14], tf.int64))
    loss = tf.reduce_mean(tf.square(tf.reduce_sum(rows * taste, axis=1) - 4.0))
    if params["l2"] > 0:
        loss += params["l2"] * tf.nn.l2_loss(table)
    return loss


def train(params):
    graph = tf.Graph()
    with graph.as_default():
        loss = build_loss(params)
        train_op = tf.compat.v1.train.RMSPropOptimizer(params["rate"]).minimize(loss)
        with tf.compat.v1.Session() as sess:
            sess.run(tf.compat.v1.global_variables_initializer())
            for _ in range(2):
                value, _ = sess.run([loss, train_op])
    return value


if __name__ == "__main__":
    print(train(PARAMS))
