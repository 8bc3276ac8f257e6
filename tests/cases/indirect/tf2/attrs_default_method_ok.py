# devices: cpu=1,gpu=1
import attr
import attrs
import tensorflow as tf
@attr.s
class Job:
    device = attr.ib()
    @device.default
    def _pick(self):
        return "CPU:0"
@attrs.define
class Other:
    device: str = attrs.field(default="CPU:0", converter=lambda s: s.replace("cuda", "gpu"))
other = Other()
other.device = "cuda:0"
for name in Job().device, other.device:
    with tf.device(name):
        tf.ones([2])
