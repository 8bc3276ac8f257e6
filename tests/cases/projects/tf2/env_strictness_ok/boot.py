import os
import tensorflow as tf


def switch(name):
    return bool(int(os.getenv(name, "0")))


def configure():
    tf.config.set_soft_device_placement(not switch("TRAIN_STRICT"))
