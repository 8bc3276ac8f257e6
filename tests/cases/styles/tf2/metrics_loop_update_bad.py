# devices: cpu=1,gpu=1
import keras
import tensorflow as tf


def host_score(y, p):
    return tf.reshape(tf.numpy_function(lambda a: a.mean(), [p], tf.float32), [])


class Custom(keras.Sequential):
    def test_step(self, data):
        x, y = data
        p = self(x, training=False)
        for metric in self.metrics:
            if metric.name != "loss":
                metric.update_state(y, p)
        return {m.name: m.result() for m in self.metrics}


model = Custom([keras.layers.Dense(1)])
model.compile(loss="mse", metrics=[host_score])
model.evaluate(tf.ones([2, 2]), tf.ones([2, 1]), verbose=0)
