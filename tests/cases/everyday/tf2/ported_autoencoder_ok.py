# devices: cpu=1,gpu=1
"""Autoencoder ported from a PyTorch training script."""

import json

import keras
import tensorflow as tf

OPTIONS = json.loads('{"accelerator": "gpu", "index": 0, "latent": 2, "epochs": 2}')


def pick_device(options):
    if tf.config.list_physical_devices("GPU"):
        return "{accelerator}:{index}".format(**options)
    return "cpu:0"


def run(options):
    data = tf.random.normal([8, 6])
    with tf.device(pick_device(options)):
        encoder = keras.layers.Dense(options["latent"], activation="tanh")
        decoder = keras.layers.Dense(6)
        optimizer = keras.optimizers.RMSprop(1e-2)
        for epoch in range(options["epochs"]):
            with tf.GradientTape() as tape:
                loss = tf.reduce_mean(tf.abs(decoder(encoder(data)) - data))
            params = encoder.trainable_weights + decoder.trainable_weights
            optimizer.apply_gradients(zip(tape.gradient(loss, params), params))
            print(epoch, float(loss))


if __name__ == "__main__":
    run(OPTIONS)
