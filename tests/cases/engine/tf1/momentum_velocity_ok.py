# devices: cpu=1,gpu=2
import tensorflow as tf


class Momentum(object):
    def __init__(self, rate, decay):
        self.rate, self.decay = rate, decay

    def velocity_for(self, var):
        with tf.colocate_with(var):
            return tf.Variable(tf.zeros(var.shape), trainable=False)

    def minimize(self, loss):
        params = tf.trainable_variables()
        updates = []
        for grad, var in zip(tf.gradients(loss, params), params):
            updates.append(
                tf.raw_ops.ApplyMomentum(
                    var=var, accum=self.velocity_for(var), lr=self.rate, grad=grad, momentum=self.decay
                )
            )
        return tf.group(*updates)


with tf.device("/gpu:0"):
    w = tf.get_variable("w", [3, 2], initializer=tf.ones_initializer())
    loss = tf.reduce_sum(tf.square(w))
with tf.device("/gpu:1"):
    train_op = Momentum(0.1, 0.9).minimize(loss)

with tf.Session(config=tf.ConfigProto(allow_soft_placement=True)) as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(train_op)
