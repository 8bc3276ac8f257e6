import pytest

from cli.harness import CONFLICT, notebook

LINES = CONFLICT.splitlines(keepends=True)
MARKDOWN = {"cell_type": "markdown", "source": "with tf.device("}


def test_findings_are_located_by_cell_and_line(folder):
    cells = ["%matplotlib inline\n" + "".join(LINES[:4]), MARKDOWN, "!nvidia-smi\n" + "".join(LINES[4:])]
    folder.write({"a.ipynb": notebook(*cells)})
    (finding,) = folder.report()["findings"]
    assert (finding["cell"], finding["line"]) == (3, 4)
    assert {(1, 4), (3, 2)} <= {(span["cell"], span["line"]) for span in finding["related"]}
    text = folder.run("check").out
    assert "--> a.ipynb:cell 3:4:1" in text
    assert "<a.ipynb:cell 1:4>" in text


def test_a_broken_cell_does_not_lose_the_rest(folder):
    folder.write({"a.ipynb": notebook("size = 1\nprint 'old'", "display(size)", CONFLICT)})
    report = folder.report()
    assert [finding["cell"] for finding in report["findings"]] == [3]
    assert [(gap["cell"], gap["line"]) for gap in report["coverage"]["incomplete"]] == [(1, 2)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
def test_other_encodings(folder, encoding):
    folder.write({"a.ipynb": notebook(CONFLICT).replace("\n", "\r\n").encode(encoding)})
    assert folder.found() == [("a.ipynb", 7, "resource-edge-conflict")]


@pytest.mark.parametrize(
    "text",
    ["{", "[]", '{"cells": [1]}', '{"cells": [{"cell_type": "code", "source": [1]}]}', "[" * 10**5],
    ids=range(5),
)
def test_a_file_that_is_no_notebook_is_named(folder, text):
    (gap,) = folder.write({"a.ipynb": text}).report()["coverage"]["incomplete"]
    assert gap["path"] == "a.ipynb"
    assert "not a notebook" in gap["reason"]


@pytest.mark.parametrize(
    "cell", [{}, {"cell_type": "kode", "source": "x"}, {"cell_type": "code", "source": 1}]
)
def test_a_damaged_cell_is_named_and_the_rest_checked(folder, cell):
    report = folder.write({"A.IPYNB": notebook(cell, CONFLICT)}).report()
    assert [(each["cell"], each["line"]) for each in report["findings"]] == [(2, 7)]
    assert [gap["cell"] for gap in report["coverage"]["incomplete"]] == [1]
