# devices: cpu=1
import sys

import tensorflow as tf
from absl import flags

flags.DEFINE_integer("cards", 2, "How many GPUs to use.")
sys.argv[1:] = ["--cards", "0"]
flags.FLAGS(sys.argv)
with tf.Graph().as_default(), tf.compat.v1.Session() as session:
    total = tf.zeros([])
    for card in range(flags.FLAGS.cards):
        with tf.device(f"/gpu:{card}"):
            total += 1
    session.run(total)
