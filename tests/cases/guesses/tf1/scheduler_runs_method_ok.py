# devices: cpu=1
import sched

import tensorflow as tf


class Settings:
    device = "/gpu:0"

    def use_cpu(self):
        self.device = "/cpu:0"


settings = Settings()
scheduler = sched.scheduler()
scheduler.enter(0, 0, settings.use_cpu)
scheduler.run()
with tf.device(settings.device):
    weights = tf.Variable(1.0)
tf.Session().run(weights.initializer)
