# devices: cpu=1,gpu=1
import keras
import tensorflow as tf

import virtual

POPULATION = 3


def candidate(width):
    return keras.Sequential(
        [
            keras.layers.Dense(width, activation="relu", kernel_initializer="ones"),
            keras.layers.Dense(1, kernel_initializer="ones"),
        ]
    )


def main():
    kind = virtual.prepare(POPULATION)
    scores = []
    for member in range(POPULATION):
        with tf.device("/%s:%i" % (kind, member)):
            scores.append(tf.reduce_mean(candidate(member + 1)(tf.ones([2, 3]))))
    print([float(score) for score in scores])


if __name__ == "__main__":
    main()
