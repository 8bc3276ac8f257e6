# devices: cpu=1
import tensorflow as tf


def setUpModule():
    cpu = tf.config.list_physical_devices("CPU")[0]
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)


class T(tf.test.TestCase):
    def test_two(self):
        tf.config.set_soft_device_placement(False)
        with tf.device("/cpu:1"):
            tf.random.normal([2])


if __name__ == "__main__":
    tf.test.main()
