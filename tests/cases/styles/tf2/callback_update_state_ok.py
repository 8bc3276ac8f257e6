# devices: cpu=1,gpu=1
import tensorflow as tf


class Smoothed(tf.keras.callbacks.Callback):
    def on_train_begin(self, logs=None):
        self.mean = tf.keras.metrics.Mean()

    def on_epoch_end(self, epoch, logs):
        self.mean(logs["loss"])


with tf.distribute.MirroredStrategy().scope():
    model = tf.keras.Sequential([tf.keras.layers.Dense(1, input_shape=(2,))])
    model.compile("sgd", "mse")
model.fit(tf.ones([4, 2]), tf.ones([4, 1]), callbacks=[Smoothed()], verbose=0)
