"""Headless Chromium and Firefox under Selenium, for the tests that are marked `browser`."""

import os
import shutil

from selenium import webdriver

NAMES = ("chromium", "firefox")
_WIDTH, _HEIGHT = 1366, 768


def _program(name):
    """Selenium would download a program that it is not given."""
    path = shutil.which(name)
    assert path, f"`{name}` is not on PATH; .ci/run shows how to install it"
    return path


def _chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = _program("chromium")
    flags = ["--headless", "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run", "--disable-quic"]
    flags += ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    for flag in flags:
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService(_program("chromedriver")))


def _firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = _program("firefox")
    options.add_argument("--headless")
    return webdriver.Firefox(options, webdriver.FirefoxService(_program("geckodriver")))


def start(name):
    """A driver whose page is 1366 by 768 pixels. Use it in a `with`, which closes the browser."""
    driver = {"chromium": _chromium, "firefox": _firefox}[name]()
    frame = driver.execute_script("return [outerWidth - innerWidth, outerHeight - innerHeight]")
    driver.set_window_size(_WIDTH + frame[0], _HEIGHT + frame[1])
    return driver
