"""Lines of an issue or a comment, with their endings kept, and the difference between two texts."""

import difflib
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

# Not `str.splitlines`, which also breaks at form feeds and Unicode separators. Markdown does not.
_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|\Z)")


class Line(NamedTuple):
    text: str
    ending: str
    """Empty on a last line that has none."""


def split_lines(text: str) -> list[Line]:
    """The lines as Markdown counts them. Joined again, they are `text` byte for byte."""
    return [Line(*match.groups()) for match in _LINE.finditer(text) if match[0]]


def usual_ending(lines: Sequence[Line]) -> str:
    endings = Counter(line.ending for line in lines if line.ending)
    return endings.most_common(1)[0][0] if endings else "\n"


def body_diff(before: str, after: str, *, name: str = "issue body") -> str:
    """A unified diff without line endings, for people to read; empty if no line differs."""
    old, new = ([line.text for line in split_lines(text)] for text in (before, after))
    diff = difflib.unified_diff(old, new, f"{name}, now", f"{name}, corrected", n=2, lineterm="")
    return "".join(line + "\n" for line in diff)
