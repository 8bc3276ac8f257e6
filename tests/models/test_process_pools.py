"""Workers get copies of their arguments, and are followed in runs of their own."""

import pytest

from placelint.analysis import runs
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
WORKERS = """
from multiprocessing import Process

def load(shard):
    print(shard)

def use_settings(settings):
    use(settings.device)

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
        ("multiprocessing.Pool().map(use, ['/cpu:0', '/gpu:1', '/gpu:0'])", ["error"]),
        ("multiprocessing.Pool().map(use, [])", []),
        ("multiprocessing.Pool().apply_async(use, ('/gpu:3',))", ["warning"]),
        ("concurrent.futures.ProcessPoolExecutor().submit(use, '/gpu:3')", ["warning"]),
    ],
)
def test_a_workers_failure_is_an_error_if_the_parent_waits_for_it(statement, expected):
    assert severities(PRELUDE + statement) == expected


@pytest.mark.parametrize(
    "statements",
    [
        "for card in [0] * 8 + [3]:\n    Process(target=use, args=(f'/gpu:{card}',)).start()",
        "for shard in range(20):\n    Process(target=load, args=(shard,)).start()\n"
        "Process(target=use, args=('/gpu:3',)).start()",
        "Process(target=lambda: Process(target=use, args=('/gpu:3',)).start()).start()",
        "pool = multiprocessing.Pool()\nfor role in ['load', 'load', '/gpu:3', 'load']:\n"
        "    pool.apply(lambda role: role == 'load' or use(role), (role,))",
        "pool, settings = multiprocessing.Pool(), Settings()\nfor settings.device in ['/gpu:0', '/gpu:3']:\n"
        "    pool.apply(use_settings, (settings,))",
    ],
)
def test_a_late_child_or_a_grandchild_is_followed(statements):
    assert severities(PRELUDE + WORKERS + statements) == ["error"]


def test_children_past_the_budget_are_a_blind_spot():
    text = "for _ in range(200):\n    Process(target=use, args=('/gpu:0',)).start()"
    report = check(PRELUDE + WORKERS + text, devices="cpu=1,gpu=1", tensorflow="1.15")
    assert ["too many processes" in each.spot.reason for each in report.suspects] == [True]


def test_idle_workers_cost_few_runs(monkeypatch):
    plans, run = [], runs._run
    monkeypatch.setattr(
        runs, "_run", lambda *given, **options: plans.append(given[2]) or run(*given, **options)
    )
    text = """
pool = multiprocessing.Pool()
for _ in range(30):
    pool.apply(functools.partial(load, input()))
use("/gpu:0")
"""
    report = check(PRELUDE + WORKERS + text, devices="cpu=1,gpu=1", tensorflow="1.15")
    assert [plan.process for plan in plans if plan.process] == [(0,)]
    assert not report.suspects


SPAWNING = """
import collections, multiprocessing, typing
import tensorflow as tf

class Pair(typing.NamedTuple):
    first: int = 0

class Settings:
    card = 0

CARD, CARDS, OPTIONS, settings, pair = 0, [0], {{"card": 0}}, Settings(), Pair()
{top}

def work(card):
    with tf.device(f"/gpu:{{card + CARD + CARDS[-1] + OPTIONS['card'] + settings.card}}"):
        tf.constant([1.0]) * 2

if __name__ == "__main__":
    {change}
    multiprocessing.get_context("{method}").Process(target=work, args=({card},)).start()
"""
STRICT = "tf.config.set_soft_device_placement(False)"


@pytest.mark.parametrize(
    ("top", "change", "card", "if_spawned"),
    [
        (STRICT, "fresh = 1", 3, "error"),
        ("", STRICT, 3, "warning"),
        (STRICT, "CARD = 3", 0, "warning"),
        (STRICT, "CARDS.append(3)", 0, "warning"),
        (STRICT, "OPTIONS['card'] = 3", 0, "warning"),
        (STRICT, "Settings.card = 3", 0, "warning"),
        (STRICT, "settings.card = 3", 0, "warning"),
    ],
)
def test_a_spawned_child_lacks_what_the_main_block_set(top, change, card, if_spawned):
    for method, expected in (("fork", "error"), ("spawn", if_spawned)):
        text = SPAWNING.format(top=top, change=change, card=card, method=method)
        assert severities(text, "2.22") == [expected]


def test_a_pool_made_before_the_runtime_started_may_still_set_devices_up():
    early = SET_UP.replace("    tf.constant", "    pool = multiprocessing.Pool(2)\n    tf.constant")
    assert severities(early.replace('multiprocessing.get_context("{}").Pool(2)', "pool"), "2.22") == [
        "warning"
    ]


def test_a_pools_workers_are_outside_a_scope_that_opens_later():
    text = "pool = multiprocessing.Pool()\nwith tf.device('/gpu:3'):\n    pool.map(use, [''])"
    assert severities(PRELUDE + text) == ["warning"]


@pytest.mark.parametrize(("method", "expected"), [("fork", ["error"]), ("spawn", [])])
def test_only_a_forked_worker_inherits_the_runtime(method, expected):
    assert severities(SET_UP.format(method), "2.22") == expected
