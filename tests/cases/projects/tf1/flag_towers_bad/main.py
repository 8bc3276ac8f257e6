# devices: cpu=1,gpu=2
import tensorflow as tf
import options
from towers import build


def main(_):
    train = build(options.gpu_ids())
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        sess.run(train)


if __name__ == "__main__":
    main(None)
