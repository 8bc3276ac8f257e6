# devices: cpu=1,gpu=1
import tensorflow as tf
from tensorflow.keras import Input, Model, layers

x = Input((2, 2, 1))
a = layers.Dense(1)(x)
b = layers.Dense(1)(a)
c = layers.Lambda(lambda t: tf.image.resize(t, (2, 2), "area"))(layers.Add()([a, b]))
full = Model(x, layers.Concatenate()([c, a]))
assert [type(layer).__name__ for layer in full.layers[-3:]] == ["Add", "Lambda", "Concatenate"]
cut = Model(full.input, full.layers[-3].output)
cut.compile("sgd", "mse", jit_compile=True)
cut.fit(tf.ones([1, 2, 2, 1]), tf.ones([1, 2, 2, 1]), verbose=0)
