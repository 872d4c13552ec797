"""Markdown for Streamlit, which renders it in labels, captions, tooltips and alerts as well as in text.

Whatever comes from GitHub, git, a definition or the URL reaches such an element through `text` or `link`.
"""

import re
from datetime import datetime
from urllib.parse import quote

from collector.records.board import Status
from collector.records.code import Verdict
from collector.text import ago, day, markdown, shorten

_JOINER = "\u2060"
# Only GitHub makes links of #12 and @name. Here the invisible guard would just defeat searching and copying.
_NEEDLESS_GUARD = re.compile(rf"(?:(?<=#)|(?<=[\s(]@)|(?<=^@)){_JOINER}")
# Streamlit turns these into dashes, arrows and signs, even when escaped.
_TYPOGRAPHY = re.compile(r"(?<!\S)(?=(?:\\<-\\>|\\<-|\\?-\\>|\\?--|\\[<>~]=)(?!\S))")
_OPTION = re.compile(r"(?<!\S)(--[a-z]+(?:[_-][a-z]+)*)(?=[\s,.;)]|$)")
_WEB_ADDRESS = re.compile(r"https?://[^\s/\\]", re.IGNORECASE)

STATUS_NAMES = {
    Status.FREE: "Free",
    Status.STALE: "Stale claim",
    Status.CLAIMED: "Claimed",
    Status.IN_REVIEW: "In review",
    Status.DONE: "Done",
}
VERDICT_NAMES = {
    Verdict.OLD: "Old",
    Verdict.FIXED: "Fixed",
    Verdict.NOT_APPLICABLE: "Not applicable",
    Verdict.UNKNOWN: "Unknown",
}
_STATUS_LOOKS = {
    Status.FREE: ("gray", "radio_button_unchecked"),
    Status.STALE: ("yellow", "hourglass_bottom"),
    Status.CLAIMED: ("violet", "person"),
    Status.IN_REVIEW: ("blue", "rate_review"),
    Status.DONE: ("green", "check_circle"),
}
_VERDICT_LOOKS = {
    Verdict.OLD: ("orange", "error"),
    Verdict.FIXED: ("green", "check"),
    Verdict.NOT_APPLICABLE: ("gray", "remove"),
    Verdict.UNKNOWN: ("yellow", "help"),
}


def text(value: str, limit: int = 2000) -> str:
    """`value` as it is, on one line."""
    return _TYPOGRAPHY.sub(_JOINER, _NEEDLESS_GUARD.sub("", markdown(shorten(value, limit))))


def with_options(sentence: str) -> str:
    """As `text`, with each `--option` set as code."""
    return _OPTION.sub(r"`\1`", text(sentence))


def web_address(url: str | None) -> str | None:
    """`url` with nothing in it that could end a Markdown link; None unless it is http or https."""
    if url is None or not _WEB_ADDRESS.match(url):
        return None
    # Streamlit rewrites `:material/` wherever it stands in the source, a link's address included.
    return quote(url, safe=":/?#@&=+,;%", errors="replace").replace(":material/", "%3Amaterial/")


def link(label: str, url: str | None, limit: int = 2000) -> str:
    """A link, or the label alone if there is no web address."""
    address = web_address(url)
    return f"[{text(label, limit)}]({address})" if address else text(label, limit)


def sourced(sentence: str, url: str | None, label: str = "Source") -> str:
    """A sentence followed by a link to its evidence."""
    return with_options(sentence) + (f" {link(label, url)}" if web_address(url) else "")


def small(inline: str) -> str:
    """Quiet text. A caption would fade its links too far to read."""
    return f":small[{inline}]" if inline else ""


def badge(label: str, color: str, icon: str) -> str:
    """Our own words beside an icon, so that colour never speaks alone."""
    return f":{color}-badge[:material/{icon}: {label}]"


def status_badge(status: Status) -> str:
    return badge(STATUS_NAMES[status], *_STATUS_LOOKS[status])


def verdict_badge(verdict: Verdict) -> str:
    label = "Old pattern" if verdict is Verdict.OLD else VERDICT_NAMES[verdict]
    return badge(label, *_VERDICT_LOOKS[verdict])


def deadline(due: datetime, now: datetime) -> str:
    """`2026-09-01 (in 9 days)`, counting calendar days as the date does."""
    days = (datetime.fromisoformat(day(due)) - datetime.fromisoformat(day(now))).days
    if days < 0:
        return f"{day(due)} (overdue)"
    return f"{day(due)} ({ {0: 'today', 1: 'tomorrow'}.get(days, f'in {days} days') })"


def dated(moment: datetime, now: datetime) -> str:
    """`2026-08-20 (3 days ago)`; the date alone if `--as-of` puts it in the future."""
    return f"{day(moment)} ({ago(moment, now)})" if moment <= now else day(moment)


def bullets(lines: list[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)
