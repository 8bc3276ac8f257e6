"""`placelint dump`. What it writes is read by TensorFlow in test_live.py."""

import pytest

from cli.harness import CONFLICT, on_device
from explaining.programs import TOWERS
from placelint import place
from placelint.output.dump import partitions_of
from placelint.output.survey import Survey

FOLDER = "_tfdbg_device_,job_localhost,replica_0,task_0,device_"


def dump(folder, text=TOWERS, *options, devices="cpu=1,gpu=8"):
    hardware = ["--devices", devices] if devices else []
    return folder.write({"main.py": text}).run("dump", "main.py", "--dump-root", "out", *hardware, *options)


def contents(folder):
    return {path: path.read_bytes() for path in (folder.path / "out").rglob("*") if path.is_file()}


def test_each_device_gets_a_folder_and_a_second_dump_replaces_the_first(folder):
    folder.write({"out/notes.txt": "mine"})
    assert dump(folder).status == 0
    assert len(list(folder.path.glob(f"out/{FOLDER}*/_tfdbg_graph_*"))) == 9
    assert dump(folder, on_device('"/gpu:1"')).status == 0
    assert sorted(path.name for path in (folder.path / "out").iterdir()) == [f"{FOLDER}GPU_1", "notes.txt"]
    assert len(contents(folder)) == 2


@pytest.mark.parametrize(
    "name", [f"{FOLDER}GPU_0/_tfdbg_graph_1", f"{FOLDER}GPU_9/w_0_DebugIdentity_1", f"{FOLDER}CPU_0"]
)
def test_a_file_that_something_else_wrote_is_left_alone(folder, name):
    before = contents(folder.write({f"out/{name}": "theirs"}))
    outcome = dump(folder)
    assert (outcome.status, contents(folder)) == (2, before)
    assert f"did not write out/{name}" in outcome.err


def test_a_dump_that_was_changed_is_left_alone(folder):
    dump(folder)
    path, data = contents(folder).popitem()
    path.write_bytes(data.replace(b"model", b"other"))
    before = contents(folder)
    assert (dump(folder).status, contents(folder)) == (2, before)


def test_a_link_is_not_written_through(folder):
    (folder.path / "theirs").mkdir()
    (folder.path / "out").mkdir()
    (folder.path / "out" / f"{FOLDER}CPU_0").symlink_to("../theirs")
    assert dump(folder).status == 2
    assert not list((folder.path / "theirs").iterdir())


@pytest.mark.parametrize(
    ("text", "options", "devices", "status", "message"),
    [
        (CONFLICT, [], "cpu=1,gpu=1", 1, "cannot be placed"),
        (on_device('"/gpu0"'), [], "cpu=1,gpu=1", 1, "cannot be placed"),
        (TOWERS, [], None, 2, "give --devices"),
        (TOWERS, ["--graph", "2"], "cpu=1", 2, "has 1 graph"),
        ("x = 1", [], "cpu=1", 2, "makes no ops"),
        (TOWERS, ["--dump-root", "main.py"], "cpu=1", 2, "cannot write main.py"),
    ],
    ids=["conflict", "malformed", "hardware", "graph", "empty", "root"],
)
def test_what_cannot_be_dumped_says_why(folder, text, options, devices, status, message):
    outcome = dump(folder, text, *options, devices=devices)
    assert (outcome.status, contents(folder)) == (status, {})
    assert message in outcome.err


def test_every_edge_stays_on_its_device_and_every_send_has_one_receiver(folder):
    folder.write({"main.py": TOWERS.replace("session.run(step)", "session.run(tf.group(step, loss))")})
    partitions = partitions_of(Survey(place("main.py", devices="cpu=1,gpu=8")).graphs[0])
    ends = {"_Send": [], "_Recv": []}
    for device, nodes in partitions.items():
        names = {node.name for node in nodes}
        assert len(names) == len(nodes)
        for node in nodes:
            assert {given.lstrip("^").partition(":")[0] for given in node.inputs} <= names
            if node.op in ends:
                assert node.attrs[f"{node.op[1:].lower()}_device"] == str(device)
                ends[node.op].append(node.attrs["tensor_name"])
    assert sorted(ends["_Send"]) == sorted(set(ends["_Recv"])) != []
