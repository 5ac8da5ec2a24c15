"""Real Chromium."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

# Whatever reaches past the window, or past the edge of its picture.
STICKING_OUT = """[...document.querySelectorAll("body *")].filter(node => {
    const edge = node.ownerSVGElement?.getBoundingClientRect().right ?? document.documentElement.clientWidth;
    return node.getBoundingClientRect().right > edge + 1;
}).map(node => node.outerHTML.slice(0, 80))"""


def program(*names):
    """The path of a program that some tests need. Without it they are skipped, except in CI."""
    if not (found := next(filter(None, map(shutil.which, names)), None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is missing: apt-get install {names[0]}")
    return found


@contextmanager
def chromium():
    path = program("chromium", "chromium-browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, chromium_sandbox=os.geteuid() != 0)
        yield browser
        browser.close()
