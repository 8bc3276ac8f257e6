import pytest

from placelint.graph.devices import parse_python
from placelint.source import Site, Source
from placelint_rules._spelling import literal_edit, repaired, respelt


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/gpu0", "/gpu:0"),
        ("GPU_1", "/GPU:1"),
        ("/gpu/1", "/gpu:1"),
        ("cuda:1", "/gpu:1"),
        ("cuda", "/gpu:0"),
        ("gpu:0", "/gpu:0"),
        ("/device:CPU", "/CPU:0"),
        ("/physical_device:GPU:0", "/GPU:0"),
        ("/job:ps/task0/cpu:0", "/job:ps/task:0/cpu:0"),
        ("/job:worker/task:0gpu:1", "/job:worker/task:0/gpu:1"),
        ("job:ps/device:XLA_CPU:0", "/job:ps/device:XLA_CPU:0"),
        *(
            (text, None)
            for text in ("/gpu:-1", "/gpu:0,1", "/gpu:None", "/job:my-worker", "0", "/cpu:0/gpu:0")
        ),
    ],
)
def test_a_name_is_repaired_only_if_its_meaning_is_plain(text, expected):
    assert repaired(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("/job:wroker/task:1", "/job:worker/task:1"),
        ("/job:PS", "/job:ps"),
        ("/device:GUP:0", "/device:GPU:0"),
        ("/job:chief", None),
        ("/device:TPU:0", None),
    ],
)
def test_an_absent_word_is_respelt_as_a_present_one(text, expected):
    available = [parse_python("/job:ps/cpu:0"), parse_python("/job:worker/gpu:0")]
    assert respelt(text, parse_python(text), available) == expected


@pytest.mark.parametrize(
    ("call", "is_edited"),
    [
        ("tf.device('/gpu0')", True),
        ('g.device(device_name="/gpu0")', True),
        ('tf.device(job + "/gpu0")', False),
    ],
)
def test_only_a_whole_literal_is_edited(call, is_edited):
    edits = literal_edit(Site(Source("a.py", f"with {call}:"), 5, 5 + len(call)), "/gpu0", "/gpu:0")
    assert [(edit.site.text, edit.message) for edit in edits] == [("/gpu0", "/gpu:0")] * is_edited
