# devices: cpu=1
import unittest
import tensorflow as tf


class T(unittest.TestCase):
    def test_bad_name(self):
        with self.assertRaises(ValueError):
            with tf.Graph().as_default(), tf.device("/gpu0"):
                tf.constant(1.0)

    @unittest.skipUnless(tf.test.is_gpu_available(), "needs GPU")
    def test_gpu(self):
        with tf.Graph().as_default(), tf.device("/gpu:0"):
            tf.Session().run(tf.random.normal([2]))

    @unittest.expectedFailure
    def test_known(self):
        with tf.Graph().as_default(), tf.device("/gpu:0"):
            tf.Session().run(tf.as_string(tf.random.normal([2])))


if __name__ == "__main__":
    unittest.TextTestRunner().run(unittest.defaultTestLoader.loadTestsFromTestCase(T))
