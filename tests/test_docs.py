"""Carries out each page of the manual in a scratch copy of the checkout.

A code block whose fence has `title="NAME"` is saved under that name. In a `console` block, each `$` line is run, and
must print what follows it, where `...` stands for any text. A `python` block with no title is run.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import ROOT, need_compiler

PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="(.+)")?\n((?s:.*?))^```$', re.MULTILINE)
RUNNABLE = [page for page in PAGES if re.search(r"^```(console|python)", page.read_text(), re.MULTILINE)]


def printed(command, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    environment = os.environ | {"PATH": path, "PYTHONUTF8": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    text = subprocess.run(command, shell=True, cwd=folder, env=environment, **options).stdout
    return "".join(line.rstrip() + "\n" for line in text.splitlines())


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_the_page_shows_what_really_happens(page, tmp_path):
    if re.search(r"^\$ .*examples/my_", page.read_text(), re.MULTILINE):
        need_compiler()
    for folder in ("examples", "traces"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for language, title, body in BLOCK.findall(page.read_text()):
        if title:
            (tmp_path / title).write_text(body)
        elif language == "python":
            subprocess.run([sys.executable, "-c", body], cwd=tmp_path, check=True)
        elif language == "console":
            for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", body, re.MULTILINE):
                actual = printed(command.replace(".venv/bin/", ""), tmp_path)
                pattern = ".*".join(map(re.escape, re.split(r"(?m)^ *\.\.\.\n|\.\.\.", shown)))
                assert re.fullmatch(pattern, actual, re.DOTALL), f"$ {command}\n{actual}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())):
        path = page.parent / target if target else page
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE) if anchor else []
        anchors = {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
        if not path.exists() or (anchor and anchor not in anchors):
            broken.append(f"{target}#{anchor}")
    assert broken == []
