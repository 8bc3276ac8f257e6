import itertools
import tensorflow as tf


def assign(count):
    names = [d.name for d in tf.config.list_logical_devices("GPU")] or ["/CPU:0"]
    yield from itertools.islice(itertools.cycle(names), count)
