# devices: cpu=1,gpu=1
"""Count walks of a given length in a small directed graph."""

import numpy as np
import tensorflow as tf

tf.config.set_soft_device_placement(False)

EDGES = [(0, 1), (1, 2), (2, 0), (2, 3), (3, 1)]


def adjacency(edges, nodes, dtype):
    matrix = np.zeros((nodes, nodes))
    for source, target in edges:
        matrix[source, target] = 1
    return tf.constant(matrix, dtype=dtype)


@tf.function
def count_walks(matrix, length):
    with tf.device("/GPU:0"):
        walks = matrix
        for _ in range(length - 1):
            walks = tf.linalg.matmul(walks, matrix)
        return tf.reduce_sum(walks)


def main():
    matrix = adjacency(EDGES, 4, tf.float32)
    for length in (1, 2, 4):
        print(length, int(count_walks(matrix, length)))


if __name__ == "__main__":
    main()
