# devices: cpu=1,gpu=1
import dataclasses
import tensorflow as tf
from recsys import Config, Ranker

config = dataclasses.replace(Config.preset("large"), dim=4, xla=False)
model = Ranker(config)
with tf.device(config.compute):
    model.score(tf.constant([1, 2], tf.int64))
