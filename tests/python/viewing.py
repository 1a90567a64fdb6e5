"""Starts `mandelpipe view` and Chromium, for the page's tests and its measurement."""

import os
import shutil
import subprocess
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

SETTLED = "#picture[data-pass=sharp]"


@contextmanager
def served(binary, *flags, port=0, **environment):
    """Gives the process, and the address on its first line."""
    command = [binary, "view", "--no-open", "--quiet", f"--http-port={port}", *flags]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | environment
    ) as server:
        try:
            address = server.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:"), address
            yield server, address
        finally:
            server.kill()


@contextmanager
def chromium():
    names = ["chromium", "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, names)), None)
    assert program, "Chromium is not on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


def settle(page):
    """Waits until the picture is sharp and the panel is about it."""
    page.wait_for_selector(SETTLED)
    page.wait_for_selector("#differences[aria-busy=false]")
