"""Short rows of integers are known, until something may change them."""

import pytest

import support

HEADER = (
    "import random\nimport numpy as np\nimport tensorflow.compat.v1 as tf\ntf.disable_eager_execution()\n"
)


def towers(setup, loop="cards", device='"/gpu:%d" % i'):
    return f"{HEADER}{setup}\nfor i in {loop}:\n    with tf.device({device}):\n        tf.ones([2]) * 2\n"


@pytest.mark.parametrize(
    ("program", "gpus"),
    [
        (towers("cards = np.arange(4)"), 4),
        (towers("cards = np.arange(1, 6, 2)", device='f"/gpu:{i}"'), 6),
        (towers("cards = np.array([0, 2])", device='"/gpu:" + str(i + 1)'), 4),
        (towers("cards = np.arange(3)", "range(len(cards))", '"/gpu:{}".format(cards[i] % 2)'), 2),
        (towers("cards = np.arange(3)", "cards.tolist()"), 3),
        (towers("cards = np.arange(3)", "range(cards[-1])"), 2),
        (towers("cards = np.arange(2)", device='["/gpu:0", "/gpu:4"][i]'), 5),
        (towers("cards = np.arange(3)", device='"/gpu:%d" % (int(i) if i == 1 else 0)'), 2),
    ],
)
def test_the_items_name_devices(program, gpus):
    report = support.check(program)
    assert (report.needs, report.suspects) == (f"cpu=1,gpu={gpus}", ())


@pytest.mark.parametrize(
    "change",
    [
        "np.random.shuffle(cards)",
        "random.shuffle(cards)",
        "cards[0] = 0",
        "cards.fill(0)",
        "cards[:1][0] = 0",
        "alias = cards; alias -= 7",
        "np.asarray(cards)[0] = 0",
    ],
)
def test_an_array_that_may_have_changed_is_unknown(change):
    report = support.check(towers(f"cards = np.array([7, 0]); {change}", "[cards[0]]"), "cpu=1,gpu=1")
    assert not report.findings
    assert report.suspects


def test_an_item_makes_no_int32_variable():
    body = 'with tf.device("/gpu:0"):\n    tf.Variable({}, use_resource=False)\ntf.Session().run([])\n'
    assert support.errors(HEADER + body.format("1"), "cpu=1,gpu=1", "1.15")
    assert not support.errors(HEADER + body.format("np.arange(3)[1] + 1"), "cpu=1,gpu=1", "1.15")
