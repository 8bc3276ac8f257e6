# devices: cpu=1,gpu=0
import tensorflow.compat.v1 as tf

tf.disable_v2_behavior()


def fused_rnn(x, units):
    width = int(x.shape[2])
    params = tf.get_variable("params", [units * (width + units + 2)])
    state = tf.zeros([1, int(x.shape[1]), units])
    return tf.raw_ops.CudnnRNN(input=x, input_h=state, input_c=state, params=params, rnn_mode="rnn_tanh")[0]


def plain_rnn(x, units):
    w = tf.get_variable("w", [int(x.shape[2]) + units, units])
    state, outputs = tf.zeros([int(x.shape[1]), units]), []
    for frame in tf.unstack(x):
        state = tf.tanh(tf.matmul(tf.concat([frame, state], 1), w))
        outputs.append(state)
    return tf.stack(outputs)


class Encoder:
    def __init__(self, units, fast=True):
        layer = fused_rnn if fast else plain_rnn
        self.output = layer(tf.random_normal([5, 2, 3]), units)


encoder = Encoder(units=4, fast=False)
with tf.Session(config=tf.ConfigProto(allow_soft_placement=True)) as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(encoder.output)
