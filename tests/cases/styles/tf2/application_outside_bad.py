# devices: cpu=1,gpu=1
import tensorflow as tf

apps = tf.keras.applications
options = dict(weights=None, include_top=False, input_shape=(32, 32, 3), alpha=0.25)
base = apps.mobilenet.MobileNet(**options)
with tf.distribute.MirroredStrategy().scope():
    x = tf.keras.layers.GlobalAveragePooling2D()(base.get_layer("conv_pw_1_relu").output)
    model = tf.keras.Model(base.input, tf.keras.layers.Dense(1)(x))
    model.compile("sgd", "mse")
