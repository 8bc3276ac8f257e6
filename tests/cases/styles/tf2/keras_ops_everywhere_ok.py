# devices: cpu=1,gpu=1
import keras
import numpy as np
from keras import ops

ONE = """absolute amax amin arctan ceil cos cosh cumprod cumsum elu erf expm1 flip floor gelu leaky_relu log10 log1p log2
log_sigmoid log_softmax logsumexp negative normalize prod ravel reciprocal relu6 round rsqrt selu sign silu sin sinh softplus
softsign std tan tril triu var all any argmax argmin array convert_to_tensor isfinite isinf isnan logical_not ones_like
zeros_like stop_gradient""".split()
TWO = """arctan2 binary_crossentropy categorical_crossentropy divide_no_nan outer equal greater greater_equal less less_equal
logical_and logical_or not_equal""".split()


class Everything(keras.layers.Dense):
    def call(self, x):
        x = super().call(x)
        image, ids = ops.reshape(x, (1, 2, 2, 1)), ops.argmax(x, -1)
        parts = [getattr(ops, name)(x) for name in ONE] + [getattr(ops, name)(x, x) for name in TWO]
        parts += [ops.average_pool(image, 2), ops.max_pool(image, 2), ops.broadcast_to(x, (2, 2, 2)), ops.moveaxis(x, 0, 1)]
        parts += [ops.pad(x, 1), ops.roll(x, 1), ops.swapaxes(x, 0, 1), ops.arange(2), ops.eye(2), ops.full((2,), 1.0)]
        parts += [ops.full_like(x, 2.0), ops.linspace(0, 1, 2), ops.one_hot(ids, 2), ops.ones(ops.shape(x)), ops.zeros((2,))]
        parts += [ops.split(x, 2)[0], ops.take(x, ids), ops.take_along_axis(x, ids[:, None], 1), ops.where(x > 0, x, 0.0)]
        return x + sum(ops.sum(ops.cast(part, "float32")) for part in parts)


model = keras.Sequential([keras.Input((2,), batch_size=2), Everything(2)])
model.compile("sgd", "mse")
model.train_on_batch(np.ones((2, 2)), np.ones((2, 2)))
