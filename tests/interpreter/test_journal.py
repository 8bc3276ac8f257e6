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


def test_a_later_pass_of_a_while_loop_may_set_a_key_or_add_an_item(run):
    program = """
        import reader
        found, rows, fixed = {}, [], {"size": 1}
        while reader.more():
            if reader.is_header():
                fixed["size"] = 1
            else:
                found["text"] = 1
                rows.append(1)
        show("text" in found, len(rows), len(fixed))
    """
    has_text, rows, fixed = run(program).shown
    assert not isinstance(has_text, bool)
    assert not isinstance(rows, int)
    assert fixed == 1
