import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support import skip_for_lack_of

PROGRAMS = {"chromium": ("chromium", "chromium-browser", "google-chrome"), "firefox": ("firefox-esr", "firefox")}
# The page is a file, so a browser needs no network. Neither may look up a host, which stops its own background traffic.
LAUNCH_OPTIONS = {
    "chromium": {
        "args": [
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--host-resolver-rules=MAP * ~NOTFOUND",
        ]
    },
    # This channel drives a stock Firefox, by WebDriver BiDi.
    "firefox": {
        "channel": "moz-firefox",
        "firefox_user_prefs": {"network.dns.disabled": True, "network.proxy.type": 0},
    },
}


@pytest.fixture(scope="package", params=PROGRAMS)
def browser(request):
    name = request.param
    path = next(filter(None, map(shutil.which, PROGRAMS[name])), None)
    if path is None:
        skip_for_lack_of(name)
    with sync_playwright() as playwright:
        launched = getattr(playwright, name).launch(executable_path=path, **LAUNCH_OPTIONS[name])
        yield launched
        launched.close()


@pytest.fixture
def report(tmp_path):
    return tmp_path / "report.html"


@pytest.fixture
def page(browser, report):
    """An empty tab. What it opens must raise no error, and ask for no file but the report."""
    tab, trouble = browser.new_page(viewport={"width": 1280, "height": 800}), []
    tab.on("pageerror", lambda error: trouble.append(error))
    tab.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    tab.on("request", lambda request: request.url.partition("#")[0] != report.as_uri() and trouble.append(request.url))
    yield tab
    tab.close()
    assert trouble == []


@pytest.fixture
def opened(page, report, hccl):
    """Opens the page of a trace's text, or of a path."""

    def open_page(source, *flags, exit_code=0, fragment=""):
        file, text = ("-", source) if isinstance(source, str) else (source, None)
        assert hccl("view", file, "-o", report, *flags, stdin=text).exit_code == exit_code
        page.goto(report.as_uri() + fragment)
        return page

    return open_page


@pytest.fixture
def sixteen_ranks(hccl):
    """The text of a hierarchical allreduce on two servers, with a fault if one is named."""

    def generate(fault=None, seed=0):
        flags = ("--fault", fault, "--seed", seed) if fault else ()
        return hccl("gen", "allreduce", "--algorithm", "hierarchical", "--topology", "2x8", *flags).stdout

    return generate
