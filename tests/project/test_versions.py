import os

import pytest

from placelint.api import Workspace
from placelint.project.index.keras_versions import (
    ONLY_IN_KERAS_2,
    ONLY_IN_KERAS_3,
    UNTIL_KERAS_2_4,
    UNTIL_KERAS_2_10,
)
from placelint.project.schedule.planning import Planner
from placelint.releases import NEWEST, UNDECIDED
from placelint.tensorflow import catalog
from placelint.tensorflow.judges import judges_of

PLAIN = "import tensorflow as tf\n"


def stated(folder, files):
    folder.write({"main.py": PLAIN, **files})
    project = Workspace()._open(["main.py"], None)[0]
    return Planner(project).single_task(os.path.abspath("main.py")).version


def version(folder, files):
    return judges_of(stated(folder, files)).first


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("requirements.txt", "numpy\ntensorflow-gpu==1.15.*\n"),
        ("requirements.txt", "TensorFlow >= 1.12, < 2\n".encode("utf-16")),
        ("requirements/gpu.txt", "tensorflow_gpu~=1.14"),
        ("dev-requirements.in", "tensorflow<2.0.0 ; python_version < '3.8'"),
        ("setup.py", "setup(install_requires=['six', 'tensorflow<=1.15.5'])"),
        ("pyproject.toml", '[project]\ndependencies = ["tensorflow (==1.15.0)"]'),
        ("pyproject.toml", '[tool.poetry.dependencies]\ntensorflow = { version = "^1.13" }'),
        ("requirements.txt", "tensorflow>=1.12,!=2.*"),
        ("requirements.txt", "tensorflow==1.15.0rc1"),
        ("requirements.txt", "tensorflow==0.12.1"),
        ("environment.yml", "dependencies:\n  - tensorflow=1.13.1=0"),
        ("Pipfile", '[packages]\n"tensorflow-gpu" = "==1.15"'),
        ("environment.yml", "dependencies:\n  - tensorflow-gpu=1.15.0=h0d30ee6_0"),
        ("environment.yml", "dependencies:\n  - conda-forge::tensorflow 1.14"),
    ],
)
def test_requirements_that_ask_for_1(folder, name, text):
    assert version(folder, {name: text}) == "1.15"


@pytest.mark.parametrize(
    "text",
    [
        "tensorflow",
        "tensorflow>=1.12",
        "tensorflow<2.5",
        "# tensorflow==1.15",
        "tensorflow-probability==0.8\nmesh-tensorflow==0.1",
        "tensorflow==1.15; python_version<'3.8'\ntensorflow==2.9",
    ],
)
def test_requirements_that_do_not(folder, text):
    assert version(folder, {"requirements.txt": text}) != "1.15"


@pytest.mark.parametrize(
    "code",
    [
        PLAIN + "tf.Session()",
        "import os, tensorflow\ntensorflow.placeholder('float32')",
        "from tensorflow.contrib import slim",
        PLAIN + "def main():\n    if verbose:\n        tf.train.AdamOptimizer()",
        PLAIN + "try:\n    tf.Session()\nexcept KeyboardInterrupt:\n    pass",
        PLAIN + "print(tf.__version__)\nif tf.__version__:\n    pass\ntf.Session()",
        "import old",
        PLAIN + "try:\n    import yaml\nexcept ImportError:\n    pass\nelse:\n    tf.Session()",
        PLAIN + "def f():\n    if IS_TF2:\n        return 1\ndef g():\n    tf.Session()",
        PLAIN + "x = f'{y}' 'a' if version else b''\nwith tf.Session() as s:\n    '''a\nb'''",
        "from wrapper import tf\ntf.Session()",
    ],
)
def test_code_for_1(folder, code):
    assert (
        version(folder, {"main.py": code, "old.py": PLAIN + "tf.contrib.slim", "wrapper.py": PLAIN}) == "1.15"
    )


@pytest.mark.parametrize(
    "code",
    [
        "import tensorflow.compat.v1 as tf\ntf.Session()",
        PLAIN + "tf.compat.v1.Session()\ntf.keras.layers.Dense(1)\nself.tf.Session()",
        PLAIN + "tf = tf.compat.v1\ntf.Session()",
        PLAIN + '"""tf.Session()"""  # tf.contrib',
        PLAIN + "if hasattr(tf, 'Session'):\n    tf.Session()",
        PLAIN + "make = tf.Session if hasattr(tf, 'Session') else None",
        PLAIN
        + "if tf.__version__ >= '2':\n    pass\nelif x:\n    pass\nelse:\n    with x:\n        tf.Session()",
        PLAIN + "def f():\n    if IS_TF2:\n        return 1\n    return tf.Session()",
        PLAIN + "try:\n    from tensorflow.contrib import slim\nexcept ImportError:\n    slim = tf.layers",
        PLAIN + "if (\n    ready\n    and tf.__version__ < '2'\n):\n    tf.Session()",
        PLAIN + "make = (\n    tf.Session\n    if hasattr(tf, 'Session')\n    else None\n)",
        PLAIN + "if IS_TF1:\n    x = f(\n1)\n    tf.Session()",
        PLAIN + "try:\n    tf.Session()\nexcept KeyError:\n    pass\nexcept AttributeError:\n    pass",
        PLAIN + "with contextlib.suppress(AttributeError):\n    tf.Session()",
        PLAIN + "if IS_TF1:\n    @tf.contrib.eager.defun\n    def f():\n        pass",
        PLAIN + "tf.Session = tf.compat.v1.Session",
        "from wrapper import tf\ntf.Session()",
        PLAIN + "import old\ntf.optimizers.Adam()",
        PLAIN + "import old\ntf.losses.MeanSquaredError()",
        PLAIN + "import old\ntf.function(f, jit_compile=True)",
    ],
)
def test_code_that_runs_on_2(folder, code):
    others = {"old.py": PLAIN + "tf.contrib.slim", "wrapper.py": "import tensorflow.compat.v1 as tf"}
    assert version(folder, {"main.py": code, **others}) == "2.22"


LOCK = '[[package]]\nname = "tensorflow"\nversion = "2.13.1"\n'
WHEEL = "https://example.org/cpu/tensorflow_cpu-2.9.1-cp39-cp39-manylinux2010_x86_64.whl"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("uv.lock", LOCK, "2.13.1"),
        ("poetry.lock", LOCK.replace("tensorflow", "tensorflow-macos"), "2.13.1"),
        ("Pipfile.lock", '{"default": {"tensorflow": {"version": "==2.8.0"}}}', "2.8.0"),
        ("requirements.txt", "tensorflow>=2.4,<2.16  # not 1.15", "2.15"),
        ("requirements.txt", "\ufefftensorflow[and-cuda]~=2.15.0\r\n", "2.15"),
        ("requirements.txt", "tensorflow==2.12.0 \\\n  --hash=sha256:00", "2.12.0"),
        ("requirements.txt", "tensorflow>=2.4", NEWEST),
        ("requirements.txt", "tensorflow", UNDECIDED),
        ("requirements.txt", "tensorflow\nkeras<3", "2.15"),
        ("requirements.txt", "tf-nightly==2.17.0.dev20240301", "2.17.0"),
        ("requirements.txt", WHEEL, "2.9.1"),
        ("requirements.txt", f"tensorflow @ {WHEEL}", "2.9.1"),
        ("requirements.txt", "tensorflow-macos==2.13; sys_platform=='darwin'\ntensorflow==2.11", "2.11"),
        ("requirements/base.txt", "intel-tensorflow==2.10.*", "2.10"),
        ("conda-gpu.yml", "dependencies:\n- pip:\n  - tensorflow-gpu==2.1.0rc1", "2.1.0"),
        ("setup.cfg", "[options]\ninstall_requires =\n  tensorflow<2.11", "2.10"),
        ("setup.py", "V = '2.6'\nNEEDS = [f'tensorflow=={V}']\nsetup(install_requires=NEEDS)", "2.6"),
        ("setup.py", "setup(description='Port of a TensorFlow 1.15 model')", UNDECIDED),
        ("pyproject.toml", '[project]\ndescription = "Port of a TensorFlow 1.15 model"', UNDECIDED),
        ("pyproject.toml", '[project.optional-dependencies]\ngpu = ["tensorflow==2.14.*"]', "2.14"),
        ("pyproject.toml", '[tool.poetry.dependencies]\ntensorflow = "~2.12"', "2.12"),
        ("setup.py", "setup(extras_require={'tf': ['tensorflow'], 'dev': ['tensorflow==2.2']})", UNDECIDED),
        ("setup.py", "def needs(self): return ['tensorflow<2.9']\nf(install_requires=self.needs())", "2.8"),
        ("placelint.toml", "tensorflow = 2.10", "2.10"),
    ],
)
def test_what_a_file_says(folder, name, text, expected):
    assert stated(folder, {name: text}) == expected


@pytest.mark.parametrize(
    ("outer", "inner", "code", "expected"),
    [
        ("==1.15.4", "tensorflow", "", UNDECIDED),
        ("==1.15.4", "tensorflow", "tf.Session()", "1.15"),
        ("==1.15.4", "tensorflow==1.14.0", "", "1.14.0"),
        ("==1.15.4", "tensorflow-datasets", "", "1.15.4"),
        ("==2.10.1", "tensorflow", "", "2.10.1"),
    ],
)
def test_a_folder_with_its_own_tensorflow_escapes_a_pin_to_1(folder, outer, inner, code, expected):
    files = {"requirements.txt": f"tensorflow{outer}", "port/requirements.txt": inner}
    folder.write({**files, "placelint.toml": "", "port/run.py": PLAIN + code})
    project = Workspace()._open(["port/run.py"], None)[0]
    assert Planner(project).single_task(os.path.abspath("port/run.py")).version == expected


def test_the_order_of_the_sources(folder):
    record = ".venv/lib/python3.11/site-packages/tensorflow_cpu-2.16.2.dist-info/METADATA"
    installed = {".venv/pyvenv.cfg": "", record: "Name: tensorflow-cpu\nVersion: 2.16.2\n"}
    assert stated(folder, {"main.py": PLAIN + "tf.keras.optimizers.legacy.Adam()"}) == "2.15"
    assert stated(folder, {"requirements.txt": "-r pins/all.txt", "pins/all.txt": "tensorflow==2.9"}) == "2.9"
    assert stated(folder, {"uv.lock": LOCK}) == "2.13.1"
    assert stated(folder, installed) == "2.16.2"
    assert (
        stated(folder, {"main.py": PLAIN + "tf.Session()", "placelint.toml": "tensorflow = 2.22"}) == "2.22"
    )


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("model.fit_generator(tf.keras.x)", "2.15"),
        ("from tensorflow.keras.layers import Dense, LocallyConnected1D", "2.15"),
        ("tf.keras.optimizers.Adam(lr=0.1)", "2.15"),
        ("import os, tf_keras\ntf_keras.optimizers.legacy.Adam()", UNDECIDED),
        ("from keras import layers, ops", NEWEST),
        ("from keras.layers.core import Dense", "2.10"),
        ("from keras.utils import plot_model, np_utils", "2.10"),
        ("from keras.layers.core import Dense\nfrom keras.layers.recurrent import LSTM", "2.4"),
        ("from keras.utils import multi_gpu_model", "1.15"),
        ("from keras.utils import multi_gpu_model\ntf.random.set_seed(0)", "2.4"),
        ("from tensorflow.python.keras.layers.core import Dense", UNDECIDED),
        ("try:\n    from keras.layers.merge import add\nexcept ImportError:\n    pass", UNDECIDED),
        ("try:\n    tf.keras.optimizers.legacy\nexcept AttributeError:\n    pass", UNDECIDED),
        ("import tf_keras as keras\nkeras.optimizers.legacy.Adam()", UNDECIDED),
    ],
)
def test_the_keras_that_code_is_written_for(folder, code, expected):
    assert stated(folder, {"main.py": PLAIN + code}) == expected


@pytest.mark.parametrize("path", [*UNTIL_KERAS_2_4, *UNTIL_KERAS_2_10])
def test_a_sign_of_an_early_keras_is_absent_from_the_later_ones(path):
    having = [each for each in ("2.10", "2.15", "2.22") if catalog.load(each).resolve(f"keras.{path}")]
    assert having == (["2.10"] if path in UNTIL_KERAS_2_10 else [])


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        (["tf.Session()", "tf.placeholder(tf.int32)", "tf.app.run()", ""], "1.15"),
        (["tf.Session()", "", ""], UNDECIDED),
        (["tf.Session()", "tf.placeholder(tf.int32)", "tf.random.set_seed(0)"], UNDECIDED),
    ],
)
def test_a_program_that_imports_by_name_goes_by_the_rest_of_the_project(folder, others, expected):
    files = {f"part{number}.py": PLAIN + code for number, code in enumerate(others)}
    launcher = "import importlib, sys\nimportlib.import_module(sys.argv[1])"
    assert stated(folder, {"main.py": launcher, **files}) == expected
    assert stated(folder, {"main.py": PLAIN, **files}) == UNDECIDED


def test_a_pin_outweighs_the_signs_of_an_early_keras(folder):
    files = {"main.py": "from keras.layers.core import Dense", "requirements.txt": "tensorflow>=2.12"}
    assert stated(folder, files) == "2.15"


@pytest.mark.parametrize("path", [*ONLY_IN_KERAS_2, *ONLY_IN_KERAS_3])
def test_a_sign_of_one_keras_is_absent_from_the_other(path):
    having = [each for each in ("2.15", "2.22") if catalog.load(each).resolve(f"tensorflow.keras.{path}")]
    assert having == ["2.15" if path in ONLY_IN_KERAS_2 else "2.22"]
