# devices: cpu=1,gpu=1
"""Click model whose item table lives in host memory."""

import keras
import numpy as np
import tensorflow as tf

NUM_ITEMS = 50


class ClickModel(keras.Model):
    def __init__(self, num_items, width):
        super().__init__()
        with tf.device("/CPU:0"):
            self.items = keras.layers.Embedding(num_items, width)
            self.items.build((None, 3))
        self.pool = keras.layers.GlobalAveragePooling1D()
        self.head = keras.layers.Dense(1, activation="sigmoid")

    def call(self, ids):
        return self.head(self.pool(self.items(ids)))


def make_data(rows):
    rng = np.random.default_rng(0)
    return rng.integers(0, NUM_ITEMS, (rows, 3)), rng.integers(0, 2, (rows, 1)).astype("float32")


def main():
    ids, clicks = make_data(16)
    model = ClickModel(NUM_ITEMS, 4)
    model.compile(optimizer="sgd", loss="binary_crossentropy", jit_compile=False)
    history = model.fit(ids, clicks, batch_size=8, epochs=1, verbose=0)
    print(history.history["loss"])


if __name__ == "__main__":
    main()
