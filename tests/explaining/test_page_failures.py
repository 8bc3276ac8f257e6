"""The page of each program in `tests/cases` that TensorFlow refuses."""

import shutil
from pathlib import Path

import pytest

from placelint import Options, Workspace
from placelint.output.html_data import page_data
from tests.cases.grading import RULES_FOR_KIND
from tests.test_cases import CASES, MISSED

FAILING = [each for each in CASES if each.values[1]["verdict"] == "fails" and each.id not in MISSED]
# These come from the placer or XLA, so there is an op to point at.
RULES_WITH_AN_OP = {
    *("resource-edge-conflict", "colocation-conflict", "no-kernel", "unsatisfiable-group"),
    *("xla-resource-conflict", "xla-unsupported-op"),
}


@pytest.mark.parametrize(("cases", "case"), FAILING)
def test_the_page_shows_the_failure(cases, case, tmp_path):
    parts = Path(case["program"]).parts
    if len(parts) > 2:
        path = Path(shutil.copytree(cases.joinpath(*parts[:2]), tmp_path / "case"), *parts[2:])
    else:
        path = shutil.copy(cases / case["program"], tmp_path)
    options = Options(devices=case["devices"], tensorflow=case["tensorflow"], isolated=True, cache=False)
    workspace = Workspace(options)
    page = page_data(workspace.place(path), workspace.check(path))

    errors = [each for each in page["findings"] if each["severity"] == "error"]
    shown = [each for each in errors if each["rule"] in RULES_FOR_KIND[case["kind"]]]
    assert shown
    assert page["findings"][0] in errors
    (main,) = [span for span in shown[0]["excerpts"][0]["spans"] if span["isMain"]]
    assert main["rows"][0][2]
    assert shown[0]["help"]
    # `place` runs no tests, so a file of them has a finding and no graph.
    if shown[0]["rule"] in RULES_WITH_AN_OP and page["graphs"]:
        graph, op = shown[0]["op"]
        assert page["graphs"][graph]["ops"][op].get("fails")
