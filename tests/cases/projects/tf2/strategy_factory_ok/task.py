import tensorflow as tf
from dist import in_scope


class Task:
    @in_scope
    def setup(self):
        self.w = tf.Variable(tf.zeros([2]))
