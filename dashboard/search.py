"""What a search box understands: words, `@login`, `PR 14542`, and an address pasted from the browser."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qs, unquote

from collector.records.board import Row
from collector.text import plain

_MAX_TERMS = 20
_NUMBERED = re.compile(r"(?<!\S)(?:pr|pull request|pull|issue)[ #-]*(\d+)(?!\S)")
_COMMENT = re.compile(r"/issues/\d+\S*#(issuecomment-\d+)")
_THREAD = re.compile(r"/([^/]+/[^/]+)/(?:pull|issues)/(\d+)")
_FILE = re.compile(r"/(?:blob|tree|blame)/[^/]+/([^?#]+)")
_WHOLE = re.compile(r".*(?:#|issuecomment-)\d+|@[\w-]+")


def words(name: str, row: Row) -> str:
    """All that a row can be found by."""
    return plain(" ".join([name, *_facts(row), ""])).casefold()


def _facts(row: Row) -> Iterator[str]:
    item = row.item
    yield from (item.label, item.group, item.path or "", str(item.issue or ""))
    yield from (f"@{held.claim.login} {_term(held.claim.url)}" for held in row.claims)
    yield from (f"@{hint.login} {_term(hint.url)}" for hint in row.cautions)
    for pull in row.pulls:
        yield f"{pull.ref} @{pull.author or ''}"


def terms(query: str) -> list[str]:
    """A row matches if its `words` hold each of these.

    A number or login ends in a space, so that #14 is not #145, and @ann is not @anna.
    """
    typed = _NUMBERED.sub(r"#\1", query.casefold()).split()[:_MAX_TERMS]
    found = [_term(word) for word in typed]
    return [f"{term} " if _WHOLE.fullmatch(term) else term for term in found]


def _term(word: str) -> str:
    """An address stands for the comment, file, pull request, issue or item that it leads to."""
    if found := _COMMENT.search(word) or _FILE.search(word):
        return unquote(found[1]).rstrip("/")
    if found := _THREAD.search(word):
        return f"{found[1]}#{found[2]}"
    return parse_qs(word.partition("?")[2]).get("item", [word])[0]
