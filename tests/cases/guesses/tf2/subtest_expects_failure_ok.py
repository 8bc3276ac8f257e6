# devices: cpu=1
import unittest

import tensorflow as tf


class NameTest(unittest.TestCase):
    def enter(self, name):
        with tf.device(name):
            tf.ones([2])

    def test_bad_names(self):
        for name in ("/gpu0", "cuda:0"):
            with self.subTest(name=name):
                self.assertRaises(Exception, self.enter, name)  # noqa: B017


if __name__ == "__main__":
    unittest.main(argv=["test"], exit=False)
