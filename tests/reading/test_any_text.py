"""Anyone can comment on a tracker: no text may break the reading."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.reading import SHAPES
from collector.reading.text.markup import Document, text_of
from collector.reading.text.phrases import languages
from tests.support.threads import MODELS, read

FRAGMENTS = [
    *(
        "MPNet",
        "gpt_neo",
        "T5",
        "Flax",
        "a/b.py",
        "a.b.c",
        "@user-a",
        "@user-b",
        "@maint-a",
        "#1",
        "#10",
        "1",
        "2-3",
        "٣",
    ),
    *(
        "\n",
        "\n\n",
        "\n- [ ] ",
        "\n  - [x] ",
        "\n- ",
        "\n1. [ ] ",
        "\n## ",
        "\n> ",
        "\n|",
        "|\n|-|-|\n|",
        "\r",
        "\0",
    ),
    *(
        "<details>",
        "<summary>",
        "</summary>",
        "<!--",
        "-->",
        "<s>",
        "<br>",
        "<img src='/'>",
        "```",
        "~~",
        "**",
        "²",
    ),
    *"`[]()|:,.?-/\\\"'*_#@",
    *(
        "I'll take",
        "sorry",
        "not",
        "yours",
        "to",
        "and",
        "it",
        "all",
        "instead",
        "is taken",
        "give up",
        "Status",
    ),
]
WORDS = sorted(languages()[0].vocabulary)
TEXT = st.lists(st.sampled_from(FRAGMENTS) | st.sampled_from(WORDS) | st.text(max_size=3), max_size=25).map(
    " ".join
)
COMMENT = st.builds("{}: {}".format, st.sampled_from(["user-a", "user-b", "maint-a"]), TEXT)


@settings(max_examples=150)
@given(TEXT, st.lists(COMMENT, max_size=5), TEXT, TEXT)
def test_any_thread_has_a_consistent_reading(extra, comments, title, description):
    body = f"{MODELS}\n## Flax\n1. [ ] MPNet\n- [ ] {extra}"
    reading = read(body, comments, [{"title": title, "body": description, "files": ["a/b.py"]}])
    keys = {item.key for item in reading.items}
    assert len(keys) == len(reading.items)
    assert {record.item for record in (*reading.claims, *reading.covers, *reading.cautions)} <= keys
    assert len({(claim.item, claim.login.lower()) for claim in reading.claims}) == len(reading.claims)
    lines = re.split(r"\r\n|\r|\n", body)
    assert all(item.source == lines[item.line] for item in reading.items if item.comment_id is None)


@given(st.text("ab `\n@.-1#|>=", max_size=30))
def test_the_short_cut_for_plain_text_agrees_with_the_parser(body):
    document = Document(body)
    if (paragraphs := document.paragraphs()) is not None:
        parsed = [token.content for token in document.tokens() if token.type == "inline"]
        assert " ".join(paragraphs).split() == " ".join(parsed).split()
        # An entity sends the same text through the parser.
        for text in parsed:
            quick, slow = (text_of(document.spans(text + ending)) for ending in (" a", " &#97;"))
            assert quick.replace(" ", "") == slow.replace(" ", "")


@pytest.mark.parametrize("unit", SHAPES.values(), ids=SHAPES)
def test_a_long_comment_of_any_shape_leaves_an_earlier_claim_standing(unit):
    text = unit * (1500 // len(unit))
    reading = read(comments=["user-z: Taking funnel", f"user-a: {text}"], pulls=[{"body": text}])
    assert ("funnel", "user-z") in {(claim.item, claim.login) for claim in reading.claims}
