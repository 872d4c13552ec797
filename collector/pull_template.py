"""Fits a description into a repository's pull request template."""

import re
from collections.abc import Iterable

from collector.text import plain

# https://docs.github.com/articles/creating-a-pull-request-template-for-your-repository
_PLACE = re.compile(r"(\.github/|docs/)?pull_request_template(\.md|\.txt)?", re.IGNORECASE)
_BOX = re.compile(r"^([ >]*(?:[-*+]|\d+[.)]) +)\[[ xX]\]", re.MULTILINE)
_CLOSING = re.compile(
    r"^[-*+_> ]*(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[*_: ]*(?:[#(<\[].*|https?:.*)?\n",
    re.IGNORECASE | re.MULTILINE,
)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_FIRST_SECTION = re.compile(
    r"\s*(?P<above>(?><!--.*?-->\s*)*)(?P<heading>#+ [^\n]*)\n(?P<text>(?><!--.*?-->|.)*?)(?=^#+ |\Z)",
    re.DOTALL | re.MULTILINE,
)


def template_path(paths: Iterable[str]) -> str | None:
    """Of the template that GitHub uses: in `.github`, else at the root, else in `docs`."""
    return min(
        filter(_PLACE.fullmatch, paths), key=lambda path: ("docs/" in path.lower(), path), default=None
    )


def with_template(description: str, template: str) -> str:
    """Under the template's first heading, in place of its instructions; or above a template that has none.

    No box is left ticked. A "Fixes #" line is dropped, since filling it in would close the whole tracker.
    """
    text = "".join(plain(line.expandtabs(4)) + "\n" for line in template.splitlines())
    text = _CLOSING.sub("", _BOX.sub(r"\1[ ]", text))
    parts = [description, text]
    if (first := _FIRST_SECTION.match(text)) and not _BOX.search(first["text"]):
        kept = _COMMENT.sub("", first["text"])
        parts = [first["above"], first["heading"], description, kept, text[first.end() :]]
    return "\n\n".join(part.strip("\n") for part in parts if part.strip())
