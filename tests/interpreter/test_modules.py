"""Imports across a project's files."""

import pytest

from placelint.interpreter.values import Unknown

both_ways = pytest.mark.parametrize("lazy", [False, True])


@both_ways
def test_packages_relative_imports_and_re_exports(run, lazy):
    files = {
        "main.py": """
            import pkg.sub.deep as deep
            from pkg import helper, other
            from space import leaf
            import pkg
            show(deep.value, helper(), other.name, leaf.x, pkg.sub.deep is deep, deep.__name__)
        """,
        "pkg/__init__.py": "from .tools import helper",
        "pkg/tools.py": "from . import other\ndef helper(): return other.name",
        "pkg/other.py": "name = 'other'",
        "pkg/sub/__init__.py": "",
        "pkg/sub/deep.py": "from ..other import name\nvalue = name + '!'",
        "space/leaf.py": "x = 1",
    }
    assert run(files, lazy=lazy).shown == ["other!", "other", "other", 1, True, "pkg.sub.deep"]


@both_ways
def test_a_star_import_may_hand_back_a_name_that_an_earlier_one_gave(run, lazy):
    files = {
        "main.py": "from pkg.plots import plot\nimport pkg\nshow(plot(), pkg.simulate())",
        "pkg/__init__.py": "from .sums import *\nfrom .plots import *",
        "pkg/sums.py": "def simulate(): return 1",
        "pkg/plots.py": "from pkg import simulate\ndef plot(): return simulate()",
    }
    assert run(files, lazy=lazy).shown == [1, 1]


@both_ways
def test_star_imports_respect_all_and_rebind(run, lazy):
    files = {
        "main.py": "a = b = 0\nfrom one import *\nfrom two import *\nshow(a, b, c, globals()['c'])",
        "one.py": "__all__ = ['a']\na = b = 1",
        "two.py": "from three import *",
        "three.py": "from two import *\nc = 3",
    }
    assert run(files, lazy=lazy).shown == [1, 0, 3, 3]


@both_ways
def test_import_cycles(run, lazy):
    files = {
        "main.py": "import a\nshow(a.f(), a.looped)",
        "a.py": "import b\nfrom b import looped\ndef f(): return b.g()\nx = 1",
        "b.py": "import a\nfrom a import looped\ndef g(): return a.x",
    }
    value, looped = run(files, lazy=lazy).shown
    assert value == 1
    assert isinstance(looped, Unknown)


@both_ways
def test_a_model_chosen_by_name(run, lazy):
    files = {
        "main.py": """
            import importlib, sys, nets
            def local(): return 4
            show(nets.__dict__['Net']().n, getattr(nets, 'Net').n, importlib.import_module('nets').Net.n)
            show(getattr(sys.modules[__name__], 'local')())
        """,
        "nets.py": "class Net:\n  n = 3",
    }
    assert run(files, lazy=lazy).shown == [3, 3, 3, 4]


def test_a_lazy_module_runs_only_when_it_is_needed(run):
    files = {"main.py": "import a, b\nshow(b.x)", "a.py": "show('a')", "b.py": "show('b')\nx = 1"}
    assert run(files, lazy=True).shown == ["b", 1]
    assert run(files).shown == ["a", "b", 1]


def test_an_unparsable_import_is_unknown_and_is_reported(run):
    result = run({"main.py": "import old\nshow(old.x)", "old.py": "x = 1\nprint 'x'"})
    assert isinstance(result.shown[0], Unknown)
    assert [str(gap.site) for gap in result.machine.limits_hit] == ["/project/old.py:2"]


def test_a_project_module_hides_a_third_party_model(run):
    assert run({"main.py": "import gin\nshow(gin.layers)", "gin.py": "layers = 5"}).shown == [5]


def test_changes_to_the_search_path_reach_the_loader(run):
    program = """
        import os, sys
        from pathlib import Path
        sys.path.insert(0, os.path.join(os.path.dirname(os.path.abspath(__file__)), 'src'))
        sys.path.append(str(Path(__file__).resolve().parents[0]))
        sys.path += ['..']
    """
    assert run(program).loader.added == ["/project/src", "/project", ".."]


def test_a_module_that_has_not_run_yet_can_be_patched(run):
    files = {"main.py": "import config\nconfig.GPUS = 4\nshow(config.GPUS)", "config.py": "GPUS = 1"}
    assert run(files, lazy=True).shown == [4]


def test_a_failing_statement_does_not_hide_the_rest_of_a_lazy_module(run):
    assert run({"main.py": "import a\nshow(a.x)", "a.py": "assert 0\nx = 1"}, lazy=True).shown == [1]
