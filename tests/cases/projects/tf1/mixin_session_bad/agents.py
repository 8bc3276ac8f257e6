import tensorflow as tf
from base import Base, Portable


class Agent(Base, Portable):
    def build(self):
        self.q = tf.layers.dense(tf.placeholder(tf.float32, [None, 4]), 2)
