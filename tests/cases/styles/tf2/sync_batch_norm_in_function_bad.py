# devices: cpu=1,gpu=2
import tensorflow as tf

mirror = tf.distribute.MirroredStrategy(cross_device_ops=tf.distribute.ReductionToOneDevice())


class Block(tf.keras.Model):
    def __init__(self):
        super().__init__()
        self.norm = tf.keras.layers.BatchNormalization(synchronized=True)

    @tf.function
    def call(self, x, training=False):
        return self.norm(x, training=training)

with mirror.scope():
    block = Block()
    block(tf.ones([2, 2]))


@tf.function
def forward(x):
    return mirror.run(lambda part: block(part, training=True), args=(x,))


forward(tf.ones([2, 2]))
