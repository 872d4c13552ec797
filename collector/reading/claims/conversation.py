"""What has been talked about so far. It does not know whose claims stand: the ledger does."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime

from msgspec import Struct, field

from collector.reading.claims.events import TAKING, Event, first_few
from collector.reading.claims.rules import Act
from collector.reading.claims.tags import Tag
from collector.reading.names.index import MOST_MEANT, Mention, Names

WorkedOn = Mapping[str, Mapping[int, datetime]]
"""By login in lower case: the items that their pull requests cover, and when the first was opened."""


class Person(Struct):
    claimed: dict[int, None] = field(default_factory=dict)
    """All that they have asked for or been given, and not given up."""
    topic: Sequence[int] = ()
    """What they last claimed."""
    asked: Sequence[int] = ()
    """What their last comment asked about, or may have claimed."""
    asked_surely: bool = True
    """`asked` does not rest on a hint."""
    offered: Sequence[int] = ()
    """What has been put to them since their last comment."""
    unclear: Mention | None = None
    """The name in their last claim, if it could mean several items."""

    @property
    def subject(self) -> Sequence[int]:
        """What a reply to them is about."""
        return self.asked or self.topic


class Conversation:
    def __init__(self, names: Names, worked_on: WorkedOn) -> None:
        self.names, self.worked_on = names, worked_on
        self.last_claimant: dict[int, str] = {}
        self.above, self.tags_above = "", frozenset[Tag]()
        """Who wrote the last comment, and its tags."""
        self.on_offer: Sequence[int] = ()
        """What the last comment freed or suggested."""
        self._people: dict[str, Person] = defaultdict(Person)

    def person(self, login: str) -> Person:
        return self._people[login.lower()]

    def hear(self, author: str, said: frozenset[Tag], events: Sequence[Event]) -> None:
        """Move on past a comment."""
        me = self.person(author)
        me.asked, me.asked_surely, me.offered = (), True, ()
        self.remember(events)
        self.above, self.tags_above = author, said
        self.on_offer = first_few(e.items for e in events if e.act in (Act.OFFER, Act.RELEASE, Act.WITHDRAW))

    def remember(self, events: Sequence[Event]) -> None:
        by_login: dict[str, list[Event]] = defaultdict(list)
        for event in events:
            by_login[event.who.lower()].append(event)
        for login, own in by_login.items():
            person, taken = self._people[login], dict[int, None]()
            for event in (event for event in own if event.sure):
                if event.act in (*TAKING, Act.GIVE):
                    taken.update(dict.fromkeys(event.items))
                    self.last_claimant.update(dict.fromkeys(event.items, event.who))
                elif event.act in (Act.WITHDRAW, Act.REFUSE, Act.RELEASE):
                    for item in event.items:
                        person.claimed.pop(item, None)
                        taken.pop(item, None)
            person.claimed.update(taken)
            person.topic = [item for item in taken or person.topic if item in person.claimed][:MOST_MEANT]
            asking = [e for e in own if e.act in (Act.ASK, Act.CLAIM) and e.items and not taken]
            if asking or taken:
                person.asked = first_few(e.items for e in asking)
                person.asked_surely = all(e.sure for e in asking)
            offered = first_few(e.items for e in own if e.act in (Act.OFFER, Act.GRANT))
            person.offered = offered or person.offered
