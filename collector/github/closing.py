"""The issues that merging a pull request closes.

https://docs.github.com/en/issues/tracking-your-work-with-issues/linking-a-pull-request-to-an-issue
"""

import re
from collections.abc import Collection, Iterable, Iterator
from urllib.parse import urlsplit

from msgspec.structs import replace

from collector.github.common import REPO, is_possible, ref_at
from collector.records.thread import Pull, Ref

_KEYWORD = r"(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)"
_ANY_KEYWORD = re.compile(_KEYWORD, re.I)
_CLOSING = re.compile(
    rf"\b{_KEYWORD}:?[ \t]++"
    rf"(?:https?://(?:www\.)?(?P<host>[^/\s]{{1,260}})/(?P<at>{REPO})/(?:issues|pull)/|(?P<repo>{REPO})?#|GH-)"
    r"(?P<number>\d{1,10})\b",
    re.I | re.A,
)
_OPENER = re.compile(r"^[ \t>]*+(?P<fence>`{3,}+(?![^`\n]*+`)|~{3,}+)|(?P<comment><!--)|`++", re.M)
_FENCE = re.compile(r"^[ \t>]*+(`{3,}+|~{3,}+)[ \t\r]*+$", re.M)


def with_closings(pull: Pull, *, linked: Collection[Ref], by_commit: Collection[Ref]) -> Pull:
    """`linked` are the issues that the description or the sidebar names."""
    by_commit = () if pull.state == "merged" else by_commit
    return replace(
        pull,
        closes=tuple(sorted({*linked, *by_commit})),
        closes_by_commit=tuple(sorted(by_commit)),
        closes_only_by_commit=tuple(sorted(ref for ref in by_commit if ref not in linked)),
    )


def closing_refs(body: str, pull_url: str) -> frozenset[Ref]:
    """What a description's keywords name, outside code and HTML comments. It may be a pull request.

    It takes linear time on any text.
    """
    return keyword_refs(_prose(body) if _ANY_KEYWORD.search(body) else (), pull_url)


def merged_keyword_refs(pull: Pull, messages: Iterable[str]) -> frozenset[Ref]:
    """What the commits that a merge adds would name. GitHub copies the title into the one that it makes."""
    return keyword_refs((pull.title, *messages), pull.url)


def keyword_refs(texts: Iterable[str], pull_url: str) -> frozenset[Ref]:
    """The same for plain texts, such as commit messages."""
    host, home = urlsplit(pull_url).netloc.lower(), ref_at(pull_url).repo
    refs = (
        Ref.of(match["at"] or match["repo"] or home, int(match["number"]))
        for text in texts
        for match in _CLOSING.finditer(text)
        if (match["host"] or host).lower() == host
    )
    return frozenset(filter(is_possible, refs))


def _prose(text: str) -> Iterator[str]:
    """The stretches of `text` between fenced code, code spans and HTML comments."""
    span_ends, last_comment_end = _span_ends(text), text.rfind("-->")
    start = position = 0
    while opener := _OPENER.search(text, position):
        position = opener.end()
        if fence := opener["fence"]:
            closers = (line.end() for line in _FENCE.finditer(text, position) if line[1].startswith(fence))
            end = next(closers, len(text))
        elif opener["comment"]:
            end = text.index("-->", position) + 3 if position <= last_comment_end else 0
        else:
            end = span_ends.get(opener.start(), 0)
        if end:
            yield text[start : opener.start()]
            start = position = end
    yield text[start:]


def _span_ends(text: str) -> dict[int, int]:
    """For each run of backticks, where the next run of its length in the same paragraph ends."""
    ends: dict[int, int] = {}
    waiting: dict[str, int] = {}
    for match in re.finditer(r"`++|\n[ \t\r]*+\n", text):
        if match[0][0] == "\n":
            waiting.clear()
            continue
        if match[0] in waiting:
            ends[waiting[match[0]]] = match.end()
        waiting[match[0]] = match.start()
    return ends
