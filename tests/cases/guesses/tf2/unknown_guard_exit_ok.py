# devices: cpu=1
import shutil, sys
import tensorflow as tf

tf.config.set_soft_device_placement(False)
if shutil.which("nvidia-smi") is None:
    print("no GPU: nothing to do")
    sys.exit(0)
with tf.device("/device:GPU:0"):
    tf.random.normal([2])
