# devices: cpu=1
import tensorflow as tf


class T(tf.test.TestCase):
    def setUp(self):
        super().setUp()
        if not tf.config.list_physical_devices("GPU"):
            self.skipTest("needs a GPU")

    def test_gpu(self):
        tf.config.set_soft_device_placement(False)
        with tf.device("/gpu:0"):
            tf.random.normal([2])


if __name__ == "__main__":
    tf.test.main()
