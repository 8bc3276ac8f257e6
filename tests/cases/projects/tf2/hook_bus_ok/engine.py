from collections import defaultdict
import tensorflow.compat.v1 as tf


class Engine:
    def __init__(self):
        self.handlers = defaultdict(list)

    def on(self, event, fn):
        self.handlers[event].append(fn)

    def emit(self, event, **tensors):
        for fn in self.handlers[event]:
            fn(tensors)

    def run(self):
        with tf.device("/gpu:0"):
            hidden = tf.tanh(tf.get_variable("w", [3]))
            self.emit("forward", hidden=hidden)
        self.emit("built", hidden=hidden)
        with tf.Session() as sess:
            sess.run(tf.global_variables_initializer())
