"""What `placelint place --output-format html` puts in the page. `test_browser.py` uses the page."""

import json
import re

from cli.harness import CLEAN, CONFLICT, HEADER, RUN, notebook, on_device
from explaining.programs import FALLBACKS, TOWERS, XLA_FAILURE


def page(folder, text, *options, name="main.py"):
    outcome = folder.write({name: text}).run("place", name, "--output-format", "html", *options)
    assert outcome.status == 0, outcome.err
    return outcome.out


def data(text):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', text)[1])


def test_eight_towers_get_a_lane_each_and_the_variables_a_group_each(folder):
    text = page(folder, TOWERS, "--devices", "cpu=1,gpu=8")
    (graph,) = data(text)["graphs"]
    assert [lane["name"] for lane in graph["lanes"]] == ["CPU:0", *(f"GPU:{tower}" for tower in range(8))]
    assert len(graph["groups"]) == 5
    assert all("why" in op for op in graph["ops"])
    assert not re.search(r"\b(src|href)=|url\(|@import", text)


def test_a_conflict_joins_two_lanes(folder):
    (graph,) = data(page(folder, CONFLICT, "--devices", "cpu=1,gpu=1"))["graphs"]
    (conflict,) = graph["conflicts"]
    tied = {
        graph["ops"][index]["name"]: graph["ops"][index]["lane"] for tie in conflict["ties"] for index in tie
    }
    assert (conflict["kind"], tied["a"], tied["b"]) == ("resource-edge-conflict", 0, 1)


def test_a_finding_brings_its_fix(folder):
    strict = FALLBACKS.replace("allow_soft_placement=True", "")
    fix = data(page(folder, strict, "--devices", "gpu=1"))["findings"][0]["fixes"][0]
    assert fix["isSafe"]
    assert '+    with tf.device("/cpu:0"):' in fix["diff"]
    assert (folder.path / "main.py").read_text() == strict


def test_an_op_that_xla_refuses_is_marked_in_the_body(folder):
    shown = data(page(folder, XLA_FAILURE, "--devices", "gpu=1"))
    graph, op = shown["findings"][0]["op"]
    assert (shown["graphs"][graph]["name"], shown["graphs"][graph]["ops"][op]["name"]) == ("step", "text")


def test_warnings_and_blind_spots_are_there(folder):
    program = f'{HEADER}import zoo\ntf.device("/cpu:0")\nwith tf.device(zoo.best()):\n    tf.ones([1])\n{RUN}'
    shown = data(page(folder, program, "--devices", "gpu=1"))
    assert [each["severity"] for each in shown["findings"]] == ["warning"]
    assert "zoo.best" in shown["blindSpots"][0]["reason"]


def test_ignore_comments_hold_on_the_page(folder):
    program = on_device('"/gpu:3"').replace('3"):', '3"):  # placelint: ignore')
    shown = data(page(folder, program, "--devices", "gpu=1"))
    assert not shown["findings"]
    assert "1 ignored" in shown["verdict"]


def test_standard_input_is_both_placed_and_checked(folder):
    outcome = folder.run("place", "-", "--output-format", "html", stdin=CONFLICT.encode())
    shown = data(outcome.out)
    assert (len(shown["findings"]), len(shown["graphs"])) == (1, 1)


def test_a_device_is_absent_whether_or_not_its_ops_move(folder):
    for program, devices in ((TOWERS, "gpu=7"), (on_device('"/gpu:7"'), "gpu=1")):
        (graph,) = data(page(folder, program, "--devices", devices))["graphs"]
        assert [lane["name"] for lane in graph["lanes"] if lane.get("askedBy")] == ["GPU:7"]
        assert graph["lanes"][-1]["name"] == "GPU:7"


def test_no_device_is_absent_from_hardware_that_is_not_declared(folder):
    scopes = "".join(f'with tf.device("/gpu:{card}"):\n    tf.Variable(1.0)\n' for card in (0, 1, 0, 1, 0, 1))
    (graph,) = data(page(folder, f"import tensorflow as tf\n{scopes}"))["graphs"]
    assert graph["lanes"] == [{"name": f"GPU:{card}", "askedBy": None} for card in (0, 1)]


def test_source_text_cannot_become_markup(folder):
    remark = "# </script><!-- <b>é $data \u202e\n"
    text = page(folder, on_device('"/cpu:0"') + remark, name="<i>é.py")
    assert text.isascii()
    assert not any(markup in text for markup in ("<b>", "<i>", "<!--"))
    assert data(text)["files"][0]["text"][-1][1] == remark.rstrip().replace("\u202e", "\\u202e")


def test_a_notebook_is_numbered_by_cell(folder):
    shown = data(page(folder, notebook("x = 1", CLEAN), name="a.ipynb"))
    file, line, number = shown["lines"][shown["variables"][0]["line"]]
    assert (shown["files"][file]["path"], number) == ("a.ipynb", "cell 2:4")
    assert shown["files"][file]["text"][line - 1] == [4, '    a = tf.Variable([1.0], name="a")']


def test_a_file_that_does_not_parse_says_so(folder):
    shown = data(page(folder, "def ("))
    assert len(shown["incomplete"]) == 1
    assert "not fully checked" in shown["verdict"]
