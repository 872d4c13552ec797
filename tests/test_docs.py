"""The manual keeps up with the product."""

import re
from pathlib import Path

import click
import pytest

from collector.cli import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CONTEXT = click.Context(cli)


@pytest.mark.parametrize("name", cli.list_commands(CONTEXT))
def test_every_command_and_option_is_in_the_reference(name):
    reference = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    assert f"partof {name}" in reference
    options = [
        max(one.opts, key=len)
        for one in cli.get_command(CONTEXT, name).params
        if isinstance(one, click.Option)
    ]
    assert [option for option in options if not re.search(rf"{option}\b(?!-)", reference)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def exists(file, anchor):
        target = page.parent / (file or page.name)
        headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE) if anchor else ()
        return (
            anchor in {re.sub(r"[^\w-]", "", one.lower().replace(" ", "-")) for one in headings}
            if anchor
            else target.exists()
        )

    links = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not exists(*link)] == []


def test_the_readme_lists_every_page_and_ci_runs_its_test_command():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
    (command,) = re.findall(r"^python3 .*pytest$", readme, re.MULTILINE)
    assert command in (ROOT / ".ci/run").read_text()
