"""Functions and methods that no program reaches."""

import textwrap

from placelint.analysis.jobs import EntryCall
from support import check

PRELUDE = """
import tensorflow as tf

def join(first, second):
    return tf.raw_ops.ApplyMomentum(var=first, accum=second, lr=0.1, grad=[1.0], momentum=0.9)
"""
CONFLICT = "resource-edge-conflict"
PAIR = """
def build(first{}, second{}):
    with tf.device(first):
        weights = tf.Variable([1.0])
    with tf.device(second):
        return join(weights, tf.Variable([1.0]))
"""


def report(body, others=None, **options):
    return check({"main.py": PRELUDE + textwrap.dedent(body), **(others or {})}, None, "1.15", **options)


def said(body, **options):
    return [(finding.severity, finding.rule) for finding in report(body, **options).findings]


def coverage(body, **options):
    result = report(body, **options)
    return len(result.scopes), len(result.reached), len(result.resolved)


def test_what_holds_for_every_caller_is_an_error():
    assert said("""
        def build(shape):
            with tf.device("/cpu:0"):
                weights = tf.Variable(tf.zeros(shape))
            with tf.device("/gpu:0"):
                return join(weights, tf.Variable(tf.zeros(shape)))
    """) == [("error", CONFLICT)]


def test_devices_that_the_caller_chooses_are_unknown():
    assert said(PAIR.format("", "")) == []
    assert coverage(PAIR.format("", "")) == (2, 2, 0)


def test_a_conflict_between_defaults_is_a_warning():
    body = PAIR.format('="/cpu:0"', '="/gpu:0"')
    assert said(body) == [("warning", CONFLICT)]
    assert coverage(body) == (2, 2, 2)


def test_an_entry_gives_the_arguments():
    entry = EntryCall("build", ("/cpu:0",), (("second", "/gpu:0"),))
    assert said(PAIR.format("", ""), calls=(entry,)) == [("error", CONFLICT)]


def test_a_test_beside_the_module_shows_its_devices():
    test = "import main\ndef test_build():\n    main.build('/cpu:0', '/cpu:0')\n"
    assert coverage(PAIR.format("", ""), others={"main_test.py": test}) == (2, 2, 2)


def test_self_comes_from_the_constructor():
    assert said("""
        class Optimizer:
            def __init__(self, shape):
                with tf.device("/cpu:0"):
                    self.weights = tf.Variable(tf.zeros(shape))
                with tf.device("/gpu:0"):
                    self.velocity = tf.Variable(tf.zeros(shape))

            def step(self):
                return join(self.weights, self.velocity)
    """) == [("error", CONFLICT)]


def test_state_that_another_method_may_change_is_unknown():
    assert not said("""
        class Model:
            def __init__(self):
                self.device = "not chosen yet"

            def configure(self, device):
                self.device = device

            def build(self):
                with tf.device(self.device):
                    return tf.Variable([1.0])
    """)


def test_a_method_is_reached_though_its_class_is_set_up_elsewhere():
    assert coverage("""
        class Trainer:
            tower = None

            def predictor(self):
                assert self.tower is not None
                with tf.device("/gpu:0"):
                    return self.tower()
    """) == (1, 1, 1)


def test_scopes_in_either_arm_and_in_closures_are_reached():
    assert coverage("""
        def towers(mode):
            def tower():
                with tf.device("/gpu:1"):
                    return tf.constant(1.0)
            if mode == "train":
                with tf.device("/gpu:0"):
                    return tf.constant(1.0), tower
            with tf.device("/cpu:0"):
                return tf.constant(1.0), tower
    """) == (3, 3, 3)


TEST_CASE = """
import unittest

class Placement(unittest.TestCase):
    def test_absent_kernel(self):
        with tf.device("/gpu:0"):
            words = tf.Variable("word")
        {}
"""


def test_a_test_method_is_an_entry():
    assert said(TEST_CASE.format("tf.Session().run(words.initializer)")) == [("error", "no-kernel")]


def test_a_failure_that_a_test_expects_is_no_finding():
    expectation = (
        "with self.assertRaises(tf.errors.InvalidArgumentError): tf.Session().run(words.initializer)"
    )
    assert said(TEST_CASE.format(expectation)) == []


def test_a_graph_that_a_test_only_inspects_is_never_placed():
    assert said(TEST_CASE.format("self.assertEqual(words.device, '/device:GPU:0')")) == []


def test_an_unreached_scope_is_listed_with_its_reason():
    result = report("""
        def build():
            if False:
                with tf.device("/gpu:0"):
                    pass
    """)
    assert [omission.reason for omission in result.skipped] == ["scope: no path reached it"]


def test_a_function_that_the_declared_program_never_calls_makes_no_error():
    unused = PRELUDE + PAIR.format("", "").replace("(first)", '("/cpu:0")').replace("(second)", '("/gpu:0")')
    main = "if __name__ == '__main__': tf.Session().run(tf.constant(1))"
    as_library = check(unused, "cpu=1,gpu=1", "1.15").findings
    as_program = check(unused + main, "cpu=1,gpu=1", "1.15").findings
    assert [finding.severity for finding in (*as_library, *as_program)] == ["error", "warning"]


def test_a_test_runs_in_the_mode_that_its_decorator_chooses():
    program = """
        import tensorflow as tf
        from tensorflow.python.framework import test_util

        class Placement(tf.test.TestCase):
            {}
            def test_function(self):
                with tf.compat.v1.device("/gpu:0"), tf.compat.v1.colocate_with(None):
                    pass
    """
    assert not check(program.format("")).findings
    assert check(program.format("@test_util.run_deprecated_v1")).findings[0].rule == "scope-misuse"


def test_a_test_sees_the_declared_hardware_unless_it_may_be_skipped():
    program = """
        import unittest
        import outside
        import tensorflow as tf

        class Placement(unittest.TestCase):
            {}
            def test_second_card(self):
                with tf.device("/gpu:1"):
                    tf.Session().run(tf.constant(1.0))

        SUITE = [Placement]
    """
    assert [each.rule for each in check(program.format(""), "gpu=1", "1.15").findings] == ["missing-device"]
    assert not check(program.format("@outside.needs_two_cards"), "gpu=1", "1.15").findings
