"""`--fix` and `--diff` on notebooks."""

import json

import pytest

from cli.harness import HEADER, notebook

DEVICES = "--devices", "cpu=1,gpu=2"
UPPER = 's = tf.strings.upper("é😀")'
KERNEL = f'with tf.device("/gpu:0"):\n    a = tf.constant(1.0)\n    {UPPER}'
MENDED = KERNEL.replace(UPPER, f'with tf.device("/cpu:0"):\n        {UPPER}')
RUN = "tf.Session().run([a, s])"
IMPORT, OP, HIDE = "import tensorflow as tf", "tf.constant(1.0)", 'tf.config.set_visible_devices([], "GPU")'


def book(code, *, as_list=True):
    output = {"output_type": "stream", "name": "stdout", "text": [f"{UPPER}\n", '"source": ["é"]']}
    cells = [
        {
            "cell_type": "code",
            "outputs": [output],
            "source": text.splitlines(keepends=True) if as_list else text,
        }
        for text in ("%matplotlib inline\n" + HEADER, code, RUN)
    ]
    return {"cells": [{"cell_type": "markdown", "source": [KERNEL]}, *cells], "metadata": {"n": 1e-07}}


SAVERS = {
    "jupyter": lambda code: (json.dumps(book(code), indent=1, ensure_ascii=False) + "\n").encode(),
    "escaped": lambda code: json.dumps(book(code), indent="\t").encode(),
    "compact": lambda code: json.dumps(book(code), separators=(",", ":")).encode(),
    "strings": lambda code: json.dumps(book(code, as_list=False)).encode(),
    "crlf": lambda code: (
        json.dumps(book(code.replace("\n", "\r\n")), indent=2).replace("\n", "\r\n").encode()
    ),
    "bom": lambda code: json.dumps(book(code), ensure_ascii=False).encode("utf-8-sig"),
    "utf-16": lambda code: ("\ufeff" + json.dumps(book(code), ensure_ascii=False)).encode("utf-16-be"),
}


@pytest.mark.parametrize("saved", SAVERS.values(), ids=SAVERS)
def test_only_the_cells_code_changes(folder, saved):
    folder.write({"a.ipynb": saved(KERNEL)})
    assert folder.run("check", "--fix", *DEVICES).status == 0
    assert (folder.path / "a.ipynb").read_bytes() == saved(MENDED)


def test_a_diff_shows_the_cell_and_writes_nothing(folder):
    folder.write({"a.ipynb": (saved := SAVERS["jupyter"](KERNEL))})
    folder.run("check", "--diff", "-o", "fix.diff", *DEVICES)
    diff = (folder.path / "fix.diff").read_text("utf-8")
    assert diff.startswith("--- a.ipynb:cell 3\n+++ a.ipynb:cell 3\n")
    assert diff.endswith(f'-    {UPPER}\n+    with tf.device("/cpu:0"):\n+        {UPPER}\n')
    assert (folder.path / "a.ipynb").read_bytes() == saved


def fixed_cells(folder, *cells):
    folder.write({"a.ipynb": notebook(*cells)}).run("check", "--fix", *DEVICES)
    return ["".join(cell["source"]) for cell in json.loads((folder.path / "a.ipynb").read_text())["cells"]]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([IMPORT, OP, HIDE], [IMPORT, f"{HIDE}\n{OP}", ""]),
        ([IMPORT, f"%%time\n{OP}", f"{HIDE}\n!ls\n"], [IMPORT, f"%%time\n{HIDE}\n{OP}", "!ls\n"]),
        ([IMPORT, f"%time {OP}", f"!ls\n{HIDE}\n"], [IMPORT, f"{HIDE}\n%time {OP}", "!ls\n"]),
    ],
)
def test_code_moves_between_cells(folder, before, after):
    assert fixed_cells(folder, *before) == after


@pytest.mark.parametrize("prefix", ["%time ", "%timeit -n 1 ", ">>> ", "  ", "%%timeit\n"])
def test_a_device_is_respelt_where_it_is_written(folder, prefix):
    cell = f'{prefix}with tf.device("/gpu0"): {OP}'
    assert fixed_cells(folder, IMPORT, cell) == [IMPORT, cell.replace("gpu0", "gpu:0")]


def test_a_script_is_fixed_in_its_cell(folder):
    script = f"%%writefile t.py\n{HEADER}{KERNEL}\n{RUN}"
    assert fixed_cells(folder, script, "!python t.py") == [script.replace(KERNEL, MENDED), "!python t.py"]


@pytest.mark.parametrize(
    "cells",
    [
        [HEADER, KERNEL.replace(UPPER, f"%time {UPPER}"), RUN],
        [IMPORT, OP, f"%time {HIDE}"],
        [IMPORT, f"%%timeit\n{OP}", HIDE],
    ],
)
def test_a_magic_is_never_lost_or_mangled(folder, cells):
    after = "\n".join(fixed_cells(folder, *cells))
    assert "__shell__" not in after
    assert {line.strip() for line in "\n".join(cells).split("\n")} <= {
        line.strip() for line in after.split("\n")
    }
    assert not folder.report(*DEVICES)["coverage"]["incomplete"]
