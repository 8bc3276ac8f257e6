"""What the interpreter makes of values that it cannot know. `lib` is a module with no model."""

import pytest

from placelint.interpreter.state.plan import Plan
from placelint.interpreter.values import MORE, Unknown
from placelint.source import HOLE


def sketch(value):
    """The value, with "?" for an unknown or a hole and "..." for further items."""
    if isinstance(value, Unknown):
        return "..." if value is MORE else "?"
    if isinstance(value, list | tuple):
        return [sketch(item) for item in value]
    return value.replace(HOLE, "?") if isinstance(value, str) else value


@pytest.fixture
def shown(run):
    def result(program, **options):
        done = run("import lib\n" + program, **options)
        assert done.machine.faults == []
        assert done.machine.aborted_by is None
        return sketch(done.shown)

    return result


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("'/gpu:%d' % lib.n", "/gpu:?"),
        ("f'/job:{lib.job}/task:{1}'", "/job:?/task:1"),
        ("'/gpu:' + str(lib.n + 1)", "/gpu:?"),
        ("'{}:{}'.format('gpu', lib.n).upper()", "GPU:?"),
        ("('/gpu:%d' % lib.n).startswith('/gpu')", True),
        ("'/gpu:%d' % lib.n == '/cpu:0'", False),
        ("'/gpu:%d' % lib.n == '/gpu:0'", "?"),
        ("str(lib.a) in [str(lib.b)]", "?"),
        ("[str(lib.a)] == [str(lib.b)]", "?"),
        ("len('a%s' % lib.n)", "?"),
        ("[1] + lib.items", [1, "..."]),
        ("([1] + lib.items)[0]", 1),
        ("([1] + lib.items)[-1]", "?"),
        ("len([0] * lib.n)", "?"),
        ("[1, 2][lib.n]", "?"),
        ("{'a': 1}.get(lib.key, 2)", "?"),
        ("{'a': 1, **lib.options}['a']", "?"),
        ("{**lib.options, 'a': 1}['a']", 1),
        ("'b' in {'a': 1, **lib.options}", "?"),
        ("[lib.a, 1].index(1)", "?"),
        ("[1, lib.a].index(1)", 0),
        ("len({lib.a, lib.b})", "?"),
        ("sorted([lib.a, 1])", ["?", "..."]),
        ("max(1, lib.n)", "?"),
        ("any([lib.a, 1])", True),
        ("all([lib.a, 1])", "?"),
        ("isinstance(1, lib.Tensor)", False),
        ("isinstance(1, lib.pick())", "?"),
        ("isinstance(lib.x, int)", "?"),
        ("[i for i in range(lib.n)]", ["?", "..."]),
        ("list(zip([1, 2], lib.items))", [[1, "?"], [2, "?"]]),
        ("hash('a') % 2", "?"),
        ("open('f').read()", "?"),
        ("(lambda a=1, b=2: (a, b))(b=3, **lib.options)", ["?", 3]),
        ("(lambda a, b=2: (a, b))(1, *lib.items)", [1, "?"]),
    ],
)
def test_expression(shown, expression, expected):
    assert shown(f"show({expression})") == [expected]


def test_keys_with_holes_are_not_taken_for_one_another(shown):
    assert shown("d = {}\nd[f'{lib.a}'] = 1\nd[f'{lib.b}'] = 2\nshow(d[f'{lib.a}'], len(d))") == ["?", "?"]


def test_a_condition_is_decided_once(run):
    program = "import lib\nfor _ in range(2):\n  show(1 if lib.flag else 2)\n  if not lib.flag: show(3)"
    first = run(program)
    assert first.shown == [1, 1]
    [decision] = first.machine.decisions
    assert (decision.outcome, decision.cause) == (True, "lib.flag")
    assert run(program, plan=Plan(inverted=True)).shown == [2, 3, 2, 3]


def test_an_equality_that_was_decided_gives_the_value(shown):
    assert shown("job = lib.job\nif job == 'ps':\n  show(job, job == 'worker')") == ["ps", False]


@pytest.mark.parametrize("inverted", [False, True])
@pytest.mark.parametrize(
    "guard",
    [
        "if lib.bad: raise ValueError",
        "import sys\nif lib.bad or lib.worse: sys.exit(1)",
        "assert lib.good",
        "if lib.good: pass\nelse: raise ValueError",
        "def f():\n  if lib.x == 1: return 1\n  raise ValueError\nf()",
    ],
)
def test_an_arm_that_aborts_is_not_taken(run, guard, inverted):
    result = run(f"import lib\n{guard}\nshow(1)", plan=Plan(inverted=inverted))
    assert (result.shown, result.machine.decisions) == ([1], [])


def test_a_guess_that_raises_is_taken_back(run):
    result = run("import lib\ndef die(): raise ValueError\nif lib.bad: die()\nshow(bool(lib.bad))")
    assert (result.shown, result.machine.decisions) == ([False], [])


def test_a_guard_on_two_conditions_settles_neither(shown):
    assert shown("if lib.a and lib.b: raise ValueError\nshow(bool(lib.a), bool(lib.b))") == ["?", "?"]


@pytest.mark.parametrize(
    "loop",
    [
        "for x in lib.items",
        "for i, x in enumerate(lib.items)",
        "for x in zip(lib.a, lib.b)",
        "while lib.go()",
    ],
)
def test_an_unknown_loop_runs_once_and_what_it_changes_is_unknown(shown, loop):
    program = f"""
n, same, xs, ys, d = 0, 5, [], (), {{'k': 0}}
{loop}:
    show(n)
    n += 1
    xs.append(1)
    ys = ys + (1,)
    d['k'] += 1
show(n, same, xs, len(ys), d['k'])
"""
    assert shown(program) == [0, "?", 5, [1, "..."], "?", "?"]


def test_an_iterator_loses_its_place_in_an_unknown_loop(shown):
    program = """
import itertools
turn, plain = itertools.cycle('ab'), iter([1, 2, 3])
def numbers():
    yield from (1, 2, 3)
made = numbers()
for _ in lib.items:
    show(next(turn), next(plain), next(made))
show(next(turn), next(plain), next(made))
"""
    assert shown(program) == ["a", 1, 1, "?", "?", "?"]


def test_a_counted_while_loop_is_unrolled_past_undecided_conditions(shown):
    assert shown("i = 0\nwhile i < 4:\n  if lib.f(i): show(i)\n  i += 1") == [0, 1, 2, 3]


def test_a_long_idle_loop_is_cut_short(run):
    result = run("n = 0\nfor i in range(10**9): n += 1\nshow(n)")
    assert sketch(result.shown) == ["?"]
    assert ["cut short" in gap.reason for gap in result.machine.limits_hit] == [True]


def test_a_loop_that_waits_is_no_gap_in_the_analysis(run):
    assert run("import time\nwhile True: time.sleep(1)").machine.limits_hit == []


@pytest.mark.parametrize(
    "body",
    [
        "if node.leaf: return 1\n  return walk(node.left) + walk(node.right)",
        "for child in node.children: walk(child); walk(child)",
        "return [walk(child) for child in node.children]",
        "for child in node.children: yield from walk(child)",
    ],
)
def test_recursion_over_unknown_data_stops(run, body):
    result = run(f"import lib\ndef walk(node):\n  {body}\nlist(walk(lib.tree) or ())\nshow(1)")
    assert (result.shown, result.machine.limits_hit) == ([1], [])


def test_a_gap_is_an_exception_only_if_a_handler_names_it(shown):
    assert shown("try: show({}['k'])\nexcept Exception: show('broad')") == ["?"]
    assert shown("try: show({}['k'])\nexcept KeyError: show('named')") == ["named"]


def test_an_unknown_base_class_may_supply_anything(shown):
    program = """
class A(lib.Base):
    def __init__(self):
        super().__init__(1)
        self.x = 2
show(A().x, A().inherited, hasattr(A(), 'other'))
"""
    assert shown(program) == [2, "?", "?"]


def test_attributes_set_under_unknown_names_hide_the_known_ones(shown):
    program = "class C:\n  gpus = 1\nc = C()\nfor k, v in lib.load().items(): setattr(c, k, v)\nshow(c.gpus)"
    assert shown(program) == ["?"]


def test_unknown_managers_and_decorators_open_unknown_scopes(run):
    result = run("import lib\n@lib.wrap\ndef f(x=1): show(x)\nwith lib.scope(): f()")
    assert result.library.unknown_scopes == ["lib.scope()", "lib.wrap"]
    assert sketch(result.shown) == ["?"]


def test_a_long_list_is_seen_to_be_open_wherever_the_unknown_part_is(shown):
    program = """
open_part = list(lib.items)
xs = list(range(500))
show(len(xs), xs[400])
xs[100:102] = open_part
show(len(xs), xs[400], xs[50])
"""
    assert shown(program) == [500, 400, "?", "?", 50]


@pytest.mark.parametrize(
    "change",
    ["cfg.merge_from_file('f')", "cfg.update(lib.more)", "cfg.train['gpus'] = 2", "cfg[lib.key] = 2"],
)
def test_an_unknown_object_keeps_a_setting_until_it_may_be_overwritten(shown, change):
    program = f"cfg = lib.Config()\ncfg.train.gpus = 1\nshow(cfg.train.gpus)\n{change}\nshow(cfg.train.gpus)"
    assert shown(program) == [1, "?"]


def test_an_unknown_base_class_may_override_defaults(shown):
    program = "class C(lib.Record):\n  gpus: int = 1\nshow(C().gpus, C(gpus=4).gpus, C(4).gpus)"
    assert shown(program) == [1, "?", "?"]


def test_an_unknown_property_is_not_a_method(shown):
    assert shown("class C:\n  @lib.lazy_property\n  def on(self): return False\nshow(C().on)") == ["?"]


def test_a_global_with_an_unknown_name_may_replace_a_setting(shown):
    program = "GPUS = 1\ndef f(): return 2\nglobals().update(lib.load())\nshow(GPUS, f(), ADDED)"
    assert shown(program) == ["?", 2, "?"]


def test_a_container_of_unknown_length_can_be_passed_to_unknown_code(run):
    program = """
        import lib
        class Line(list):
            def __len__(self): return lib.size()
        show(lib.use(Line([1])), {(Line(),): 1}.get(2), "end")
    """
    assert run(program).shown[-1] == "end"


def test_a_container_of_unknown_length_can_grow_in_a_loop(run):
    program = """
        import lib
        class Line(list):
            def __len__(self): return len(list(self))
        line = Line()
        for item in lib.items():
            line.append(item)
        show("end")
    """
    assert run(program).shown == ["end"]


def test_a_loop_over_unknown_data_may_rename_a_class(run):
    program = "import lib\nclass Case: pass\nfor item in lib.items(): Case.__name__ = 'Other'\nshow('end')"
    assert run(program).shown == ["end"]


def test_stop_iteration_ends_a_loop_by_index(run):
    program = """
        class Pair:
            def __getitem__(self, index):
                if index == 2: raise StopIteration
                return index
        for item in Pair(): show(item)
    """
    assert run(program).shown == [0, 1]
