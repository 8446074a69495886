"""Headless Chromium, for the page's tests. `python -m tests.report.chromium` remakes the
README's screenshot."""

import io
import shutil
from contextlib import contextmanager

from PIL import Image
from playwright.sync_api import sync_playwright

from tests.report.committed_tables import PAGE, ROOT, TABLES

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
SCREENSHOT = ROOT / "docs" / "leaderboard.png"
_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        arguments = ["--disable-gpu", "--disable-quic", *_OFFLINE]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=arguments)


def remake_screenshot():
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.goto((TABLES / PAGE).as_uri())
        picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(SCREENSHOT, optimize=True)


if __name__ == "__main__":
    remake_screenshot()
