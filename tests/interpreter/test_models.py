"""The models that cannot be compared with a library installed here, or that differ from it on purpose."""

import pytest

from placelint.interpreter.values import Unknown

FLAGS = """
from absl import app, flags
flags.DEFINE_integer('gpus', 1, '')
flags.DEFINE_bool('soft', True, '')
flags.DEFINE_list('hosts', 'a,b', '')
flags.DEFINE_multi_integer('id', 0, '')
JOB = flags.DEFINE_string('job', None, '')
FLAGS = flags.FLAGS
def main(argv):
    show(FLAGS.gpus, FLAGS.soft, FLAGS.hosts, FLAGS.id, JOB.value, argv[1:])
app.run(main)
show('never')
"""


def known(result):
    assert result.machine.faults == []
    return ["?" if isinstance(value, Unknown) else value for value in result.shown]


def test_flags_take_their_defaults(run):
    assert known(run(FLAGS)) == [1, True, ["a", "b"], [0], None, []]


def test_flags_read_the_command_line(run):
    words = ["--gpus", "4", "--nosoft", "-hosts=c", "--id=1", "--id=2", "--job=ps", "file"]
    assert known(run(FLAGS, arguments=words)) == [4, False, ["c"], [1, 2], "ps", ["file"]]


def test_flags_are_unknown_to_a_library(run):
    assert known(run(FLAGS, arguments=None))[:5] == ["?"] * 5


def test_flags_can_be_changed_and_required(run):
    program = """
        from absl import app, flags
        for name in 'abc': flags.DEFINE_string(name, None, '')
        flags.mark_flag_as_required('a')
        flags.FLAGS.b = 'set'
        flags.FLAGS.set_default('c', 'default')
        def main(_): show(flags.FLAGS.a, flags.FLAGS['b'].value, flags.FLAGS.c, flags.FLAGS.elsewhere)
        app.run()
    """
    assert known(run(program)) == ["?", "set", "default", "?"]


PARSER = """
import argparse
p = argparse.ArgumentParser()
p.add_argument('--gpus', type=int, default=1)
p.add_argument('--data')
p.add_argument('--model', required=True)
p.add_argument('out')
args = p.parse_args()
if not args.data:
    raise ValueError('give a path')
show(args.gpus, args.data, args.model, args.out)
"""


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], [1, "?", "?", "?"]),
        (["--gpus=2", "--model", "m", "--data", "d", "o"], [2, "d", "m", "o"]),
        (None, ["?"] * 4),
    ],
)
def test_what_the_command_line_must_supply_is_unknown(run, arguments, expected):
    assert known(run(PARSER, arguments=arguments)) == expected


def test_a_subcommand_that_is_not_given_is_a_decision(run):
    program = """
        import argparse
        p = argparse.ArgumentParser()
        commands = p.add_subparsers(dest='command')
        commands.add_parser('train'); commands.add_parser('test')
        show(p.parse_args().command)
    """
    result = run(program)
    assert (result.shown, len(result.machine.decisions)) == (["train"], 1)


ENVIRONMENT = """
import os
os.environ['CUDA_VISIBLE_DEVICES'] = '1'
os.putenv('GONE', 'x'); del os.environ['GONE']
show(os.getenv('CUDA_VISIBLE_DEVICES'), os.environ.get('N', '2'), 'N' in os.environ, os.environ['NEEDED'])
"""


@pytest.mark.parametrize(
    ("arguments", "expected"), [([], ["1", "2", False, "?"]), (None, ["1", "?", "?", "?"])]
)
def test_environment(run, arguments, expected):
    result = run(ENVIRONMENT, arguments=arguments)
    assert known(result) == expected
    environ = result.library.python.environ
    assert [environ.get(name, None) for name in ("CUDA_VISIBLE_DEVICES", "GONE", "N")] == ["1", None, None]


def test_json_keeps_the_known_parts(run):
    program = "import json, lib\nc = json.loads(json.dumps({'job': 'ps', 'index': lib.n}))\nshow(*c.values())"
    assert known(run(program)) == ["ps", "?"]


def test_a_test_case_catches_what_it_expects(run):
    program = """
        from absl.testing import parameterized
        class T(parameterized.TestCase):
            @parameterized.named_parameters(('one', 1), {'testcase_name': 'two', 'n': 2})
            def test(self, n):
                with self.assertRaisesRegex(KeyError, ''):
                    {}['k']
                    show('never')
                self.assertRaises(ValueError, int, 'x')
                self.assertEqual(1, 2)
                with self.subTest(n=n): show(n)
        T().test()
    """
    assert known(run(program)) == [1, 2]


@pytest.mark.parametrize(
    ("expression", "name"),
    [
        ("np.zeros(3)", "float64"),
        ("np.ones((2, 2), np.int32).reshape(4)[0]", "int32"),
        ("np.array([[1, 2]])", "int64"),
        ("np.array([1, 2.5])", "float64"),
        ("np.random.rand(3).astype('float32') * 2", "float32"),
        ("np.arange(3, dtype=int)", "int64"),
        ("np.arange(3) / 2", None),
        ("np.zeros(3, dtype=lib.kind)", None),
        ("np.zeros(3, **lib.options)", None),
        ("np.array(lib.data)", None),
    ],
)
def test_numpy_dtypes(run, expression, name):
    assert run(f"import lib, numpy as np\nshow({expression})").shown[0].dtype_name == name


def test_gin_may_override_what_the_caller_leaves_out(run):
    program = """
        import gin
        @gin.configurable
        def f(a, b=1): show(a, b)
        @gin.configurable('name')
        class C:
            def __init__(self, a=1, b=2): show(a, b)
        f(0); C(b=3)
    """
    assert known(run(program)) == [0, "?", "?", 3]


def test_attrs(run):
    program = """
        import attr
        @attr.s
        class A:
            _x = attr.ib(converter=int)
            y = attr.ib(default=attr.Factory(list))
        show(A(x='1')._x, A(2).y)
    """
    assert known(run(program)) == [1, []]


@pytest.mark.parametrize(
    "program",
    [
        """
        import click
        @click.command()
        @click.option('--gpus', default=1)
        @click.option('--soft/--no-soft', default=False)
        @click.argument('data')
        def main(gpus, soft, data): show(gpus, soft, data)
        main()
        """,
        "import fire\ndef main(data, gpus=1, soft=False): show(gpus, soft, data)\nfire.Fire(main)",
    ],
)
def test_commands(run, program):
    assert known(run(program)) == [1, False, "?"]
    assert known(run(program, arguments=["--gpus", "2"])) == [2, False, "?"]


def test_six(run):
    program = """
        import abc, six
        from six.moves import xrange
        class Meta(type):
            def __init__(cls, name, *rest): show(name)
        class A(six.with_metaclass(Meta, dict)): pass
        @six.add_metaclass(abc.ABCMeta)
        class B: x = 1
        show(list(six.iteritems(A(k=1))), B.x, list(xrange(2)), isinstance('', six.string_types))
    """
    assert known(run(program)) == ["A", [("k", 1)], 1, [0, 1], True]


def test_runs_share_nothing(run):
    program = """
        import argparse, enum, numpy, os, sys, unittest
        owners = (argparse.ArgumentParser, enum.Enum, numpy, numpy.float32, os.environ, unittest.TestCase)
        show(len(sys.argv), [getattr(owner, 'mark', None) == 1 for owner in owners])
        for owner in owners: owner.mark = 1
        sys.argv.append('x')
    """
    for _ in range(2):
        count, marks = run(program).shown
        assert count == 1
        assert not any(mark is True for mark in marks)


def test_easydict(run):
    program = """
        import lib
        from easydict import EasyDict
        cfg = EasyDict({'train': {'gpus': 1}}); cfg.job = 'ps'; cfg.train['gpus'] += 1
        show(cfg['job'], cfg.train.gpus, hasattr(cfg, 'other'))
        cfg.update(lib.load())
        show(cfg.job, cfg.other)
    """
    assert known(run(program)) == ["ps", 2, False, "?", "?"]
