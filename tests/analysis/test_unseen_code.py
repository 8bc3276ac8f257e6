"""Code that runs elsewhere or later. Each program chooses between a valid and a malformed device name."""

import pytest

from tests.support import check, errors

HEAD = """
import abc, importlib, os, queue, runpy, six, sys, threading
from concurrent import futures
from unittest import mock
import dotenv, outside
import tensorflow as tf
GOOD, BAD = "/cpu:0", "/cpu0"
def use(name):
    with tf.Graph().as_default(), tf.device(name):
        tf.constant(1.0)
"""
PLUGINS = {
    "plugins/__init__.py": "NAMES = {'cpu': '/cpu0'}",
    "registry.py": "BUILDERS = {}\nSETTINGS = {'at': '/cpu0'}",
}
WAITING = """
state, gate = {{"at": {first}}}, {gate}
def work():
    gate.{wait}
    use(state["at"])
thread = threading.Thread(target=work)
thread.start()
state["at"] = {then}
gate.{release}
thread.join()
"""
GATES = [
    {"gate": "threading.Event()", "wait": "wait()", "release": "set()"},
    {"gate": "threading.Barrier(2)", "wait": "wait()", "release": "wait()"},
    {"gate": "threading.Semaphore(0)", "wait": "acquire()", "release": "release()"},
    {"gate": "queue.Queue()", "wait": "get()", "release": "put(1)"},
    {"gate": "threading.Event()", "wait": "wait(5)", "release": "is_set()"},
]
POOL = "with futures.ThreadPoolExecutor() as pool:\n    "
SHAPES = "class Round: pass\nShape.register(Round)\n"


def found(program, version="2.22"):
    return errors({"main.py": HEAD + program, **PLUGINS}, "cpu=1", version)


@pytest.mark.parametrize(
    "program",
    [
        *(WAITING.format(first="BAD", then="GOOD", **gate) for gate in GATES),
        POOL + "pool.submit(use, BAD)",
        POOL + "pool.map(use, [BAD])",
        POOL + "print(pool.submit(use, BAD).exception())",
        POOL + "job = pool.submit(use, BAD)\ntry: job.result()\nexcept ValueError: use(GOOD)",
        "with mock.patch.dict(os.environ): os.environ['AT'] = BAD\nuse(os.getenv('AT', GOOD))",
        "table = {'at': GOOD}\nwith mock.patch.dict(table, other=1): table['at'] = BAD\nuse(table['at'])",
        "os.environ['AT'] = BAD\ndotenv.load_dotenv(override=True)\nuse(os.environ['AT'])",
        "table = {'at': BAD}\nrunpy.run_path('site.cfg', {'table': table})\nuse(table['at'])",
        "import plugins\nimportlib.import_module('plugins.' + outside.NAME)\nuse(plugins.NAMES['cpu'])",
        "import registry\nimportlib.import_module(outside.NAME)\nuse(registry.BUILDERS.get('a', BAD))",
        f"class Shape(abc.ABC): pass\n{SHAPES}use(GOOD if isinstance(Round(), Shape) else BAD)",
        f"@six.add_metaclass(abc.ABCMeta)\nclass Shape: pass\n{SHAPES}"
        "use(GOOD if issubclass(Round, Shape) else BAD)",
    ],
)
def test_it_works(program):
    assert found(program) == []


@pytest.mark.parametrize(
    "program",
    [
        *(WAITING.format(first="GOOD", then="BAD", **gate) for gate in GATES),
        "jobs = queue.Queue()\nthreading.Thread(target=lambda: (jobs.get(), use(BAD))).start()\nsys.exit()",
        POOL + "pool.submit(use, BAD).result()",
        POOL + "list(pool.map(use, [BAD]))",
        "class Net(abc.ABC):\n    def go(self): use(BAD)\nNet(**outside.OPTIONS).go()",
        POOL + "for job in futures.wait([pool.submit(use, BAD)]).done: job.result()",
        POOL + "outside.gather([pool.submit(use, BAD)])",
        "with mock.patch.dict(os.environ, AT=BAD): use(os.getenv('AT', GOOD))",
        "os.environ['AT'] = BAD\ndotenv.load_dotenv()\nuse(os.environ['AT'])",
        "table = {'at': BAD}\nrunpy.run_path('site.cfg')\nuse(table['at'])",
        "import registry\nimportlib.import_module('plugins.' + outside.NAME)\nuse(registry.SETTINGS['at'])",
        f"class Shape(abc.ABC): pass\n{SHAPES}use(GOOD if isinstance(1, Shape) else BAD)",
        "class Net(abc.ABC, tf.keras.layers.Dense, tf.Module):\n    def go(self): use(BAD)\nNet(1).go()",
    ],
)
def test_it_fails(program):
    assert found(program) == ["malformed-device"]


def test_a_paused_thread_keeps_its_scopes_to_itself():
    program = """
gate, graph = threading.Event(), tf.Graph()
def work():
    with graph.as_default(), tf.device("/gpu:0"):
        gate.wait()
        {}
threading.Thread(target=work).start()
tf.Session().run(tf.random.normal([2]))
gate.set()
"""
    assert found(program.format("pass"), "1.15") == []
    assert found(program.format("tf.Session().run(tf.random.normal([2]))"), "1.15") == ["missing-device"]


@pytest.mark.parametrize(
    ("condition", "version", "said"),
    [
        ("sys.version_info >= (3, 8)", "1.15", []),
        ("sys.version_info >= (3, 8)", "2.22", ["error"]),
        ("(3, 8) > sys.version_info[:2]", "1.15", ["error"]),
        ("sys.version_info[:2] == (3, 11)", "2.22", ["warning"]),
        ("sys.version_info.minor > 11", "2.22", ["warning"]),
        ("sys.version_info[0] == 2", "1.15", []),
    ],
)
def test_python_is_one_that_this_tensorflow_runs_on(condition, version, said):
    findings = check(f"{HEAD}if {condition}: use(BAD)", "cpu=1", version).findings
    assert [finding.severity for finding in findings] == said
