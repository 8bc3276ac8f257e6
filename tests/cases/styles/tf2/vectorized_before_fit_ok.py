# devices: cpu=1,gpu=1
import keras
import tensorflow as tf

lines = tf.data.Dataset.from_tensor_slices((["good film", "bad film"], ["pos", "neg"])).batch(2)
words = keras.layers.TextVectorization(vocabulary=["good", "bad", "film"], output_sequence_length=2)
classes = keras.layers.StringLookup(vocabulary=["pos", "neg"], num_oov_indices=0)
buckets = keras.Sequential([keras.Input((), dtype="string"), keras.layers.Hashing(4)])
table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["pos", "neg"], [0, 1]), 0)
model = keras.Sequential([keras.layers.Embedding(8, 2), keras.layers.Flatten(), keras.layers.Dense(1)])
model.compile("sgd", "mse")
model.evaluate(lines.map(lambda x, y: (words(x), classes(y))), verbose=0)
model.evaluate(lines.map(lambda x, y: (words(x), buckets(y))), verbose=0)
model.evaluate(lines.map(lambda x, y: (words(x), table[y])), verbose=0)
model.evaluate(lines.map(lambda x, y: (words(x), tf.where(y == "pos", 1, 0))), verbose=0)
model.evaluate(lines.map(lambda x, y: (words(x), keras.ops.cast(y != "pos", "int32"))), verbose=0)
