# devices: cpu=1,gpu=1
import tensorflow as tf

module = tf.Module()
module.w = tf.Variable(1.0)
tf.saved_model.save(module, "export")
strategy = tf.distribute.MirroredStrategy()
with strategy.scope():
    loaded = tf.saved_model.load("export")
    adam = tf.keras.optimizers.legacy.Adam()
strategy.run(lambda: adam.apply_gradients([(tf.constant(1.0), loaded.w)]))
