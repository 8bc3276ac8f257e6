# devices: cpu=1,gpu=2
"""Spread variables over the cards in turn."""

import tensorflow as tf

VARIABLE_OPS = ("Variable", "VariableV2", "VarHandleOp")


class RoundRobin(object):
    def __init__(self, worker, stores):
        self.worker = worker
        self.stores = stores
        self.turn = 0

    def __call__(self, op):
        if op.device:
            return op.device
        if op.type not in VARIABLE_OPS:
            return self.worker
        store = self.stores[self.turn % len(self.stores)]
        self.turn += 1
        return store


def network(x):
    for depth, width in enumerate([5, 4, 1]):
        x = tf.layers.dense(x, width, name="fc%d" % depth)
    return x


cards = ["/gpu:{}".format(i) for i in range(2)]
losses = []
for card in cards:
    with tf.device(RoundRobin(card, cards)), tf.variable_scope("model", reuse=tf.AUTO_REUSE):
        losses.append(tf.nn.l2_loss(network(tf.ones([2, 3]))))
train_op = tf.train.GradientDescentOptimizer(0.01).minimize(
    tf.add_n(losses), colocate_gradients_with_ops=True
)

with tf.Session(config=tf.ConfigProto(allow_soft_placement=True)) as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(train_op)
