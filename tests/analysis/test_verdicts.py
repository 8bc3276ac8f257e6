"""When a failure is certain enough to be an error."""

import textwrap

import pytest

from support import check

PRELUDE = """
import argparse, os, sys
import outside
import tensorflow as tf

def variable(device):
    with tf.device(device):
        return tf.Variable([1.0])

def join(first, second):
    return tf.raw_ops.ApplyMomentum(var=first, accum=second, lr=0.1, grad=[1.0], momentum=0.9)

def run(**settings):
    tf.Session(config=tf.ConfigProto(**settings)).run(tf.global_variables_initializer())
"""
CONFLICT = "resource-edge-conflict"


def report(body, devices="cpu=1,gpu=2", **options):
    return check(PRELUDE + textwrap.dedent(body), devices, "1.15", as_library=False, **options)


def said(body, devices="cpu=1,gpu=2", **options):
    return [(finding.severity, finding.rule) for finding in report(body, devices, **options).findings]


def test_a_conflict_on_one_arm_is_a_warning_that_names_the_condition():
    (finding,) = report("""
        join(variable("/gpu:0"), variable("/gpu:1" if outside.is_large() else "/gpu:0"))
        run()
    """).findings
    assert (finding.severity, finding.rule) == ("warning", CONFLICT)
    assert "outside.is_large()" in finding.notes[-1]


def test_a_conflict_on_the_second_arm_is_found():
    assert said("""
        join(variable("/gpu:0"), variable("/gpu:0" if outside.is_large() else "/gpu:1"))
        run()
    """) == [("warning", CONFLICT)]


def test_a_conflict_on_both_arms_is_an_error():
    assert said("""
        join(variable("/gpu:0"), variable("/gpu:1" if outside.is_large() else "/cpu:0"))
        run()
    """) == [("error", CONFLICT)]


def test_unrelated_conditions_leave_an_error_alone():
    noise = "".join(f"if outside.flag_{index}:\n    print({index})\n" for index in range(40))
    assert said(noise + 'join(variable("/gpu:0"), variable("/gpu:1"))\nrun()') == [("error", CONFLICT)]


def test_exclusive_arms_never_share_a_graph():
    assert not said("""
        large = outside.is_large()
        join(variable("/gpu:0" if large else "/gpu:1"), variable("/gpu:1" if not large else "/gpu:0"))
        run()
    """)


@pytest.mark.parametrize("way_out", ["raise ValueError", "sys.exit(1)", "assert False"])
def test_an_arm_that_gives_up_is_not_taken(way_out):
    assert said(f"""
        if not outside.has_data():
            {way_out}
        join(variable("/gpu:0"), variable("/gpu:1"))
        run()
    """) == [("error", CONFLICT)]


def test_an_unknown_device_makes_no_error():
    assert not said('join(variable("/gpu:0"), variable(outside.device()))\nrun()')


def test_a_failure_that_the_program_recovers_from_is_no_finding():
    assert not said("""
        variable("/gpu:5")
        try:
            run()
        except tf.errors.InvalidArgumentError:
            print("no such card")
        with tf.Graph().as_default():
            variable("/cpu:0")
            run()
    """)


def test_undeclared_hardware_gives_what_the_program_needs():
    result = report('variable("/gpu:3")\nrun()', devices=None)
    assert (result.findings, result.needs) == ((), "cpu=1,gpu=4")


def test_undeclared_hardware_still_gives_an_error_that_no_machine_avoids():
    assert said('join(variable("/cpu:0"), variable("/gpu:0"))\nrun()', None) == [("error", CONFLICT)]


def test_a_conflict_behind_a_hardware_guard_needs_declared_hardware():
    body = """
        join(variable("/cpu:0"), variable("/gpu:0" if tf.test.is_gpu_available() else "/cpu:0"))
        run()
    """
    assert said(body, None) == [("warning", CONFLICT)]
    assert said(body, "cpu=1,gpu=1") == [("error", CONFLICT)]
    assert said(body, "cpu=1") == []


def test_a_graph_that_nothing_runs_has_unknown_settings():
    assert said('variable("/gpu:3")') == [("warning", "needs-soft-placement")]
    assert said('join(variable("/cpu:0"), variable("/gpu:0"))') == [("error", CONFLICT)]


def test_flags_take_their_defaults_or_the_given_arguments():
    body = """
        parser = argparse.ArgumentParser()
        parser.add_argument("--card", type=int, default=1)
        variable(f"/gpu:{parser.parse_args().card}")
        run()
    """
    assert said(body) == []
    assert said(body, args=["--card", "2"]) == [("error", "missing-device")]


def test_a_flag_that_defaults_to_nothing_is_not_judged_empty():
    body = """
        tf.flags.DEFINE_string("job_name", "", "")
        if tf.flags.FLAGS.job_name == "worker":
            variable("/job:%s/task:0" % tf.flags.FLAGS.job_name)
    """
    result = report(body, None)
    assert (result.findings, len(result.reached)) == ((), 1)


def test_a_later_arm_that_places_makes_a_warning():
    assert said("""
        if outside.is_large():
            device = "/gpu:5"
        elif outside.is_medium():
            device = "/gpu:6"
        elif outside.is_small():
            device = "/gpu:7"
        else:
            device = "/cpu:0"
        variable(device)
        run()
    """) == [("warning", "missing-device")]


WORKERS = """
import multiprocessing

def work(card):
    os.environ["CUDA_VISIBLE_DEVICES"] = str(card)
    variable({})
    run()

for card in range(2):
    multiprocessing.Process(target=work, args=(card,)).start()
"""


def test_each_child_process_has_a_tensorflow_of_its_own():
    assert said(WORKERS.format('"/gpu:0"')) == []
    assert said(WORKERS.format('f"/gpu:{card}"')) == [("error", "missing-device")]


@pytest.mark.parametrize("end", ["raise ValueError", "sys.exit(1)"])
def test_a_later_stop_does_not_make_a_failure_certain(end):
    assert said(f"if outside.wanted(): variable('/gpu:7')\nrun()\n{end}") == [("warning", "missing-device")]
    assert said(f"variable('/gpu:7')\nrun()\n{end}") == [("error", "missing-device")]
