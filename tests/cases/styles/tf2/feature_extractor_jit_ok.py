# devices: cpu=1,gpu=1
import keras
import numpy as np
import tensorflow as tf

net = keras.Sequential(
    [
        keras.Input((4, 4, 1)),
        keras.layers.Dense(1, name="early"),
        keras.layers.Lambda(lambda x: tf.image.resize(x, (2, 2), "area"), name="late"),
    ]
)
tapped = keras.Model(net.inputs, [layer.output for layer in net.layers[:1]])
tapped.predict([np.ones((1, 4, 4, 1))], verbose=0)
