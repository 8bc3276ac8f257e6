# devices: cpu=1
import unittest

import tensorflow as tf


def two_cpus():
    cpu = tf.config.list_physical_devices("CPU")[0]
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)


class MirroredTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.batch = tf.ones([4])

    def setUp(self):
        two_cpus()

    def test_replicas(self):
        self.assertEqual(tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"]).num_replicas_in_sync, 2)


if __name__ == "__main__":
    MirroredTest.setUpClass()
    MirroredTest("test_replicas").debug()
