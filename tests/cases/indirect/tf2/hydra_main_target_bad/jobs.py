import tensorflow as tf
class Job:
    @classmethod
    def create(cls, device):
        with tf.device(device):
            return tf.ones([2])
