"""A description in a repository's pull request template."""

import pytest

from collector.pull_template import template_path, with_template


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        pytest.param("", "OURS", id="none"),
        pytest.param("Thanks!\r\n\r\n1. [X] Tested\r\n", "OURS\n\nThanks!\n\n1. [ ] Tested", id="no heading"),
        pytest.param("## Checks\n* [x] Linted\n", "OURS\n\n## Checks\n* [ ] Linted", id="boxes first"),
        pytest.param(
            "<!-- bot -->\n## Why\n<!--\n# Hint\n-->\n**Closes:** #\n## Fixes\nFixes it\n<!-- Keep -->\n",
            "<!-- bot -->\n\n## Why\n\nOURS\n\n## Fixes\nFixes it\n<!-- Keep -->",
            id="comments and keywords",
        ),
        pytest.param("a\x1b[2Jb", "OURS\n\na [2Jb", id="terminal codes"),
    ],
)
def test_the_template_is_kept_with_no_box_ticked_and_no_closing_keyword(template, expected):
    assert with_template("OURS", template) == expected


def test_the_template_is_found_where_github_looks_first():
    paths = ["docs/pull_request_template.md", "PULL_REQUEST_TEMPLATE.md", ".github/PULL_REQUEST_TEMPLATE.md"]
    assert [template_path(["src/pull_request_template.md", *paths[:end]]) for end in range(4)] == [
        None,
        *paths,
    ]
