import os
import tensorflow as tf


def switch(name):
    return bool(os.getenv(name, ""))


def configure():
    tf.config.set_soft_device_placement(not switch("TRAIN_STRICT"))
