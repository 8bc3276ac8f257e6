"""The value that magics leave in a variable, against a real IPython shell."""

import json
import subprocess
import sys

import pytest

from cli.harness import notebook

FILES = {
    "three.py": "n = 3\nraise SystemExit(2)",
    "argued.py": "import sys\nn = int(sys.argv[1]) if __name__ == '__main__' else 4",
    "shared.py": "n += 2",
    "other.ipynb": notebook(
        {
            "cell_type": "code",
            "id": "a",
            "source": "%time n += 4",
            "metadata": {},
            "outputs": [],
            "execution_count": 1,
        }
    ),
}
READ = "import os\nn = int(os.environ['N'])"
CASES = [
    ["%time n = 2"],
    ["%time with open(__import__('os').devnull): n = 2"],
    ["n = %time 1 + 1"],
    ["%prun -q n = 2"],
    ["%%time\n%%capture\nn = 2"],
    ["%timeit -q -n1 -r1 n = 2"],
    ["%%timeit -q -n1 -r1 n = 2\nn = 3"],
    ["%%timeit -q -n1 -r1\nglobal m\nn = m = 3"],
    [">>> if n:\n...     n = 2"],
    ["In [1]: n = 2"],
    ["%env N=$n", READ],
    ["%env N {n + 1}", READ],
    ["%set_env N = 0$n", READ],
    ["env N=5", READ],
    ["%run three.py"],
    ["%run argued {n + 1}"],
    ["%run -n argued.py 2"],
    ["%run -m argued 6"],
    ["%run -i shared.py"],
    ["%run other.ipynb"],
    ["%%writefile made.py\nn = 2", "%%writefile -a made.py\nn *= 3", "from made import n"],
    ["%%writefile later.py\nn = 2", "import later", "%%writefile later.py\nn = 3", "from later import n"],
]
_DRIVER = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell
shell, values = InteractiveShell.instance(), []
sys.path.insert(0, "")
for cells in json.load(sys.stdin):
    for cell in ["n = 1", *cells]:
        shell.run_cell(cell)
    values.append(shell.user_ns["n"])
json.dump(values, open("values.json", "w"))
"""


@pytest.fixture(scope="module")
def real_values(tmp_path_factory):
    path = tmp_path_factory.mktemp("ipython")
    for name, text in FILES.items():
        (path / name).write_text(text)
    command, environment = [sys.executable, "-c", _DRIVER], {"IPYTHONDIR": str(path / "profile")}
    subprocess.run(
        command, input=json.dumps(CASES).encode(), cwd=path, env=environment, check=True, timeout=300
    )
    return json.loads((path / "values.json").read_text())


@pytest.mark.parametrize("case", range(len(CASES)), ids=["; ".join(cells) for cells in CASES])
def test_the_variable_has_ipythons_value(folder, real_values, case):
    use = "import tensorflow as tf\nwith tf.device(f'/gpu:{n}'):\n    tf.constant(1.0) + 1"
    folder.write({**FILES, "a.ipynb": notebook("n = 1", *CASES[case], use)})
    (program,) = folder.report("a.ipynb")["programs"]
    assert (program["needs"], program["blind_spots"]) == (f"cpu=1,gpu={real_values[case] + 1}", [])
