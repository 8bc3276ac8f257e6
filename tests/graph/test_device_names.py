import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from placelint.graph.devices import ANYWHERE, HOLE, UNKNOWN, UNSET, DeviceName, parse_python, parse_runtime

PIECES = [
    "/",
    "/",
    ":",
    ":",
    "job",
    "task",
    "replica",
    "device",
    "cpu",
    "GPU",
    "gpu",
    "ps",
    "0",
    "12",
    "*",
    "-",
]
PARTS = [
    "/job:ps",
    "/task:1",
    "/replica:0",
    "/gpu:1",
    "/device:CPU:0",
    "/cpu",
    "/device:GPU:*",
    "/",
    "GPU:10",
]
soup = st.lists(st.sampled_from(PIECES + PARTS), max_size=8).map("".join)
near_valid = st.lists(st.sampled_from(PARTS), max_size=4).map("".join)
numbers = st.none() | st.integers(0, 99)
names = st.builds(
    DeviceName,
    st.sampled_from([None, "ps", "my_job"]),
    numbers,
    numbers,
    st.sampled_from(["CPU", "GPU"]),
    numbers,
)
seeded = settings(derandomize=True, max_examples=400, deadline=None, database=None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", UNSET),
        ("gpu", DeviceName(type="GPU")),
        ("CPU", DeviceName(type="CPU")),
        ("//cpu:0", DeviceName(type="CPU", id=0)),
        ("/cpu:0/", DeviceName(type="CPU", id=0)),
        ("/device:gpu:0", DeviceName(type="GPU", id=0)),
        ("/device:GPU:*", DeviceName(type="GPU")),
        ("/job:ps/replica:1/task:2/device:XLA_CPU:3", DeviceName("ps", 1, 2, "XLA_CPU", 3)),
        *((text, None) for text in ("/gpu0", "cuda:0", "/gpu:0,1", "/device:CPU", "/physical_device:GPU:0")),
        ("/cpu:0/gpu:0", None),
    ],
)
def test_what_python_makes_of_a_name(text, expected):
    assert parse_python(text) == expected


@pytest.mark.parametrize("text", ["gpu:0", "/gpu:-1", "/job:my-worker", "/gpu", "/cpu:0/"])
def test_the_runtime_refuses_some_names_that_python_takes(text):
    assert parse_python(text) is not None
    assert parse_runtime(text) is None


def test_only_2_22_knows_a_bare_tpu():
    assert parse_python("/TPU:0", "2.22") == DeviceName(type="TPU", id=0)
    assert parse_python("/TPU:0", "1.15") is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"/gpu:{HOLE}", DeviceName(type="GPU", id=UNKNOWN)),
        (f"/job:ps/task:{HOLE}", DeviceName("ps", task=UNKNOWN)),
        (HOLE, ANYWHERE),
        (f"{HOLE}/cpu:0", ANYWHERE._replace(type="CPU", id=0)),
        (f"cuda:{HOLE}", None),
        (f"/gpu_{HOLE}", None),
    ],
)
def test_a_hole_leaves_the_other_fields_known(text, expected):
    assert parse_python(text) == expected


def test_an_inner_scope_replaces_field_by_field():
    assert parse_python("/job:ps/gpu:1").overlay(parse_python("/cpu")).short == "/job:ps/CPU:1"


def test_unknown_and_unset_match_anything():
    assert DeviceName(type="GPU", id=UNKNOWN).matches(DeviceName("ps", type="GPU", id=3))
    assert not DeviceName(type="GPU", id=UNKNOWN).matches(DeviceName(type="CPU"))


@seeded
@given(names)
def test_a_printed_name_parses_back(name):
    assert parse_python(str(name)) == parse_runtime(str(name)) == name


@seeded
@given(soup | st.text() | st.builds(HOLE.join, st.lists(soup, max_size=3)))
def test_any_text_gives_a_name_or_none(text):
    for name in (parse_python(text), parse_python(text, "1.15"), parse_runtime(text)):
        assert name is None or isinstance(name.short, str)


@seeded
@given(near_valid, st.integers(0, 40), st.integers(0, 40), st.sampled_from([parse_python, parse_runtime]))
def test_a_hole_never_makes_a_valid_name_malformed(text, start, length, parse):
    if parse(text) is not None:
        assert parse(text[:start] + HOLE + text[start + length :]) is not None
