"""Turns statements into events. What "it" and "you" stand for is settled here, and nowhere else."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from functools import cached_property

from msgspec import Struct, field
from msgspec.structs import replace

from collector.reading.claims.grammar import addressed_and_holders, objects_of, partners_in
from collector.reading.claims.qualifiers import qualifiers_in
from collector.reading.claims.rules import ASIDE, BARE_NAMES, REPLIES, UNREAD, Act, Rule
from collector.reading.claims.statements import Said, Statement
from collector.reading.claims.tags import UNKNOWN, Tag, tags
from collector.reading.names.index import MOST_MEANT, Mention, Names, sure_items
from collector.records.thread import Ref
from collector.text import count, shorten

FEW = 20
"""How many items or people an "it" or a "you" can stand for. The bound keeps a huge comment linear."""

_TAKING = (Act.CLAIM, Act.SWITCH, Act.BEGUN)
_LEAVING = (Act.WITHDRAW, Act.YIELD, Act.MOOT)
_TO_OTHERS = (Act.GIVE, Act.GRANT, Act.AGREE, Act.REFUSE, Act.TURN_AWAY, Act.RELEASE, Act.OFFER)
_NOT_ON_OFFER = (*_TAKING, Act.YIELD, Act.MOOT, Act.TURN_AWAY, Act.REFUSE)
_SETTLING = (Act.TURN_AWAY, Act.GIVE, Act.GRANT, Act.REPORT)
_PRONOUNS = tags("it them every")
_LEAVING_ANOTHER = tags("withdraw intent away others")
_HEDGES = tags("if takeover")
_NOT_A_YES = tags("not no unable cannot sorry asked still claim doing")
_REACH = 3
"""How many sentences back an "it" can point, and how many unknown words its clause may have."""
_ANNOUNCEMENT = timedelta(hours=1)
"""A comment this close to its writer's pull request only announces it."""


class Source(Struct, frozen=True, gc=False):
    """A comment, or a line of the checklist."""

    by: str
    maintainer: bool
    at: datetime
    url: str
    comment_id: int | None = None


class Event(Struct, frozen=True, gc=False):
    act: Act
    who: str
    """Whose claim it is about."""
    items: tuple[int, ...]
    rule: str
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


class _Person(Struct):
    claimed: dict[int, None] = field(default_factory=dict)
    """All that they have asked for or been given, and not given up."""
    topic: Sequence[int] = ()
    """What they last claimed."""
    asked: Sequence[int] = ()
    """What their last comment asked about, or may have claimed."""
    offered: Sequence[int] = ()
    """What has been put to them since their last comment."""
    unclear: Mention | None = None
    """The name in their last claim, if it could mean several items."""

    @property
    def subject(self) -> Sequence[int]:
        """What a reply to them is about."""
        return self.asked or self.topic


class Conversation:
    """What has been talked about so far. It does not know whose claims stand: the ledger does."""

    def __init__(self, names: Names, worked_on: Mapping[str, Mapping[int, datetime | None]]) -> None:
        """`worked_on` gives, by login, the items of each person's pull requests and when the first opened."""
        self.names, self.worked_on = names, worked_on
        self.last_claimant: dict[int, str] = {}
        self.above, self.tags_above = "", frozenset[Tag]()
        """Who wrote the last comment, and its tags."""
        self.on_offer: Sequence[int] = ()
        """What the last comment freed or suggested."""
        self._people: dict[str, _Person] = defaultdict(_Person)

    def person(self, login: str) -> _Person:
        return self._people[login.lower()]

    def events(self, source: Source, said: Said) -> list[Event]:
        events = list(_Turn(self, source, said).events())
        self.person(source.by).asked = self.person(source.by).offered = ()
        self.remember(events)
        self.above, self.tags_above = source.by, said.tags
        self.on_offer = _unique(e.items for e in events if e.act in (Act.OFFER, Act.RELEASE, Act.WITHDRAW))
        return events

    def remember(self, events: Sequence[Event]) -> None:
        by_login: dict[str, list[Event]] = defaultdict(list)
        for event in events:
            by_login[event.who.lower()].append(event)
        for login, own in by_login.items():
            person, taken = self._people[login], dict[int, None]()
            for event in (event for event in own if event.sure):
                if event.act in (*_TAKING, Act.GIVE):
                    taken.update(dict.fromkeys(event.items))
                    self.last_claimant.update(dict.fromkeys(event.items, event.who))
                elif event.act in (Act.WITHDRAW, Act.REFUSE, Act.RELEASE):
                    for item in event.items:
                        person.claimed.pop(item, None)
                        taken.pop(item, None)
            person.claimed.update(taken)
            person.topic = [item for item in taken or person.topic if item in person.claimed][:MOST_MEANT]
            asked = _unique(e.items for e in own if e.act in (Act.ASK, Act.CLAIM)) or person.asked
            person.asked = () if taken else asked
            person.offered = (
                _unique(e.items for e in own if e.act in (Act.OFFER, Act.GRANT)) or person.offered
            )


class _Turn:
    """One comment in its place in the thread."""

    def __init__(self, talk: Conversation, source: Source, said: Said) -> None:
        self._talk, self._source, self._said, self._brief = talk, source, said, said.is_brief
        self._me = talk.person(source.by)
        self._worked_on = talk.worked_on.get(source.by.lower(), {})
        self._above = talk.above if talk.above.lower() != source.by.lower() else ""
        self._quoted = _unique([sure_items(said.quoted)])
        self._earlier: list[Statement] = []
        """The last run of clauses that named something."""
        self._taken: dict[int, None] = {}
        self._left: dict[int, None] = {}
        self._addressed: dict[int, list[str]] = defaultdict(list)
        self._links: dict[int, list[Ref]] = defaultdict(list)
        for one in said.statements:
            self._addressed[one.sentence] += addressed_and_holders(one)[0]
            if one.rule is not ASIDE:
                self._links[one.sentence] += (piece.ref for piece in one.clause.pieces if piece.ref)
        self._everyone = list(dict.fromkeys(p for people in self._addressed.values() for p in people))[:FEW]
        self._listening: list[str] = []
        self._given: int | None = None

    def events(self) -> Iterator[Event]:
        yield from self._clarified()
        for one in self._said.statements:
            self._listening = self._addressed[one.sentence][:FEW] or self._listening
            if one.clause.mentions or not one.continued:
                yield from self._events_of(one)
            self._note(one)
        for login in self._everyone:
            yield self._event(
                self._said.statements[0], Act.ANSWER, self._talk.person(login).topic, login, REPLIES
            )

    def _events_of(self, one: Statement) -> Iterator[Event]:
        act = one.rule.act
        if act in _TAKING:
            yield from self._claims(one)
        elif act is Act.ACCEPT:
            yield from self._accepts(one)
        elif act is Act.DECLINE and Tag.STILL in self._talk.tags_above and not self._claim_names:
            yield self._event(one, Act.WITHDRAW, self._me.offered or self._talk.person(self._above).asked)
        elif act in _LEAVING:
            yield from self._leaves(one)
        elif act in _TO_OTHERS:
            yield from self._replies(one)
        elif one.clause.mentions or (act is Act.REPORT and Tag.IT in one.tags):
            items = sure_items(m for m in self._named(one) if not m.partial or (self._brief and not m.weak))
            yield replace(self._event(one, act, items), sure=one.rule.sure)

    def _event(
        self, one: Statement, act: Act, items: Iterable[int], who: str | None = None, rule: Rule | None = None
    ) -> Event:
        who, links = self._source.by if who is None else who, tuple(self._links[one.sentence][:FEW])
        return Event(
            act,
            who,
            tuple(dict.fromkeys(items)),
            (rule or one.rule).id,
            self._source,
            one.line.text,
            links=links,
        )

    def _note(self, one: Statement) -> None:
        if not one.clause.mentions or (
            self._earlier and (one.rule is ASIDE or not any(m.sure for m in one.clause.mentions))
        ):
            return
        last = self._earlier[-1] if self._earlier else one
        listed = (one.lead or last.rule is one.rule) and (
            last.sentence == one.sentence or one.line.kind != "text"
        )
        self._earlier = [*self._earlier[-FEW:], one] if listed else [one]

    def _named(self, one: Statement) -> Sequence[Mention]:
        """The clause's own names, or else those that came just before it."""
        near = (
            other
            for other in self._earlier
            if one.sentence - other.sentence < _REACH or other.line.kind != "text"
        )
        return one.clause.mentions or [mention for other in near for mention in other.clause.mentions][:FEW]

    # The speaker's own claims

    def _claims(self, one: Statement) -> Iterator[Event]:
        mentions, direct = one.clause.mentions or self._it_in_a_claim(one), objects_of(one.clause)
        for mention in mentions:
            items = self._placed(mention)
            is_object = not one.clause.mentions or any(mention is other for other in direct)
            firm = one.rule.sure and is_object and (self._brief or not mention.partial)
            if items and (
                firm or (not (mention.partial and one.rule is UNREAD) and self._borne_out(one, items))
            ):
                yield from self._take(one, items)
            elif self._is_worth_a_hint(one, mention):
                hint = replace(self._event(one, Act.CLAIM, mention.items[:MOST_MEANT]), sure=False)
                if firm and not mention.partial and len(mention.items) > 1:
                    hint = replace(
                        hint, unplaced=f"It could mean any of {count(len(mention.items), 'item')}."
                    )
                    self._me.unclear = mention
                yield hint
        if one.rule.sure and (reason := self._why_unplaced(one, placed=bool(mentions))):
            spoken_of = (m for s in self._said.statements if s.rule.act is Act.ASK for m in s.clause.mentions)
            yield replace(
                self._event(one, Act.CLAIM, () if mentions else sure_items(spoken_of)),
                sure=False,
                unplaced=reason,
            )

    def _is_worth_a_hint(self, one: Statement, mention: Mention) -> bool:
        """Doubtful wording around a doubtful name is chance, more often than not."""
        if mention.partial:
            meant = one.rule is not UNREAD or (not mention.weak and Tag.ME in self._said.tags and self._brief)
            return meant and (self._brief or (mention.sure and not mention.weak))
        return one.rule.sure or not (mention.weak and (mention.group or one.clause.strange_words > 1))

    def _placed(self, mention: Mention) -> Sequence[int]:
        """Of several that a name could mean, it is the one that the speaker already has."""
        items = [
            item for item in mention.items[:MOST_MEANT] if not (mention.group and item in self._excepted)
        ]
        return items if mention.sure else [i for i in items if i in self._worked_on or i in self._me.claimed]

    def _borne_out(self, one: Statement, items: Sequence[int]) -> bool:
        """Doubtful words were a claim, if their writer's pull request came after them."""
        later = all(
            (at := self._worked_on.get(item)) and at - self._source.at > _ANNOUNCEMENT for item in items
        )
        own = one.rule is not UNREAD or Tag.ME in one.tags or one.clause.strange_words < 2
        return later and own and Tag.ASKED not in one.tags

    def _take(self, one: Statement, items: Sequence[int]) -> Iterator[Event]:
        said, old = self._said.tags, [item for item in self._claim_names if item in self._me.claimed]
        switching = one.rule.act is Act.SWITCH or Tag.RETHINK in said
        if switching and len(old) < len(self._claim_names) and set(items) <= set(old):
            yield self._leave(one, items)  # The A of "switching from A to B".
            return
        replaces = switching and not (self._left or old or Tag.INSTEAD_OF in said)
        if not self._taken and (replaces or (Tag.ONLY in one.tags and old == self._claim_names != [])):
            kept = {*items, *self._claim_names, *self._worked_on}
            yield self._leave(one, [item for item in self._me.topic if item not in kept])
        asks = not one.tags.isdisjoint((Tag.ASK, Tag.ASKED, Tag.ASSIGN)) or Tag.APPROVAL in said
        hedged = asks or not said.isdisjoint(_HEDGES)
        self._taken.update(dict.fromkeys(items))
        self._me.unclear = None
        for who in (self._source.by, *partners_in(one.clause)):
            claim = self._event(one, Act.BEGUN if one.rule.act is Act.BEGUN else Act.CLAIM, items, who)
            yield replace(claim, asks=asks and not self._source.maintainer, hedged=hedged)

    def _leave(self, one: Statement, items: Sequence[int]) -> Event:
        self._left.update(dict.fromkeys(i for i in items if i in self._me.claimed or i in self._taken))
        return self._event(one, Act.WITHDRAW, items)

    @cached_property
    def _claim_names(self) -> list[int]:
        claims = (one for one in self._said.statements if one.rule.act in _TAKING and one.rule.sure)
        return sure_items(mention for one in claims for mention in one.clause.mentions)

    @cached_property
    def _excepted(self) -> set[int]:
        """The X of `all of them except X`."""
        return set(
            sure_items(m for one in self._said.statements if one.rule is ASIDE for m in one.clause.mentions)
        )

    def _it_in_a_claim(self, one: Statement) -> Sequence[Mention]:
        """Named before, quoted, put to the speaker, asked about, held by whom it addresses, or just freed."""
        pointing = not one.tags.isdisjoint(_PRONOUNS) and one.clause.strange_words <= _REACH
        bare = one.tags.isdisjoint(UNKNOWN)
        if not one.tags.isdisjoint((Tag.VAGUE, Tag.CODE)) and len(self._quoted) != 1:
            return ()
        if (found := self._named(one)) and (bare or pointing):
            last = self._earlier[-1]
            if not (self._brief or (pointing and last.sentence == one.sentence)):
                return ()
            spoken_for = last.rule.sure and last.rule.act in _NOT_ON_OFFER
            if (
                spoken_for and self._said.tags.isdisjoint(_HEDGES | {Tag.MINE})
            ) or not self._left.keys().isdisjoint(sure_items(found)):
                return ()
            return found if len(set(sure_items(found))) < 2 else self._all_or_one(one, sure_items(found))
        if self._claim_names:
            return ()
        if self._quoted and (bare or pointing or len(self._quoted) == 1):
            return [Mention(self._quoted, partial=True)]
        if not (self._brief and (bare or pointing)):
            return ()
        theirs = (
            self._talk.person(self._everyone[0]).topic
            if self._everyone and Tag.PERSON in self._said.tags
            else ()
        )
        if self._me.topic and not (self._me.offered or self._me.asked):
            return [Mention(tuple(self._me.topic))]
        items = self._me.offered or self._me.asked or theirs or (self._talk.on_offer if pointing else ())
        return self._all_or_one(one, items) if items else ()

    def _all_or_one(self, one: Statement, items: Sequence[int]) -> list[Mention]:
        """One "it" cannot be several items."""
        return [Mention(tuple(items), sure=len(items) == 1 or not one.tags.isdisjoint((Tag.THEM, Tag.EVERY)))]

    def _why_unplaced(self, one: Statement, *, placed: bool) -> str:
        """Only a plain offer is worth a maintainer's time: "I'll take this issue", or "I'll take `other`"."""
        pieces = [piece for piece in one.clause.pieces if piece.tag in UNKNOWN]
        if self._source.maintainer or len(pieces) > 1 or Tag.PR in one.tags or not self._brief:
            return ""
        if pieces:
            named = pieces[0].tag is Tag.CODE or pieces[0].text.istitle()
            listed = not placed or Tag.AND in one.tags
            return f"{shorten(pieces[0].text, 60)} is not on the list." if named and listed else ""
        return "" if placed or self._claim_names or self._me.claimed else "It names no item."

    def _clarified(self) -> Iterator[Event]:
        """Place the speaker's last claim, if it was unclear and this comment says which item it meant."""
        unclear, statements, names = self._me.unclear, self._said.statements[:FEW], self._talk.names
        if unclear and statements and Tag.ASKED not in self._said.tags and not self._claim_names:
            around = qualifiers_in([piece for one in statements for piece in one.clause.pieces], names)
            if names.is_contested(unclear) and names.narrow(unclear, around) and unclear.sure:
                self._me.unclear = None
                yield self._event(statements[0], Act.CLAIM, unclear.items, rule=BARE_NAMES)

    def _accepts(self, one: Statement) -> Iterator[Event]:
        offered = [item for item in self._me.offered if item in self._talk.on_offer]
        if not self._said.tags.isdisjoint(_NOT_A_YES) or self._claim_names:
            return
        if len(offered) == 1 and offered[0] not in self._me.claimed and Tag.YOU in self._talk.tags_above:
            yield from self._take(one, offered)
        elif Tag.VERB in one.tags or self._said.tags.isdisjoint(UNKNOWN):
            for login in self._audience(one):
                yield self._event(one, Act.ACCEPT, self._talk.person(login).topic, login)

    def _leaves(self, one: Statement) -> Iterator[Event]:
        own, act = {**self._me.claimed, **self._taken}, one.rule.act
        named = [item for mention in self._named(one) for item in mention.items[:MOST_MEANT]]
        if one.clause.mentions or (
            named and not (self._earlier[-1].rule.act in _TAKING and self._earlier[-1].rule.sure)
        ):
            items = named
        elif self._left or (
            self._taken and act is Act.WITHDRAW and one.tags & _LEAVING_ANOTHER != {Tag.WITHDRAW}
        ):
            return
        else:
            asked = _unique(self._talk.person(login).subject for login in self._audience(one))
            lists = (
                self._taken,
                self._quoted,
                self._me.offered,
                asked,
                own.keys() - self._worked_on,
                self._me.topic,
            )
            items = next(filter(None, (sorted(item for item in found if item in own) for found in lists)), [])
        if act is Act.MOOT:
            items = [item for item in items if item not in self._worked_on]
        event = (
            self._leave(one, items)
            if one.rule.sure and act is not Act.YIELD
            else self._event(one, act, items)
        )
        yield replace(event, sure=one.rule.sure)

    # Other people's claims

    def _replies(self, one: Statement) -> Iterator[Event]:
        act, holders, audience = one.rule.act, addressed_and_holders(one)[1][:FEW], self._audience(one)
        heirs = holders if act in (Act.GIVE, Act.RELEASE) else []
        if act is Act.GIVE and self._given == one.sentence and not (heirs or one.clause.mentions):
            return  # "@name takes it, so I'm handing it over" gives it once.
        self._listening, self._given = (
            heirs or self._listening,
            one.sentence if heirs and act is Act.GIVE else None,
        )
        others = [login for login in audience if login not in holders]
        excused = bool(holders) or not self._said.tags.isdisjoint((Tag.SORRY, Tag.ALREADY))
        for who in heirs or (others[:1] if act is Act.TURN_AWAY else others) or [""]:
            items = self._subject(one, who) or (self._subject(one, audience[0]) if heirs else ())
            if act is Act.GIVE and not self._source.maintainer and not one.clause.mentions:
                items = (
                    tuple(self._left)
                    or [item for item in items if item in self._me.claimed]
                    or self._me.topic
                )
            shares = Tag.ALSO in one.tags or Tag.WITH in self._said.tags
            yield replace(self._event(one, act, items, who), shares=shares, hedged=excused)

    def _audience(self, one: Statement) -> list[str]:
        """Whom it addresses; else who claimed what it quotes or names, or wrote the comment above."""
        if named := self._listening or self._everyone:
            return named
        about = [*self._quoted, *sure_items(one.clause.mentions[:FEW])]
        if self._above and not set(about).isdisjoint(self._talk.person(self._above).subject):
            return [self._above]
        claimants = (
            self._talk.last_claimant.get(item, "") for item in about if one.rule.act is not Act.OFFER
        )
        return [
            next((login for login in (*claimants, self._above) if login and login != self._source.by), "")
        ]

    def _subject(self, one: Statement, login: str) -> Sequence[int]:
        """The items that a clause is about, when it is said to this person."""
        person, act = self._talk.person(login), one.rule.act
        settled = bool(self._earlier) and self._earlier[-1].rule.act in _SETTLING
        named = one.clause.mentions if settled or act in (Act.AGREE, Act.OFFER) else self._named(one)
        if named or act is Act.OFFER:
            plain = (m for m in named if self._brief or not m.partial)
            return [
                i
                for m in plain
                for i in m.items[:MOST_MEANT]
                if (m.sure and not (m.partial and m.weak)) or i in person.claimed
            ]
        if not self._brief and act is not Act.AGREE and not self._listening:
            return ()
        return [item for item in self._quoted if item in person.claimed] or person.subject


def _unique(lists: Iterable[Iterable[int]], most: int = FEW) -> tuple[int, ...]:
    return tuple(dict.fromkeys(item for items in lists for item in items))[:most]
