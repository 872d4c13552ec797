"""The ways to write the address of an issue or a pull request."""

import re

from collector.errors import InputError
from collector.records.thread import Ref

_REPO = r"(?P<repo>[\w-][\w.-]{0,99}/(?!\.\.?[/#])[\w.-]{1,100})"
_NUMBER = r"(?P<number>[1-9]\d{0,8})"
_SHORT = re.compile(rf"{_REPO}#{_NUMBER}", re.ASCII)
_URL = re.compile(
    rf"(?:https?://)?(?:www\.)?(?P<host>[\w.-]+(?::\d+)?)/{_REPO}/(?P<kind>issues|pull)/{_NUMBER}(?:[/?#].*)?",
    re.ASCII | re.IGNORECASE,
)


def parse_pull(text: str) -> Ref | None:
    """The pull request that a URL or `owner/repo#N` names; None for any other text."""
    match = _SHORT.fullmatch(text.strip()) or _URL.fullmatch(text.strip())
    return Ref.of(match["repo"], int(match["number"])) if match else None


def parse_address(text: str) -> tuple[Ref, str | None] | None:
    """The issue that a URL or `owner/repo#N` names, with the URL's host; None for any other text."""
    text = text.strip()
    if match := _SHORT.fullmatch(text):
        return Ref.of(match["repo"], int(match["number"])), None
    if match := _URL.fullmatch(text):
        ref = Ref.of(match["repo"], int(match["number"]))
        if match["kind"].lower() == "pull":
            raise InputError(f"{ref} is a pull request. Name the umbrella issue that it is part of.")
        return ref, match["host"].lower()
    return None
