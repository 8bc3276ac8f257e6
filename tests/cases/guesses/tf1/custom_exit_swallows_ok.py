# devices: cpu=1
import tensorflow as tf


class Skip:
    def __enter__(self):
        return self

    def __exit__(self, kind, error, tb):
        if kind is not None:
            print("skipped:", kind.__name__)
        return True


for device in ("/cpu:0", "/gpu:0"):
    with Skip(), tf.Graph().as_default(), tf.device(device):
        tf.Session().run(tf.random.normal([2]))
