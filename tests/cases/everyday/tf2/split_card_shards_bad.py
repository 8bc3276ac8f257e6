# devices: cpu=1,gpu=1
"""Try a sharded projection on one card split into logical devices."""

import tensorflow as tf

SETTINGS = {"shards": 3, "memory_mb": 256, "width": 4}


def configure(settings):
    tf.config.set_soft_device_placement(False)
    card = tf.config.list_physical_devices("GPU")[0]
    slices = [tf.config.LogicalDeviceConfiguration(memory_limit=settings["memory_mb"]) for _ in range(2)]
    tf.config.set_logical_device_configuration(card, slices)


def make_shards(settings):
    shards = []
    for index in range(settings["shards"]):
        with tf.device("/device:GPU:%d" % index):
            shards.append(tf.Variable(tf.random.normal([settings["width"], 2]), name=f"shard_{index}"))
    return shards


@tf.function
def project(x, shards):
    pieces = []
    for shard in shards:
        with tf.device(shard.device):
            pieces.append(tf.matmul(x, shard))
    return tf.concat(pieces, axis=1)


configure(SETTINGS)
print(project(tf.ones([2, SETTINGS["width"]]), make_shards(SETTINGS)).shape)
