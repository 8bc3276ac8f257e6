from dataclasses import dataclass
import tensorflow as tf
@dataclass
class Runtime:
    index: int
    def start(self):
        tf.config.set_visible_devices(tf.config.list_physical_devices("GPU")[self.index], "GPU")
