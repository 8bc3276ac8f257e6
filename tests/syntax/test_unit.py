import marshal
import pickle
import subprocess
import sys

import libcst
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from placelint.source import Source
from placelint.syntax import limits, lowering, tree
from placelint.syntax.storing import as_plain_data
from placelint.syntax.unit import Unit, Unparsable
from placelint.syntax.walk import walk

PADDING = "\n" * 200
MODULE = f'''"""Module text."""{PADDING}
class A:
    """Class text."""
    def first(self, a):
        """Method text."""
        def inner(): return self.__hidden
        return inner

def second():
    return "second body"
'''


class DictStore(dict):
    put = dict.__setitem__


def unit_of(text, store=None):
    return Unit(Source("example.py", text), store)


def everything(unit):
    codes, pending = {}, [unit.body]
    while pending:
        for node in walk(pending.pop()):
            if isinstance(node, tree.Def):
                codes[node.start] = unit.code(node)
                pending.append(codes[node.start].body)
    return as_plain_data((unit.body, codes))


def failure(text):
    with pytest.raises(Unparsable) as caught:
        unit_of(text).validate()
    return caught.value.line, caught.value.reason


@pytest.fixture
def parsed(monkeypatch):
    """The texts that libcst is given."""
    texts, parse = [], libcst.parse_module
    monkeypatch.setattr(lowering, "_memo", lowering._Memo())
    monkeypatch.setattr(libcst, "parse_module", lambda text: texts.append(text) or parse(text))
    return texts


def test_only_what_is_asked_for_is_parsed(parsed):
    unit = unit_of(MODULE)
    assert parsed == []
    second = unit.body[1]
    assert unit.code(second) is unit.code(second)
    assert ["second body" in text for text in parsed] == [False, True]
    assert not any("text." in text or "inner" in text for text in parsed)


def test_an_edit_parses_only_the_edited_function(parsed):
    unit_of(MODULE.replace("return inner", "return inner,")).validate()
    unit_of(MODULE).validate()
    parsed.clear()
    edited = MODULE.replace("return inner", "return inner, 1")
    pieces = everything(unit_of(edited))
    assert len(parsed) == 1
    assert pieces == as_plain_data(lowering.lower_whole(edited)[:2])


def test_a_def_from_another_unit_of_the_same_text():
    unit = unit_of(MODULE)
    inner = unit.code(unit.body[0].body[0]).body[0]
    assert as_plain_data(unit_of(MODULE).code(inner)) == as_plain_data(unit.code(inner))


INDENTS = st.sampled_from(["", "", " ", " ", " ", "  ", "  ", "\t", " \t", "\f"])
LINES = st.sampled_from(
    [
        *("def f():", "def f():\n  a", "def g(a):  # b", "class C:", "if a:", "else:", "def h(): b", "__a;"),
        *("'''", "'''a'''", "# '", "", "a \\", "\\", "(a,\nb)", "f'{a['#']:{b}}'", "yield", "global a"),
    ]
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.tuples(INDENTS, LINES).map("".join), max_size=5))
def test_lazy_lowering_agrees_with_whole(lines):
    text = PADDING + "def first():\n a\n" + "\n".join(lines)
    try:
        whole = as_plain_data(lowering.lower_whole(text)[:2])
    except Unparsable as error:
        assert failure(text) == (error.line, error.reason)
    else:
        assert everything(unit_of(text)) == whole


def test_an_error_in_one_body_leaves_the_others_usable():
    unit = unit_of(PADDING + "def bad():\n  a = = 1\ndef good():\n  return 1\n")
    bad, good = unit.body
    with pytest.raises(Unparsable, match="line 202: syntax error"):
        unit.code(bad)
    assert isinstance(unit.code(good).body[0], tree.Return)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("print 'a'", "Python 2 syntax (print statement)"),
        ("if a: print b", "Python 2 syntax (print statement)"),
        ("exec 'a'", "Python 2 syntax (exec statement)"),
        ("raise A, 'b'", "Python 2 syntax (raise with a comma)"),
        ("a = `b`", "Python 2 syntax (backticks)"),
        ("a <> b", "Python 2 syntax (<> operator)"),
        ("a = 10L", "Python 2 syntax (long integer)"),
        ("a = 0777", "Python 2 syntax (octal number)"),
        ("a = ur'b'", "Python 2 syntax (ur string)"),
        ("a = = '; print b'", "syntax error: expected an expression"),
        ("a = (1,", "syntax error: '(' was never closed"),
        ("a = 1)", "syntax error: unmatched ')'"),
        ("a = 'b", "syntax error: unterminated string"),
        ("a = f'''b", "syntax error: unterminated string"),
        ("'''C:\\Users'''", "syntax error: "),
        ("a = '\ud800'", "not valid Unicode"),
        ("  a", "syntax error: unexpected indentation"),
    ],
)
def test_errors_name_the_line_and_the_cause(line, reason):
    number, found = failure(f"{PADDING}def f():\n  a\n  {line}\n  b\nc\n")
    assert (number, found[: len(reason)]) == (203, reason)


def test_errors_cross_process_boundaries():
    assert str(pickle.loads(pickle.dumps(Unparsable(3, "binary data")))) == "line 3: binary data"


LONG = {
    "sum": lambda n: "a + " * n + "a",
    "or": lambda n: "a or " * n + "a",
    "strings": lambda n: "x = (" + "'a,'  # b\n" * n + ")",
    "calls": lambda n: "a" + ".b(c, d)" * (n // 2),
    "elif": lambda n: "if a: b\n" + "elif a:\n  b\n" * n,
    "clauses": lambda n: "[a " + "for a, b in c " * n + "]",
}
DEEP = {
    "unary": lambda n: "-" * n + "a",
    "power": lambda n: "a ** " * n + "a",
    "lambda": lambda n: "lambda a, b: " * n + "a",
    "ternary": lambda n: "a if b else " * n + "a",
    "keywords against numbers": lambda n: "1or 0x1if 1e1else " * (n // 2) + "a",
    "field": lambda n: "f'{" + "a + " * n + "a}'",
    "sums in brackets": lambda n: "(" * 10 + "a" + (" + a" * (n // 10) + ")") * 10,
}
NESTED = {
    "lists": lambda n: "[" * n + "]" * n,
    "f-strings": lambda n: "f'{" * n + "a" + "}'" * n,
    "specifications": lambda n: "f'" + "{a:" * n + "}" * n + "'",
    "defaults": lambda n: "lambda a=" * n + "a" + ": a" * n,
}


@pytest.mark.parametrize("make", LONG.values(), ids=LONG)
def test_long_chains_lower_without_deep_recursion(make):
    text = make(900)
    first = unit_of(text, DictStore()).body[0]
    assert (first.start, first.end) == (0, len(text.rstrip()))


@pytest.mark.parametrize("make", DEEP.values(), ids=DEEP)
def test_whatever_is_within_the_limits_lowers(make):
    text = make(limits.MAX_CHAIN - 100)
    first = unit_of(text, DictStore()).body[0]
    assert (first.start, first.end) == (0, len(text))


@pytest.mark.parametrize("make", (LONG | DEEP).values(), ids=LONG | DEEP)
def test_the_limit_on_chains(make):
    assert failure(make(20_000))[1] == limits.TOO_LONG


@pytest.mark.parametrize("make", NESTED.values(), ids=NESTED)
def test_the_limit_on_nesting(make):
    assert failure("a\n" + make(5000)) == (2, limits.TOO_DEEP)


def test_wide_code_is_within_the_limits():
    assert len(unit_of("x = [" + "lambda a, b: -a.b, " * 3000 + "]").body[0].value.items) == 3000
    assert len(unit_of("if a: b\nelif c: d\n" * 3000).body) == 3000


def test_the_limit_on_size():
    assert failure("#" * (11 * 2**20)) == (1, "larger than 10 MB")


def test_a_full_store_needs_no_libcst():
    store = DictStore()
    lowered = everything(unit_of(MODULE, store))
    with pytest.raises(Unparsable):
        unit_of("print a", store).validate()
    program = """
import pickle, sys
from placelint.source import Source
from placelint.syntax.unit import Unit, Unparsable
text, store = pickle.load(sys.stdin.buffer)
Unit(Source("other.py", text), store).validate()
try:
    Unit(Source("other.py", "print a"), store).validate()
except Unparsable as error:
    print(error, "libcst" in sys.modules)
"""
    given_input = pickle.dumps((MODULE, dict(store)))
    result = subprocess.run(
        [sys.executable, "-c", program], input=given_input, capture_output=True, check=True
    )
    assert result.stdout.strip() == b"line 1: Python 2 syntax (print statement) False"
    assert everything(unit_of(MODULE, store)) == lowered
    assert everything(unit_of("\n" + MODULE, store)) != lowered


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-3],
        lambda data: b"",
        lambda data: b"N",
        lambda data: marshal.dumps([1, 2, 999]),
        lambda data: marshal.dumps([0]),
        lambda data: marshal.dumps(compile("1", "", "eval")),
    ],
)
def test_damaged_entries_are_replaced(damage):
    store = DictStore()
    lowered = everything(unit_of(MODULE, store))
    damaged = DictStore({key: damage(data) for key, data in store.items()})
    assert everything(unit_of(MODULE, damaged)) == lowered
    assert all(len(data) > 1 for data in damaged.values())
