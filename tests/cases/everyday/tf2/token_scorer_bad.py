# devices: cpu=1,gpu=1
"""Score short texts with hashed token embeddings."""

import tensorflow as tf

tf.config.set_soft_device_placement(False)


class Scorer(tf.Module):
    def __init__(self, buckets=32, width=4, device="/GPU:0"):
        super().__init__()
        self.buckets = buckets
        self.device = device
        with tf.device(device):
            self.table = tf.Variable(tf.random.normal([buckets, width]))
            self.readout = tf.Variable(tf.random.normal([width, 1]))

    def encode(self, tokens):
        return tf.strings.to_hash_bucket_fast(tf.strings.lower(tokens), self.buckets)

    @tf.function(input_signature=[tf.TensorSpec([None, 3], tf.string)])
    def score(self, tokens):
        with tf.device(self.device):
            ids = self.encode(tokens)
            pooled = tf.reduce_mean(tf.gather(self.table, ids), axis=1)
            return tf.sigmoid(pooled @ self.readout)


def main():
    reviews = [["A", "fine", "film"], ["Far", "too", "long"]]
    scorer = Scorer()
    for review, value in zip(reviews, scorer.score(tf.constant(reviews)).numpy()):
        print(" ".join(review), value)


main()
