# devices: cpu=1,gpu=1
import tensorflow as tf


class Traced(tf.keras.layers.GRUCell):
    def call(self, inputs, states, training=None):
        tf.print(states)
        return super().call(inputs, states, training)


rnn = tf.keras.layers.Bidirectional(tf.keras.layers.RNN([Traced(2), Traced(2)]))
rnn.build((None, 3, 2))
tf.function(lambda x: rnn(x), jit_compile=True)(tf.ones([1, 3, 2]))
