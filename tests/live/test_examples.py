"""The examples in the rules' manual and the core models' facts, on real TensorFlow."""

import pytest

from models import (
    test_core_devices,
    test_core_functions,
    test_core_resource_edges,
    test_core_scopes,
    test_core_sessions,
)
from placelint.graph.devices import parse_runtime
from tools.compare.outcomes import RULES_FOR_KIND
from tools.compare.referee import ask
from tools.compare.writing import Program
from tools.rule_docs import pages

pytestmark = pytest.mark.live
each_rule = pytest.mark.parametrize("rule", [page.rule for page in pages()], ids=lambda rule: rule.name)
AREAS = test_core_devices, test_core_functions, test_core_resource_edges, test_core_scopes, test_core_sessions
FACTS = [fact for area in AREAS for fact in area.FACTS]


@pytest.fixture(scope="module")
def answers():
    examples = {(page.rule.name, kind): page.example(kind) for page in pages() for kind in ("Bad", "Good")}
    strict_run = "tf.Session().run(tf.no_op())\n"
    for kind in ("Bad", "Good"):
        examples["needs-soft-placement", f"{kind}, run"] = examples["needs-soft-placement", kind] + strict_run
    programs = [Program(name, "2.22", text) for (name, _), text in examples.items()]
    return dict(zip(examples, ask(programs), strict=True))


def device(answer, op_type):
    return next(op["device"] for op in answer["ops"] if op["op"] == op_type).rpartition("/device:")[2]


@each_rule
def test_the_bad_example_raises_if_the_rule_is_an_error(rule, answers):
    answer = answers[rule.name, "Bad"]
    assert answer["verdict"] == ("fails" if rule.severity == "error" else "places"), answer.get("message")
    assert rule.severity == "warning" or rule.name in RULES_FOR_KIND[answer["kind"]]


@each_rule
def test_the_good_example_places(rule, answers):
    assert answers[rule.name, "Good"]["verdict"] == "places"


def test_a_strict_session_refuses_what_needs_soft_placement(answers):
    assert answers["needs-soft-placement", "Bad, run"]["verdict"] == "fails"
    assert answers["needs-soft-placement", "Good, run"]["verdict"] == "places"


@pytest.mark.parametrize(
    ("name", "op_type", "bad", "good"),
    [
        ("soft-placement-move", "VarHandleOp", "CPU:0", "GPU:0"),
        ("device-overridden", "MatMul", "CPU:0", "GPU:0"),
        ("ineffective-scope", "MatMul", "GPU:0", "GPU:1"),
        ("missed-variable-type", "VarHandleOp", "GPU:0", "CPU:0"),
    ],
)
def test_the_op_lands_where_the_warning_says(name, op_type, bad, good, answers):
    assert (device(answers[name, "Bad"], op_type), device(answers[name, "Good"], op_type)) == (bad, good)


def test_tensorflow_drops_the_colocation(answers):
    assert "colocation-dropped" in dict(answers["colocation-dropped", "Bad"]["notices"])
    assert "colocation-dropped" not in dict(answers["colocation-dropped", "Good"]["notices"])


@pytest.fixture(scope="module")
def rulings():
    return dict(zip(map(str, FACTS), ask([Program(f.name, f.version, f.text) for f in FACTS]), strict=True))


@pytest.mark.parametrize("fact", FACTS, ids=str)
def test_tensorflow_confirms_the_fact(fact, rulings):
    answer = rulings[str(fact)]
    if isinstance(fact.outcome, str):
        assert fact.outcome in RULES_FOR_KIND.get(answer.get("kind"), ()), answer.get("message")
        return
    assert answer["verdict"] == "places", answer["message"]
    found = {op["name"]: parse_runtime(op["device"]).short for op in answer["ops"] if op["device"]}
    assert {name: found.get(name) for name in fact.outcome} == fact.outcome
