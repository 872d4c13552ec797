"""The little language in which a rule says what a clause looks like.

A clause is a row of tags, and a pattern is a regular expression over them: `intent word{0,2} name` fits
"I'll sort out X". A word in capitals stands for the choice that `SHORTHAND` gives. `.` is any tag, `^` skips
greetings and @names, and `$` is the clause's end.
"""

import re
from collections.abc import Iterable
from itertools import groupby

from collector.reading.claims.tags import Tag, tags

SHORTHAND = {
    "WORD": "word|ing|code",
    "WHO": "person|staff",
    "WORK": "verb|doing|looking",
    "THING": "name|it|them|every",
    "I": "me|intent|ask",
}
SILENT = tags(
    "filler mark the noun nouns place unit number number_after range break also then only still anymore "
    "rethink sorry takeover delay approval summary wrote"
)
"""Tags that a pattern does not see. A rule's `near` and `unless` do."""

_LETTERS = {tag: chr(0x100 + index) for index, tag in enumerate(Tag)}
_OPENING = r"\A supposed? (approve|accept|no|and|WHO)*"
_LONGEST = 40
_NAMES = re.compile(
    "{name}(?:{and}?{name})+".format_map({tag.value: letter for tag, letter in _LETTERS.items()})
)


def compiled(pattern: str) -> re.Pattern[str]:
    """A word that is no tag is an error."""
    text = re.sub(r"(?<!\[)\^", lambda _: _OPENING, pattern).replace("$", r"\Z")
    text = re.sub(r"(?<!\\)\b[A-Z]+\b", lambda word: f"({SHORTHAND[word[0]]})", text)
    return re.compile(re.sub(r"\b[a-z_]{2,}\b", lambda word: _LETTERS[Tag(word[0])], text), re.VERBOSE)


def spelt(clause: Iterable[Tag]) -> str:
    """A clause as patterns see it. "A, B and C" is one name."""
    letters = (_LETTERS[tag] for tag in clause if tag not in SILENT)
    text = _NAMES.sub(_LETTERS[Tag.NAME], "".join(letters)).rstrip(_LETTERS[Tag.AND])
    return "".join("".join(run)[:4] for _, run in groupby(text))[:_LONGEST]
