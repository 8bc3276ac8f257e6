# devices: cpu=1,gpu=1
"""Build a forecaster, copy in saved weights and predict."""

import keras
import numpy as np
import tensorflow as tf

WINDOW, CHANNELS = 6, 2


def forecaster():
    series = keras.Input((WINDOW, CHANNELS))
    x = keras.layers.Flatten()(series)
    x = keras.layers.Dense(5, activation="relu")(x)
    x = keras.layers.LayerNormalization()(x)
    return keras.Model(series, keras.layers.Dense(1)(x))


class Service:
    def __init__(self, load_device="/cpu:0"):
        self.load_device = load_device
        with tf.device(load_device):
            self.model = forecaster()
            self.model.set_weights([np.full(w.shape, 0.1, "float32") for w in self.model.weights])
            self.model.compile(loss="mae", jit_compile=True)

    def forecast(self, windows):
        with tf.device(self.load_device):
            return self.model.predict(windows, verbose=0)


if __name__ == "__main__":
    service = Service()
    print(service.forecast(np.zeros((3, WINDOW, CHANNELS), "float32")))
