"""Checks every entry of the shipped catalogs, and the file format."""

import re
from functools import cache
from pathlib import Path

import pytest

from placelint.tensorflow import catalog as package
from placelint.tensorflow.catalog import Results, load, versions
from placelint.tensorflow.catalog.store import Store, VersionStore
from tools.catalog.packing import pack, pack_versions, unpack, unpack_versions


@cache
def shipped():
    return unpack_versions(Path(package.__file__).with_name("tensorflow.catalog").read_bytes())


def names(version, section):
    entries = shipped()[version]
    return {key.partition(":")[2]: value for key, value in entries.items() if key.startswith(f"{section}:")}


def references(value):
    if isinstance(value, Results):
        return references(list(value.items))
    if isinstance(value, list):
        return [ref for each in value for ref in references(each)]
    return [value] if value else []


def is_sound(ref, template, steps_made):
    if ref[0] in ("param", "item", "part"):
        return ref[1] in template.tensors
    return ref == ("unknown",) or ref[1] < steps_made


def test_the_store_reads_what_the_generator_packs():
    entries = {f"op:{number}": ["tab\tand\nnewline", "é" * 40, number] for number in range(2000)}
    data = pack(entries)
    store = Store(data)
    assert unpack(data) == entries
    assert all(store.get(*key.split(":")) == value for key, value in entries.items())
    assert [store.get(section, "1") for section in ("a", "or", "z")] == [None] * 3


def test_each_version_reads_its_own_entries_from_the_shared_file():
    def entries(step):
        return {f"op:{number}": [number // step, "x" * 90] for number in range(900) if number % 7 != step}

    by_version = {"2.10": entries(2), "2.4": entries(1), "2.22": entries(2), "2.15": entries(3)}
    data = pack_versions(by_version)
    assert unpack_versions(data) == by_version
    for position, version in enumerate(["2.4", "2.10", "2.15", "2.22"]):
        store = VersionStore(Store(data), position)
        assert all(store.get("op", str(n)) == by_version[version].get(f"op:{n}") for n in range(900))


def test_what_versions_share_is_stored_once():
    assert list(unpack(pack_versions({"2.4": {"op:A": 1}, "2.10": {"op:A": 1}}))) == ["op:A 00", "versions:"]


@pytest.mark.parametrize("version", versions())
def test_every_template_refers_only_to_its_parameters_and_earlier_steps(version):
    catalog = load(version)
    for target, entry in names(version, "template").items():
        parameters = {each.name for each in catalog.signature(target.partition("?")[0]).parameters}
        for dtype in (None, *{variant: dtype for dtype, variant in entry["dtypes"].items()}.values()):
            template = catalog.template(target, dtype)
            assert {*template.tensors, *template.optional_tensors, *template.unsettled_by} <= parameters
            for index, step in enumerate(template.steps):
                assert len(step.inputs) == len(catalog.op(step.op).inputs), target
                used = references([*step.inputs, *step.colocate])
                assert all(is_sound(ref, template, index) for ref in used), target
            assert all(is_sound(ref, template, len(template.steps)) for ref in references(template.result))


@pytest.mark.parametrize("version", versions())
def test_every_gradient_has_an_entry_for_each_input(version):
    catalog = load(version)
    for op in names(version, "gradient"):
        gradient, count = catalog.gradient(op), len(catalog.op(op).inputs)
        assert len(gradient.steps) == count
        assert gradient.flows is None or len(gradient.flows) == count
        assert all(catalog.op(step) for steps in gradient.steps for step in steps)


@pytest.mark.parametrize("version", versions())
def test_no_entry_says_where_tensorflow_was_installed(version):
    assert re.findall(r"site-packages|placement-referee|['\"]/(?:root|home)/", str(shipped()[version])) == []
