# devices: cpu=1
import argparse
import pickle

import tensorflow as tf

parser = argparse.ArgumentParser()
parser.add_argument("--device", default="/gpu:0")
options = parser.parse_args([])
vars(options).update(pickle.loads(pickle.dumps({"device": "/cpu:0"})))
with tf.device(options.device):
    weights = tf.Variable(1.0)
tf.Session().run(weights.initializer)
