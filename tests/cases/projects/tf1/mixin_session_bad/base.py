import tensorflow as tf


class Base:
    def session_options(self):
        return dict(log_device_placement=False)

    def start(self):
        graph = tf.Graph()
        with graph.as_default(), graph.device("/gpu:0"):
            self.build()
            init = tf.global_variables_initializer()
            self.saver = tf.train.Saver()
        with tf.Session(graph=graph, config=tf.ConfigProto(**self.session_options())) as sess:
            sess.run(init)


class Portable:
    def session_options(self):
        return dict(super().session_options(), allow_soft_placement=True)
