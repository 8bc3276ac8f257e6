import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from placelint.graph.devices import DeviceName, parse_python
from placelint.graph.hardware import Job, ample_devices, cluster_devices, local_devices, parse_hardware

PIECES = ["cpu", "gpu", "ps", "=", "=", ",", ";", ":", "1", "2", "0", "99999", " ", "cpu=1", "gpu=2", "w=2:"]
CLUSTER = parse_hardware("ps=1:cpu=1;worker=2:cpu=1,gpu=1")


def shown(devices):
    return [device.short for device in devices.devices]


def test_a_machine_has_one_cpu_unless_it_says_otherwise():
    assert parse_hardware(" GPU = 2 ").jobs == (Job("localhost", 1, 1, 2),)
    assert not parse_hardware("gpu=2").is_cluster
    assert CLUSTER.is_cluster
    assert CLUSTER.local_counts == (1, 1)


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("", "expected NAME=COUNT"),
        ("gpu=two", "expected NAME=COUNT"),
        ("gpus=2", "did you mean 'gpu'"),
        ("cuda=2", "did you mean 'gpu'"),
        ("cpu=0", "from 1 to"),
        ("gpu=" + "9" * 5000, "from 0 to"),
        ("gpu=1,gpu=2", "counted twice"),
        ("ps=1:cpu=1;ps=1:cpu=1", "listed twice"),
        ("my-job=1:cpu=1", "not a job name"),
        ("worker=4096:gpu=4096", "more than"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_hardware_says_why(spec, words):
    with pytest.raises(ValueError, match=words):
        parse_hardware(spec)


@settings(derandomize=True, max_examples=500, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join) | st.text())
def test_any_text_is_refused_by_name_or_prints_back(spec):
    try:
        hardware = parse_hardware(spec)
    except ValueError as problem:
        assert str(problem).startswith(f"bad hardware {spec!r}: ")
    else:
        assert parse_hardware(str(hardware)) == hardware


def test_only_1_15_has_an_xla_device():
    assert shown(local_devices({"CPU": 1, "GPU": 1}, "2.22")) == ["CPU:0", "GPU:0"]
    assert shown(local_devices({"CPU": 1, "GPU": 1}, "1.15")) == ["CPU:0", "GPU:0", "XLA_CPU:0"]


def test_filters_hide_other_tasks_and_never_the_sessions_own():
    devices = cluster_devices(CLUSTER, DeviceName("worker", task=1), [DeviceName("ps")], "2.22")
    assert shown(devices) == ["/job:worker/task:1/CPU:0", "/job:worker/task:1/GPU:0", "/job:ps/task:0/CPU:0"]


def test_an_unknown_task_is_the_first_of_the_last_job():
    assert cluster_devices(CLUSTER, None, [], "2.22").own_task == DeviceName("worker", 0, 0)


def test_undeclared_hardware_has_every_mix_of_what_is_asked_for():
    requests = [parse_python("/job:ps/task:3"), parse_python("/gpu:5")]
    assert "/job:ps/task:3/GPU:5" in shown(ample_devices(requests, "2.22", cluster=True))
    alone = shown(ample_devices(requests, "2.22", cluster=False, most={"GPU": 2}))
    assert "GPU:0" in alone
    assert not any("ps" in name or name == "GPU:5" for name in alone)


def test_a_plugin_type_is_counted_beside_the_others():
    hardware = parse_hardware("xpu=2,gpu=1")
    assert hardware.local_devices == {"CPU": 1, "GPU": 1, "XPU": 2}
    assert str(hardware) == "cpu=1,gpu=1,xpu=2"
    assert hardware != parse_hardware("gpu=1")
    assert tuple(hardware.jobs[0]) == ("localhost", 1, 1, 1)
    assert pickle.loads(pickle.dumps(hardware)) == hardware
