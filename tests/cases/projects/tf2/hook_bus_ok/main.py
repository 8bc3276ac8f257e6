# devices: cpu=1,gpu=1
import tensorflow.compat.v1 as tf
from engine import Engine
import monitors

tf.disable_eager_execution()
engine = Engine()
engine.on("built", monitors.histogram("hidden"))
engine.run()
