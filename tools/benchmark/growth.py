"""How the time grows with a program: each kind is timed at two sizes, one ten times the other."""

from __future__ import annotations

from collections.abc import Iterator

from tools.benchmark.bench import Bench, Row, against, timed
from tools.measuring import Measurement

_MOST_GROWTH = 12
_HEAD = "import tensorflow.compat.v1 as tf\n\ntf.disable_eager_execution()\n"
# In these two the one fault comes last, so finding it shows that the analysis got to the end.
_VARIABLES = """
for index in range({count}):
    with tf.device("/gpu:%d" % (index % 2 if index < {count} - 1 else 2)):
        tf.get_variable("weights_%d" % index, [4])
tf.Session().run(tf.global_variables_initializer())
"""
_SESSION_RUNS = """
total = tf.Variable(0.0)
session = tf.Session()
for index in range({count}):
    with tf.device("/gpu:%d" % (index % 2 if index < {count} - 1 else 2)):
        weight = tf.Variable(1.0)
    session.run([weight.initializer, total.assign_add(weight)])
"""
_FAULTY_FUNCTION = """
def build_{number}():
    with tf.device("/gpu:0"):
        weights = tf.Variable([1.0], use_resource=False)
    with tf.device("/gpu:1"):
        slot = tf.Variable([1.0], use_resource=False)
    return tf.raw_ops.ApplyMomentum(var=weights, accum=slot, lr=0.1, grad=[1.0], momentum=0.9)
"""
_DENSE_LAYERS = """\
import tensorflow as tf

strategy = tf.distribute.MirroredStrategy()
with strategy.scope():
    model = tf.keras.Sequential([tf.keras.Input((8,)), *[tf.keras.layers.Dense(8) for _ in range({count})]])
    model.compile("adam", "mse")
model.fit(tf.zeros([8, 8]), tf.zeros([8, 8]), epochs=10)
"""


def growth_rows(bench: Bench) -> Iterator[Row]:
    def checked(text: str, errors: int, *options: str) -> Measurement:
        options = "--no-cache", "--devices", "cpu=1,gpu=2", *options
        return bench.checked(bench.folder_with("program.py", text), "program.py", *options, errors=errors)

    def variables(count: int) -> Measurement:
        return checked(_HEAD + _VARIABLES.format(count=count), 1)

    def session_runs(count: int) -> Measurement:
        return checked(_HEAD + _SESSION_RUNS.format(count=count), 1)

    def faulty_functions(count: int) -> Measurement:
        functions = "".join(_FAULTY_FUNCTION.format(number=number) for number in range(count))
        return checked("import tensorflow as tf\n" + functions, count, "--tensorflow", "1.15")

    def dense_layers(count: int) -> Measurement:
        return checked(_DENSE_LAYERS.format(count=count), 0)

    for work, run, count in (
        ("A loop that makes {:,} variables", variables, 500),
        ("{:,} `session.run` calls on a growing graph", session_runs, 200),
        ("{:,} faulty functions in one file", faulty_functions, 200),
        ("{:,} dense layers on two GPUs, with no limit hit", dense_layers, 20),
    ):
        few, many = run(count), run(10 * count)
        yield timed(work.format(count), few)
        yield against(timed(work.format(10 * count), many), many.wall / few.wall, _MOST_GROWTH, f"{count:,}")
