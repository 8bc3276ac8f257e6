# devices: cpu=1,gpu=2
import tensorflow as tf
from layout import assign
from shards import Shard

shards = [Shard(device) for device in assign(4)]
x = tf.ones([1, 2])
for shard, device in zip(shards, assign(4)):
    with tf.device(device):
        x = shard(x)
