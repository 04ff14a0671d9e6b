import os
import shutil
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def absent(reason):
    """Skip the test for want of something that CI must have."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def shared():
    """The folder of outside documents and data, which is no part of the project."""
    if not SHARED.is_dir():
        absent("the folder ../shared, with outside documents and data, is absent")
    return SHARED


@pytest.fixture(scope="module")
def chromium():
    """One for each module: while Playwright runs, its event loop is in the way of Jupyter's."""
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        absent("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def browser_page(chromium):
    """A Playwright page with no network."""
    context = chromium.new_context(offline=True)
    context.set_default_timeout(10_000)
    yield context.new_page()
    context.close()


@pytest.fixture
def command(capsys):
    """Run the command line in this process, for its exit status, output and errors."""
    from derivations.cli import main

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run
