"""Pieces of GitHub Markdown. `text` and `link` take plain text; the rest take Markdown made by them."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from collector.text import code_span, markdown, plain, shorten


def text(words: str, limit: int = 400) -> str:
    return markdown(shorten(words, limit))


def link(words: str, url: str | None, limit: int = 200) -> str:
    return _linked(text(words, limit), url)


def item_name(name: str, url: str | None = None) -> str:
    """People copy it into a claim, so `a.py::f` is set as code, where it needs no invisible character."""
    as_code = re.fullmatch(r"[\w./-]+(::?[\w./-]+)+", name)
    return _linked(code_span(shorten(name, 200)) if as_code else text(name, 200), url)


def _linked(label: str, url: str | None) -> str:
    if not url or not url.startswith(("https://", "http://")):
        return label
    return f"[{label}]({quote(url, safe=':/#?=%-._', errors='replace')})"


def bar(part: int, whole: int, width: int = 20) -> str:
    """Full only when nothing is left, and empty only when nothing is done."""
    filled = max(width * part // max(whole, 1), min(part, 1))
    return f"`{'█' * filled}{'░' * (width - filled)}`"


def bullets(lines: Sequence[str], limit: int) -> str:
    return "\n".join(f"- {line}" for line in lines[:limit]) + _more(len(lines) - limit)


def table(header: Sequence[str], rows: Sequence[Sequence[str]], limit: int) -> str:
    lines = (header, ["---"] * len(header), *rows[:limit])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines) + _more(len(rows) - limit)


def folded(title: str, content: str) -> str:
    """`title` goes into HTML as it is, so it must be our own words."""
    return f"<details>\n<summary>{title}</summary>\n\n{content}\n\n</details>"


def fenced(lines: str, language: str) -> str:
    """Plain text to copy, as a code block inside a bullet."""
    fence = "`" * max([2, *map(len, re.findall("`+", lines))]) + "`"
    return "\n".join(
        f"  {line}".rstrip() for line in (fence + language, *map(plain, lines.splitlines()), fence)
    )


def _more(number: int) -> str:
    return f"\n\n{number:,} more are not shown." if number > 0 else ""
