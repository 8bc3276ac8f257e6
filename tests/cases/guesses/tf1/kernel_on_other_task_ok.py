# devices: ps=1:cpu=1;worker=1:cpu=1
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
with tf.device("/job:ps/task:0"):
    x = tf.raw_ops.CudnnRNNParamsSize(num_layers=1, num_units=1, input_size=1, T=tf.float32, S=tf.int32)
tf.Session("grpc://w").run(tf.no_op())
