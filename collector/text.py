"""Keeps text from GitHub as text wherever it is shown, and words counts and dates."""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

# Control characters drive terminals; the bidirectional ones reorder what a reader sees.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]+")
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$!#@:.{}]|(?<![^\W_])_|_(?![^\W_])")
# A runner obeys `::` after any indentation, and the older `##[` anywhere in a line.
_WORKFLOW_COMMAND = re.compile(r"^(?:[^\S\n]|\x1b\[\d+m)*+:(?=:)|##(?=\[)", re.MULTILINE)
_WORD_JOINER = "\u2060"
_FORMATTING = str.maketrans("", "", " \t\r\"';,")


def plain(text: str) -> str:
    """One line that cannot drive a terminal."""
    return _CONTROL.sub(" ", text)


def loggable(lines: str) -> str:
    """Lines, coloured or not, that a GitHub Actions runner will not take for workflow commands."""
    return _WORKFLOW_COMMAND.sub(rf"\g<0>{_WORD_JOINER}", lines)


def shorten(text: str, limit: int) -> str:
    """One plain line of at most `limit` characters."""
    line = " ".join(plain(text).split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def unformatted(code: str) -> list[str]:
    """Its lines without what a formatter changes: spaces, quotes, commas and semicolons."""
    return code.translate(_FORMATTING).split("\n")


def in_sentence(name: str) -> str:
    """A name as it is, or a task in prose quoted and cut short, so that it does not run into the sentence."""
    return f"“{shorten(name, 60).removesuffix('.')}”" if " " in name else name


def suggestion(written: str, names: Iterable[str]) -> str:
    """A sentence to append that offers the nearest name, or nothing if none is near."""
    from rapidfuzz import fuzz, process

    nearest = process.extractOne(written, list(names), scorer=fuzz.ratio, score_cutoff=60)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""


def markdown(text: str) -> str:
    """One line of Markdown that shows `text` as it is: no markup, link, mention or issue reference."""
    line = _MARKUP.sub(_escape, plain(text).strip())
    return re.sub(r"^(\d*)([-+=.)])", r"\1\\\2", line)


def _escape(match: re.Match[str]) -> str:
    character, text, at = match[0], match.string, match.start()
    joined = text[at + 1 : at + 2].strip() != ""
    # GitHub and Streamlit find mentions, references, addresses and emoji after backslashes are removed,
    # so those are broken with an invisible character.
    if character == ".":
        return "." if text[max(at - 3, 0) : at].lower() != "www" else _WORD_JOINER + "."
    if character in "@:":
        return character + _WORD_JOINER * joined
    return "\\" + character + _WORD_JOINER * (character == "#" and joined)


def code_span(text: str) -> str:
    """One line of Markdown that shows `text` as code, and can be copied."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if len(fence) > 1 else ""
    return f"{fence}{padding}{plain(text)}{padding}{fence}"


def csv_cell(text: str) -> str:
    """A cell that a spreadsheet will not run as a formula."""
    line = loggable(plain(text))
    return "'" + line if line.lstrip().startswith(("=", "+", "-", "@")) else line


def count(number: int, noun: str, plural: str | None = None) -> str:
    """`1 file`, `2 files`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(names: Sequence[str], limit: int = 3) -> str:
    """`a, b and c`, or past the limit `a, b, c and 2 others`."""
    shown = [*names[:limit], count(len(names) - limit, "other")] if len(names) > limit else names
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def timestamp(moment: datetime) -> str:
    """ISO 8601 in UTC, to the second."""
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def day(moment: datetime) -> str:
    """The date in UTC."""
    return moment.astimezone(UTC).date().isoformat()


def ago(moment: datetime, now: datetime) -> str:
    """`3 days ago`, in the largest whole unit up to days."""
    seconds = (now - moment).total_seconds()
    for unit, size in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= size:
            return f"{count(int(seconds // size), unit)} ago"
    return "just now"
