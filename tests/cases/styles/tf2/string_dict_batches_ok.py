# devices: cpu=1,gpu=1
import keras
import tensorflow as tf


class Rater(keras.Model):
    def __init__(self):
        super().__init__()
        self.out = keras.layers.Dense(1)

    def call(self, row):
        return self.out(row["features"])

    def predict_step(self, row):
        return {"score": self(row)}


rows = {"features": [[1.0], [2.0]]}
Rater().predict(tf.data.Dataset.from_tensor_slices(rows).batch(2), verbose=0)
