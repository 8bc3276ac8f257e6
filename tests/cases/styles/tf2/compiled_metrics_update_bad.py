# devices: cpu=1,gpu=1
import tensorflow as tf


def host_score(y, p):
    return tf.reshape(tf.numpy_function(lambda a: a.mean(), [p], tf.float32), [])


class Custom(tf.keras.Sequential):
    def test_step(self, data):
        x, y = data
        self.compiled_metrics.update_state(y, self(x, training=False))
        return {m.name: m.result() for m in self.metrics}


model = Custom([tf.keras.layers.Dense(1)])
model.compile(metrics=[host_score], jit_compile=True)
model.evaluate(tf.ones([2, 2]), tf.ones([2, 1]), verbose=0)
