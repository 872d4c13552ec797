"""What the two kinds of search share: the text of a file, and a place in it."""

import codecs
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from ast_grep_py import SgNode

MAX_PARSED_CHARACTERS = 1_000_000


class Undecided(Exception):
    """The file could not be searched to its end, or could not be rewritten."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        self.reason, self.line = reason, line


class Unparsable(Undecided):
    """A syntax error may hide a match."""


Span = tuple[int, int]


class Replacement(NamedTuple):
    text: str
    units: tuple[Span, ...] = ()
    """The stretches of `text` that must each still be read as one piece of code once it is in place."""


class Hit(NamedTuple):
    line: int
    start: int
    end: int
    rewritten: Callable[[str], Replacement]
    """What takes its place, given the rule's `rewrite`."""


class Text:
    """A file's text with LF line ends. All rules share its syntax trees."""

    def __init__(self, content: str) -> None:
        self.content = content
        self.trees: dict[str, SgNode] = {}

    @cached_property
    def lower(self) -> str:
        return self.content.lower()

    def tree(self, language: str) -> "SgNode":
        if len(self.content) > MAX_PARSED_CHARACTERS:
            raise Undecided(f"It is too large to parse: over {MAX_PARSED_CHARACTERS:,} characters.")
        if language not in self.trees:
            self.trees[language] = parse(self.content, language)
        return self.trees[language]


class Search(Protocol):
    remedy: str
    """What to try when it finds nothing, as the end of a sentence."""

    def hits(self, text: Text) -> Iterator[Hit]:
        """In order of their starts. May raise `Undecided`, also after some hits."""


def parse(code: str, language: str) -> "SgNode":
    from ast_grep_py import SgRoot

    return SgRoot(code, language).root()


def span_of(node: "SgNode") -> Span:
    span = node.range()
    return span.start.index, span.end.index


def text_of(source: bytes) -> str | None:
    """The text with LF line endings; None for a binary file, which git too tells by an early NUL."""
    utf16 = source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = source.decode("utf-16" if utf16 else "utf-8-sig", errors="replace")
    if "\0" in text[:8000]:
        return None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
