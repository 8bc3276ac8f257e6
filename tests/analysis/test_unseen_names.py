"""No error depends on what the program calls code that the analysis cannot see."""

import pytest

from support import check, errors

MACHINE = "cpu=1,gpu=1"
HEADER = "import tensorflow.compat.v1 as tf\nimport {module}\ntf.disable_eager_execution()\n"
CPU_ONLY = "x = tf.strings.lower(tf.placeholder_with_default('A', []))"
RUN = "\ntf.Session().run(x)\n"
MODULES = ["pinner", "rewriter", "graph_tools", "session_utils", "layers"]
METHODS = ["on_cpu", "name_scope", "Trace", "device", "as_default", "merge_from", "tweak", "shuffle"]

# Unseen code may have removed the failure.
MAY_WORK = {
    "an inner scope": f"with tf.device('/gpu:0'), {{module}}.{{method}}('/cpu:0'):\n    {CPU_ONLY}",
    "only its scope": f"with {{module}}.make().{{method}}('/gpu:0'):\n    {CPU_ONLY}",
    "a dict": f"c = dict(d='/gpu:0')\n{{module}}.{{method}}(c)\nwith tf.device(c['d']):\n    {CPU_ONLY}",
    "a list": f"c = ['/gpu:0']\n{{module}}.{{method}}(to=c)\nwith tf.device(c[0]):\n    {CPU_ONLY}",
    "a dict in a list": (
        f"c = dict(d='/gpu:0')\n{{module}}.{{method}}([c])\nwith tf.device(c['d']):\n    {CPU_ONLY}"
    ),
    "an empty dict": (
        f"c = dict()\n{{module}}.{{method}}(c)\nwith tf.device(c.get('d', '/gpu:0')):\n    {CPU_ONLY}"
    ),
    "an object": (
        "class C:\n    def __init__(self): self.d = '/gpu:0'\n"
        f"c = C()\n{{module}}.{{method}}(c)\nwith tf.device(c.d):\n    {CPU_ONLY}"
    ),
    "an unknown object": (
        f"c = {{module}}.Config()\nc.d = '/gpu:0'\nc.{{method}}()\nwith tf.device(c.d):\n    {CPU_ONLY}"
    ),
    "an unknown base": (
        "class C({module}.Config):\n    d = '/gpu:0'\n"
        f"c = C()\nc.{{method}}()\nwith tf.device(c.d):\n    {CPU_ONLY}"
    ),
}
# It cannot have.
FAILS = {
    "a past scope": f"with {{module}}.{{method}}(1):\n    pass\nwith tf.device('/gpu:0'):\n    {CPU_ONLY}",
    "other settings": f"c = dict(n=1)\n{{module}}.{{method}}(c)\nwith tf.device('/gpu:0'):\n    {CPU_ONLY}",
    "too late": f"c = dict(d='/gpu:0')\nwith tf.device(c['d']):\n    {CPU_ONLY}\n{{module}}.{{method}}(c)",
}


def renamings(body):
    names = [*((module, "on_cpu") for module in MODULES), *(("graph_tools", method) for method in METHODS)]
    return [(HEADER + body + RUN).format(module=module, method=method) for module, method in names]


@pytest.mark.parametrize("case", MAY_WORK)
def test_what_unseen_code_may_prevent_is_never_an_error(case):
    assert [program for program in renamings(MAY_WORK[case]) if errors(program, MACHINE)] == []


@pytest.mark.parametrize("case", FAILS)
def test_what_it_cannot_prevent_is_always_an_error(case):
    assert {tuple(errors(program, MACHINE)) for program in renamings(FAILS[case])} == {("no-kernel",)}


@pytest.mark.parametrize("name", ["helper", "time", "numpy", "writer", "graph", "sess"])
@pytest.mark.parametrize("use", ["{name}.as_default()", "{name}.scope()", "{name}.device('/gpu:0')"])
def test_a_parameter_is_not_what_it_is_named_after(name, use):
    function = (
        "def build({name}):\n    with tf.device('/job:a/replica:0/task:0/gpu:0'), " + use + ":\n        "
    )
    program = (HEADER + function + CPU_ONLY + "\n    tf.Session().run(x)").format(module="os", name=name)
    assert errors(program, MACHINE) == []


@pytest.mark.parametrize("case", ["a dict", "an object", "an unknown object"])
def test_a_failure_that_needs_the_settings_untouched_is_a_warning(case):
    findings = check(renamings(MAY_WORK[case])[0], MACHINE).findings
    assert [(each.rule, each.severity) for each in findings] == [("no-kernel", "warning")]


def test_a_library_that_is_known_to_read_only_leaves_the_error():
    program = (HEADER + MAY_WORK["a dict"] + RUN).format(module="json", method="dumps")
    assert errors(program, MACHINE) == ["no-kernel"]
