# devices: cpu=1,gpu=1
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()


class Model:
    def __init__(self):
        self.weights = tf.get_variable("weights", [2], initializer=tf.ones_initializer())
        with tf.device("/cpu:0"):
            self.squares = tf.get_variable("squares", [2], initializer=tf.ones_initializer())

    def training_op(self):
        return tf.raw_ops.ResourceApplyAdagrad(
            var=self.weights.handle, accum=self.squares.handle, lr=0.1, grad=2.0 * self.weights
        )


model = Model()
with tf.Session(config=tf.ConfigProto(allow_soft_placement=True)) as sess:
    print(sess.run(tf.constant("ready")))
    train_op = model.training_op()
    sess.run(tf.global_variables_initializer())
    sess.run(train_op)
