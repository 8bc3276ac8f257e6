"""The ways in which a program reads a file of settings."""

import pytest

from placelint.interpreter.values import Unknown, is_vague
from support import errors

FILES = {
    "conf/a.json": '{"device": "/gpu:1", "towers": [0, 1]}',
    "conf/a.yaml": "base: &base {device: '/gpu:1'}\nrun:\n  <<: *base\n  xla: no\n  rate: 1e-3\n",
    "conf/a.toml": '[run]\ndevice = "/gpu:1"\n',
    "conf/a.ini": "[DEFAULT]\ncard = 1\n[run]\nDevice = /gpu:%(card)s\nwide = ${run:card}\n",
    "conf/a.py": "card = 1\ndevice = '/gpu:%d' % card\n",
    "conf/a.flags": "# The second card.\n--flagfile=conf/b.txt\n",
    "conf/b.txt": "--device=/gpu:1\n",
    "conf/plain": "device: /gpu:1\n",
    ".env": "CARD=1\nexport DEVICE=/gpu:${CARD}\n",
}
IMPORTS = "import argparse, codecs, configparser, io, json, os, pathlib, runpy, shutil, yaml\n"
READS = {
    "from __file__": "show(json.load(open(os.path.dirname(__file__) + '/conf/a.json'))['device'])",
    "relative": "with io.open('conf/a.json', 'rb') as f: show(json.loads(f.read())['device'])",
    "working folder": "show(json.load(open(os.getcwd() + '/conf/a.json'))['device'])",
    "abspath": "show(json.load(open(os.path.dirname(os.path.abspath('conf/x')) + '/a.json'))['device'])",
    "normpath": """path = os.path.normpath(os.getcwd() + '/x/../conf/a.json')
show(os.path.isabs(path) and json.load(open(path))['device'])""",
    "chdir": "os.chdir('conf'); show(json.load(codecs.open('a.json', 'r', 'utf8'))['device'])",
    "pathlib": "show(json.loads((pathlib.Path(__file__).parent / 'conf/a.json').read_text())['device'])",
    "if it exists": "show('/gpu:1' if os.path.exists('conf/a.json') is True else None)",
    "hook": "show(json.load(open('conf/a.json'), object_hook=lambda d: argparse.Namespace(**d)).device)",
    "another file written": "open(input() + '/log.txt', 'w'); show(json.load(open('conf/a.json'))['device'])",
    "yaml": "show(yaml.load(open('conf/a.yaml'), Loader=yaml.FullLoader)['run']['device'])",
    "yaml with no suffix": "show(yaml.safe_load(open('conf/plain'))['device'])",
    "ruamel": "from ruamel.yaml import YAML; show(YAML().load(pathlib.Path('conf/a.yaml'))['run']['device'])",
    "toml": "import tomllib; show(tomllib.load(open('conf/a.toml', 'rb'))['run']['device'])",
    "ini": "c = configparser.ConfigParser(); c.read('conf/a.ini'); show(c['run']['device'])",
    "ini copied": "c = configparser.ConfigParser(); c.read(['conf/a.ini']); show(dict(c['run'])['device'])",
    "ini with its case": """c = configparser.ConfigParser(); c.optionxform = str
c.read_file(open('conf/a.ini')); show(dict(c.items('run'))['Device'])""",
    "ini extended": """c = configparser.ConfigParser(interpolation=configparser.ExtendedInterpolation())
c.read('conf/a.ini'); show('/gpu:%d' % c.getint('run', 'wide'))""",
    "exec": "exec(open('conf/a.py').read()); show(device)",
    "exec into a dict": "d = {}; exec(compile(open('conf/a.py').read(), 'a', 'exec'), d); show(d['device'])",
    "eval": "card = 1; show(eval('dict(device=\"/gpu:%d\" % card)')['device'])",
    "spec": """import importlib.util as u
s = u.spec_from_file_location('c', 'conf/a.py'); m = u.module_from_spec(s); s.loader.exec_module(m)
show(m.device)""",
    "loader": """import importlib.machinery as m
show(m.SourceFileLoader('c', 'conf/a.py').load_module().device)""",
    "imp": "import imp; show(imp.load_source('c', 'conf/a.py').device)",
    "runpy": "show(runpy.run_path('conf/a.py')['device'])",
    "argparse": """p = argparse.ArgumentParser(fromfile_prefix_chars='@'); p.add_argument('--device')
show(p.parse_args(['@conf/b.txt']).device)""",
    "flagfile": """from absl import flags; flags.DEFINE_string('device', '', '')
flags.FLAGS(['main', '--flagfile', 'conf/a.flags']); show(flags.FLAGS.device)""",
    "dotenv": "import dotenv; dotenv.load_dotenv(); show(os.getenv('DEVICE'))",
}
THEN_READ = "; show(json.load(open('conf/a.json'))['device'])"
UNKNOWN = {
    "missing": "show(json.load(open('conf/none.json'))['device'])",
    "no ini": "c = configparser.ConfigParser(); c.read(['conf/a.ini', 'x.ini']); show(c['run']['device'])",
    "whether a missing file exists": "show(os.path.exists('conf/none.json'))",
    "above the working folder": "show(open(os.path.dirname(os.path.abspath('..')) + '/conf/a.json').read())",
    "unknown folder": "show(json.load(open(input() + '/conf/a.json'))['device'])",
    "after an unknown chdir": "os.chdir(input())" + THEN_READ,
    "written": "open('conf/../conf/a.json', 'w')" + THEN_READ,
    "perhaps written": "pathlib.Path(input(), 'a.json').write_text('')" + THEN_READ,
    "text that may be data": "show(open('conf/b.txt').readlines())",
    "records": "show(open('conf/a.json').readlines())",
    "a tag of Python's": "show(yaml.unsafe_load('a: !!python/object/apply:os.getcwd []')['a'])",
}


@pytest.mark.parametrize("name", READS)
def test_a_setting_is_read(run, name):
    assert run({**FILES, "main.py": IMPORTS + READS[name]}).shown == ["/gpu:1"]


@pytest.mark.parametrize("name", UNKNOWN)
def test_what_cannot_be_told_is_unknown_and_loads(run, name):
    done = run({**FILES, "main.py": IMPORTS + UNKNOWN[name]})
    assert [is_vague(value) for value in done.shown] == [True]


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("os.system('nvidia-smi')", ["missing-device"]),
        ("shutil.copy('conf/a.json', 'logs')", ["missing-device"]),
        ("shutil.copy('other/a.json', 'conf')", []),
        ("os.system('python generate.py')", []),
        ("tf.io.gfile.copy('b.json', 'conf/a.json')", []),
        ("tf.io.gfile.GFile('conf/a.json', 'w')", []),
    ],
)
def test_no_error_rests_on_a_file_that_may_have_been_written(before, expected):
    program = f"""
        import json, os, shutil, tensorflow as tf
        {before}
        tf.config.set_soft_device_placement(False)
        with tf.io.gfile.GFile("conf/a.json") as file, tf.device(json.load(file)["device"]):
            tf.ones([2]) * 2
    """
    assert errors({**FILES, "main.py": program}, "cpu=1,gpu=1") == expected


def test_yaml_has_the_types_of_the_library_that_reads_it(run):
    program = """
        import yaml, ruamel.yaml
        for load in (yaml.safe_load, ruamel.yaml.YAML().load):
            settings = load(open("conf/a.yaml"))["run"]
            show(settings["xla"], settings["rate"])
    """
    assert run({**FILES, "main.py": program}).shown == [False, "1e-3", "no", 0.001]


@pytest.mark.parametrize("text", ["[]", str(list(range(17))), str({str(i): i for i in range(300)})])
def test_data_in_json_stays_unknown(run, text):
    files = {"a.json": text.replace("'", '"'), "main.py": "import json; show(json.load(open('a.json')))"}
    assert isinstance(run(files).shown[0], Unknown)


ALIASES = "a0: &a0 {x: 1}\n" + "".join(f"a{i + 1}: &a{i + 1} {{<<: [*a{i}, *a{i}]}}\n" for i in range(60))


@pytest.mark.parametrize(
    ("name", "text", "read", "cause"),
    [
        ("a.json", '{"a": }', "json.load(open('a.json'))", "line 1"),
        ("a.json", "[" * 100_000, "json.load(open('a.json'))", "nested too deeply"),
        ("a.yaml", "a: 1\n b: [", "yaml.safe_load(open('a.yaml').read())", "line 2"),
        ("a.yaml", ALIASES, "yaml.safe_load(open('a.yaml'))", "expands to more than"),
        ("a.yaml", "&a [*a]", "yaml.safe_load(open('a.yaml'))", "expands to more than"),
        ("a.ini", "a = 1", "configparser.ConfigParser().read('a.ini')", "no section headers"),
    ],
    ids=range(6),
)
def test_a_malformed_file_is_a_blind_spot(run, name, text, read, cause):
    done = run({name: text, "main.py": f"{IMPORTS}show({read})"})
    (reason,) = done.machine.lost_sight
    assert name in reason and cause in reason
    assert isinstance(done.shown[0], Unknown)
