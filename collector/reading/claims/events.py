"""What a comment or a line did, with "it" and "you" settled."""

from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct

from collector.reading.claims.rules import Act, Rule
from collector.records.thread import Ref

FEW = 20
"""How many items or people an "it" or a "you" can stand for. The bound keeps a huge comment linear."""

TAKING = (Act.CLAIM, Act.SWITCH, Act.BEGUN)


class Source(Struct, frozen=True, gc=False):
    """A comment, or a line of the checklist."""

    by: str
    maintainer: bool
    at: datetime
    url: str
    comment_id: int | None = None
    edited_at: datetime | None = None


class Event(Struct, frozen=True, gc=False):
    act: Act
    who: str
    """Whose claim it is about."""
    items: tuple[int, ...]
    rule: Rule
    source: Source
    text: str
    sure: bool = True
    asks: bool = False
    """The claim waits for a go-ahead."""
    hedged: bool = False
    """The claim is for the case that the holder has stopped."""
    shares: bool = False
    """It adds a holder, and takes the item from nobody."""
    unplaced: str = ""
    """Why a claim's items are unknown."""
    links: tuple[Ref, ...] = ()
    """The pull requests that its sentence may give as the work on its items."""


def first_few(lists: Iterable[Iterable[int]]) -> tuple[int, ...]:
    return tuple(dict.fromkeys(item for items in lists for item in items))[:FEW]
