# devices: cpu=1,gpu=1
import keras
import tensorflow as tf


class Net(keras.Model):
    def __init__(self):
        super().__init__()
        self.out = keras.layers.Dense(1)

    def call(self, row):
        return self.out(row["x"])


def rows(**extra):
    return tf.data.Dataset.from_tensor_slices(({"x": [[1.0]], **extra}, [1.0])).batch(1)


net = Net()
net.compile("sgd", "mse")
net.fit(rows(), validation_data=rows(), verbose=0)
