"""Each kind of edit on its own, with no analysis: what it writes, and when it declines."""

from textwrap import dedent

import pytest

from placelint.editing.making import edited_texts
from placelint.messages import edits
from placelint.source import Site, Source

TF = "import tensorflow as tf\n"
ON_CPU = 'with $tf.device("/cpu:0")'


def ways(make, text, *places, head=TF):
    """The texts that an edit could give. Each place is the first stretch with that text."""
    source = Source("a.py", head + dedent(text).lstrip("\n"))
    starts = [source.text.index(place, len(head)) for place in places]
    sites = [Site(source, start, start + len(place)) for start, place in zip(starts, places, strict=True)]
    proposal = edits.propose("", make(*sites))
    return [each["a.py"].removeprefix(head) for each in edited_texts(proposal, lambda path: source.text)]


def on_cpu(site):
    return edits.wrap(site, ON_CPU)


def test_wrapping_keeps_comments_and_the_inside_of_strings():
    text = 'def f():\n  # Above.\n  x = g(  # Beside.\n    """a\n  b""",\n\n    1)\n'
    assert ways(on_cpu, text, "g(") == [
        'def f():\n  # Above.\n  with tf.device("/cpu:0"):\n'
        '    x = g(  # Beside.\n      """a\n  b""",\n\n      1)\n'
    ]


@pytest.mark.parametrize("text", ["if g(): pass\n", "if x: g()\n", "def f():\n    yield g()\n"])
def test_only_a_plain_statement_is_wrapped(text):
    assert ways(on_cpu, text, "g()") == []


def test_a_scope_that_holds_only_the_statement_is_changed():
    first, *_ = ways(on_cpu, 'with tf.device("/gpu:0"):  # Why.\n    g()\n', "g()")
    assert first == 'with tf.device("/cpu:0"):  # Why.\n    g()\n'


def test_a_statement_joins_the_same_scope_above_it():
    first, *_ = ways(on_cpu, 'with tf.device("/cpu:0"):\n    f()\ng()\n', "g()")
    assert first == 'with tf.device("/cpu:0"):\n    f()\n    g()\n'


@pytest.mark.parametrize(
    ("head", "header"),
    [
        ("import tensorflow\n", "tensorflow.compat.v1.colocate_with(None)"),
        ("import tensorflow.compat.v1 as tf1\n", "tf1.colocate_with(None)"),
        ("from tensorflow.compat import v1\n", "v1.colocate_with(None)"),
        (f"{TF}tf.Session()\n", "tf.colocate_with(None)"),
    ],
)
def test_the_files_own_name_for_tensorflow_is_used(head, header):
    found = ways(lambda site: edits.wrap(site, "with $v1.colocate_with(None)"), "g()\n", "g()", head=head)
    assert found == [f"with {header}:\n    g()\n"]


def test_tensorflow_is_imported_unless_its_name_is_taken():
    assert ways(on_cpu, "g()\n", "g()", head="import os\n") == [f'{TF}with tf.device("/cpu:0"):\n    g()\n']
    assert ways(on_cpu, "g()\n", "g()", head="import os\ntf = 1\n") == []


def test_a_header_may_not_use_a_name_before_it_is_bound():
    assert ways(lambda site: edits.wrap(site, "with s.scope()"), "g()\ns = make()\n", "g()") == []


def test_a_local_anchor_is_tried_before_a_global_one():
    found = ways(
        lambda site: edits.wrap_beside(site, "with beside($anchor)", "w"),
        "from lib import beside\nw = 1\ndef slot(var):\n    return zeros(var.shape)\n",
        "zeros",
    )
    assert [each.splitlines()[3].strip() for each in found] == ["with beside(var):", "with beside(w):"]


def test_moving_into_a_scope_brings_comments_and_what_prepares_the_object():
    text = "# The model.\nm = Net()\ns = Strategy()\nm.build()\nwith s.scope():\n    m.compile()\n"
    assert ways(edits.move_into, text, "Net()", "s.scope()") == [
        "s = Strategy()\nwith s.scope():\n    # The model.\n    m = Net()\n    m.build()\n    m.compile()\n"
    ]


def test_moving_up_into_a_scope_at_the_end_of_a_file():
    text = "with s.scope():\n    m = Net()\nm.compile()"
    assert ways(edits.move_into, text, "m.compile()", "s.scope()") == [
        "with s.scope():\n    m = Net()\n    m.compile()\n"
    ]


@pytest.mark.parametrize(
    "text",
    [
        "m = Net(size)\nsize = 2\nwith s.scope():\n    pass\n",
        "m = Net(size)\nif m.big:\n    warn()\nwith s.scope():\n    pass\n",
        "m = Net(size)\nif done:\n    raise Stop\nwith s.scope():\n    pass\n",
        "with s.scope():\n    pass\nsize.grow()\nm = Net(size)\n",
        "m = Net(size)\nif x:\n    with s.scope():\n        pass\n",
    ],
)
def test_nothing_moves_past_what_it_may_depend_on(text):
    assert ways(edits.move_into, text, "Net(size)", "s.scope()") == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("with near(a):\n    f()\n    g()\n", ["with near(a):\n    f()\ng()\n"]),
        ("with near(a):\n    g()\n", ["g()\n"]),
        ("with near(a):  # Why.\n    g()\n", []),
        ("with near(a):\n    g()\n    f()\n", []),
        ("with near(a), other():\n    g()\n", []),
    ],
)
def test_moving_out_of_a_scope(text, expected):
    assert ways(edits.move_out, text, "g()", "near(a)") == expected


def test_set_up_moves_with_what_it_reads():
    setting = "tf.config.experimental.set_memory_growth(gpu, True)"
    set_up = f'gpus = tf.config.list_physical_devices("GPU")\nfor gpu in gpus:\n    {setting}\n'
    assert ways(edits.move_above, f"x = start()\n{set_up}", setting, "start()") == [f"{set_up}x = start()\n"]
    assert ways(edits.move_above, f"x = start()\n{set_up}    train()\n", setting, "start()") == []
    by_rank = setting.replace("gpu,", "gpus[hvd.local_rank()],")
    head = f"{TF}import horovod.tensorflow as hvd\n"
    assert ways(edits.move_above, f"start()\nhvd.init()\n{by_rank}\n", by_rank, "start()", head=head) == []
    assert ways(edits.move_above, f"gpu = start()\n{setting}\n", setting, "start()") == []


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("f()", ["f(jit=False)"]),
        ("f(a, (b))", ["f(a, (b), jit=False)"]),
        ("f(jit=C['xla'], a=1)", ["f(jit=False, a=1)"]),
        ("f(\n    a,  # Why.\n)", ["f(\n    a,  # Why.\n    jit=False,\n)"]),
        ("f(jit=decide())", []),
        ("f(**options)", []),
    ],
)
def test_setting_a_keyword(call, expected):
    assert ways(lambda site: edits.set_keyword(site, "jit", "False"), call, call) == expected


@pytest.mark.parametrize(
    ("name", "folded"),
    [
        ('"/gpu:%d" % i', '"/gpu:%d" % (i % 2)'),
        ('"/gpu:%d" % (i + 1)', '"/gpu:%d" % ((i + 1) % 2)'),
        ('"/%s:%d" % (kind, i)', '"/%s:%d" % (kind, i % 2)'),
        ('f"/gpu:{i}"', 'f"/gpu:{i % 2}"'),
        ('"/gpu:{}".format(i)', '"/gpu:{}".format(i % 2)'),
    ],
)
def test_folding_an_index(name, folded):
    call = f"tf.device({name})"
    assert ways(lambda site: edits.fold_index(site, 2), call, call) == [f"tf.device({folded})"]


def test_widening_casts_what_is_assigned():
    text = "n = tf.Variable(0)\nn.assign_add(tf.shape(x)[0])\nn.assign_add(1)\nprint(n + 1)\n"
    assert ways(edits.widen, text, "tf.Variable(0)") == [
        text.replace("(0)", "(0, dtype=tf.int64)").replace(
            "tf.shape(x)[0]", "tf.cast(tf.shape(x)[0], tf.int64)"
        )
    ]


@pytest.mark.parametrize("use", ["n + tf.shape(x)[0]", "helper(n)", "m = n", "n.assign_add(1) * k"])
def test_a_counter_is_not_widened_if_a_use_may_need_int32(use):
    assert ways(edits.widen, f"n = tf.Variable(0)\n{use}\n", "tf.Variable(0)") == []


@pytest.mark.parametrize(
    ("session", "expected"),
    [
        ("tf.Session()", "tf.Session(config=tf.ConfigProto(allow_soft_placement=True))"),
        (
            "tf.Session(config=tf.ConfigProto())",
            "tf.Session(config=tf.ConfigProto(allow_soft_placement=True))",
        ),
        ("tf.Session('', None, c)", "c.allow_soft_placement = True\ntf.Session('', None, c)"),
    ],
)
def test_turning_soft_placement_on(session, expected):
    assert ways(edits.soften_session, session, session) == [expected]


def test_a_file_whose_tabs_libcst_refuses_is_still_edited():
    text = "if a:\n\tif b:\n         g('/gpu:1')\n"
    assert ways(lambda site: edits.respell(site, "gpu:1", "gpu:0"), text, "'/gpu:1'") == [
        text.replace("1", "0")
    ]
