"""The manual names only commands, options, files and tests that exist."""

import re
import shlex
from pathlib import Path

import pytest

from cli.main import build_parser

ROOT = Path(__file__).parents[1]
PAGES = {
    page: page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_the_command_line_accepts_every_command(page):
    shown = re.findall(r"^(?: {4})?(?:breastplan|scripts/run) (.+)", PAGES[page], re.MULTILINE)
    commands = {
        "open",
        "demo",
        "body",
        "mesh",
        "predict",
        "read-report",
        "poses",
        "compare",
        "study",
        "treatment",
        "recurrence",
        "microwave",
    }
    for line in (line for line in shown if line.split()[0] in commands):
        assert build_parser().parse_args(shlex.split(re.sub(r"[][]", "", line), comments=True)).run


@each_page
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (path, anchor)


@each_page
def test_every_module_and_test_that_is_named_exists(page):
    folders = "|".join(path.name for path in ROOT.iterdir() if path.is_dir() and path.name.isalpha())
    for path in re.findall(rf"(?<![\w/])(?:{folders})/[\w/]+\.py", PAGES[page]):
        assert (ROOT / path).is_file(), path
    tests = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("tests/**/test_*.py"))
    for name in re.findall(r"`(test_\w+)`", PAGES[page]):
        assert f"def {name}(" in tests, name
