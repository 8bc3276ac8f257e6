"""Checks every entry of the shipped catalogs, and the file format."""

from pathlib import Path

import pytest

from placelint.tensorflow import catalog as package
from placelint.tensorflow.catalog import Results, load
from placelint.tensorflow.catalog.store import Store
from tools.catalog.packing import pack, unpack


def names(version, section):
    entries = unpack(Path(package.__file__).with_name(f"tensorflow-{version}.catalog").read_bytes())
    return {key.partition(":")[2]: value for key, value in entries.items() if key.startswith(f"{section}:")}


def references(value):
    if isinstance(value, Results):
        return references(list(value.items))
    if isinstance(value, list):
        return [ref for each in value for ref in references(each)]
    return [value] if value else []


def is_sound(ref, template, steps_made):
    if ref[0] in ("param", "item"):
        return ref[1] in template.tensors
    return ref == ("unknown",) or ref[1] < steps_made


def test_the_store_reads_what_the_generator_packs():
    entries = {f"op:{number}": ["tab\tand\nnewline", "é" * 40, number] for number in range(2000)}
    data = pack(entries)
    store = Store(data)
    assert unpack(data) == entries
    assert all(store.get(*key.split(":")) == value for key, value in entries.items())
    assert [store.get(section, "1") for section in ("a", "or", "z")] == [None] * 3


@pytest.mark.parametrize("version", ["1.15", "2.22"])
def test_every_template_refers_only_to_its_parameters_and_earlier_steps(version):
    catalog = load(version)
    for target, entry in names(version, "template").items():
        parameters = {each.name for each in catalog.signature(target).parameters}
        for dtype in (None, *{variant: dtype for dtype, variant in entry["dtypes"].items()}.values()):
            template = catalog.template(target, dtype)
            assert {*template.tensors, *template.optional_tensors, *template.unsettled_by} <= parameters
            for index, step in enumerate(template.steps):
                assert len(step.inputs) == len(catalog.op(step.op).inputs), target
                used = references([*step.inputs, *step.colocate])
                assert all(is_sound(ref, template, index) for ref in used), target
            assert all(is_sound(ref, template, len(template.steps)) for ref in references(template.result))


@pytest.mark.parametrize("version", ["1.15", "2.22"])
def test_every_gradient_has_an_entry_for_each_input(version):
    catalog = load(version)
    for op in names(version, "gradient"):
        gradient, count = catalog.gradient(op), len(catalog.op(op).inputs)
        assert len(gradient.steps) == count
        assert gradient.flows is None or len(gradient.flows) == count
        assert all(catalog.op(step) for steps in gradient.steps for step in steps)


@pytest.mark.parametrize("version", ["1.15", "2.22"])
def test_no_entry_says_where_tensorflow_was_installed(version):
    entries = unpack(Path(package.__file__).with_name(f"tensorflow-{version}.catalog").read_bytes())
    assert "site-packages" not in str(entries)
