"""The page as a person uses it, in Chromium and Firefox at 1366 by 768 pixels."""

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import browsers
from cli.harness import CONFLICT, HEADER, RUN, on_device
from explaining.programs import FALLBACKS, KERAS, TOWERS, XLA_FAILURE

pytestmark = pytest.mark.browser

# Firefox's driver sees only properties of the window, and not the page's constants.
_PROBES = """<script>
window.errors = [];
window.onerror = (message) => void errors.push(message);
window.isDrawn = () => errors.length > 0 || shownAddress === location.hash;
</script>"""
# Whether the element's middle is on the screen, with nothing over it.
_IN_SIGHT = """const inSight = (each) => {
  const {left, top, width, height} = each.getClientRects()[0] ?? {};
  return !!width && each.contains(document.elementFromPoint(left + width / 2, top + height / 2));
};"""
MIRRORED_KERAS = KERAS.replace("nullcontext()", "tf.distribute.MirroredStrategy().scope()")


class Page:
    """Each action waits for the page to draw, and checks that no script has failed."""

    def __init__(self, driver, folder):
        self.driver, self.folder = driver, folder

    def open(self, program, devices="cpu=1,gpu=8", name="train.py"):
        outcome = self.folder.write({name: program}).run(
            "place", name, "--output-format", "html", "--devices", devices
        )
        assert outcome.status == 0, outcome.err
        self.folder.write({"page.html": outcome.out.replace("<body>", f"<body>{_PROBES}").encode()})
        self.visit("")
        return self

    def visit(self, selection):
        self.driver.get((self.folder.path / "page.html").as_uri() + selection)
        self.settle()

    def settle(self):
        WebDriverWait(self.driver, 60, 0.02).until(lambda _: self.run("return window.isDrawn()"))
        assert self.run("return window.errors") == []

    def run(self, script, *arguments):
        return self.driver.execute_script(_IN_SIGHT + script, *arguments)

    def press(self, *keys):
        for key in keys:
            ActionChains(self.driver, duration=0).send_keys(key).perform()
            self.settle()

    def click(self, selector, text=""):
        every = "[...document.querySelectorAll(arguments[0])]"
        find = f"return {every}.find((each) => each.textContent.includes(arguments[1]))"
        self.run(find, selector, text).click()
        self.settle()

    def back(self):
        before = self.run("return location.hash")
        self.driver.back()
        WebDriverWait(self.driver, 60, 0.02).until(lambda _: self.run("return location.hash") != before)
        self.settle()

    def search(self, text):
        self.driver.find_element(By.ID, "search").clear()
        self.click("#search")
        self.press(text)
        return self.texts("#results li > a")

    def texts(self, selector):
        """Of those that are displayed."""
        every = "[...document.querySelectorAll(arguments[0])].filter((each) => each.getClientRects().length)"
        return self.run(f"return {every}.map((each) => each.textContent)", selector)

    def in_sight(self, selector):
        every = "[...document.querySelectorAll(arguments[0])].filter(inSight)"
        return self.run(f"return {every}.map((each) => each.textContent)", selector)

    @property
    def title(self):
        return self.texts("#panel h2")[0]

    @property
    def focused(self):
        """The focus must be on something that is in sight and has a ring."""
        text, is_shown, ring = self.run(
            "const each = document.activeElement;"
            "return [each.id || each.textContent, each !== document.body && inSight(each),"
            " getComputedStyle(each).outlineStyle]"
        )
        assert (is_shown, ring) == (True, "solid"), text[:80]
        return text


@pytest.fixture(scope="module", params=browsers.NAMES)
def driver(request):
    with browsers.start(request.param) as driver:
        yield driver


@pytest.fixture
def page(driver, folder):
    return Page(driver, folder)


def test_it_opens_on_the_finding_with_both_scopes_in_sight(page):
    page.open(CONFLICT)
    assert "error[resource-edge-conflict]" in page.in_sight(".finding h3 b")
    assert {'tf.device("/cpu:0")', 'tf.device("/gpu:0")'} <= set(page.in_sight("mark"))
    assert "pins b to GPU:0" in " ".join(page.in_sight(".label"))
    assert "Help: " in page.in_sight(".note b")
    page.click(".finding a", "among the devices")
    assert "cannot be placed" in page.title
    assert page.texts("path.tie[d^=M]")


def test_the_fix_is_in_sight(page):
    page.open(FALLBACKS.replace("allow_soft_placement=True", ""))
    assert '+    with tf.device("/cpu:0"):' in page.in_sight(".added")
    assert "Safe fix: " in page.in_sight(".finding b")


def test_an_xla_failure_leads_to_its_op(page):
    page.open(XLA_FAILURE)
    assert "error[xla-unsupported-op]" in page.in_sight(".finding h3 b")
    page.click(".finding a", "among the devices")
    assert page.title == "text (AsString) fails on GPU:0"
    assert page.in_sight(".chip.fails.selected") == ["AsString"]


def test_a_warning_and_a_blind_spot_open_it_too(page):
    page.open(
        f'{HEADER}import zoo\ntf.device("/cpu:0")\nwith tf.device(zoo.best()):\n    tf.ones([1])\n{RUN}'
    )
    assert page.in_sight(".finding h3 b")[0].startswith("warning[")
    assert "zoo.best" in page.in_sight("#findings section li")[0]
    page.click("#findings section button")
    assert "zoo.best()" in page.in_sight("#source .current")[0]


@pytest.mark.parametrize("program", ["x = 1\n", "def ("])
def test_a_program_with_no_ops_says_so(page, program):
    assert "makes no ops" in " ".join(page.open(program).in_sight(".remark"))
    page.press("/", Keys.ESCAPE)


def test_search(page):
    program = (
        "import tensorflow as tf\n"
        'tf.Variable(0.0, name="table_size")\nembedding = tf.Variable([[1.0]], name="table")\n'
        'tf.function(lambda: tf.nn.relu(embedding, name="table_row"))()\n'
        'tf.function(lambda: tf.tanh(embedding, name="other"))()\n'
    )
    page.open(program)
    for text in ("table", "table:0", "  table ", "embedding", "TABLE"):
        assert page.search(text)[0] == "table"
    assert {"table_size", "table_row"} <= set(page.search("table"))
    assert page.search("tanh") == ["other"]
    page.press(Keys.ENTER)
    assert page.title == "other (Tanh) is placed on GPU:0"
    assert page.in_sight(".chip.selected")
    assert page.search("nothing") == []


def test_a_keras_user_finds_the_step_and_its_reductions(page):
    page.open(MIRRORED_KERAS)
    assert page.title == "train_step at train.py:12"
    assert page.texts("#traffic") == ["0 tensor copies, 3 reductions, 0 control edges"]
    assert page.texts("path.reduction[d^=M]")
    assert "functional/dense" in page.texts("#board em")
    assert page.search("predict")[0] == "predict_step at train.py:13"
    page.click("nav a", "Variables")
    assert "dense/kernelfloat32GPU:0-7train.py:9" in page.in_sight("#variables tr")
    page.click("#variables a", "dense/kernel")
    assert page.title == "dense/kernel (VarHandleOp) is placed on GPU:0"


def test_an_absent_device_is_marked(page):
    page.open(on_device('"/gpu:3"'), "gpu=1")
    page.click("nav a", "Devices")
    assert page.in_sight("#board th.absent") == ["GPU:3absent"]
    page.click("nav a", "Variables")
    assert "GPU:3, which is absent" in page.in_sight("#variables tr")[1]


def test_the_keyboard_reaches_results_and_never_loses_the_focus(page):
    page.open(TOWERS)
    page.press(Keys.TAB)
    assert page.focused == "search"
    page.press("Relu", Keys.ARROW_DOWN, Keys.ARROW_DOWN)
    second = page.focused
    assert second == page.texts("#results li > a")[1]
    page.press(Keys.ENTER)
    assert page.focused.startswith(f"{second} (Relu) is placed")
    page.back()
    assert page.focused == second
    page.press(Keys.ARROW_UP, Keys.ARROW_UP)
    assert page.focused == "search"
    page.press(Keys.ARROW_DOWN, Keys.END, Keys.ENTER)
    assert page.focused
    page.press(Keys.ESCAPE)
    assert page.focused == "top level at train.py:45"
    page.press("/")
    assert page.focused == "search"


def test_the_board_is_one_stop_for_tab(page):
    page.open(TOWERS)
    stops = []
    while not page.run("return !!document.activeElement.closest('#panel')") and len(stops) < 9:
        page.press(Keys.TAB)
        stops.append(page.focused)
    assert stops == ["search", "to-findings", "to-devices", "to-variables", "graph", "29", "train.py:45"]
    ActionChains(page.driver).key_down(Keys.SHIFT).send_keys(Keys.TAB).key_up(Keys.SHIFT).perform()
    page.press(Keys.END, *[Keys.ARROW_RIGHT] * 8)
    assert page.focused == "Mean"
    page.press(Keys.ENTER)
    assert (page.title, page.focused) == ("model_7/Mean (Mean) is placed on GPU:7", "Mean")
    page.press(Keys.HOME)
    assert page.focused.startswith("AddV2")


def test_eight_towers_fit_and_nothing_is_cut_off(page):
    page.open(TOWERS, name="a/long/way/down/to/the/folder/of/train_on_eight_towers.py")
    lanes = [text.split(":")[0] for text in page.in_sight("#board thead th")]
    assert lanes == ["Source", "CPU", *["GPU"] * 8]
    cut_off = page.run(
        "return [...document.querySelectorAll('#board, #panel, #board .chip, #board .link, #board thead th')]"
        ".filter((each) => each.scrollWidth > each.clientWidth + 1).map((each) => each.textContent)"
    )
    assert cut_off == []
    assert page.in_sight("#board .link")[:3] == ["29", "30", "36"]


def test_a_cell_s_edges_are_not_one_op_s(page):
    page.open(TOWERS)
    page.click("#board .chip", "Conv2D")
    assert page.title == "2 ops from train.py:14 on GPU:0"
    assert "Tensors from other devices (3)" in page.texts("#panel h3")
    page.click("#panel a", "model/second/Conv2D")
    assert page.title == "model/second/Conv2D (Conv2D) is placed on GPU:0"
    assert "Tensors from other devices (1)" in page.texts("#panel h3")


def test_back_and_reload_keep_the_selection(page):
    page.open(TOWERS)
    page.click(".traffic a", "7")
    route = page.title
    assert route == "CPU:0 \u2192 GPU:0 (7)"
    page.click("#panel li a", "model/MatMul")
    op = page.title
    page.driver.refresh()
    page.settle()
    assert (page.title, len(page.in_sight(".chip.selected"))) == (op, 1)
    page.back()
    assert page.title == route
    page.search("bias")
    page.back()
    assert page.title == route


@pytest.mark.parametrize(
    "selection", ["graph=9&op=1e9", "graph=length&op=map&step=at", "view=valueOf&line=at"]
)
def test_an_address_from_an_older_page_shows_the_overview(page, selection):
    page.open(TOWERS).visit(f"#{selection}")
    assert page.title == "top level at train.py:45"


def test_the_program_s_text_stays_text(page):
    markup = "<img src=x onerror=errors.push(1)></script>"
    program = (
        f'import tensorflow as tf\nv = tf.Variable(1.0, name="{markup}")\n'
        f'with tf.device("/gpu:0/{markup}"):  # {markup}\n    tf.ones([1])\n'
    )
    page.open(program)
    assert markup in page.texts("#findings")[0]
    page.click("nav a", "Variables")
    page.click("#variables a")
    assert markup in page.title
    assert page.search("<img")[0] == markup
    assert page.run("return document.images.length") == 0
