"""placelint against the verdicts and devices that real TensorFlow gave for `tests/cases`."""

import json
import shutil
from pathlib import Path

import pytest

from tests.cases.grading import RULES_FOR_KIND
from tools.compare.running import lint_file

# Known disagreements, with their causes. Each must still disagree, so remove one when it is fixed.
_GRAPH_STRATEGY = "a MirroredStrategy is not followed with eager execution off"
_FOREIGN_CLASS = "the device passes through a class of a package that is not installed"
MISSED = {
    "modern/tf2/parity_decoder_bad.py@2.22": "the ragged forms of `tf.where` and reductions have no template",
    "obstacles/tf1/mirrored_estimator_average_bad.py@1.15": _GRAPH_STRATEGY,
    "obstacles/tf1/settings_in_foreign_class_bad.py@1.15": _FOREIGN_CLASS,
    "obstacles/tf2/skips_empty_update_bad.py@2.22": "it depends on a shape, so it is only a warning",
    "styles/tf2/application_outside_bad.py@2.15": "a ready-made network's layers are unknown, so it warns",
    "styles/tf2/cudnn_gru_compat_bad.py@2.4": "it depends on how TensorFlow was built, so it warns",
    "styles/tf2/frozen_encoder_upsampling_bad.py@2.15": "when the weights were frozen is not kept",
    "styles/tf2/saved_model_outside_bad.py@2.15": "the variables of a loaded SavedModel are unknown",
    "styles/tf2/stacked_cells_print_bad.py@2.15": "`Bidirectional`'s copy of the user's cell is unknown",
}
OTHER_DEVICES = {
    "guesses/tf1/loop_unknown_literal_ok.py@1.15": "`place` runs a loop that TensorFlow skipped",
    "modern/tf1/spectral_critic_ok.py@1.15": _GRAPH_STRATEGY,
    "modern/tf2/hosted_digits_ok.py@2.22": _GRAPH_STRATEGY,
    "obstacles/tf1/settings_in_foreign_class_ok.py@1.15": _FOREIGN_CLASS,
}

CASES = [
    pytest.param(verdicts.parent, case, id=f"{verdicts.parent.name}/{case['program']}@{case['tensorflow']}")
    for verdicts in sorted(Path(__file__).with_name("cases").glob("*/verdicts.jsonl"))
    for case in map(json.loads, verdicts.read_text().splitlines())
]


@pytest.mark.parametrize(("folder", "case"), CASES)
def test_case(folder, case, tmp_path, request):
    def expect_failure_if_in(known):
        if reason := known.get(request.node.callspec.id):
            request.applymarker(pytest.mark.xfail(reason=reason, raises=AssertionError, strict=True))

    program = folder / case["program"]
    parts = Path(case["program"]).parts
    if len(parts) > 2:  # As in tf2/NAME/main.py: the program has a folder of its own.
        shutil.copytree(folder.joinpath(*parts[:2]), tmp_path, dirs_exist_ok=True)
        copy = tmp_path.joinpath(*parts[2:])
    else:
        copy = Path(shutil.copy(program, tmp_path))
    outcome = lint_file(copy, case["devices"], case["tensorflow"])
    if case["verdict"] == "fails":
        expect_failure_if_in(MISSED)
        assert outcome.errors & RULES_FOR_KIND[case["kind"]]
        return
    assert not outcome.errors
    expect_failure_if_in(OTHER_DEVICES)
    placed = case.get("placed", {})
    devices = {op.name: op.device for op in outcome.ops}
    assert {name: devices.get(name) for name in placed} == placed
    if program.stem.endswith("_silent"):
        assert outcome.warnings
    elif program.with_name(program.name.replace("_ok", "_silent")).exists() and program.stem.endswith("_ok"):
        assert not outcome.warnings
