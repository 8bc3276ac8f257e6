# devices: cpu=1,gpu=1
import tensorflow as tf


class Server(tf.Module):
    def __init__(self):
        self.scale = tf.Variable(0.5)

    @tf.function(input_signature=[tf.TensorSpec([], tf.string)])
    def serve(self, encoded):
        return self.score(tf.cast(tf.io.decode_png(encoded, 1), tf.float32))

    @tf.function(jit_compile=True)
    def score(self, pixels):
        return tf.reduce_mean(pixels) * self.scale


signature = Server()
run = signature.serve.get_concrete_function()
run(tf.io.encode_png(tf.zeros([2, 2, 1], tf.uint8)))
