# devices: cpu=1,gpu=1
import zlib

import tensorflow as tf

shards = zlib.decompress(zlib.compress(b"a")).split()
losses = []
for index in range(4):
    if index >= len(shards):
        break
    with tf.device("/gpu:%d" % index):
        losses.append(tf.ones([]) * 2)
tf.Session().run(losses)
