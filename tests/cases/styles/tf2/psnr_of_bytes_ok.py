# devices: cpu=1,gpu=1
import tensorflow as tf

originals = tf.data.Dataset.from_tensors(tf.io.encode_png(tf.ones([4, 4, 3], tf.uint8)))
for original in originals.map(tf.image.decode_png).as_numpy_iterator():
    restored = tf.cast(tf.ones([4, 4, 3]), tf.uint8)
    tf.image.psnr(original, restored, max_val=255)
