# devices: cpu=1,gpu=1
import tensorflow as tf

strategy = tf.distribute.MirroredStrategy()
with strategy.scope():
    net = tf.keras.Sequential([tf.keras.Input((2,)), tf.keras.layers.experimental.SyncBatchNormalization()])
forward = tf.function(lambda x: net(x, training=False))
tf.function(lambda: strategy.run(lambda: forward(tf.ones([2, 2]))))()
