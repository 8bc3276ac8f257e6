# devices: cpu=1,gpu=2
import tensorflow as tf

out = []
for device, shard in zip(["/gpu:0", "/gpu:1", "/gpu:2", "/gpu:3"], tf.unstack(tf.ones((2, 2)))):
    with tf.device(device):
        out.append(tf.reduce_sum(shard))
tf.Session().run(out)
