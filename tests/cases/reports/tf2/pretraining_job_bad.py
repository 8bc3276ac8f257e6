# devices: ps=1:cpu=1;worker=1:cpu=1
import os
import tensorflow.compat.v1 as tf

tf.disable_v2_behavior()


class Settings:
    def __init__(self, **overrides):
        self.training = True
        self.master = os.environ.get("SESSION_TARGET", "grpc://worker0.example:2222")
        self.__dict__.update(overrides)


def run(settings):
    job = "trainer" if settings.training else "evaluator"
    setter = tf.train.replica_device_setter(ps_tasks=1, worker_device="/job:{}/task:0".format(job))
    with tf.device(setter):
        w = tf.get_variable("w", [4, 4])
        loss = tf.reduce_mean(tf.square(tf.matmul(tf.ones([2, 4]), w)))
        step = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
    with tf.Session(settings.master) as sess:
        sess.run(tf.global_variables_initializer())
        sess.run(step if settings.training else loss)


run(Settings())
