"""Markdown for Streamlit, which renders it in labels, captions, tooltips and alerts as well as in text.

Whatever comes from GitHub, git, a definition or the URL reaches such an element through `text` or `link`.
"""

import re
from datetime import UTC, datetime
from urllib.parse import quote

from collector.board import Standing
from collector.records.board import Tracker
from collector.records.code import Verdict
from collector.text import ago, day, markdown, shorten

_JOINER = "\u2060"
# Only GitHub makes links of #12 and @name. Here the invisible guard would just defeat searching and copying.
_NEEDLESS_GUARD = re.compile(rf"(?:(?<=#)|(?<=[\s(]@)|(?<=^@)){_JOINER}")
# Streamlit turns these into dashes, arrows and signs, even when escaped.
_TYPOGRAPHY = re.compile(r"(?<!\S)(?=(?:\\<-\\>|\\<-|\\?-\\>|\\?--|\\[<>~]=)(?!\S))")
_OPTION = re.compile(r"(?<![^\s(])(--[a-z]+(?:[_-][a-z]+)*)(?=[\s,.;)]|$)")
_QUOTED_NAME = re.compile(r"(?<!\S)\\`(\w+)\\`(?=[\s,.;]|$)")
_WEB_ADDRESS = re.compile(r"https?://[^\s/\\]", re.IGNORECASE)

CRASHES = ":red-badge[:material/bolt: Crashes today]"
_STANDING_LOOKS = {
    Standing.FREE: ("gray", "radio_button_unchecked"),
    Standing.ASK_FIRST: ("yellow", "contact_support"),
    Standing.ON_HOLD: ("gray", "pause_circle"),
    Standing.CLAIMED: ("violet", "person"),
    Standing.IN_REVIEW: ("blue", "rate_review"),
    Standing.DONE: ("green", "check_circle"),
}
STANDING_NAMES = {standing: standing.label.capitalize() for standing in _STANDING_LOOKS}
_VERDICT_LOOKS = {
    Verdict.OLD: ("Old pattern", "orange", "error"),
    Verdict.FIXED: ("Fixed", "green", "check"),
    Verdict.NOT_APPLICABLE: ("Not applicable", "gray", "remove"),
    Verdict.UNKNOWN: ("Unknown", "yellow", "help"),
}


def text(value: str, limit: int = 2000) -> str:
    """`value` as it is, on one line."""
    return _TYPOGRAPHY.sub(_JOINER, _NEEDLESS_GUARD.sub("", markdown(shorten(value, limit))))


def with_options(sentence: str) -> str:
    """As `text`, with each `--option` set as code."""
    return _OPTION.sub(r"`\1`", text(sentence))


def advice(sentence: str) -> str:
    """The check's own words: as `with_options`, and a single name in backticks is code too."""
    return _QUOTED_NAME.sub(r"`\1`", with_options(sentence))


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


def standing_badge(standing: Standing) -> str:
    return badge(STANDING_NAMES[standing], *_STANDING_LOOKS[standing])


def verdict_badge(verdict: Verdict) -> str:
    return badge(*_VERDICT_LOOKS[verdict])


def deadline(due: datetime, now: datetime) -> str:
    """`2026-09-01 (in 9 days)`, counting calendar days as the date does."""
    days = (datetime.fromisoformat(day(due)) - datetime.fromisoformat(day(now))).days
    if days < 0:
        return f"{day(due)} (overdue)"
    return f"{day(due)} ({ {0: 'today', 1: 'tomorrow'}.get(days, f'in {days} days') })"


def dated(moment: datetime, now: datetime) -> str:
    """`2026-08-20 (3 days ago)`; the date alone if `--as-of` puts it in the future."""
    return f"{day(moment)} ({ago(moment, now)})" if moment <= now else day(moment)


def minute(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%d %H:%M UTC")


def age(tracker: Tracker) -> str:
    """Of the stored data, by the clock: `--as-of` makes it no fresher."""
    read_at = tracker.refreshed_at
    return (
        f"Snapshot of {day(read_at)}" if tracker.snapshot else f"Refreshed {ago(read_at, datetime.now(UTC))}"
    )


def bullets(lines: list[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)
