"""Containers that a loop of unknown length, or unseen code, leaves open."""

import pytest

from placelint.interpreter.values import MORE

LOOP = "for key in lib.keys():\n    table['k'] = 1\n    table[key] = 2"


@pytest.mark.parametrize("change", [LOOP, "lib.merge(table)"])
@pytest.mark.parametrize("kind", ["dict", "collections.OrderedDict", "Own"])
def test_a_dictionary_shows_that_it_may_hold_more(run, kind, change):
    own = "class Own(dict):\n    def __setitem__(self, key, value):\n        super().__setitem__(key, value)"
    (keys,) = run(f"import collections, lib\n{own}\ntable = {kind}()\n{change}\nshow(list(table))").shown
    assert any(key is MORE for key in keys)


def test_leaving_it_open_runs_none_of_the_programs_code(run):
    program = """
        import lib
        class Own(dict):
            def __setitem__(self, key, value):
                show(key)
                super().__setitem__(key, value)
        table = Own()
        for _ in lib.batches():
            table['k'] = 1
    """
    assert set(run(program).shown) == {"k"}
