"""Each rule's docstring is its manual page, and its examples are tests."""

import pytest

from support import check
from tools.compare.writing import Program
from tools.rule_docs import MANUAL, manual, pages

each_page = pytest.mark.parametrize("page", pages(), ids=lambda page: page.rule.name)


def findings(text):
    return check(text, devices=Program("example", "2.22", text).devices).findings


@each_page
def test_the_bad_example_gets_this_finding_and_no_other(page):
    (finding,) = findings(page.example("Bad"))
    assert (finding.rule, finding.severity) == (page.rule.name, page.rule.severity)
    assert finding.help
    assert ("Soft placement" in finding.help) == (
        finding.severity == "error"
        and finding.rule not in ("scope-misuse", "device-setup", "replica-context")
    )
    assert not any("^^" in text or "<NA>" in text for text in (finding.message, *finding.notes))


@each_page
def test_the_good_example_is_clean(page):
    assert findings(page.example("Good")) == ()


def test_the_manual_is_current():
    assert MANUAL.read_text() == manual(), "run `python -m tools.rule_docs`"
