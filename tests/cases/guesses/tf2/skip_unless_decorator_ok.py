# devices: cpu=1
import os
import unittest

import tensorflow as tf


class KernelTest(unittest.TestCase):
    @unittest.skipUnless(os.path.exists("/dev/nvidia0"), "needs a GPU")
    def test_on_gpu(self):
        with tf.Graph().as_default(), tf.compat.v1.Session() as session, tf.device("/gpu:0"):
            session.run(tf.ones([2]) * 2)

    def test_on_cpu(self):
        self.assertEqual(int(tf.constant(1)), 1)


if __name__ == "__main__":
    unittest.main(argv=["test"], exit=False)
