# devices: cpu=1,gpu=1
import os

import tensorflow as tf

os.makedirs("photos/cat")
with open("photos/cat/one.png", "wb") as photo:
    photo.write(b"")
photos = tf.keras.utils.image_dataset_from_directory("photos")
tf.config.experimental.set_memory_growth(tf.config.list_physical_devices("GPU")[0], True)
