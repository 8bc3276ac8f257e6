import os

import pytest

from placelint.api import Workspace
from placelint.project.schedule.planning import Planner

PLAIN = "import tensorflow as tf\n"


def version(folder, files):
    folder.write({"main.py": PLAIN, **files})
    project = Workspace()._open(["main.py"], None)[0]
    return Planner(project).single_task(os.path.abspath("main.py")).version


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
    assert version(folder, {"requirements.txt": text}) == "2.22"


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
        PLAIN + "import old\ntf.function(f, jit_compile=True)",
    ],
)
def test_code_that_runs_on_2(folder, code):
    others = {"old.py": PLAIN + "tf.contrib.slim", "wrapper.py": "import tensorflow.compat.v1 as tf"}
    assert version(folder, {"main.py": code, **others}) == "2.22"


def test_the_configuration_wins(folder):
    assert (
        version(folder, {"main.py": PLAIN + "tf.Session()", "placelint.toml": "tensorflow = 2.22"}) == "2.22"
    )
