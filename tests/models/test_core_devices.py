"""Which device names are valid, which devices exist, and the ways to change a device after the fact."""

import pytest

from models.core_facts import CLUSTER, eager, graph
from support import check, errors, placed

XLA_FLAG = 'os.environ["TF_XLA_FLAGS"] = "--tf_xla_auto_jit=2 --tf_xla_enable_xla_devices{}"\n'
GPU_ONLY = "tf.raw_ops.CudnnRNNParamsSize(num_layers=1, num_units=1, input_size=1, T=tf.float32, S=tf.int32)"
CONTEXT = "from tensorflow.python.eager import context\n"
CPU_ONLY = 'with tf.device("/gpu:0"):\n    tf.strings.as_string(tf.constant(1.0))\n'
RETURNS_HANDLE = """
@tf.function
def make():
    with tf.device("{}"):
        return tf.raw_ops.VarHandleOp(dtype=tf.float32, shape=[], shared_name="x")
make()
run(allow_soft_placement={})
"""
FORWARDS_LOCK = """
lock = tf.raw_ops.MutexLock(mutex=tf.raw_ops.MutexV2())
with tf.device("{}"):
    tf.identity(lock)
run()
"""
BY_DTYPE = """
def choose(op):
    return "/cpu:0" if op.node_def.attr["dtype"].type == tf.{}.as_datatype_enum else "/gpu:5"
with tf.device(choose):
    tf.constant(1.0, name="a")
run()
"""


def under(*devices):
    scopes = ", ".join(f"tf.device({device})" for device in devices)
    return f'with {scopes}:\n    tf.sqrt(tf.constant(1.0), name="a")\n'


def named(name, outcome, *devices):
    return graph(name, under(*devices) + "run()", outcome)


def moved(name, statement, outcome):
    return graph(
        name, f'a = variable("a", "/gpu:5")\ng = tf.get_default_graph()\n{statement}\nrun()', outcome
    )


FACTS = [
    *named("any job", {"a": "CPU:0"}, '"/job:*/cpu:0"'),
    *named("any job undoes an outer one", {"a": "GPU:0"}, '"/job:ps"', '"/job:*"'),
    *named("any type", {"a": "GPU:1"}, '"/device:*:1"'),
    *named("any type undoes an outer one", {"a": "GPU:1"}, '"/cpu:0"', '"/device:*:1"'),
    *named("no type has that many", "missing-device", '"/device:*:3"'),
    *named("a question mark is no job", "malformed-device", '"/job:?"'),
    *named("a question mark is no type", "malformed-device", '"/device:?:0"'),
    *named("an inner job replaces a question mark", {"a": "GPU:0"}, '"/job:?"', '"/job:localhost"'),
    *named("a function returns a question mark", "malformed-device", 'lambda op: "/job:?"'),
    *named(
        "a function that returns nothing keeps the outer scope", {"a": "CPU:0"}, '"/cpu:0"', 'lambda op: ""'
    ),
    *named("a function returns any task", {"a": "CPU:0"}, 'lambda op: "/job:*/task:*/cpu:0"'),
    *named("a function's type keeps its case", "missing-device", 'lambda op: "/device:gpu:0"'),
    *named("an outer scope tidies it", {"a": "GPU:0"}, '"/job:localhost"', 'lambda op: "/device:gpu:0"'),
    *named("a type with no plug-in", "malformed-device", '"/XPU:0"'),
    *named("a full name with no plug-in", "missing-device", '"/device:XPU:0"'),
    *eager("eager code takes any type", under('"/device:*:0"'), {}, strict=True),
    *eager("eager code does not take any job", under('"/job:*/cpu:0"'), "missing-device", strict=True),
    *graph("no XLA device unasked", under('"/device:XLA_CPU:0"') + "run()", "missing-device", only="2.22"),
    *graph(
        "another task is trusted to have a kernel",
        f'with tf.device("/job:ps/task:0"):\n    {GPU_ONLY}\nrun("grpc://w")',
        {},
        devices="ps=1:cpu=1;worker=1:cpu=1",
        only="1.15",
    ),
    *graph(
        "the session's own task is not",
        f'with tf.device("/job:worker/task:0"):\n    {GPU_ONLY}\nrun("grpc://w")',
        "no-kernel",
        devices="ps=1:cpu=1;worker=1:cpu=1",
        only="1.15",
    ),
    *graph(
        "nor is another task's GPU, if a CPU has the kernel",
        'with tf.device("/job:worker/task:0/gpu:0"):\n    tf.as_string(1.0)\nrun(target)',
        "no-kernel",
        devices=CLUSTER,
    ),
    *moved("every device is cleared", 'for op in g.get_operations():\n    op._set_device("")', {}),
    *moved(
        "every op is moved", 'for op in g.get_operations():\n    op._set_device("/cpu:0")', {"a": "CPU:0"}
    ),
    *moved("or moved amiss", 'for op in g.get_operations():\n    op._set_device("/gpu:4")', "missing-device"),
    *moved("a GraphDef is a copy", 'for n in g.as_graph_def().node:\n    n.device = ""', "missing-device"),
    *moved(
        "a NodeDef is a copy", 'for op in g.get_operations():\n    op.node_def.device = ""', "missing-device"
    ),
    *graph(
        "a colocation is removed",
        """
        a, b = variable("a", "/cpu:0"), variable("b", "/gpu:0")
        with tf.colocate_with(a.op), tf.colocate_with(b.op):
            op = tf.no_op()
        op._clear_attr("_class")
        run()
        """,
        {"a": "CPU:0", "b": "GPU:0"},
    ),
    *graph("a returned handle needs a device", RETURNS_HANDLE.format("/gpu:5", False), "missing-device"),
    *graph("a returned handle has one", RETURNS_HANDLE.format("/gpu:1", False), {}),
    *graph("a returned handle is moved", RETURNS_HANDLE.format("/gpu:5", True), {}),
    *graph("a lock cannot go to a GPU", FORWARDS_LOCK.format("/gpu:0"), "no-kernel", only="2.22"),
    *graph("a lock could once", FORWARDS_LOCK.format("/gpu:0"), {}, only="1.15"),
    *graph("a lock stays on the host", FORWARDS_LOCK.format("/cpu:0"), {}),
    *graph("a function reads the dtype", BY_DTYPE.format("float32"), {"a": "CPU:0"}),
    *graph("a function reads another dtype", BY_DTYPE.format("int32"), "missing-device"),
    *eager(
        "the context turns soft",
        f"{CONTEXT}context.context().soft_device_placement = True\n{CPU_ONLY}",
        {},
        True,
    ),
    *eager(
        "the context's module does", f"{CONTEXT}context.set_soft_device_placement(True)\n{CPU_ONLY}", {}, True
    ),
    *eager(
        "the context turns strict",
        f"{CONTEXT}context.context().soft_device_placement = False\n{CPU_ONLY}",
        "no-kernel",
    ),
]


@pytest.mark.parametrize("fact", FACTS, ids=str)
def test_fact(fact):
    fact.verify()


# These settings are read when TensorFlow starts, so a referee that has already started cannot judge them.
@pytest.mark.parametrize(
    ("ending", "device", "expected"),
    [
        ("", "XLA_CPU:0", []),
        ("=true", "XLA_CPU:0", []),
        ("=false", "XLA_CPU:0", ["missing-device"]),
        ("", "XLA_CPU:1", ["missing-device"]),
        ("", "XLA_GPU:1", []),
        ("", "XLA_GPU:2", ["missing-device"]),
    ],
)
def test_a_flag_lists_xla_devices(ending, device, expected):
    [fact] = graph("", XLA_FLAG.format(ending) + under(f'"/device:{device}"') + "run()", {}, only="2.22")
    assert errors(fact.text, fact.devices) == expected


@pytest.mark.parametrize(
    ("count", "expected"),
    [
        ("context.context().set_logical_cpu_devices(2)", []),
        ("", ["missing-device"]),
        ('tf.compat.v1.enable_eager_execution(tf.compat.v1.ConfigProto(device_count={"CPU": 2}))', []),
        ("tf.compat.v1.enable_eager_execution(tf.compat.v1.ConfigProto())", ["missing-device"]),
    ],
)
def test_the_context_adds_cpus(count, expected):
    [fact] = eager("", f"{CONTEXT}{count}\n" + under('"/cpu:1"'), {}, strict=True)
    assert errors(fact.text, fact.devices) == expected


@pytest.mark.parametrize(
    ("device", "hardware", "expected"),
    [
        ("/XPU:0", None, []),
        ("/device:XLA_CPU:0", None, []),
        ("/xpu:1", "xpu=2", []),
        ("/XPU:2", "xpu=2", ["missing-device"]),
        ("/NPU:0", "xpu=2", ["malformed-device"]),
        ("/cuda:0", None, ["malformed-device"]),
        ("/gup:0", None, ["malformed-device"]),
    ],
)
def test_a_plugin_adds_a_type(device, hardware, expected):
    [fact] = graph("", under(repr(device)) + "run()", {}, only="2.22")
    assert errors(fact.text, hardware) == expected


def test_a_plugin_is_listed_and_may_take_any_op():
    text = 'if tf.config.list_physical_devices("XPU"):\n    variable("a", "/XPU:0")\nvariable("b", "")\nrun()'
    [fact] = graph("", text, {}, only="2.22")
    found = placed(fact.text, "xpu=1")
    assert (found["a"], found["b"]) == ("XPU:0", None)


def test_a_plugin_is_among_a_programs_needs():
    [fact] = graph("", under('"/XPU:1"') + "run()", {}, only="2.22")
    assert check(fact.text).needs == "cpu=1,xpu=2"


def test_a_test_of_an_ops_device_is_decided_for_a_librarys_ops_too():
    loop = 'for op in g.get_operations():\n    if "GPU" in op.device:\n        op._set_device("/cpu:0")'
    [_, fact] = moved("", loop, {})
    assert not check(fact.text, fact.devices).findings


def test_a_written_question_mark_names_no_job_that_is_needed():
    [_, fact] = named("", "malformed-device", '"/job:?"')
    assert check(fact.text).needs == ""


@pytest.mark.parametrize(
    "lookup",
    [
        "g.get_operation_by_name(input())",
        "g.get_tensor_by_name(input()).op",
        "for op in g._nodes_by_id.values(): op",
        "for op in sorted(g.get_operations(), key=lambda op: op.name): op",
    ],
)
def test_an_op_that_is_not_identified_may_be_the_one_moved(lookup):
    [fact, _] = moved("", f'{lookup}._set_device("")', {})
    assert errors(fact.text, fact.devices, fact.version) == []


@pytest.mark.parametrize(
    "call",
    [
        "tf.add_to_collections([[]], a)",
        "a.op.get_attr([])",
        "tf.DeviceSpec(device_type=a)",
        "tf.config.set_visible_devices([], [])",
        "tf.enable_eager_execution(tf.ConfigProto(device_count=3))",
    ],
)
def test_an_argument_of_the_wrong_type_is_no_fault_in_a_model(call):
    [_, fact] = graph("", f'a = variable("a", "/cpu:0")\n{call}', {})
    assert not check(fact.text, fact.devices).incomplete
