# devices: cpu=1
import tensorflow as tf

_init = tf.Session.__init__


def init(self, target="", graph=None, config=None):
    config = config or tf.ConfigProto()
    config.allow_soft_placement = True
    _init(self, target, graph, config)


tf.Session.__init__ = init
with tf.device("/gpu:0"):
    w = tf.Variable(1.0)
tf.Session().run(w.initializer)
