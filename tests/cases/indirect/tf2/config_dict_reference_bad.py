# devices: cpu=1,gpu=2
import ml_collections
import tensorflow as tf
def get_config():
    config = ml_collections.ConfigDict()
    config.cards = 2
    config.eval = ml_collections.ConfigDict()
    config.eval.card = config.get_ref("cards") - 1
    return config.lock()
config = get_config()
config.update({"cards": 4})
with tf.device(tf.config.list_logical_devices("GPU")[config.eval.card].name):
    tf.ones([2])
