"""`placelint place --output-format html`."""

import html
import json
import os
import re

import pytest

from cli.harness import CONFLICT, notebook, on_device
from explaining.programs import TOWERS

# Clicks everything on the board, then every link in the overview, and leaves what it saw in the title.
_VISIT = """<script>
const seen = {errors: [], titles: []};
addEventListener("error", (event) => seen.errors.push(event.message));
seen.lanes = [...document.querySelectorAll("#board thead th")].map((each) => each.firstChild.textContent);
seen.drawn = [...document.querySelectorAll("path[d^=M]")].map((each) => each.classList[0]);
seen.fits = byId("board").scrollWidth <= byId("board").clientWidth;
for (const each of document.querySelectorAll("#panel .link")) each.click();
for (const chip of document.querySelectorAll("#board .chip")) {
  chip.click();
  seen.titles.push(["h3", ".current"].map((selector) => document.querySelector(selector).textContent));
}
document.title = JSON.stringify(seen);
</script>"""


def page(folder, text, *options, name="main.py"):
    outcome = folder.write({name: text}).run("place", name, "--output-format", "html", *options)
    assert outcome.status == 0, outcome.err
    return outcome.out


def data(text):
    return json.loads(re.search(r'type="application/json">(.*?)</script>', text)[1])


def test_eight_towers_get_a_lane_each_and_the_variables_a_group_each(folder):
    text = page(folder, TOWERS, "--devices", "cpu=1,gpu=8")
    (graph,) = data(text)["graphs"]
    assert graph["lanes"] == ["CPU:0", *(f"GPU:{tower}" for tower in range(8))]
    assert len(graph["groups"]) == 5
    assert all("why" in op for op in graph["ops"])
    assert not re.search(r"\b(src|href)=|url\(|@import", text)


def test_a_conflict_joins_two_lanes(folder):
    (graph,) = data(page(folder, CONFLICT, "--devices", "cpu=1,gpu=1"))["graphs"]
    (conflict,) = graph["conflicts"]
    tied = {
        graph["ops"][index]["name"]: graph["ops"][index]["lane"] for tie in conflict["ties"] for index in tie
    }
    assert (conflict["kind"], tied["a"], tied["b"]) == ("resource-edge-conflict", 0, 1)


def test_source_text_cannot_become_markup(folder):
    remark = "# </script><!-- <b>é $data\n"
    text = page(folder, on_device('"/cpu:0"') + remark, name="<i>é.py")
    assert text.isascii()
    assert not any(markup in text for markup in ("<b>", "<i>", "<!--"))
    assert data(text)["files"][0][-1][1] == remark.rstrip()


def test_a_notebook_is_numbered_by_cell(folder):
    shown = data(page(folder, notebook("x = 1", on_device('"/cpu:0"')), name="a.ipynb"))
    file, line, place = shown["lines"][0]
    assert place == "a.ipynb:cell 2:4"
    assert shown["files"][file][line - 1] == [4, '    a = tf.Variable([1.0], name="a")']


def test_a_file_that_does_not_parse_says_so(folder):
    shown = data(page(folder, "def ("))
    assert shown["notes"][0][0].startswith("Not fully analysed")


@pytest.mark.browser
@pytest.mark.parametrize(
    ("text", "drawn", "title"),
    [
        (TOWERS, "faint", "model_7/MatMul (MatMul) is placed on GPU:7"),
        (CONFLICT, "tie", "b (VarHandleOp) cannot be placed"),
    ],
    ids=["towers", "conflict"],
)
def test_the_page_works_in_a_browser(folder, tmp_path, text, drawn, title):
    folder.write(
        {"page.html": page(folder, text, "--devices", "cpu=1,gpu=8").replace("</body>", f"{_VISIT}</body>")}
    )
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    flags += ["--disable-sync", "--disable-quic", "--no-first-run", f"--user-data-dir={tmp_path / 'browser'}"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    dom = folder.spawn(
        "chromium", *flags, "--window-size=1500,900", "--dump-dom", (folder.path / "page.html").as_uri()
    ).out
    seen = json.loads(html.unescape(re.search("<title>(.*?)</title>", dom)[1]))
    assert (seen["errors"], seen["fits"]) == ([], True)
    assert seen["lanes"][:3] == ["Source", "CPU:0", "GPU:0"]
    assert drawn in seen["drawn"]
    assert " = tf." in dict(seen["titles"])[title]
