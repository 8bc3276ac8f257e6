"""`placelint interpolate`, on the wording of TensorFlow's errors."""

import pytest

from cli.harness import CONFLICT


def rewritten(folder, log):
    outcome = folder.write({"main.py": CONFLICT}).run("interpolate", "main.py", stdin=log.encode())
    assert outcome.status == 0
    return outcome


@pytest.mark.parametrize(
    "ends",
    ["b , and the dst node is a", "name='b' (op='VarHandleOp'), and the dst node is name='a' (op='X')."],
    ids=["1.15", "2.22"],
)
def test_the_ends_of_a_resource_edge_get_their_scopes(folder, ends):
    line = f"incompatible resource devices: /device:GPU:0 vs /device:CPU:0. The edge src node is {ends}"
    _, out, err = rewritten(folder, line + "\n")
    assert out.startswith(f"{line}\nnode b (defined at main.py:6)")
    assert "with tf.device(/gpu:0): <main.py:5>" in out
    assert "with tf.device(/cpu:0): <main.py:3>" in out
    assert not err


def test_a_line_of_tensorflows_own_gives_way_to_the_users(folder):
    log = "[[node a (defined at lib/tensorflow_core/python/framework/ops.py:1748) ]]\n"
    assert rewritten(folder, log).out == "[[node a (defined at main.py:4) ]]\n"
    assert rewritten(folder, log.replace("node a", "node z")).out == log.replace("node a", "node z")


def test_an_op_that_is_not_modelled_takes_the_line_of_the_op_it_is_named_under(folder):
    _, out, err = rewritten(folder, "{{node a/Initializer/other}} {{node z}}")
    assert out == "node a/Initializer/other (defined at main.py:4) node z (defined at <NA>)"
    assert "showed the line and scopes of `a`" in err
    assert "found no op `z`" in err


def test_a_log_with_nothing_to_rewrite_is_kept_and_says_so(folder):
    _, out, err = rewritten(folder, "\tValueError: {{ no\n")
    assert out == "\tValueError: {{ no\n"
    assert "names no op" in err
