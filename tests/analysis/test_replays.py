"""An error is replayed only under what it can depend on, and never under less."""

import textwrap

import pytest

from placelint.analysis import runs
from support import check

PRELUDE = """
import logging, os, shutil, sys
import outside
import tensorflow as tf

config = tf.ConfigProto()
with tf.device("/gpu:0"):
    text = tf.as_string(1.0)

def run():
    tf.Session(config=config).run(text)

def soften(*_):
    config.allow_soft_placement = True
"""


@pytest.fixture
def judged(monkeypatch):
    """A program's severities, and the runs that were made to confirm them."""
    replays, real = [], runs._run

    def counting(entry, assumptions, plan, **options):
        run = real(entry, assumptions, plan, **options)
        if plan.flipped or plan.overturned or assumptions.has_only_those:
            replays.append(run)
        return run

    def judge(body, devices="cpu=1,gpu=2"):
        report = check(PRELUDE + textwrap.dedent(body), devices, "1.15", as_library=False)
        return [finding.severity for finding in report.findings if finding.rule == "no-kernel"], replays

    monkeypatch.setattr(runs, "_run", counting)
    return judge


@pytest.mark.parametrize(
    "body",
    [
        "run()\nif outside.a(): soften()",
        "if not os.path.exists('out'): os.makedirs(os.path.join('out', 'log'))\nrun()",
        "if outside.size > 3: print('%d' % outside.size)\nelse: logging.info(f'{outside.size}')\nrun()",
        """
        def fetch(url):
            if not os.path.exists("data"):
                name = url.split("/")[-1]
                def progress(done):
                    sys.stdout.write(name + str(done))
                shutil.unpack_archive(name, progress)
        fetch("a/b")
        run()
        """,
        """
        from six.moves import urllib
        if not os.path.exists("data"):
            urllib.request.urlretrieve("a/b", "data")
        run()
        """,
        "import numpy\nrng = numpy.random.RandomState(1)\nif rng is None: soften()\nrun()",
        "names = frozenset({'a', 'b'}) | set(frozenset({'c', 'd'}))\nrun()",
    ],
)
def test_a_condition_that_comes_too_late_or_changes_nothing_is_not_replayed(judged, body):
    assert judged(body) == (["error"], [])


@pytest.mark.parametrize(
    "body",
    [
        "if outside.a > 1: print()\nelse: print(soften())",
        "if outside.a > 1: print()\nelif soften(): print()",
        "flag = outside.a\nif flag: print()\nif not flag: soften()",
        "logging.info = soften\nif outside.a > 1: print()\nelse: logging.info('')",
        "calls = []\nif outside.a > 1: print()\nelse: calls.append(1)\nif calls: soften()",
        "calls = [[]]\nif outside.a > 1: print()\nelse: calls[0].append(1)\nif calls[0]: soften()",
        "class C:\n  p = property(soften)\nc = C()\nif outside.a > 1: print()\nelse: print(c.p)",
        "class C:\n  def __str__(s): soften(); return ''\nc = C()\nif outside.a > 1: print()\nelse: str(c)",
        "def f():\n  if outside.a > 1: x = 0\n  else: x = 1\n  if x: soften()\nf()",
        "try:\n  if outside.a > 1: print()\n  else: int('x')\nexcept ValueError: soften()",
    ],
)
def test_an_arm_that_only_looks_idle_still_makes_a_warning(judged, body):
    assert judged(body + "\nrun()")[0] == ["warning"]


def test_a_replay_ends_when_the_error_has_arisen(judged):
    severities, (replay, *_) = judged("size = 1 if outside.a else 2\nrun()\nrun()")
    assert (severities, len(replay.trace.executions)) == (["error"], 1)


def test_a_replay_goes_on_past_a_failure_that_is_not_the_one_in_question(judged):
    body = """
        if outside.a:
            size = 1
        else:
            with tf.Graph().as_default(), tf.device("/gpu:7"):
                tf.Session().run(tf.constant(1.0))
        run()
    """
    assert judged(body)[0] == ["error"]


CAUGHT = """
size = 1 if outside.a else 2
try:
    run()
    tf.no_op()
    run()
    late = 1 if outside.b else 2
except Exception:
    print("failed")
"""


def test_a_replay_ends_early_under_a_handler_that_ends_the_program(judged):
    severities, replays = judged(CAUGHT)
    assert severities == ["error"]
    assert [len(run.trace.executions) for run in replays if run.machine.plan.exposed] == [1]


def test_a_program_that_may_carry_on_after_its_handler_gets_a_warning(judged):
    assert judged(CAUGHT + "if outside.c: size = 3\nelse: soften(); run()")[0] == ["warning"]


def test_a_childs_run_does_not_replay_what_failed_before_it_started(judged):
    body = "if outside.a: size = 1\nelse: soften()\nrun()\n"
    alone = len(judged(body)[1])
    severities, replays = judged(
        body + "import multiprocessing\nmultiprocessing.Process(target=print).start()"
    )
    assert (severities, len(replays)) == (["warning"], 2 * alone)  # The list holds those of both checks.


def test_what_strict_placement_refuses_is_not_tried_on_other_machines(judged):
    assert judged("run()", None) == (["error"], [])


def test_a_program_that_asks_about_the_machine_is_tried_on_others(judged):
    assert judged("if not tf.test.is_gpu_available(): soften()\nrun()", None)[0] == ["warning"]
