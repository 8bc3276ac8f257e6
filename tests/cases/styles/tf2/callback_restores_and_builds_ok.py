# devices: cpu=1,gpu=1
import tensorflow as tf


class Rollback(tf.keras.callbacks.Callback):
    def on_epoch_end(self, epoch, logs):
        self.model.save_weights("best")
        self.model.load_weights("best")
        probe = tf.keras.Sequential([tf.keras.layers.Dense(1, input_shape=(2,))])
        probe.compile("sgd", "mse")
        probe.predict(tf.ones([1, 2]))
        accuracy = tf.keras.metrics.Accuracy()
        print(accuracy([1], [1]))


with tf.distribute.MirroredStrategy().scope():
    model = tf.keras.Sequential([tf.keras.layers.Dense(1, input_shape=(2,))])
    model.compile("adam", "mse")
model.fit(tf.ones([4, 2]), tf.ones([4, 1]), callbacks=[Rollback()], verbose=0)
