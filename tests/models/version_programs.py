"""Programs whose verdict changes between versions of TensorFlow 2. The live tests run them on each."""

from textwrap import dedent
from typing import NamedTuple

VERSIONS = ("2.4", "2.10", "2.15", "2.19", "2.22")
DEVICES = "cpu=1,gpu=2"


class Difference(NamedTuple):
    rules: dict[str, str]  # The rule that it breaks, on each version where it fails.
    body: str

    @property
    def text(self):
        return f"# devices: {DEVICES}\nimport tensorflow as tf\n{dedent(self.body)}"


def _strictly(device, value):
    return f'tf.config.set_soft_device_placement(False)\nwith tf.device("{device}"):\n    {value}\n'


DIFFERENCES = {
    "constant on an absent GPU": Difference(
        dict.fromkeys(VERSIONS[1:], "missing-device"), _strictly("/gpu:5", "tf.constant(1.0)")
    ),
    "constant on an absent task": Difference(
        dict.fromkeys(VERSIONS, "missing-device"), _strictly("/job:ps/cpu:0", "tf.constant(1.0)")
    ),
    "ones on an absent GPU": Difference(
        dict.fromkeys(VERSIONS, "missing-device"), _strictly("/gpu:5", "tf.ones([2])")
    ),
    "devices hidden after a tape": Difference(
        {"2.4": "device-setup"}, 'tf.GradientTape()\ntf.config.set_visible_devices([], "GPU")\n'
    ),
    "unused op that XLA lacks": Difference(
        dict.fromkeys(VERSIONS[:-1], "xla-unsupported-op"),
        """
        @tf.function(experimental_compile=True)
        def step(images):
            tf.image.resize(images, (4, 4), method="bicubic")
            return images
        step(tf.ones([1, 4, 4, 1]))
        """,
    ),
    "constant op that XLA lacks": Difference(
        {"2.4": "xla-unsupported-op"},
        """
        @tf.function(experimental_compile=True)
        def step(images):
            return images + tf.image.resize(tf.ones([1, 4, 4, 1]), (4, 4), method="bicubic")
        step(tf.ones([1, 4, 4, 1]))
        """,
    ),
    "first update outside the scope": Difference(
        {**dict.fromkeys(("2.4", "2.19", "2.22"), "scope-misuse"), "2.15": "xla-resource-conflict"},
        """
        with tf.distribute.MirroredStrategy().scope():
            weight = tf.Variable([1.0])
            optimizer = tf.keras.optimizers.Adam()
        optimizer.apply_gradients([(tf.ones([1]), weight)])
        """,
    ),
    "trace reused for another variable": Difference(
        {"2.4": "resource-edge-conflict"},
        """
        with tf.device("/gpu:1"):
            far = tf.Variable([1.0])
        near = tf.Variable([1.0])
        @tf.function
        def update(weight):
            tf.raw_ops.ResourceApplyMomentum(
                var=weight.handle, accum=near.handle, lr=0.1, grad=[1.0], momentum=0.9
            )
        update(near)
        update(far)
        """,
    ),
}
