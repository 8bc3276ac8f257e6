import ast
import symtable

import pytest

from placelint.source import Source
from placelint.syntax import storing, tree
from placelint.syntax.unit import Unit, Unparsable
from placelint.syntax.walk import names_bound_by, walk, walk_scope
from syntax.reference import actual, comparable, expected

SNIPPETS = [
    "",
    "# only a comment",
    "x = None, True, ..., 1_0, 0x_f, 0o7, 0b1, 00, 1.5e3, .5, 1., 2j, -1, 1_0.0_1j",
    "é = 'ñ😀' + \uff46.µ(ﬁ=1)  # ☃\nz = é",
    "((a)) + (b * c) - (d + e) * f ** g ** -h",
    "(a + b) + c; a ** b * c; a @ b // c % d << e >> f & g | h ^ i",
    "a or b and c and d or (e or f) or not g",
    "a < b <= c is  not d not \\\n in e != f",
    "(a).b((c), *d, e=(f), *g, **h)[(i)].j",
    "f( # (\n x # ,\n for x in y # )\n ); f((x for x in y), z); f(((x for x in y)))",
    "a[:], a[::], a[1:], a[:2:], a[1:2:3, ...], a[b,], a[*b], a[(b, c)], a[(b):(c)], a[b:=1]",
    "a, = b = (), ((c,)), (d), [*e, (f)], {g, *h}, {}, {i: j, **k},",
    "x = (a) , (b) ,  # comment\n*y, (z) = 1if a else(2)",
    "[a for a, (b, *c) in d if e if f for g in h], {a: b for a in c}, {(a) for a in b}",
    "lambda: 0; lambda a, /, b=1, *c, d, e=2, **f: (a); lambda *, a: (yield)",
    r"""x = 'a' "b" r'\n' u'\n\d\N{DASH}', b'a' rb'\0', '''a'b''', ''""".replace("DASH", "EM DASH"),
    r"""f'{a}{{b}}\n\N{EM DASH}\{c!r:>{d}.{e}}' 'g' rf'\n{h}\N{i}' f'', f'{a:}{b:\n}{c,}\'\x41bc'""",
    """f'{a=} { b = } {c=!s} {d=:>4} {(e)=}', f'''{\nf\n}"\n''', f"{f'{a}'}\\\n{ {1: 2}[1] }" """,
    "a += 1; b.c **= 2; d[0] >>= 3;\ne: (list [int]) = 4; f.g: 'h'",
    "del a, (b), c.d,; del (a, b); del [a]",
    "assert a, b; raise; raise a from b",
    "import a.b . c as d, lazy; from . import *; from ...a.b import (c as d, e,); from .import f",
    "if a: pass\nelif (b):\n\tc\n\t# comment\nelse:\n\tif d: e;\n\n# end",
    "while a:\n  break\nelse:\n  b\nfor a, in *b, c,: continue\nelse: 'text'",
    "with a as b, c: pass\nwith (a as b, c,): pass\nwith (a): pass\nwith (a, b) as (c, d): pass",
    "with (a), (b): c",
    "with (a, b): pass\nwith (a).b: pass\nwith ((a)): pass\nwith (a for a in b): pass\nwith (a := b): pass",
    "try: a\nexcept B : c\nexcept (D, E) as f: g\nexcept: h\nelse: i\nfinally: j\ntry: a\nexcept *B: c",
    "@a\n# why\n@b(c)\nasync  def f(a: int, /, b: 'x' = 1, *c: *T, d, **e,) -> (g):\n  '''doc'''\n"
    "  async with a as b: await c\n  async for a in b: yield\n  return [a async for a in b]",
    "def f():\n  global a\n  b = yield a, c\n  def g():\n    nonlocal b\n    yield from (b)\n"
    "  pass  # end\n\n",
    "@a\nclass B(C, *d, e=f, **g): pass\nclass H(): 'doc'\nclass I: j = 1",
    "class _A(__b):\n  __c = __d.__e(__f=__g__)\n  def __h(self, __i):\n    import __j, __k.l\n"
    "    from __m import __n as __o\n    class __P(__q): __r\n    __s\nclass __: __t\n__u",
    "match a, b,:\n  case 1 | -2 | 3+4j | 'a' 'b' | (None) | (a.b): pass\n"
    "  case [a, *_] | (a, *b) | ((a,)): c\n"
    "  case a, b,: c\n  case {1: a, **b} if c: d\n  case A(b, c=(d as e)) | B() | {} | [] | (): f\n"
    "  case ([a]) | (A()) | ({}) | ((1 | 2)): c\n  case *a, b: c\n  case (_): pass",
    "match = case = type = lazy = 1; match(a); print >>a, b",
    "def f():\n\ta = 1 \\\n+ 2\n# margin\n\treturn '''\ndef g():\n'''  # '\nb = 1",
    "def f():\n  if a:\n\t  b = '''\n\tc'''\n  else:\n\t  d\n  e\nif f:\n g\n if h:\n\t\ti\n j",
    "def f():\n  a\n\f\ndef g():\n\f  b\n  c\n",
    "def f(\n  a,  # ):\n):  # comment\n\n  # first\n  b = (\n1); c ;\nif a:\n  def g(): return 1\n"
    "  def h():\n   i",
    'class A:\n  """It\'s "quoted" """\n  def f(self):\n    r"""\\d"""\n  def g(self):\n'
    '    """a""" + """b"""\n',
]


def lower(text):
    unit = Unit(Source("example.py", text))
    return unit, unit.body


def value_of(text):
    return lower(f"x = {text}")[1][0].value


@pytest.mark.parametrize("padding", ["", "\n" * 200], ids=["whole", "lazy"])
@pytest.mark.parametrize("text", SNIPPETS)
def test_shapes_and_positions_match_ast(text, padding):
    assert repr(actual(padding + text)) == repr(expected(padding + text))


@pytest.mark.parametrize("text", SNIPPETS)
def test_a_stored_tree_loads_as_it_was(text):
    unit, body = lower(text)
    loaded = storing.load(storing.dump(tree.Piece(body, {}, {})))
    assert repr(comparable(unit, loaded.statements)) == repr(expected(text))


def test_positions_inside_f_strings():
    text = "x = f'é{ a.b!r:>{width}}'"
    nodes = walk(lower(text)[1][0].value)
    assert [text[node.start : node.end] for node in nodes] == [text[4:], "a.b", "a", ":>{width}", "width"]


def test_newest_syntax():
    unit, body = lower(
        "\n" * 200 + "type A[T: int = str, *U = *V, **P = [int]] = list[T]\n"
        "class B[T](C): pass\n"
        "def f[T](a):\n"
        "    try: t'{a!r:>{b}} c' t'd'\n"
        "    except A, B: f'{a['b']} {f'{'#' # )\n}'}'\n"
    )
    assert [type(node).__name__ for node in body] == ["Class", "Def"]
    assert [type(node).__name__ for node in walk(unit.code(body[1]).body)] == [
        *("Try", "Expr", "Opaque", "Tuple", "Name", "Name", "Expr"),
        *("FString", "Subscript", "Name", "Const", "FString", "Const"),
    ]


def test_tabs_whose_width_matters_are_refused():
    with pytest.raises(Unparsable, match="syntax error"):
        lower("if a:\n        b\n\tc\n")


def test_python_2_is_named_in_a_file_with_tabs_and_spaces():
    with pytest.raises(Unparsable, match="line 4: Python 2"):
        lower("if a:\n  if b:\n\t  c\n  print 'd'\n")


def test_huge_integers():
    assert value_of("9" * 4000).value == 10**4000 - 1
    assert isinstance(value_of("9" * 50_000), tree.Opaque)


def test_comprehension_names():
    assert value_of("[a for a, (b, *c) in d for e.f, a in g]").names == ("a", "b", "c")


BINDINGS = """
def f(a, *b, c=(outside := 1), **d):
    global g
    g = e, [h, *i], j.k = l[m] = 1
    n += 1
    o: int
    del p
    import q.r, s.t as u
    from v import w, x as y
    for z in a:
        with a as (aa, bb): [(cc := hidden) for hidden in a]
    try: pass
    except E as dd: lambda inner=(ee := 1): (unseen := (yield))
    class Ff((gg := object)): member = 1
    def hh():
        nonlocal a
        a = nested = yield
    match a:
        case [ii, *jj] | {1: ii, **jj}: pass
        case A(b=1 as kk): pass
"""


def test_names_match_symtable():
    unit, body = lower(BINDINGS)
    code = unit.code(body[0])
    table = symtable.symtable(BINDINGS, "example.py", "exec").get_children()[0]
    assert code.local_names == set(table.get_locals()) - {"hidden"}  # Python 3.12 inlines comprehensions.
    assert (code.global_names, code.is_generator) == ({"g"}, False)
    assert names_bound_by(walk_scope(body)) == {"f", "outside"}
    inner = unit.code(next(node for node in code.body if isinstance(node, tree.Def)))
    assert inner[1:] == ({"nested"}, set(), {"a"}, True)


@pytest.mark.filterwarnings("ignore:invalid")
@pytest.mark.parametrize("text", [text for text in SNIPPETS if "def " not in text and ": (list" not in text])
def test_walk_reaches_every_name(text):
    text = (
        text.replace(" from b", "").replace("assert a, b", "assert a").replace(":=", "+").replace("__", "v")
    )
    names = [node.id for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name)]
    assert sorted(node.name for node in walk(lower(text)[1]) if isinstance(node, tree.Name)) == sorted(names)


def test_walk_is_in_pre_order_and_stays_out_of_function_bodies():
    _, body = lower("@a\nclass B(c):\n  @d\n  def e(f=lambda g=h: i): j")
    names = [node.name for node in walk(body) if isinstance(node, (tree.Name, tree.Class, tree.Def))]
    assert names == ["B", "a", "c", "e", "d", "h", "i"]
