"""When the runtime starts, and what `tf.config` refuses. The tables hold real TensorFlow's answers."""

import pytest

from tests.support import check, errors

TWO = "cpu=1,gpu=2"
HEAD = """import tensorflow as tf
config, growth = tf.config, tf.config.experimental.set_memory_growth
gpus, cpus = config.list_physical_devices("GPU"), config.list_physical_devices("CPU")
split, Part = config.set_logical_device_configuration, config.LogicalDeviceConfiguration
"""
START = "tf.constant(1.0)\n"
THREADS = "config.threading.set_inter_op_parallelism_threads(3)\n"
GROW = "for gpu in gpus: growth(gpu, True)\n"
STARTERS = [
    "tf.constant(1.0)",
    "tf.Variable(1.0)",
    "tf.data.Dataset.range(3)",
    'tf.summary.create_file_writer("logs")',
    "tf.config.list_logical_devices()",
    'with tf.device("/cpu:0"): pass',
    'tf.device("/cpu:0")',
    "tf.keras.optimizers.Adam()",
    "tf.keras.optimizers.SGD()",
    "tf.keras.metrics.Mean()",
    "tf.keras.layers.Dropout(0.5)",
    "tf.keras.layers.LSTM(2)",
    "tf.keras.layers.Dense(2)(tf.keras.Input((2,)))",
    "tf.function(lambda x: x + 1).get_concrete_function(tf.TensorSpec([]))",
    "tf.function(lambda: None)()",
    "tf.convert_to_tensor([1])",
    "tf.zeros([1])",
    "tf.distribute.MirroredStrategy()",
    "tf.distribute.OneDeviceStrategy('/gpu:0')",
    "tf.distribute.MultiWorkerMirroredStrategy()",
    "tf.distribute.experimental.CentralStorageStrategy()",
    "tf.TensorArray(tf.float32, 2)",
]
BYSTANDERS = [
    "tf.distribute.get_strategy()",
    "tf.keras.optimizers.schedules.ExponentialDecay(0.1, 10, 0.9)",
    "tf.keras.layers.Dense(2)",
    "tf.keras.layers.BatchNormalization()",
    "tf.keras.Input((2,))",
    "tf.keras.Sequential()",
    "tf.keras.Model()",
    "tf.keras.Sequential([tf.keras.layers.Dense(2)])",
    "tf.keras.layers.ReLU()(tf.keras.Input((2,)))",
    "tf.keras.losses.MeanSquaredError()",
    "tf.keras.initializers.GlorotUniform()",
    "tf.keras.regularizers.L2(0.1)",
    "tf.keras.callbacks.EarlyStopping()",
    "tf.keras.backend.clear_session()",
    'tf.keras.mixed_precision.set_global_policy("mixed_float16")',
    "tf.keras.utils.set_random_seed(1)",
    "tf.random.set_seed(1)",
    "tf.test.gpu_device_name()",
    "tf.test.is_gpu_available()",
    "tf.config.get_visible_devices()",
    "tf.config.set_soft_device_placement(True)",
    "tf.function(lambda x: x)",
    "with tf.Graph().as_default(): tf.compat.v1.Session().run(tf.constant(1.0))",
    'with tf.Graph().as_default(), tf.device("/cpu:0"): tf.Variable(1.0)',
    "with tf.GradientTape(): pass",
    'with tf.name_scope("a"): pass',
    "tf.train.Checkpoint()",
    "tf.compat.v1.train.AdamOptimizer()",
    "tf.Module()",
    "tf.TensorShape([1]); tf.TensorSpec([1])",
    "with tf.init_scope(): pass",
]
REFUSED = [
    START + GROW,
    GROW + START + "growth(gpus[0], False)",
    START + "growth(gpus[0], False)",
    "growth(gpus[0], True)\n" + START,
    "growth(gpus[1], False)\n" + START,
    "growth(gpus, True)",
    "growth(cpus[0], True)",
    "growth(config.list_logical_devices('GPU')[0], True)",
    "split(gpus[0], [Part(64)])\ngrowth(gpus[0], True)",
    START + "config.set_visible_devices([], 'GPU')",
    START + "config.set_visible_devices(gpus[::-1], 'GPU')",
    START + "config.set_visible_devices(cpus, 'CPU')",
    "config.set_visible_devices(cpus, 'GPU')",
    "config.set_visible_devices(['/gpu:0'], 'GPU')",
    "config.set_visible_devices(tuple(gpus), 'GPU')",
    "config.set_visible_devices([gpus[0], None], 'GPU')",
    "config.set_visible_devices(None, 'GPU')",
    "growth(None, True)",
    START + "split(cpus[0], [Part(), Part()])",
    "split(gpus[0], [Part(64)])\n" + START + "split(gpus[0], [Part(32)])",
    START + "config.threading.set_intra_op_parallelism_threads(0)",
]
ACCEPTED = [
    GROW + START + GROW,
    THREADS + START + THREADS,
    "growth(gpus[0], True)",
    "growth(gpus[0], True)\nconfig.set_visible_devices(gpus[0], 'GPU')\n" + START,
    "growth(gpus[0], True)\nsplit(gpus[1], [Part(64)])\n" + START,
    "growth(gpus[0], True)\nsplit(cpus[0], [Part(), Part()])\n" + START,
    "growth(gpus[0], True)\ngrowth(gpus[1], 1)\n" + START,
    START + "config.set_visible_devices(gpus, 'GPU')",
    START + "config.set_visible_devices(cpus + gpus)",
    "config.set_visible_devices([], 'GPU')\n" + START + "config.set_visible_devices([], 'GPU')",
    "split(gpus[0], [Part(64)])\n" + START + "split(gpus[0], [Part(memory_limit=64)])",
    "tf.compat.v1.disable_eager_execution()\n" + START + GROW,
]


def said(files, devices=TWO):
    files = HEAD + files if isinstance(files, str) else files
    return [(each.rule, each.severity) for each in check(files, devices).findings]


@pytest.mark.parametrize("line", STARTERS)
def test_starts_the_runtime(line):
    assert errors(f"{HEAD}{line}\n{THREADS}", TWO) == ["device-setup"]


@pytest.mark.parametrize("line", BYSTANDERS)
def test_does_not_start_the_runtime(line):
    assert errors(f"{HEAD}{line}\n{THREADS}", TWO) == []


@pytest.mark.parametrize("text", [*REFUSED, "split(gpus[0], [Part()])", "split(cpus[0], [Part(64)])"])
def test_refused(text):
    assert said(text) == [("device-setup", "error")]


@pytest.mark.parametrize("text", ACCEPTED)
def test_accepted(text):
    assert said(text) == []


@pytest.mark.parametrize("is_surveyed", [False, True])
def test_the_start_is_labelled_across_imports(is_surveyed):
    files = {
        "main.py": f"import anchors\n{HEAD}{GROW}",
        "anchors.py": f"import tensorflow as tf\nA = {START}",
    }
    (finding,) = check(files, None if is_surveyed else TWO, is_surveyed=is_surveyed).findings
    assert [(span.path, span.line) for span in finding.related][:1] == [("/anchors.py", 2)]


@pytest.mark.parametrize("rest", ["", START])
def test_a_caught_setting_is_a_warning(rest):
    text = (
        f"{START}try:\n    config.set_visible_devices([], 'GPU')\nexcept RuntimeError as e:\n    print(e)\n"
    )
    assert said(text + rest) == [("device-setup", "warning")]


def test_a_caught_setting_does_not_apply():
    text = f"{START}try:\n    config.set_visible_devices([], 'GPU')\nexcept RuntimeError:\n    pass\n"
    assert errors(f"{HEAD}{text}config.list_logical_devices('GPU')[1]\n{START}", TWO) == []


def test_no_error_rests_on_unseen_code():
    assert said("import zoo\nzoo.load()\n" + GROW) == []
    assert said("import zoo\nzoo.set_up()\n" + START + GROW) == [("device-setup", "warning")]
    assert said("import zoo\n" + START + "zoo.set_up()\n" + GROW) == [("device-setup", "error")]
    assert said(f"def f():\n    with tf.device('/cpu:0'):\n        {START}    {THREADS}") == []


def test_reading_a_version_sets_nothing_up():
    version = "from importlib.metadata import version\nversion('zoo')\n"
    assert said(version + START + GROW) == [("device-setup", "error")]


def test_an_unknown_value_may_be_the_current_one():
    call = "config.threading.set_inter_op_parallelism_threads(int(input()))\n"
    assert said(call + START + call) == []


def test_undeclared_hardware():
    assert said(START + THREADS, None) == [("device-setup", "error")]
    assert said(START + GROW, None) == [("device-setup", "warning")]


@pytest.mark.parametrize(
    ("text", "is_missing"),
    [
        ("gpus[2]", True),
        ("gpus[-3]", True),
        ("gpus[1], gpus[-2], gpus[5:], gpus + cpus", False),
        ("gpus.append(1); gpus[2]", False),
        ("try: gpus[2]\nexcept: pass\n" + START, False),
        ("config.set_visible_devices(gpus[1], 'GPU'); config.list_logical_devices('GPU')[1]", True),
        ("config.set_visible_devices(gpus[1], 'GPU'); config.get_visible_devices('GPU')[1]", True),
        ("split(gpus[0], [Part(64)] * 2); config.list_logical_devices('GPU')[2]", False),
    ],
)
def test_index(text, is_missing):
    assert said(text) == [("missing-device", "error")] * is_missing


def test_an_index_feeds_what_is_needed():
    report = check(HEAD + "config.set_visible_devices(gpus[3], 'GPU')\n" + START)
    assert (report.findings, report.needs) == ((), "cpu=1,gpu=4")


@pytest.mark.parametrize(
    "text", ["config.list_physical_devices('GPU')[1]", "config.set_visible_devices(gpus, 'GPU')"]
)
def test_cards_are_not_hidden_once_they_have_been_listed(text):
    assert said(f"import os\n{START}os.environ['CUDA_VISIBLE_DEVICES'] = '0'\n{text}") == []


@pytest.mark.parametrize(
    ("made", "starts"), [("Sequential()", True), ("Model()", True), ("layers.Dropout(0.5)", False)]
)
def test_keras_2(made, starts):
    assert said(f"import tf_keras\ntf_keras.{made}\n{THREADS}") == [("device-setup", "error")] * starts
