"""Both sides of each rule for control flow: where an error stands, and where it would rest on a guess."""

import textwrap

import pytest

from support import check

PRELUDE = """
import glob, json, logging, os, shutil, subprocess, sys
import tensorflow as tf
import outside

def run(device="/gpu:0", value=1.0):
    with tf.Graph().as_default():
        with tf.device(device):
            made = tf.Variable(value)
        tf.Session().run(made.initializer)

def die(message):
    sys.exit(message)

def read():
    return json.load(open("/data/input.json"))

"""
SWALLOWS = """
class Quiet:
    def __enter__(self): pass
    def __exit__(self, kind, error, traceback): return {}
with Quiet():
    run()
"""
TRAINER = """
class Trainer:
    device = "/gpu:0"
    def setup_a(self): self.device = {!r}
    def setup_b(self): self.device = {!r}
    def other(self): pass
trainer = Trainer()
getattr(trainer, {})()
run(trainer.device)
"""
CAUGHT = "try:\n    run()\nexcept {}:\n    {}\n"
PROBE = """
def works():
    try:
        subprocess.check_output("smi")
        return True
    except OSError:
        return False
"""
PROBED = "try:\n    subprocess.check_call('smi')\n    run({})\nexcept Exception: logging.exception('failed')"
WHICH = "shutil.which('nvidia-smi')"

RESUME = "def resume():\n    if not read(): raise IOError('nothing saved')\n    run('/cpu:0')\n"
FRAMES = "import cv2\nvideo = cv2.VideoCapture(0)\nwhile True:\n    ok, frame = video.read()\n"
ERRORS = {
    "end of the data": FRAMES + "    if not ok: break\n    run()",
    "end of the data in an else": FRAMES + "    if ok: run()\n    else: break",
    "bad item": "for row in read():\n    if not row:\n        print('empty')\n        continue\n    run()",
    "past a guard, either way": "def load():\n    if not read(): raise IOError\n"
    "try: load()\nexcept IOError: fresh = True\nrun()",
    "second import": "from sim.api import Car\ntry: from sim import api\nexcept ImportError: exit()\nrun()",
    "loop over data": "for row in read(): run()",
    "loop over a third party's data": "for row in outside.batches(): run()",
    "count of epochs": "for epoch in range(read()['epochs']): run()",
    "after a loop over devices": "for gpu in read(): print(gpu)\nrun()",
    "while over data": "while outside.more(): run()",
    "first row of a zip": "for name, row in zip(['/gpu:0', '/cpu:0'], read()): run(name)",
    "strict zip": "for name, row in zip(['/cpu:0', '/gpu:0'], read(), strict=True): run(name)",
    "guard on data": "if not read(): sys.exit(1)\nrun()",
    "guard after the failure": f"run()\nif not {WHICH}: sys.exit(1)",
    "question that only prints": f"if {WHICH}: print('found')\nrun()",
    "fallback that changes nothing": "try: size = read()\nexcept OSError: size = 1\nrun()",
    "handler that guards data": "try: rows = read()\nexcept OSError: sys.exit(1)\nrun()",
    "work under a handler for data": "try:\n    read()\n    run()\nexcept OSError: print('no data')",
    "handler exits through a helper": CAUGHT.format("Exception as error", "die(str(error) + '!')"),
    "handler logs and ends": CAUGHT.format("Exception", "logging.exception('failed')"),
    "handler sets a status": "status = 0\n" + CAUGHT.format("Exception", "status = 1") + "sys.exit(status)",
    "exit that passes it on": SWALLOWS.format("False"),
    "exit that swallows something else": SWALLOWS.format("kind is KeyError"),
    "launcher's decorator": "import hydra\n@hydra.main()\ndef main(config): run()\nmain()",
    "harmless manager": "with open('/data/log', 'w'): run()",
    "every method of a dispatch": TRAINER.format("/gpu:0", "/gpu:1", "'setup_' + str(read())"),
    "every entry of a table": "{'a': lambda: run(), 'b': lambda: run()}[read()]()",
    "view of a changed dictionary": "d = {1: '/cpu:0'}\nv = d.values()\nd[1] = '/gpu:0'\nfor x in v: run(x)",
    "every member of a set": "for name in {'/cpu:0', '/gpu:0'}: run(name)",
    "sorted set": "run(sorted({'/cpu:0', '/gpu:0'})[1])",
}
WARNINGS = {
    "skip in a known loop": "for i in range(2):\n    if not read()[i]: continue\n    run()",
    "skip on the machine": f"for row in read():\n    if not {WHICH}: continue\n    run()",
    "skip among devices": "for row in read():\n    if not row['has_gpu']: continue\n    run()",
    "else that chooses": FRAMES + "    if ok: run()\n    else:\n        run('/cpu:0')\n        break",
    "skip that chooses": FRAMES + "    if not ok:\n        run('/cpu:0')\n        break\n    run()",
    "loop over device files": "for node in glob.glob('/dev/nvidia0'): run()",
    "count from a tool": "for _ in range(subprocess.getoutput('nvidia-smi -L').count('UUID')): run()",
    "variable that names a device": "for i in range(read()['n']): run('/gpu:%d' % i)",
    "variable called a device": "for gpu in read(): run()",
    "count given to a helper": "def one(i): run('/gpu:%d' % i)\nfor i in range(read()['n']): one(i)",
    "numbered lines of a tool": "for i, line in enumerate(subprocess.check_output('smi').split()): run()",
    "assertion on a tool's lines": "found = [line for line in os.popen('smi')]\nassert len(found)\nrun()",
    "assertion on a probe": PROBE + "assert works()\nrun()",
    "comprehension": "[run(f'/gpu:{i}') for i in range(read()['n'])]",
    "while": "i = 0\nwhile i < read()['n']:\n    run('/gpu:{}'.format(i))\n    i += 1",
    "later row of a zip": "for name, row in zip(['/cpu:0', '/gpu:0'], read()): run(name)",
    "guard that exits": f"if {WHICH} is None: sys.exit(0)\nrun()",
    "assertion": "assert outside.is_ready()\nrun()",
    "guard through a helper": f"if not {WHICH}: die('no driver')\nrun()",
    "guard in an else": f"if {WHICH}: print('found')\nelse: die('no driver')\nrun()",
    "import as a guard": "try: import pynvml\nexcept ImportError: sys.exit(1)\nrun()",
    "import of another part": "import cupy\ntry: from cupy import cuda\nexcept ImportError: exit()\nrun()",
    "guard that a caller falls back from": RESUME + "try: resume()\nexcept IOError: run()",
    "tool as a guard": "try: subprocess.check_call(['nvidia-smi'])\nexcept OSError: die('no')\nrun()",
    "fallback": "name = '/gpu:0'\ntry: open('/driver')\nexcept OSError: name = '/cpu:0'\nrun(name)",
    "else": "try: outside.probe()\nexcept ValueError: name = '/cpu:0'\nelse: name = '/gpu:0'\nrun(name)",
    "work after a probe": "try:\n    subprocess.check_call('smi')\n    run()\nexcept OSError: run('/cpu:0')",
    "missing card after a probe whose handler ends": PROBED.format(""),
    "handler names it and ends": CAUGHT.format("tf.errors.InvalidArgumentError", "print('no card')"),
    "unknown manager": "with outside.shield(): run()",
    "unknown decorator": "@outside.shield\ndef main(): run()\nmain()",
    "one method of a dispatch": TRAINER.format("/cpu:0", "/gpu:0", "'setup_' + str(read())"),
    "one entry of a table": "{'a': lambda: run(), 'b': lambda: run('/cpu:0')}[read()]()",
    "order of a set": "run(list({'/cpu:0', '/gpu:0'})[1])",
}
CLEAN = {
    "handler falls back": CAUGHT.format("Exception", "run('/cpu:0')"),
    "work goes on": CAUGHT.format("Exception", "print('failed')") + "run('/cpu:0')",
    "each device is tried": "for x in ('/cpu:0', '/gpu:0'):\n try: run(x)\n except Exception: print(x)",
    "exit that swallows": SWALLOWS.format("True"),
    "dispatch on any name": TRAINER.format("/cpu:0", "/cpu:0", "read()"),
    "live view": "d = {1: '/gpu:0'}\nv = d.values()\nd[1] = '/cpu:0'\nfor x in v: run(x)",
    "live keys": "d = {}\nk = d.keys()\nd[1] = 2\nrun('/cpu:0' if 1 in k and len(k) == 1 else '/gpu:0')",
}


def severities(program, devices="cpu=1"):
    report = check(PRELUDE + textwrap.dedent(program), devices, "1.15", as_library=False)
    assert not report.incomplete
    return {finding.severity for finding in report.findings}


@pytest.mark.parametrize("program", ERRORS.values(), ids=ERRORS)
def test_an_error_stands(program):
    assert severities(program) == {"error"}


@pytest.mark.parametrize("program", WARNINGS.values(), ids=WARNINGS)
def test_a_failure_that_may_not_happen_is_a_warning(program):
    assert severities(program) == {"warning"}


@pytest.mark.parametrize("program", CLEAN.values(), ids=CLEAN)
def test_nothing_is_reported(program):
    assert not severities(program)


def test_a_hardware_guard_excuses_only_the_lack_of_hardware():
    assert severities(f"if not {WHICH}: sys.exit(1)\nrun(value='text')", "cpu=1,gpu=1") == {"error"}


def test_a_probe_whose_handler_ends_the_program_excuses_only_missing_hardware():
    assert severities(PROBED.format("'/gpu:0', 'text'"), "cpu=1,gpu=1") == {"error"}
