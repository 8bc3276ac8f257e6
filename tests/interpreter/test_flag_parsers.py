"""The models of flag parsers against the real ones, on seeded random programs and command lines."""

import contextlib
import io
import random

import pytest

from placelint.interpreter.values import Unknown

ARGPARSE = [
    "'-v', action='count', default=0",
    "'-c', '--cpu', action='store_true'",
    "'-g', '--gpu', type=int, default=1",
    "'--gpus', nargs='+', type=int",
    "'--gpu-list', nargs='*'",
    "'-d', '--device', nargs='?', const='7', default='8', type=int",
    "'--pair', nargs=2",
    "'-a', action='append'",
    "'--soft', action=argparse.BooleanOptionalAction",
    "'files', nargs='*'",
    "'first'",
    "'second', nargs='?', default='x'",
    "'rest', nargs=argparse.REMAINDER",
]
OPTPARSE = [
    "'-v', action='count'",
    "'-c', '--cpu', action='store_true'",
    "'--soft', action='store_false', dest='cpu'",
    "'-g', '--gpu', type='int', default='1'",
    "'--gpus', type=int, action='append'",
    "'-d', '--device', default='x'",
    "'--pair', nargs=2",
    "'-a', action='store_const', const=5, dest='gpu'",
]
WORDS = "-v -vc -cv -vvg2 -g -g=3 --gpu --gpu=4 --gpus --gpu-l --dev -d"
WORDS += " --pair -a --soft --no-soft -- 0 1 2 -1 010"
ABSL_WORDS = "--gpu=1 -g=2 -g --card=0x10 --nocpu -c -noc --cpu=false --name --ids=1,2 -m=a --many=b -- 3 4"
ABSL = """
from absl import flags
from absl.testing import flagsaver
F = flags.FLAGS
held = flags.DEFINE_integer("gpu", 0, "", short_name="g")
flags.DEFINE_alias("card", "gpu")
flags.DEFINE_boolean("cpu", False, "", short_name="c")
flags.DEFINE_string("name", "x", "")
flags.DEFINE_list("ids", '"a,b", c', "")
flags.DEFINE_multi_string("many", ["z"], "", short_name="m")
def look():
    show(F.gpu, F.card, F.cpu, F.name, list(F.ids), list(F.many), held.value)
"""


def words(rng, vocabulary):
    return rng.choices(vocabulary.split(), k=rng.randrange(6))


def argparse_program(rng):
    method = rng.choice(["parse_args", "parse_known_args", "parse_intermixed_args"])
    return "\n".join(
        [
            f"import argparse\np = argparse.ArgumentParser(allow_abbrev={rng.random() < 0.5})",
            *(f"p.add_argument({each})" for each in rng.sample(ARGPARSE, 9)),
            f"found = p.{method}({words(rng, WORDS)})",
            "show(vars(found[0]), found[1])" if "known" in method else "show(vars(found))",
        ]
    )


def optparse_program(rng):
    steps = [f"p.add_option({each})" for each in OPTPARSE]
    steps += ["p.set_default('gpu', 6)", "p.set_defaults(device='y')", "p.disable_interspersed_args()"]
    return "\n".join(
        [
            "import optparse\np = optparse.OptionParser()",
            *rng.sample(steps, 9),
            f"found, spare = p.parse_args({words(rng, WORDS)})\nshow(vars(found), spare)",
        ]
    )


def absl_program(rng):
    def parse():
        return f"show(F({['main.py', *words(rng, ABSL_WORDS)]}, known_only={rng.random() < 0.3}))"

    steps = [
        parse(),
        "F.gpu = 9",
        "F.set_default('name', 'y')",
        "F['name'].default = 'w'",
        "F['many'].parse('q')",
        "F.unparse_flags(); F.mark_as_parsed()",
        "with flagsaver.flagsaver(gpu=5):\n    F.name = 'inner'\n    look()",
        "flagsaver.flagsaver((held, 6))(look)()",
        "with flagsaver.as_parsed(cpu='true'):\n    look()",
        f"with flagsaver.flagsaver():\n    {parse()}\n    look()",
    ]
    return "\nlook()\n".join([ABSL + parse(), *rng.sample(steps, 3), ""])


def really(program):
    """What the program shows, or None if the real parser refuses its command line."""
    from absl import flags

    shown = []
    try:
        with contextlib.redirect_stderr(io.StringIO()):
            exec(program, {"show": lambda *values: shown.extend(values)})
    except (SystemExit, TypeError, flags.Error):
        return None
    finally:
        for name in ("gpu", "g", "card", "cpu", "c", "name", "ids", "many", "m"):
            with contextlib.suppress(AttributeError):
                delattr(flags.FLAGS, name)
    return shown


@pytest.mark.parametrize("write", [argparse_program, optparse_program, absl_program])
def test_values_are_those_of_the_real_parser(run, write):
    compared = 0
    for seed in range(200):
        program = write(random.Random(seed))
        expected = really(program)
        if expected is not None:
            compared += 1
            assert repr(_sorted(run(program).shown)) == repr(_sorted(expected)), program
    assert compared >= 30


def _sorted(shown):
    return [sorted(each.items()) if isinstance(each, dict) else each for each in shown]


@pytest.mark.parametrize(
    "program",
    [
        "p = argparse.ArgumentParser(); p.add_argument(lib.NAME); p.add_argument('--gpus', default='0')\n"
        "show(p.parse_known_args(['--gpu', '3'])[0].gpus)",
        "p = argparse.ArgumentParser(); p.add_argument('--ids', nargs=lib.N); p.add_argument('gpu')\n"
        "show(p.parse_args(['--ids', '1', '2']).gpu)",
        "p = optparse.OptionParser(); p.add_option('--gpu', default='0')\n"
        "p.add_option('-c', action='callback', callback=print); show(p.parse_args(['-c'])[0].gpu)",
    ],
)
def test_a_value_that_unseen_settings_decide_is_unknown(run, program):
    [value] = run("import argparse, optparse, lib\n" + program).shown
    assert isinstance(value, Unknown)
