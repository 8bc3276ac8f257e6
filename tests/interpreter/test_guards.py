"""Hopeless programs end quickly, and constant folding reaches nothing real."""

import subprocess
import sys
from pathlib import Path

import pytest

from placelint.interpreter.values import Unknown
from placelint.source import HOLE

DOUBLED = "a = b = ()\nfor _ in range(200): a = (a, a); b = (b, b)\n"
HUGE_VALUES = [
    "'a' * 10**11",
    "[0] * 10**11",
    "9**9**9",
    "1 << 10**11",
    "'%9999999999d' % 1",
    "'%.9999999999f' % 1",
    "'%*d' % (10**11, 1)",
    "b'%9999999999d' % 1",
    "f'{1:9999999999}'",
    "'{:{}}'.format(1, 10**11)",
    "'a'.ljust(10**11)",
    "b'a'.center(10**11)",
    "(1).to_bytes(10**11)",
    "bytes(10**11)",
    "('a' * 10**5).replace('a', 'a' * 10**5)",
    "('a' * 10**5).join('a' * 10**5)",
    "(b'a' * 10**5).replace(b'a', b'a' * 10**5)",
    "('\\t' * 10**5).expandtabs(1000)",
    "len(list(range(10**11)))",
    "len(set(range(10**11)))",
    "len(dict.fromkeys(range(10**11)))",
    "len(sorted(range(10**11)))",
    "sum(range(10**11))",
    "1.5 in range(10**11)",
    "range(10**11).index(1.5)",
    "round(1, -10**11)",
    "int('9' * 10**5)",
    "type('L', (list,), {})(range(10**11))",
    "len(collections.Counter(range(10**11)))",
    "len(list(collections.Counter(a=10**11).elements()))",
    "len(list(itertools.count()))",
    "len(list(itertools.product(range(99), repeat=99)))",
    "math.factorial(10**9)",
    "math.prod(range(1, 10**11))",
    "re.match('(a+)+$', 'a' * 60 + 'b')",
    "re.match('(a|a)*$', 'a' * 60 + 'b')",
    "re.match('[ab]*' * 20 + 'x', 'a' * 200)",
    "re.match('(?i:' + 'A*' * 20 + ')x', 'a' * 200)",
    "re.match('A*' * 20 + 'x', 'a' * 200, re.I)",
    "re.search('.*' * 20 + 'x', 'a' * 200)",
    "re.match('(?:(?:){9999}){99999999}', '')",
]
HOPELESS_PROGRAMS = [
    "while True: pass",
    "x = 2\nwhile True: x *= x",
    "x = 'a'\nwhile True: x += x",
    "x = [0]\nwhile True: x += x",
    "x = [0]\nfor item in x: x.append(item)",
    "x = '\\\\'\nfor _ in range(99): x = repr(x)",
    "def f(): f()\nf()",
    "def f(n): return f(n + 1) + f(n + 1)\nf(0)",
    "kept = []\ndef f(): kept.append([0] * 199_999); f(); f()\nf()",
    "kept = []\ndef g(): yield\ndef f(): kept.append(g()); next(kept[-1]); f(); f()\nf()",
    "def g(): yield from g()\nlist(g())",
    "def g():\n  while True:\n    try: yield\n    except BaseException: pass\nx = g(); next(x); del x",
    "def f():\n  try: f()\n  finally: f()\nf()",
    "class A:\n  def __getattr__(self, name): return self.other\nA().x",
    "class A:\n  def __repr__(self): return repr([self, self])\nrepr(A())",
    "class A: pass\nfor _ in range(10**6):\n  class A(A): pass",
    "x = iter([1])\nfor _ in range(10**6): x = map(abs, x)\nlist(x)",
    "x = []\nx.append(x)\nx == [x]; str(x); copy.deepcopy(x); json.dumps(x); sorted([x, x])",
    "next(itertools.islice(itertools.count(), 10**11, None))",
    "for a in range(99):\n for b in range(99):\n  for c in range(99):\n   for d in range(99): pass",
    "json.loads('[' * 10**5)",
    "class A:\n  __class__ = property({}.__getitem__)\nlib.f(A())",
    DOUBLED + "{a: 1}; {a}; a in {1}; hash(a); a.__hash__(); {}.get(a); set().add(a); functools.cache(id)(a)",
    DOUBLED + "sorted([(0, a), (0, b)]); a < b; a.__eq__(b); str(a); {1: a} == {1: b}; a == b",
    DOUBLED + "[a].index(b)",
    DOUBLED + "isinstance(1, a)",
    DOUBLED + "try: pass\nexcept a: pass",
    DOUBLED + "json.dumps(a)",
    "".join(f"if lib.f({n}): x = {n}\n" for n in range(500)),
]
PRELUDE = "import collections, copy, functools, itertools, json, lib, math, re\n"
# A child process can be given a memory limit, and can be stopped in the middle of a call into C.
CHILD = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))
sys.path.insert(0, sys.argv[1])
from conftest import Run
from test_guards import HOLE, HOPELESS_PROGRAMS, HUGE_VALUES, PRELUDE, Unknown
for text in HUGE_VALUES:
    print(text, flush=True)
    [value] = Run(f"{PRELUDE}show({text})").shown
    assert isinstance(value, Unknown) or value == HOLE
for text in HOPELESS_PROGRAMS:
    print(text, flush=True)
    Run(PRELUDE + text, budget=100_000)
# `getrusage` would count the memory of the process that started this one.
assert int(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0]) < 500_000
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
def test_hopeless_programs_end():
    command = [sys.executable, "-c", CHILD, str(Path(__file__).parent)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout[-200:] + done.stderr[-2000:]


def test_running_out_of_steps_is_reported_and_cannot_be_caught(run):
    result = run(
        "def f(n):\n  try: n and [f(n - 1), f(n - 1)]\n  except BaseException: pass\nf(40)", budget=5_000
    )
    assert [gap.reason for gap in result.machine.limits_hit] == ["the analysis ran out of steps here"]


def test_long_chains_are_ordinary(run):
    arms = "".join(f"elif x == {n}: show({n})\n" for n in range(1, 501))
    assert run(f"x = {' + '.join(['1'] * 900)} - 400\nif x == 0: pass\n{arms}").shown == [500]
    assert run(f"import lib\nx = lib.x\nif x == 0: pass\n{arms}show('end')").shown == ["end"]
    assert run("show('a'" + ".lower()" * 1000 + ")").shown == ["a"]


@pytest.mark.parametrize(
    "expression",
    [
        "().__class__.__base__.__subclasses__()",
        "object.__subclasses__()",
        "type.__subclasses__(ValueError)",
        "f.__globals__",
        "len.__globals__",
        "os.getenv.__func__.__globals__",
        "os.environ.__class__.get.__globals__",
        "os.environ._environment.written",
        "'{0.__globals__}'.format(os.path.join)",
        "'{0.__init__.__globals__[__builtins__]}'.format(os.environ)",
        "'{x.__class__.__init__.__globals__}'.format_map({'x': os.environ})",
        "operator.attrgetter('__globals__')(len)",
        "object.__getattribute__(len, '__globals__')",
        "type.__getattribute__(type(os.environ), '__dict__')",
        "vars(type(os.environ))",
        "(x for x in ()).gi_frame",
        "zip().gi_frame",
        "f.__reduce_ex__(2)",
        "[].__reduce_ex__(2)",
        "[].append.__self__.__class__.__dict__",
        "flags.FlagValues.get_flag_value(len, '__globals__', 0)",
        "flags.FLAGS.get_flag_value.__func__(len, '__globals__', 0)",
        "property(type).__get__(os).__init__",
        "copy.copy(os).machine.library",
        "sys.modules['os'].system",
        "sys._getframe()",
        "__import__('subprocess').run",
        "eval('open(\"f\").read()')",
        "eval('len.__globals__')",
        "os.path.exists('/')",
        "os.listdir('.')",
        "pathlib.Path('.').exists()",
        "os.environ.get('PATH')",
    ],
)
def test_nothing_real_can_be_reached(run, expression):
    imports = "import copy, operator, os, pathlib, sys\nfrom absl import flags\n"
    [value] = run(f"{imports}def f(): pass\nshow({expression})").shown
    assert isinstance(value, Unknown) or value == HOLE


def test_no_file_is_touched(run, tmp_path):
    kept, new = tmp_path / "kept", tmp_path / "new"
    kept.write_text("text")
    program = f"""
        import os, pathlib, shutil
        open({str(new)!r}, 'w').write('x'); pathlib.Path({str(new)!r}).touch(); os.mkdir({str(new)!r})
        show(open({str(kept)!r}).read())
        os.remove({str(kept)!r}); shutil.rmtree({str(tmp_path)!r})
    """
    assert isinstance(run(program).shown[0], Unknown)
    assert list(tmp_path.iterdir()) == [kept]


@pytest.mark.parametrize("expression", ["'a' * 10**11", "9**9**9", "'%9999999999d' % 1"])
def test_a_huge_value_is_reported(run, expression):
    assert [gap.reason for gap in run(expression).machine.limits_hit] == ["a value is too large to work out"]


def test_an_arm_may_raise_after_a_guard_took_back_what_its_condition_assumed(run):
    program = """
        import outside
        def is_batched():
            return 1 if outside.rank else 2
        def is_checked():
            assert is_batched() or outside.anything
            return True
        def refuse():
            raise ValueError
        if is_checked():
            refuse()
    """
    assert type(run(program).machine.aborted_by) is ValueError
