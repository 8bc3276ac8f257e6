import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from placelint.graph.nodes import ColocationScope, DeviceScope, Node
from placelint.messages.interpolation import interpolate
from placelint.source import Site, Source, Stack

SOURCE = Source("/project/train.py", "\n" * 20, "train.py")


def at(line, caller=None):
    return Stack(Site(SOURCE, line - 1, line - 1), caller)


def graph():
    outer = DeviceScope("/job:ps", at(2))
    bare = Node("bare", "Const", at(1))
    nested = Node("tower/w", "Const", at(4, caller=at(19)), device_scope=DeviceScope("/cpu:0", at(3), outer))
    chosen = Node("chosen", "Const", at(6), device_scope=DeviceScope("choose<train.py, 12>", at(5)))
    scopes = ColocationScope(bare, at(7)), ColocationScope(nested, at(8))
    tied = Node("tied", "Const", at(9), colocation_scopes=scopes)
    return {node.name: node for node in (bare, nested, chosen, tied)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("no tag, though ^^ and ${file}", "no tag, though ^^ and ${file}"),
        ("^^node:tower/w:${file}^^", "train.py"),
        ("^^node:tower/w:line ${line} of ${file}^^.", "line 4 of train.py."),
        ("^^node:bare:${line}^^^^node:tied:${line}^^", "19"),
        (";^^node:bare:${line}^^;\n^^node:tied:${line}^^;", ";1;\n9;"),
        ("^^node:absent:${file} ${line} ${devices} ${colocations}^^", "<NA> <NA> <NA> <NA>"),
        ("^^node:bare:${colour}^^", "${colour}"),
        ("^^node:bare:${devices}^^", "No device assignments were active during op creation."),
        ("^^node:bare:${colocations}^^", "No node-device colocations were active during op creation."),
        ("{{node bare}} failed", "node bare (defined at train.py:1) failed"),
        ("{{node absent}}", "node absent (defined at <NA>)"),
    ],
)
def test_tags(text, expected):
    assert interpolate(text, graph()) == expected


def test_device_scopes_are_listed_from_the_outside_in():
    assert interpolate("^^node:tower/w:${devices}^^", graph()).splitlines() == [
        "Device assignments active during op creation:",
        "  with tf.device(/job:ps): <train.py:2>",
        "  with tf.device(/cpu:0): <train.py:3>",
    ]


def test_a_device_function_is_shown_with_its_definition():
    assert "with tf.device(choose<train.py, 12>): <train.py:5>" in interpolate(
        "^^node:chosen:${devices}^^", graph()
    )


@pytest.mark.parametrize("tag", ["^^node:tied:${colocations}^^", "{{colocation_node tied}}"])
def test_every_anchor_is_listed(tag):
    text = interpolate(tag, graph())
    assert "colocate_with(bare): <train.py:7>" in text
    assert "colocate_with(tower/w): <train.py:8>" in text


def test_what_a_tag_expands_to_is_not_expanded_again():
    scope = DeviceScope("^^node:n:${line}^^", at(1))
    nodes = {"n": Node("n", "Const", at(2), device_scope=scope)}
    assert "tf.device(^^node:n:${line}^^)" in interpolate("^^node:n:${devices}^^", nodes)


PIECES = ["^^", "^", "node", ":", "bare", "${", "${line}", "}", "{{", "}}", " ", "\n", "\\1", "^^node:"]


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text())
def test_any_text_survives_and_a_tag_before_it_expands(text):
    expanded = interpolate(text, graph())
    assert expanded == text or "^^node:" in text or "{{node " in text
    assert interpolate("^^node:tied:${line}^^ " + text, graph()) == "9 " + expanded
