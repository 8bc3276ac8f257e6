# devices: cpu=1,gpu=1
import enum
import tensorflow as tf
class Device(str, enum.Enum):
    def __new__(cls, kind):
        member = str.__new__(cls, kind)
        member._value_ = kind.replace("cuda", "gpu") + ":0"
        return member
    CARD = "cuda"
with tf.device(Device.CARD.value):
    tf.ones([2])
