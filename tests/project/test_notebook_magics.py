"""What a notebook's magics do, and what is said of those that cannot be followed."""

import json

import pytest

from cli.harness import CONFLICT, HEADER, notebook, on_device

USE = 'with tf.device(device):\n    a = tf.Variable([1.0], name="a")\ntf.Session().run(a)'
BAD, GOOD = 'device = "/gpu:7"', 'device = "/gpu:0"'
SCRIPT = (
    "import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument('--gpu', default='0')\n"
    + on_device('"/gpu:" + parser.parse_args().gpu')
)


@pytest.fixture
def check(folder):
    """The severity and cell of each finding, and the reason for each blind spot."""

    def checking(*cells, files=None, metadata=None):
        book = {**json.loads(notebook(*cells)), "metadata": metadata or {}}
        folder.write({"a.ipynb": json.dumps(book), **(files or {})})
        report = folder.report("a.ipynb", "--devices", "cpu=1,gpu=2")
        spots = [spot["reason"] for program in report["programs"] for spot in program["blind_spots"]]
        return [(each["severity"], each.get("cell")) for each in report["findings"]], spots

    return checking


def has_no_error(found):
    return all(severity == "warning" for severity, _ in found)


@pytest.mark.parametrize(
    "cell",
    [
        f"%time {BAD}",
        f"%%time\n{BAD}",
        f"%%capture out\n%%prun\n{BAD}",
        f">>> {BAD}",
        f"#@title Colab allows this\n%%capture\n{BAD}",
        f"try:\n    %%time\nexcept:\n    pass\n{BAD}",
        f'd = {{}}\nd["a"] = !ls\n{BAD}',
        f"%time with open('x'): {BAD}",
        f"{BAD}\n%timeit {GOOD}",
        f"{BAD}\n%matplotlib inline\n!pip install x\n%load_ext tensorboard",
    ],
)
def test_an_assignment_counts(check, cell):
    assert check(HEADER + GOOD, cell, USE) == ([("error", 2)], [])


@pytest.mark.parametrize(
    "cell",
    [
        f"%%timeit -n 1\n{BAD}",
        f"%%timeit {BAD}\nlen(device)",
        f"%timeit {BAD}",
        f"if device:\n    %timeit -n1 {BAD}",
        f"%%script false\n{BAD}",
        f"%%writefile other.py\n{BAD}",
        f"%%python\n{BAD}",
    ],
)
def test_an_assignment_does_not_leak(check, cell):
    assert check(HEADER + GOOD, cell, USE) == ([], [])


@pytest.mark.parametrize(
    "cell", [f"%%timeit\n{BAD}\n{USE}", f"{BAD}\ndef f():\n " + USE.replace("\n", "\n ") + "\n%timeit f()"]
)
def test_what_is_timed_is_checked(check, cell):
    assert check(HEADER, cell) == ([("error", 2)], [])


@pytest.mark.parametrize("prefix", ["%time ", "%timeit -n 1 ", ">>> ", "In [12]: ", "   "])
def test_columns_are_those_that_were_written(folder, prefix):
    folder.write({"a.ipynb": notebook(HEADER, f'{prefix}with tf.device("/gpu0"): tf.constant(1)')})
    (finding,) = folder.report()["findings"]
    assert (finding["cell"], finding["line"], finding["column"]) == (2, 1, len(f"{prefix}with ") + 1)


@pytest.mark.parametrize("value", ["$n", "{n}", "{','.join(n.split(','))}"])
@pytest.mark.parametrize(("cards", "found"), [("0,1", []), ("0", [("error", 2)])])
def test_env_takes_variables(check, value, cards, found):
    setting = f"%env CUDA_VISIBLE_DEVICES=\nn = {cards!r}\n%env CUDA_VISIBLE_DEVICES={value}"
    assert check(setting, HEADER + 'device = "/gpu:1"', USE) == (found, [])


def test_env_with_an_unknown_value_is_a_blind_spot(check):
    setting = "%env CUDA_VISIBLE_DEVICES=\nn = input()\n%env CUDA_VISIBLE_DEVICES=$n"
    found, (spot,) = check(setting, HEADER + 'device = "/gpu:1"', USE)
    assert not found
    assert "devices that are visible" in spot


@pytest.mark.parametrize(
    ("cell", "files"),
    [
        ("%run settings.py", {"settings.py": "{}\nraise SystemExit(1)"}),
        ("run settings", {"settings.py": "if __name__ == '__main__':\n    {}"}),
        ("%run -m conf.settings", {"conf/settings.py": "{}"}),
        ("%cd conf\n%run -i settings.py", {"conf/settings.py": "if device:\n    {}"}),
        ("!pip install x\n%run ./settings.ipynb", {"settings.ipynb": None}),
    ],
)
@pytest.mark.parametrize(("before", "after", "found"), [(BAD, GOOD, []), (GOOD, BAD, [("error", 3)])])
def test_run_runs_a_file_of_the_project(check, cell, files, before, after, found):
    files = {
        name: text.format(after) if text else notebook(f"%time {after}") + " " * 300_000
        for name, text in files.items()
    }
    assert check(HEADER + before, cell, USE, files=files) == (found, [])


def test_run_gives_its_arguments(check):
    assert check("%run train.py --gpu 1", files={"train.py": SCRIPT}) == ([], [])
    assert check("n = 7\n%run train.py --gpu $n", files={"train.py": SCRIPT}) == ([("error", None)], [])


@pytest.mark.parametrize(
    "cell",
    ["%run elsewhere.py", "%load elsewhere.py", f"%%cython\n{GOOD}", "%store -r device", "%pick device"],
)
def test_code_out_of_sight_leaves_no_stale_value(check, cell):
    found, spots = check(HEADER + BAD, cell, USE)
    assert not found
    assert spots


@pytest.mark.parametrize(
    "cell", [GOOD, "config.allow_soft_placement = True", "soften()", "config = None\nimport settings"]
)
def test_a_cell_that_was_left_out_causes_no_error(check, cell):
    first = f"{HEADER}{BAD}\nconfig = tf.ConfigProto()\ndef soften():\n    config.allow_soft_placement = True"
    found, _ = check(first, f"print 'old'\n{cell}", USE.replace("Session(", "Session(config=config"))
    assert has_no_error(found)


def test_an_error_before_unseen_code_or_apart_from_it_stays(check):
    assert check(CONFLICT, "%run elsewhere.py")[0] == [("error", 1)]
    assert check("size = 1", "print size", CONFLICT)[0] == [("error", 3)]


@pytest.mark.parametrize(
    ("command", "found"),
    [
        ("!python train.py", []),
        ("!python train.py --gpu 7", [("error", 1)]),
        ("n = 7\n!time {sys.executable} -u ./train.py --gpu={n} 2>&1 | tee log", [("error", 1)]),
        ("!CUDA_VISIBLE_DEVICES= python3 -m train", [("error", 1)]),
        ("%env CUDA_VISIBLE_DEVICES=0\n!python train.py --gpu 1", [("error", 1)]),
        ("%%bash\necho start\npython train.py \\\n  --gpu 7", [("error", 1)]),
        ("%run train.py --gpu 7", [("error", 1)]),
        ("if input():\n    !python train.py --gpu 7", [("warning", 1)]),
    ],
)
def test_a_script_that_is_written_and_run_is_checked(check, command, found):
    files = {"train.py": on_device('"/gpu:9"')}  # What an earlier run left.
    assert check(f"%%writefile train.py\n{SCRIPT}", command, files=files) == (found, [])


def test_a_script_has_a_tensorflow_of_its_own(check):
    setup = "import tensorflow as tf\ntf.config.set_visible_devices([], 'GPU')\ntf.constant(1)"
    assert check(setup, f"%%writefile train.py\n{setup}", "!python train.py") == ([], [])


@pytest.mark.parametrize("path", ["names.py", "conf/names.py"])
def test_a_module_that_is_written_can_be_imported(check, path):
    module = path.removesuffix(".py").replace("/", ".")
    cells = f"%%writefile {path}\n{GOOD}", f"%%writefile -a {path}\n{BAD}"
    use = f"{HEADER}from {module} import device\n{USE}"
    assert check(*cells, use)[0] == [("error", 2)]
    assert check(*cells, f"%%writefile main.py\n{use}", "!python main.py")[0] == [("error", 2)]


@pytest.mark.parametrize("command", ["!sed -i s/7/0/ names.py", "!echo x > names.py", "!cp other/names.py ."])
def test_a_module_that_a_command_changes_is_unknown(check, command):
    found, spots = check(command, f"{HEADER}from names import device\n{USE}", files={"names.py": BAD})
    assert not found
    assert spots


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["!python train.py --gpu 7"], "`train.py` runs here in another process"),
        (["!./train.sh"], "`./train.sh` runs here"),
        ([f"%%writefile t.py\n{SCRIPT}", "!cd .. && python t.py --gpu 7"], "`t.py` runs here"),
        ([f"%%writefile t.py\n{SCRIPT}", "!horovodrun -np 2 python t.py"], "`t.py` runs here"),
        ([f"%%writefile t.py\n{SCRIPT}"], "`t.py` is written here and was not seen to run"),
        ([f"%%spark\n{CONFLICT}"], "`%%spark`"),
        ([HEADER, "%timeit for i in range(3): tf.constant(i)"], "`%timeit`"),
    ],
)
def test_what_is_not_followed_is_a_blind_spot(check, cells, words):
    found, spots = check(*cells, files={"train.py": SCRIPT})
    assert not found
    assert any(words in spot for spot in spots)


def test_such_a_blind_spot_can_be_ignored(check):
    assert check(HEADER + "tf.constant(1)", "!python t.py  # placelint: ignore[blind-spot]") == ([], [])


def test_a_pyspark_kernel_runs_python(check):
    metadata = {"kernelspec": {"name": "pysparkkernel", "language": ""}, "language_info": {"name": "pyspark"}}
    assert check("%%configure -f\n{}", CONFLICT, metadata=metadata) == ([("error", 2)], [])


def test_another_language_is_a_blind_spot_if_it_uses_tensorflow(check):
    metadata = {"language_info": {"name": "R"}}
    assert check("library(ggplot2)", metadata=metadata) == ([], [])
    assert "runs R" in check("library(tensorflow)", metadata=metadata)[1][0]


@pytest.mark.parametrize(
    ("stop", "spots"), [("raise ValueError", 1), ("assert False", 1), ("import sys\nsys.exit()", 0)]
)
def test_the_cells_after_one_that_raises_give_warnings(check, stop, spots):
    found, blind = check(HEADER + BAD, stop, USE)
    assert (found, len(blind)) == ([("warning", 1)], spots)


def test_a_cell_that_is_tagged_may_raise(check):
    def tagged(source):
        return {"cell_type": "code", "source": source, "metadata": {"tags": ["raises-exception"]}}

    assert check(HEADER + BAD, tagged(f"raise ValueError\n{GOOD}"), USE) == ([("error", 1)], [])
    assert check(HEADER + BAD, tagged(USE)) == ([], [])


@pytest.mark.parametrize("cell", ["eval_gpu = '0'\n%env CUDA_VISIBLE_DEVICES=$eval_gpu", "print 1\n%env A=0"])
def test_no_stale_environment_causes_an_error(check, cell):
    found, _ = check("%env CUDA_VISIBLE_DEVICES=", cell, HEADER + GOOD, USE)
    assert has_no_error(found)


def test_a_script_knows_what_the_notebook_wrote(check):
    script = f"%%writefile t.py\n{HEADER}import json\ndevice = json.load(open('c.json'))['device']\n{USE}"
    files = {"c.json": '{"device": "/gpu:7"}'}
    assert [severity for severity, _ in check(script, "!python t.py", files=files)[0]] == ["error"]
    assert not check(script, "open('c.json', 'w').write(input())", "!python t.py", files=files)[0]


def test_a_file_that_is_run_counts_as_imported(folder):
    old = "import tensorflow as tf\ndef go(device):\n    " + USE.replace("\n", "\n    ")
    folder.write({"lib/old.py": old, "a.ipynb": notebook("%run -i ./lib/old.py", "go('/gpu:7')")})
    report = folder.report("lib/old.py", "--devices", "cpu=1,gpu=2")
    assert [(each["path"], each["tensorflow"]) for each in report["programs"]] == [("a.ipynb", "1.15")]
    assert [each["severity"] for each in report["findings"]] == ["error"]


@pytest.mark.parametrize(
    "cell",
    [
        "%%time\n" * 2000,
        "%time " * 2000 + "x",
        "x = [1\n" + ", 1\n" * 5000 + "]",
        "%run a.ipynb",
        "!echo " + "$a'" * 5000,
        "!\n%\n?\n!'\n! >\n!A=1\n!python\n!python -m\n%env\n%env =\n%cd\n%run\n%run -N\n%store\n%dotenv",
        "%%",
        "%%writefile",
        "%%writefile -a {x}\nx = 1",
        "%%script",
        "%%timeit",
        "%%timeit\n%%timeit\nx = 1",
        "%%python",
        "%pylab inline\n%store -r",
        "get_ipython().run_line_magic(input(), None)\nget_ipython().run_cell_magic([], 1, 2)",
    ],
    ids=range(15),
)
def test_an_odd_cell_does_not_lose_the_one_before(check, cell):
    assert check(CONFLICT, cell)[0] == [("error", 1)]


@pytest.mark.parametrize(
    ("cell", "version"),
    [
        ("!pip install -qU numpy tensorflow==2.4.0  # Not tensorflow==2.15", "2.4"),
        ("%pip install -q \\\n  'tensorflow-gpu>=1.13,<2'", "1.15"),
        ("!{sys.executable} -m pip install tensorflow~=2.15.0", "2.15"),
        ("%tensorflow_version 1.x", "1.15"),
        ("%tensorflow_version 2.x", "2.10"),
        ("!pip install 'tensorflow>=2'", "2.10"),
        ("!pip install tensorflow tensorflow-datasets==2.4", "2.10"),
        ("if input():\n    !pip install tensorflow==2.4.0", "2.10"),
        ("# !pip install tensorflow==2.4.0\n!ls", "2.10"),
    ],
)
def test_a_notebook_may_install_its_own_tensorflow(folder, cell, version):
    folder.write({"requirements.txt": "tensorflow==2.10.1", "a.ipynb": notebook(cell, CONFLICT)})
    assert [program["tensorflow"] for program in folder.report()["programs"]] == [version]
