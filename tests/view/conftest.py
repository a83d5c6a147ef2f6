import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support import skip_for_lack_of

NO_BACKGROUND_TRAFFIC = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        skip_for_lack_of("Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=NO_BACKGROUND_TRAFFIC)


@pytest.fixture
def opened(browser, hccl, tmp_path):
    """Opens the page of a trace's text, or of a path. It must raise no error and ask for no other file."""
    page, path, trouble = browser.new_page(viewport={"width": 1280, "height": 800}), tmp_path / "report.html", []
    page.on("pageerror", trouble.append)
    page.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    page.on("request", lambda request: request.url.partition("#")[0] != path.as_uri() and trouble.append(request.url))

    def open_page(source, *flags, exit_code=0):
        file, text = ("-", source) if isinstance(source, str) else (source, None)
        assert hccl("view", file, "-o", path, *flags, stdin=text).exit_code == exit_code
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert trouble == []


@pytest.fixture
def sixteen_ranks(hccl):
    """The text of a hierarchical allreduce on two servers, with a fault if one is named."""

    def generate(fault=None, seed=0):
        flags = ("--fault", fault, "--seed", seed) if fault else ()
        return hccl("gen", "allreduce", "--algorithm", "hierarchical", "--topology", "2x8", *flags).stdout

    return generate
