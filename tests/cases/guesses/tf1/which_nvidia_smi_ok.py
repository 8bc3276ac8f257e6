# devices: cpu=1
import shutil
import sys

import tensorflow as tf


def main():
    if shutil.which("nvidia-smi") is None:
        print("this benchmark needs a GPU")
        return
    with tf.device("/gpu:0"):
        weights = tf.Variable(1.0)
    tf.Session().run(weights.initializer)


if __name__ == "__main__":
    main()
    sys.stdout.flush()
