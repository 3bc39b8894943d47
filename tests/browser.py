"""A real browser, and servers for it to visit."""

import re
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright
from support import BIN

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_browser = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")


@contextmanager
def browser():
    """Yields a function that opens a page with its own cookies. None may open a dialog or leave this machine."""
    trouble = []

    def new_page(**options):
        page = launched.new_context(**options).new_page()
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("pageerror", lambda error: trouble.append(error))
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda r: (trouble.append(r.request.url), r.abort()))
        return page

    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        launched = playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)
        new_page.trouble = trouble
        yield new_page
    assert not trouble


@contextmanager
def reviewing(folder, port=0):
    command = [BIN / "eigengrade", "review", folder, "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            process.address = process.stdout.readline().split()[-1]
            process.port = int(re.search(r":(\d+)/", process.address)[1])
            yield process
        finally:
            process.terminate()
            process.communicate()
