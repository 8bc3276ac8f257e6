# devices: cpu=1
import os

import tensorflow as tf

tf.config.set_soft_device_placement(False)
cards = os.environ.get("SLURM_JOB_GPUS", "")
for card in filter(None, cards.split(",")):
    with tf.device(f"/gpu:{card}"):
        tf.ones([2]) * 2
print(tf.ones([2]))
