"""Who holds what, as the thread goes on. Items are numbered by their place in the list."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from itertools import islice

from msgspec import Struct, field, structs

from collector.reading.checklist.items import Listing
from collector.reading.names.index import Mention
from collector.records.reading import Caution, Claim, Unplaced
from collector.records.thread import Comment, Ref
from collector.text import shorten

_MOST_CANDIDATES = 20
_EXCERPT = 280


class Hold(Struct):
    claim: Claim
    contested: bool = False
    """Somebody else held the item when it was made."""
    offer: bool = False
    """It offers to take over, and so lapses if the holder carries on."""
    takes_over: bool = False
    """The offer knows of the holder, so a maintainer's yes passes the item on."""
    inquired: bool = False
    """The offer came with a question, so the holder's yes answers that."""
    objected: bool = False
    """The holder has answered it."""
    repeated: bool = False


class Person(Struct):
    holds: dict[int, Hold] = field(default_factory=dict)
    topic: Sequence[int] = ()
    """What they last claimed or asked about: the "it" of their next comment and of replies to them."""
    offered: Sequence[int] = ()
    """What was last suggested to them."""
    pending: tuple[int, Mention | None] | None = None
    """Their last claim, if it could not be placed: its comment, and its name if it had one."""
    lost: set[int] = field(default_factory=set)
    """What they gave up or were refused."""
    history: list[tuple[datetime, Sequence[int]]] = field(default_factory=list)
    announced: dict[Ref, Sequence[int]] = field(default_factory=dict)
    """What they said that each of their pull requests is for."""

    def claimed_before(self, moment: datetime) -> Sequence[int]:
        """What their last claim before this moment was for, whether or not it still stands."""
        at = bisect_right(self.history, moment, key=lambda entry: entry[0])
        return self.history[at - 1][1] if at else ()


class Ledger:
    def __init__(self, listings: Sequence[Listing]) -> None:
        self.listings = listings
        self._numbers = {listing.item.key: number for number, listing in enumerate(listings)}
        self._people: dict[str, Person] = {}
        self._holders: dict[int, dict[str, Hold]] = {}
        self._cautions: dict[tuple[int, str], Caution] = {}
        self._unplaced: dict[int, Unplaced] = {}

    def person(self, login: str) -> Person:
        key = login.lower()
        if key not in self._people:
            self._people[key] = Person()
        return self._people[key]

    def holders(self, item: int) -> dict[str, Hold]:
        """By login in lower case, the first to claim first."""
        return self._holders.get(item, {})

    def latest_holders(self, item: int) -> list[tuple[str, Hold]]:
        """The last few to claim, the latest first."""
        return list(islice(reversed(self.holders(item).items()), _MOST_CANDIDATES))

    def claim(self, item: int, login: str, at: datetime, url: str, *, asks: bool = False) -> Hold:
        """A second claim keeps the first one's place and acknowledgement."""
        holders, key, person = self._holders.setdefault(item, {}), login.lower(), self.person(login)
        self._cautions.pop((item, key), None)
        person.lost.discard(item)
        if hold := holders.get(key):
            hold.repeated = True
            if asks and hold.claim.acknowledged_by is None:
                hold.claim = structs.replace(hold.claim, asks_approval=True)
            return hold
        claim = Claim(item=self.listings[item].item.key, login=login, at=at, url=url, asks_approval=asks)
        holders[key] = person.holds[item] = Hold(claim, contested=bool(holders))
        return holders[key]

    def drop(self, items: Iterable[int], login: str) -> None:
        key, holds = login.lower(), self.person(login).holds
        for item in list(items):
            self._cautions.pop((item, key), None)
            if holds.pop(item, None):
                del self._holders[item][key]
                self.person(login).lost.add(item)
                for first in self._holders[item].values():
                    first.contested = first.offer = first.takes_over = False
                    break

    def drop_others(self, item: int, logins: Collection[str]) -> None:
        kept = {login.lower() for login in logins}
        for holder in [holder for holder in self.holders(item) if holder not in kept]:
            self.drop([item], holder)

    def acknowledge(self, hold: Hold, by: str, at: datetime, url: str) -> None:
        if hold.claim.acknowledged_by is None:
            hold.claim = structs.replace(
                hold.claim, asks_approval=False, acknowledged_by=by, acknowledged_at=at, acknowledged_url=url
            )

    def caution(self, items: Sequence[int], comment: Comment, text: str) -> None:
        for item in items if len(items) <= _MOST_CANDIDATES else ():
            if item not in self.person(comment.author).holds:
                self._cautions[item, comment.author.lower()] = Caution(
                    item=self.listings[item].item.key,
                    login=comment.author,
                    at=comment.created_at,
                    url=comment.url,
                    text=text,
                )

    def cannot_place(self, comment: Comment, text: str, reason: str, candidates: Sequence[int] = ()) -> None:
        self.caution(candidates, comment, text)
        keys = [self.listings[item].item.key for item in candidates[:_MOST_CANDIDATES]]
        earlier = self._unplaced.get(comment.id)
        self._unplaced[comment.id] = Unplaced(
            login=comment.author,
            at=comment.created_at,
            url=comment.url,
            comment_id=comment.id,
            text=text,
            reason=earlier.reason if earlier else reason,
            candidates=tuple(dict.fromkeys([*(earlier.candidates if earlier else ()), *keys]))[
                :_MOST_CANDIDATES
            ],
        )

    def clarified(self, comment_id: int, login: str) -> None:
        """A later comment said what an unplaced claim meant."""
        if unplaced := self._unplaced.pop(comment_id, None):
            for key in unplaced.candidates:
                self._cautions.pop((self._numbers[key], login.lower()), None)

    def claims(self) -> tuple[Claim, ...]:
        return tuple(hold.claim for item in sorted(self._holders) for hold in self._holders[item].values())

    def cautions(self) -> tuple[Caution, ...]:
        return tuple(self._cautions[key] for key in sorted(self._cautions, key=lambda key: key[0]))

    def unplaced(self) -> tuple[Unplaced, ...]:
        return tuple(self._unplaced.values())


def excerpt(comment: Comment) -> str:
    """The start of a comment's own words."""
    own = [line for line in comment.body[: 20 * _EXCERPT].splitlines() if not line.lstrip().startswith(">")]
    return shorten(" ".join(own) or comment.body[:_EXCERPT], _EXCERPT)
