"""Text stays text, and links lead only to the web. test_browser.py shows the same in the real renderer."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as some
from markdown_it import MarkdownIt

from collector.text import shorten
from dashboard.downloads import csv_of
from dashboard.markup import advice, link, text, web_address

MARKDOWN = MarkdownIt("commonmark").enable(["strikethrough", "table"])
PUNCTUATION = some.text("ab1 \n\\`*_[]()<>|~&$!#@:.{}-+=/\"'", min_size=1, max_size=30)


@given(PUNCTUATION, PUNCTUATION)
def test_neither_a_label_nor_an_address_can_break_out_of_a_link(label, tail):
    _, inline, _ = MARKDOWN.parse(link(f"a{label}", f"https://example.test/{tail}"))
    assert [token.type for token in inline.children] == ["link_open", "text", "link_close"]
    assert inline.children[1].content.replace("\u2060", "") == shorten(f"a{label}", 100)


@pytest.mark.parametrize(
    "url",
    ["javascript:alert(1)", "data:text/html,x", "file:///etc", "//example.test", " https://a", "", None],
)
def test_only_http_addresses_become_links(url):
    assert web_address(url) is None
    assert link("label", url) == "label"


def test_references_and_mentions_can_be_searched_for_and_copied():
    assert text("#14542 by @ann") == "\\#14542 by @ann"


def test_options_and_single_names_in_the_checks_advice_are_code_and_nothing_else_is():
    said = advice("Give steps (--max_steps) after `prepare`, not `<b> x`.")
    assert said == "Give steps (`--max_steps`) after `prepare`, not \\`\\<b\\> x\\`."


def test_a_csv_cell_is_never_a_formula():
    cells = list(csv.reader(io.StringIO(csv_of(("a", "b", "c"), [("=1+1", None, 'x,"y"')]))))[1]
    assert cells == ["'=1+1", "", 'x,"y"']
