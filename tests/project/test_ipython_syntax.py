"""The notebook reader against IPython's own transformer."""

import ast
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from IPython.core.inputtransformer2 import TransformerManager

from placelint.project.files.ipython_syntax import translate

_HELP = ("pinfo", "pinfo2", "psearch")


def by_ipython(cell):
    """The statements that IPython runs, with the magics that only time or show something unwrapped."""
    with warnings.catch_warnings(action="ignore"):
        code = TransformerManager().transform_cell(cell)
        return _Unwrapping().visit(ast.parse(code.replace("get_ipython()", "__shell__"))).body


class _Unwrapping(ast.NodeTransformer):
    def visit_Expr(self, node):
        match node.value:
            case ast.Call(ast.Attribute(attr="show_usage")):
                return ast.Pass()
            case ast.Call(ast.Attribute(attr="run_line_magic"), [name, line]):
                if name.value in _HELP:
                    return ast.Pass()
                if name.value == "time":
                    return by_ipython(line.value) or ast.Pass()
            case ast.Call(ast.Attribute(attr="run_cell_magic"), [name, _, cell]):
                if name.value in ("time", "capture"):
                    return [ast.Pass(), *by_ipython(cell.value)]
        return node

    def visit_Assign(self, node):
        match node.value:
            case ast.Call(ast.Attribute(attr="run_line_magic"), [ast.Constant("time"), line]):
                node.value = by_ipython(line.value)[0].value
        return node


def assert_agrees(cell):
    """A cell that IPython refuses is left out, and any other gives the same statements."""
    lines = cell.removesuffix("\n").split("\n")
    ours = translate(lines)
    assert len(ours.lines) == len(lines)
    try:
        expected = by_ipython(cell)
    except SyntaxError:
        assert ours.problem is not None
        return
    assert ours.problem is None
    found = ast.parse("\n".join(line.text for line in ours.lines)).body
    assert list(map(ast.dump, found)) == list(map(ast.dump, expected))


STATEMENTS = [
    "x = 1",
    "f(a=1, b='%s' % x)  # why?",
    "x = (a\n% b\n!= c\n, d\n/ e)",
    "x = a \\\n% b",
    '"""\n%s\n!x\n>>> y\nwhat?\n"""',
    "x = 'a = !b'",
    "x == y != z",
    "x %= 2",
    "!ls",
    "!!ls -l",
    "! echo {x} $y",
    "!ls \\\n  -l",
    "files = !ls",
    "files=!ls",
    'd["a"] = !ls',
    'd["="], e[f(k=1)].g = !ls x=1',
    "x: list = !ls",
    "x = %env A",
    "%env A=$n",
    "%matplotlib inline",
    "%run -i train.py --gpus 2",
    "%time x = f()",
    "%time",
    "%time with tf.device('/gpu:0'): y = f(x)",
    "%time for i in range(3): f(i)",
    "%time !ls",
    "x = %time f()",
    "tf.device?",
    "tf.device??",
    "?tf.device",
    "tf.*dev*?",
    "%time?",
    "x[0]?",
    ",f a b",
    ";f a b",
    "/f a b",
]
CELLS = [
    "\n\n%%time\nx = 1\n!ls",
    "%%capture\n%%time\n  x = 1",
    "%%bash -e\nexit (\n",
    "%%writefile notes.txt\nwith tf.device(\n",
    "  x = 1\n  if x:\n      y = 2",
    "    # Indented further.\n  x = 1",
    ">>> x = 1\n>>> if x:\n...     y = 2\n...\n>>> !ls",
    "  >>> x = 1\n  >>> y = [\n  ... 2]",
    "import os\n>>> x = 1",
    ">>> x = 1\n>>> x\n1",
    "In [1]: x = 1\nIn [2]: if x:\n   ...:     y = 2\n   ...:",
    "def f():\n    ...\n",
    "print 'old'",
    "x = 1\npip install y",
    "if x: !ls",
    "await f()",
    "get_ipython().system('ls')",
]


@pytest.mark.parametrize("cell", STATEMENTS + CELLS)
def test_a_cell_is_read_as_ipython_reads_it(cell):
    assert_agrees(cell)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(["", "\n", "%%time\n", "%%capture\n"]),
    st.lists(st.tuples(st.sampled_from(["", "if x:\n    ", "for i in y:\n\t"]), st.sampled_from(STATEMENTS))),
)
def test_so_are_mixtures(header, statements):
    assert_agrees(header + "".join(f"{block}{statement}\n" for block, statement in statements) + "z = 0")


@pytest.mark.parametrize(
    ("cell", "python"),
    [
        ("pip install x", "__shell__.run_line_magic('pip', 'install x')"),
        ("cd /content", "__shell__.run_line_magic('cd', '/content')"),
        ("cat / 2", "cat / 2"),
        ("time = 3", "time = 3"),
        ("%timeit -n 10 -r3 -q a, b = f()", "with __shell__.timing('a b'): a, b = f()"),
        ("%timeit with g as h: f()", "with __shell__.timing('h'), g as h: f()"),
        ("%prun -s cumulative f()", "f()"),
    ],
)
def test_what_ipython_decides_after_its_transformer(cell, python):
    assert [line.text for line in translate([cell]).lines] == [python]
