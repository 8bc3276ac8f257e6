"""Workers get copies of their arguments, and are followed in runs of their own."""

import pytest

from support import check

PRELUDE = """
import concurrent.futures, functools, multiprocessing
import tensorflow as tf

class Settings:
    device = "/gpu:3"

def use(device):
    with tf.device(device):
        tf.Variable([1.0])
    tf.Session().run(tf.global_variables_initializer())
"""
SET_UP = """
import multiprocessing
import tensorflow as tf

def work(card):
    tf.config.set_visible_devices([], "GPU")

if __name__ == "__main__":
    tf.constant(1.0) + 1
    multiprocessing.get_context("{}").Pool(2).map(work, [0, 1])
"""


def severities(text, tensorflow="1.15"):
    return [each.severity for each in check(text, devices="cpu=1,gpu=1", tensorflow=tensorflow).findings]


def test_a_worker_cannot_change_the_parents_settings():
    text = """
def prepare(path, settings):
    settings.device = "/cpu:0"

settings = Settings()
with multiprocessing.Pool(4) as pool:
    pool.map(functools.partial(prepare, settings=settings), ["a", "b"])
use(settings.device)
"""
    assert severities(PRELUDE + text) == ["error"]


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("multiprocessing.Pool().map(use, ['/gpu:3'])", ["error"]),
        ("multiprocessing.Pool().map(use, ['/gpu:0'])", []),
        ("multiprocessing.Pool().map(use, ['/cpu:0', '/gpu:0', '/gpu:1'])", ["error"]),
        ("multiprocessing.Pool().map(use, [])", []),
        ("multiprocessing.Pool().apply_async(use, ('/gpu:3',))", ["warning"]),
        ("concurrent.futures.ProcessPoolExecutor().submit(use, '/gpu:3')", ["warning"]),
    ],
)
def test_a_workers_failure_is_an_error_if_the_parent_waits_for_it(statement, expected):
    assert severities(PRELUDE + statement) == expected


@pytest.mark.parametrize(("method", "expected"), [("fork", ["error"]), ("spawn", [])])
def test_only_a_forked_worker_inherits_the_runtime(method, expected):
    assert severities(SET_UP.format(method), "2.22") == expected
