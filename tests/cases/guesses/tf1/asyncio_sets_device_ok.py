# devices: cpu=1
import asyncio

import tensorflow as tf

settings = {"device": "/gpu:0"}


async def discover():
    await asyncio.sleep(0)
    settings["device"] = "/cpu:0"


asyncio.run(discover())
with tf.device(settings["device"]):
    weights = tf.Variable(1.0)
tf.Session().run(weights.initializer)
