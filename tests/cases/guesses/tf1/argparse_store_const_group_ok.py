# devices: cpu=1
import argparse

import tensorflow as tf

parser = argparse.ArgumentParser()
group = parser.add_mutually_exclusive_group()
group.add_argument("--cpu", dest="device", action="store_const", const="/cpu:0", default="/cpu:0")
group.add_argument("--gpu", dest="device", action="store_const", const="/gpu:0", default="/gpu:0")
options, _ = parser.parse_known_args(["--other", "1"])
with tf.device(options.device):
    weights = tf.Variable(1.0)
tf.Session().run(weights.initializer)
