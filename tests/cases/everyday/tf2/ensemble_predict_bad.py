# devices: cpu=1,gpu=2
"""Average the predictions of one classifier for each card."""

import numpy as np
import tensorflow as tf
import tf_keras


def available_devices():
    gpus = tf.config.list_physical_devices("GPU")
    if not gpus:
        return ["/CPU:0"]
    return [gpu.name for gpu in gpus]


def build_member():
    return tf_keras.Sequential(
        [
            tf_keras.layers.Dense(6, activation="relu", input_shape=(5,)),
            tf_keras.layers.Dense(3, activation="softmax"),
        ]
    )


class Ensemble:
    def __init__(self, devices):
        self.members = {}
        for device in devices:
            with tf.device(device):
                self.members[device] = build_member()

    def predict(self, batch):
        votes = []
        for device, member in self.members.items():
            with tf.device(device):
                votes.append(member(batch, training=False))
        return tf.argmax(tf.add_n(votes), axis=-1)


if __name__ == "__main__":
    print(Ensemble(available_devices()).predict(np.ones((2, 5), "float32")))
