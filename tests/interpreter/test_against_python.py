"""Each program in `programs/` must show exactly the values that it shows on CPython."""

import re
from pathlib import Path

import pytest

PROGRAMS = [
    pytest.param(text, id=f"{path.stem}: {title}")
    for path in sorted((Path(__file__).parent / "programs").glob("*.txt"))
    for title, text in re.findall(r"^## (.+)\n((?:(?!## ).*\n)+)", path.read_text(encoding="utf-8"), re.M)
]


@pytest.mark.parametrize("program", PROGRAMS)
def test_shows_what_python_shows(run, program):
    expected = []
    exec(program, {"__name__": "__main__", "show": lambda *values: expected.extend(values)})
    result = run(program)
    assert result.machine.faults == []
    assert result.machine.limits_hit == []
    assert result.machine.aborted_by is None
    assert expected
    assert [repr(value) for value in result.shown] == [repr(value) for value in expected]
