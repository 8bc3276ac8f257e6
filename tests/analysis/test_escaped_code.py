"""Code that may run out of sight carries no error, and code that changes nothing hides none."""

import pytest

from support import check

PROGRAM = """
import functools, logging, os, sched, signal, threading
import tensorflow as tf

class Settings:
    device = "/gpu:0"
    def fall_back(self): self.device = "/cpu:0"
    def show(self): print(self.device)

settings, table = Settings(), {{"device": "/gpu:0"}}

def run(device):
    with tf.device(device):
        made = tf.Variable(1.0)
    tf.Session().run(made.initializer)

def tower(index):
    run("/gpu:%d" % index)

def all_towers(step):
    for index in range(2):
        run("/gpu:%d" % index)

{}
"""
HANDLER = """
class Handler(logging.Handler):
    device = "/gpu:0"
    def emit(self, record): self.device = "/cpu:0"
handler = Handler()
logging.getLogger().addHandler(handler)
"""
FINALIZER = """
class Lease:
    def __del__(self): {}
lease = Lease()
del lease
run(Settings.device)
"""
DOUBTFUL = {
    "method": "sched.scheduler().enter(0, 0, settings.fall_back)\nrun(settings.device)",
    "partial": "threading.Timer(0, functools.partial(Settings.fall_back, settings))\nrun(settings.device)",
    "lambda": "signal.signal(2, lambda *_: table.update(device='/cpu:0'))\nrun(table['device'])",
    "built-in method": "threading.Timer(0, table.__setitem__, ['device', '/cpu:0'])\nrun(table['device'])",
    "overridden method": HANDLER + "run(handler.device)",
    "finalizer": FINALIZER.format("Settings.device = '/cpu:0'"),
    "index given to a helper": "[tower(index) for index, _ in enumerate(os.listdir('/dev'))]",
}
CERTAIN = {
    "method": "sched.scheduler().enter(0, 0, settings.show)\nrun(settings.device)",
    "handler that exits": "signal.signal(2, lambda *_: exit(1))\nrun(table['device'])",
    "overridden method": HANDLER + "run(settings.device)",
    "finalizer": FINALIZER.format("print('done')"),
    "helper with its own loop": "[all_towers(step) for step, _ in enumerate(os.listdir('/data'))]",
    "finally that does not jump": "try: run('/gpu:0')\nfinally: print('done')",
}


def severities(program):
    report = check(PROGRAM.format(program), "cpu=1", "1.15", as_library=False)
    assert not report.incomplete
    return {finding.severity for finding in report.findings}


@pytest.mark.parametrize("program", DOUBTFUL.values(), ids=DOUBTFUL)
def test_a_failure_that_it_may_prevent_is_a_warning(program):
    assert severities(program) == {"warning"}


@pytest.mark.parametrize("program", CERTAIN.values(), ids=CERTAIN)
def test_a_failure_that_it_cannot_prevent_is_an_error(program):
    assert severities(program) == {"error"}


def test_a_jump_out_of_finally_catches_the_failure():
    assert not severities("def attempt():\n try: run('/gpu:0')\n finally: return\nattempt()\nprint(1)")
