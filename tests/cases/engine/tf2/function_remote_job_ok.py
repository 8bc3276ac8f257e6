# devices: cpu=1,gpu=1
import tensorflow as tf


def make_step(device):
    @tf.function
    def step(x):
        with tf.device(device):
            return tf.reduce_sum(tf.square(x))

    return step


def main():
    step = make_step("/job:localhost/task:0/device:GPU:3")
    print(step(tf.constant([1.0, 2.0])))


if __name__ == "__main__":
    main()
