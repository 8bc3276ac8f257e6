"""A real VS Code: code-server on loopback, with no marketplace or telemetry, in a headless browser."""

import json
import os
import re
import secrets
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress

from selenium.common.exceptions import WebDriverException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

import browsers

_PATIENCE = 60
_SETTINGS = {
    "telemetry.telemetryLevel": "off",
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "extensions.ignoreRecommendations": True,
    "workbench.enableExperiments": False,
    "json.schemaDownload.enable": False,
    "chat.disableAIFeatures": True,
    "remote.autoForwardPorts": False,
    "git.enabled": False,
    "files.autoSave": "off",
    "editor.minimap.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
}


@contextmanager
def workbench(home, workspace, extensions):
    """Installs the `.vsix` files, and opens a folder or a `.code-workspace` file."""
    program = shutil.which("code-server")
    assert program, "`code-server` is not on PATH; .ci/run shows how to install it"
    password, data = secrets.token_hex(), home / "data"
    path = os.pathsep.join([os.path.dirname(program), os.defpath])  # Its own Node, and no placelint.
    environment = {"HOME": str(home), "PATH": path, "PASSWORD": password, "EXTENSIONS_GALLERY": "{}"}
    (data / "User").mkdir(parents=True)
    (data / "User/settings.json").write_text(json.dumps(_SETTINGS))
    command = [program, f"--user-data-dir={data}", f"--extensions-dir={data}/extensions"]
    command += ["--disable-telemetry", "--disable-update-check"]
    installs = [f"--install-extension={each}" for each in extensions]
    subprocess.run([*command, *installs], env=environment, check=True, timeout=600)
    command += ["--bind-addr=127.0.0.1:0", "--disable-proxy", str(workspace)]
    with browsers.start("chromium") as driver, (home / "server.log").open("w") as log:
        server = subprocess.Popen(command, env=environment, stdout=log, stderr=log, start_new_session=True)
        try:
            window = Window(driver)
            address = re.compile(r"http://127\.0\.0\.1:\d+")
            driver.get(window.until(lambda: address.search((home / "server.log").read_text()))[0])
            window.find("input[type=password]").send_keys(password, Keys.ENTER)
            window.find(".explorer-item")
            yield window
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)
            server.wait()


class Window:
    def __init__(self, driver):
        self.driver = driver

    def until(self, condition, what="a condition"):
        wait = WebDriverWait(self.driver, _PATIENCE, 0.3, ignored_exceptions=[WebDriverException])
        return wait.until(lambda _: condition(), f"waited for {what}")

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(each => each.textContent)"
        return [text.replace("\xa0", " ") for text in self.driver.execute_script(script, selector)]

    def find(self, selector, text=""):
        """Waits for an element that is in sight and holds the text."""
        script = """return [...document.querySelectorAll(arguments[0])].find(each =>
            each.checkVisibility() && each.textContent.replaceAll("\\xa0", " ").includes(arguments[1]))"""
        return self.until(lambda: self.driver.execute_script(script, selector, text), f"{selector} {text}")

    def click(self, selector, text=""):
        self.until(lambda: ActionChains(self.driver).click(self.find(selector, text)).perform() or True)

    def type(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def control(self, key):
        ActionChains(self.driver).key_down(Keys.CONTROL).send_keys(key).key_up(Keys.CONTROL).perform()

    def save_all(self):
        self.command("File: Save All Files")
        self.until(lambda: not self.texts(".tab.dirty"), "the files to be saved")

    def pick(self, typed, label):
        """Types in the quick-open box, and chooses a row."""
        self.until(lambda: self.type(Keys.F1) or self._is_picking(), "the command palette")
        box = self.find(".quick-input-box input")
        box.send_keys(Keys.CONTROL, "a")
        box.send_keys(typed)
        self.find(".quick-input-list .monaco-list-row.focused", label)
        box.send_keys(Keys.ENTER)

    def _is_picking(self):
        return any(
            each.is_displayed() for each in self.driver.find_elements(By.CLASS_NAME, "quick-input-box")
        )

    def command(self, title):
        self.pick(f">{title}", title)

    def open(self, name):
        self.pick(name, name)
        self.find(".tab.active", name)

    def go_to(self, line, column):
        self.pick(f":{line}:{column}", f"line {line}")

    def hint(self, text):
        return self.find(".view-line [class*=dyn-rule]", text)

    def problem(self, text):
        return self.find(".markers-panel .monaco-list-row", text)

    def problems(self):
        return "\n".join(self.texts(".markers-panel .monaco-list-row"))

    def in_page(self, script):
        """Runs it in the newest webview, which is two frames deep. None if that is not there yet."""
        try:
            self.driver.switch_to.frame(self.driver.find_elements(By.CSS_SELECTOR, "iframe.webview")[-1])
            self.driver.switch_to.frame("active-frame")
            return self.driver.execute_script(script)
        except (IndexError, WebDriverException):
            return None
        finally:
            self.driver.switch_to.default_content()

    def page_shows(self, text):
        self.until(
            lambda: text in (self.in_page("return document.body.innerText") or ""), f"{text} on the page"
        )
