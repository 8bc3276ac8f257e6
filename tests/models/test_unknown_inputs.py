"""Models given values that come from code that is not followed."""

import importlib

import pytest

import support
from models.odd_arguments import MODES, faults_of
from placelint.tensorflow.runtime import registry

MODEL_FILES = sorted({f"placelint.{row.split()[1]}" for row in registry.INDEX.read_text().splitlines()})

ON_A_GPU = """
    import tensorflow as tf
    import other
    fc = tf.feature_column
    city = fc.embedding_column(fc.categorical_column_with_hash_bucket("city", other.size()), other.size())
    with tf.device("/gpu:0"):
        {line}
    tf.Session().run(tf.no_op())
"""


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("tf.sparse.softmax(other.graph())", ["no-kernel"]),
        ("tf.sparse.matmul(other.graph(), other.weights())", []),
        ("tf.sparse.concat(0, other.graphs())", []),
        ("tf.sparse.add(other.graph(), other.graph())", []),
        ("fc.input_layer(other.features(), [city])", ["no-kernel"]),
        ("fc.input_layer(other.features(), other.columns())", []),
        ("fc.linear_model(other.features(), [fc.numeric_column(key) for key in other.keys()])", []),
        ("tf.keras.layers.DenseFeatures([other.column()])(other.features())", []),
        ("tf.random.experimental.Generator.from_seed(1).split(other.size())[0].normal([1])", []),
    ],
)
def test_only_what_is_sure_gives_an_error(line, expected):
    assert sorted(set(support.errors(ON_A_GPU.format(line=line), "cpu=1,gpu=1", "1.15"))) == expected


@pytest.mark.parametrize("base", ["tf.Variable", "tf.Session", "tf.Graph"])
def test_a_subclass_that_skips_its_constructor_may_go_to_unseen_code(base):
    program = f"""
        import outside
        import tensorflow as tf

        class Wrapper({base}):
            def __init__(self):
                pass

        outside.keep(Wrapper())
        tf.device("/gpu0").__enter__()
    """
    assert support.errors(program, None, "1.15") == ["malformed-device"]


@pytest.mark.parametrize("module", MODEL_FILES)
def test_no_model_raises_by_accident(module):
    importlib.import_module(module)
    faults = {line: calls[0] for mode in MODES for line, calls in faults_of(module, mode).items()}
    assert faults == {}
