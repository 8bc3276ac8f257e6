# devices: cpu=1,gpu=2
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()


def build():
    with tf.device("/gpu:0"):
        weights = tf.get_variable("weights", [2], initializer=tf.ones_initializer())
        prediction = tf.reduce_sum(weights * 3.0)
    with tf.device("/gpu:1"):
        squares = tf.get_variable("squares", [2], initializer=tf.ones_initializer())
        train_op = tf.raw_ops.ResourceApplyAdagrad(
            var=weights.handle, accum=squares.handle, lr=0.1, grad=tf.gradients(prediction, weights)[0]
        )
    return prediction, train_op


prediction, train_op = build()
config = tf.ConfigProto()
config.graph_options.place_pruned_graph = True
with tf.Session(config=config) as sess:
    sess.run(tf.global_variables_initializer())
    print(sess.run(prediction))
