"""What a user sees when one of the models has a bug."""

import sys

from cli.harness import CONFLICT

WITH_A_BROKEN_MODEL = """
import sys
from placelint.cli import main
from placelint.tensorflow.runtime import emitting
real = emitting._form_of
emitting._form_of = lambda catalog, op: catalog.opp(op) if op == "Cholesky" else real(catalog, op)
sys.exit(main())
"""


def test_the_file_is_incomplete_and_the_rest_is_still_checked(folder):
    program = CONFLICT.replace("tf.Session()", "tf.raw_ops.Cholesky(input=[[1.0]])\ntf.Session()")
    folder.write({"main.py": program})
    options = ("--no-cache", "--jobs=1", "--output-format=json")
    report = folder.spawn(sys.executable, "-c", WITH_A_BROKEN_MODEL, "check", *options, "main.py").json
    (omission,) = report["coverage"]["incomplete"]
    assert (omission["path"], omission["line"]) == ("main.py", 8)
    assert "a bug in placelint" in omission["reason"]
    assert "AttributeError" in omission["reason"]
    assert [each["severity"] for each in report["findings"]] == ["error"]
