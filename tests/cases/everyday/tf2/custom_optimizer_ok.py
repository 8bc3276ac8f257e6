# devices: cpu=1,gpu=2
"""Momentum optimizer with a configurable home for its accumulators."""

import tensorflow.compat.v1 as tf

tf.disable_eager_execution()


class ShardedMomentum(tf.train.Optimizer):
    def __init__(self, rate, slot_device=None):
        super().__init__(use_locking=False, name="ShardedMomentum")
        self.rate = rate
        self.slot_device = slot_device
        self.accumulators = {}

    def _create_slots(self, var_list):
        for var in var_list:
            with tf.device(self.slot_device or var.device):
                self.accumulators[var.op.name] = tf.Variable(
                    tf.zeros(var.shape), trainable=False, name=var.op.name + "_accumulator"
                )

    def _resource_apply_dense(self, grad, var):
        accumulator = self.accumulators[var.op.name]
        return tf.raw_ops.ResourceApplyMomentum(
            var=var.handle, accum=accumulator.handle, lr=self.rate, grad=grad, momentum=0.9
        )


x = tf.ones([2, 3])
for index in range(2):
    with tf.device(f"/gpu:{index}"):
        x = tf.tanh(tf.matmul(x, tf.get_variable(f"stage{index}", [3, 3])))

train_op = ShardedMomentum(0.1).minimize(tf.nn.l2_loss(x))
with tf.Session(config=tf.ConfigProto(allow_soft_placement=True)) as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(train_op)
