"""Model-written programs that use Keras, `tf.distribute`, layers, generators, sparse tensors and columns,
and that change settings indirectly.

`PYTHONPATH=tests python -m models.object_programs` records what real TensorFlow does with them.
"""

import json
import re
from functools import cache
from pathlib import Path

import support
from tools.compare.outcomes import RULES_FOR_KIND
from tools.compare.referee import ask
from tools.compare.writing import Program

FOLDER = Path(__file__).parent / "programs" / "objects"
TOPICS = ("columns", "distribute", "generators", "indirect", "keras", "layers", "recorded", "sparse")
IMPORTS = {"k2": "import tf_keras as keras", "k3": "import keras"}
CHOICE = re.compile(r"\{\{(.*?)\}\}", re.DOTALL)
VARIABLES = ("VariableV2", "VarHandleOp")


def _variant(body, number):
    """Takes that alternative of each `{{first||second}}`, or the last one if there are fewer."""
    return CHOICE.sub(lambda choice: choice[1].split("||")[: number + 1][-1], body)


@cache
def programs(topic):
    """After the lines that they share, each section starts with `## name | dialects | hardware`."""
    start, *sections = re.split(r"^## ", (FOLDER / f"{topic}.txt").read_text(), flags=re.MULTILINE)
    found = {}
    for section in sections:
        head, _, body = section.partition("\n")
        name, dialects, devices = head.split(" | ")
        count = max((len(choice.split("||")) for choice in CHOICE.findall(body)), default=1)
        for dialect in dialects.split():
            shared = start.replace("IMPORT", IMPORTS.get(dialect, ""))
            for number in range(count):
                label = f"{name}.{dialect}.{number}"
                text = f"# devices: {devices}\n{shared}{_variant(body, number)}"
                found[label] = Program(label, "1.15" if dialect == "1.15" else "2.22", text)
    return found


def _short(device):
    return device and re.sub(r"/job:localhost/replica:0/task:0|/replica:0|/device:", "", device)


def outcome_of(answer):
    """The kind of failure, or the devices of the variables that a session placed."""
    if answer["verdict"] != "places":
        return answer.get("kind")
    ops = answer["ops"] if "session" in answer else ()
    return {op["name"]: _short(op["device"]) for op in ops if op["op"] in VARIABLES}


def real_outcomes(chosen):
    return {program.name: outcome_of(answer) for program, answer in zip(chosen, ask(chosen), strict=True)}


def recorded_outcomes(topic):
    return json.loads((FOLDER / f"{topic}.json").read_text())


def assert_agrees(program, outcome):
    arguments = (program.text, program.devices, program.version)
    errors = set(support.errors(*arguments))
    if isinstance(outcome, str):
        assert errors & RULES_FOR_KIND[outcome]
        return
    assert not errors
    if outcome:
        placed = support.trace(*arguments).executions[-1].placement.devices
        assert outcome == {
            node.name: _short(device and str(device))
            for node, device in placed.items()
            if node.op in VARIABLES
        }


def record(topic, outcomes):
    lines = [f"{json.dumps(name)}: {json.dumps(outcome)}" for name, outcome in outcomes.items()]
    (FOLDER / f"{topic}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    for each in TOPICS:
        record(each, real_outcomes(list(programs(each).values())))
