# devices: cpu=1
import subprocess
import tensorflow as tf

n = subprocess.getoutput("nvidia-smi -L").count("UUID")
towers = [tf.random.normal([2])]
for i in range(n):
    with tf.device("/gpu:%d" % i):
        towers.append(tf.random.normal([2]))
tf.Session().run(towers)
