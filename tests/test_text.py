"""Text from GitHub stays text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from collector.text import csv_cell, markdown, plain, suggestion

PIECES = [*"\\`*_[]()<>|~&!#@:.-+=1 a\n", "&amp;", "<b>", "https://x.example", "---", "![a](b)"]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join).filter(str.strip))
def test_escaped_markdown_renders_as_the_same_text(text):
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown(text))
    assert [token.type for token in tokens] == ["paragraph_open", "inline", "paragraph_close"]
    assert {child.type for child in tokens[1].children} == {"text"}
    assert "".join(child.content for child in tokens[1].children).replace("\u2060", "") == plain(text).strip()


@pytest.mark.parametrize("live", ["@someone", "#12", "https://x", "www.x", ":smile:"])
def test_escaped_markdown_mentions_and_links_nothing(live):
    assert live not in markdown(f"see {live} now").replace("\\", "")


def test_plain_text_cannot_drive_a_terminal():
    assert plain("a\x1b[2J\r\nb\x9b\u202ec") == "a [2J b c"


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"])
def test_a_cell_is_never_a_formula(formula):
    assert csv_cell(formula).startswith("'")


@pytest.mark.parametrize(
    ("written", "offered"), [("stauts", " Did you mean 'status'?"), ("zzz", ""), ("", "")]
)
def test_a_near_name_is_offered_and_a_far_one_is_not(written, offered):
    assert suggestion(written, iter(["next", "status", "scan"])) == offered
