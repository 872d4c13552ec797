"""What "it" and "you" stand for in a comment. That is settled here, and nowhere else."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from collector.reading.claims.conversation import Conversation
from collector.reading.claims.events import FEW, TAKING, first_few
from collector.reading.claims.grammar import addressed_and_holders
from collector.reading.claims.rules import ASIDE, Act
from collector.reading.claims.statements import Said, Statement
from collector.reading.claims.tags import UNKNOWN, Tag, tags
from collector.reading.names.index import MOST_MEANT, Mention, sure_items

HEDGES = tags("if takeover")
_NOT_ON_OFFER = (*TAKING, Act.YIELD, Act.MOOT, Act.TURN_AWAY, Act.REFUSE)
_SETTLING = (Act.TURN_AWAY, Act.GIVE, Act.GRANT, Act.REPORT)
PRONOUNS = tags("it them every")
_LEAVING_ANOTHER = tags("withdraw intent away others")
_REACH = 3
"""How many sentences back an "it" can point, and how many unknown words its clause may have."""


class Referents:
    """One comment in its place in the thread. Its statements are met in order, between `begin` and `end`."""

    def __init__(self, talk: Conversation, author: str, said: Said) -> None:
        self._talk, self._author, self._said, self._me = talk, author, said, talk.person(author)
        self._earlier: list[Statement] = []
        """The last run of clauses that named something."""
        self._addressed: dict[int, list[str]] = defaultdict(list)
        for one in said.statements:
            self._addressed[one.sentence] += addressed_and_holders(one)[0]
        self.above = talk.above if talk.above.lower() != author.lower() else ""
        self.everyone = list(dict.fromkeys(p for people in self._addressed.values() for p in people))[:FEW]
        self.listening: list[str] = []
        """Those who were addressed last."""
        self.taken: dict[int, None] = {}
        self.left: dict[int, None] = {}
        """What the comment has taken and given up so far."""
        claims = (one for one in said.statements if one.rule.act in TAKING and one.rule.sure)
        self.claim_names = sure_items(mention for one in claims for mention in one.clause.mentions)
        """All that the comment claims by name."""

    @property
    def has_named(self) -> bool:
        return bool(self._earlier)

    def begin(self, one: Statement) -> None:
        self.listening = self._addressed[one.sentence][:FEW] or self.listening

    def end(self, one: Statement) -> None:
        mentions = one.clause.mentions
        if not mentions or (self._earlier and (one.rule is ASIDE or not any(m.sure for m in mentions))):
            return
        last = self._earlier[-1] if self._earlier else one
        together = last.sentence == one.sentence or one.line.kind != "text"
        listed = together and (one.lead or last.rule is one.rule)
        self._earlier = [*self._earlier[-FEW:], one] if listed else [one]

    def named(self, one: Statement) -> Sequence[Mention]:
        """The clause's own names, or else those that came just before it."""
        near = (o for o in self._earlier if one.sentence - o.sentence < _REACH or o.line.kind != "text")
        return one.clause.mentions or [mention for other in near for mention in other.clause.mentions][:FEW]

    def claimed(self, one: Statement) -> Sequence[Mention]:
        """The "it" of a claim: named before, quoted, put to the speaker, asked about, or just freed."""
        pointing = not one.tags.isdisjoint(PRONOUNS) and one.clause.strange_words <= _REACH
        plain = pointing or one.tags.isdisjoint(UNKNOWN)
        if not one.tags.isdisjoint((Tag.VAGUE, Tag.CODE)) and len(one.quoted) != 1:
            return ()
        if plain and (found := self.named(one)):
            return self._named_before(one, found, pointing=pointing)
        if self.claim_names:
            return ()
        if one.quoted and (plain or len(one.quoted) == 1):
            return [Mention(one.quoted, partial=len(one.quoted) > 1 or not (pointing or self._said.is_brief))]
        if not (self._said.is_brief and plain):
            return ()
        me, to_a_guest = self._me, self.everyone and Tag.PERSON in self._said.tags
        if me.topic and not (me.offered or me.asked):
            return [Mention(tuple(me.topic))]
        theirs = self._talk.person(self.everyone[0]).topic if to_a_guest else ()
        items = me.offered or me.asked or theirs or (self._talk.on_offer if pointing else ())
        # The further "it" reaches, the plainer the words must be.
        plain = self._said.is_terse and one.clause.strange_words <= 1 and bool(me.offered or me.asked_surely)
        return [replace(_all_or_one(one, items), partial=not plain)] if items else ()

    def _named_before(self, one: Statement, found: Sequence[Mention], *, pointing: bool) -> Sequence[Mention]:
        last, items = self._earlier[-1], sure_items(found)
        within_reach = self._said.is_brief or (pointing and last.sentence == one.sentence)
        spoken_for = last.rule.sure and last.rule.act in _NOT_ON_OFFER
        insists = not self._said.tags.isdisjoint(HEDGES | {Tag.MINE})
        if not within_reach or (spoken_for and not insists) or not self.left.keys().isdisjoint(items):
            return ()
        return found if len(items) < 2 else [_all_or_one(one, items)]

    def given_up(self, one: Statement) -> Sequence[int] | None:
        """The "it" of a withdrawal, or None if the comment has already said what it gives up."""
        named = [item for mention in self.named(one) for item in mention.items[:MOST_MEANT]]
        last = self._earlier[-1].rule if self._earlier else one.rule
        if one.clause.mentions or (named and not (last.act in TAKING and last.sure)):
            return named
        another = one.rule.act is Act.WITHDRAW and one.tags & _LEAVING_ANOTHER != {Tag.WITHDRAW}
        if self.left or (self.taken and another):
            return None
        me, own = self._me, {**self._me.claimed, **self.taken}
        asked = first_few(self._talk.person(login).subject for login in self.audience(one))
        unstarted = own.keys() - self._talk.worked_on.get(self._author.lower(), {})
        lists = (self.taken, one.quoted, me.offered, asked, unstarted, me.topic)
        return next(filter(None, (sorted(item for item in found if item in own) for found in lists)), [])

    def audience(self, one: Statement) -> list[str]:
        """Whom it addresses; else who claimed what it quotes or names, or wrote the comment above."""
        if named := self.listening or self.everyone:
            return named
        about = [*one.quoted, *sure_items(one.clause.mentions[:FEW])]
        if self.above and not set(about).isdisjoint(self._talk.person(self.above).subject):
            return [self.above]
        claimants = (self._talk.last_claimant.get(i, "") for i in about if one.rule.act is not Act.OFFER)
        return [next((login for login in (*claimants, self.above) if login and login != self._author), "")]

    def subject(self, one: Statement, login: str) -> Sequence[int]:
        """The items that a clause is about, when it is said to this person."""
        person, act, brief = self._talk.person(login), one.rule.act, self._said.is_brief
        settled = bool(self._earlier) and self._earlier[-1].rule.act in _SETTLING
        named = one.clause.mentions if settled or act in (Act.AGREE, Act.OFFER) else self.named(one)
        if named or act is Act.OFFER:
            return [
                item
                for mention in named
                if brief or not mention.partial
                for item in mention.items[:MOST_MEANT]
                if (mention.sure and not (mention.partial and mention.weak)) or item in person.claimed
            ]
        if not brief and act is not Act.AGREE and (one.clause.strange_words or not self.listening):
            return ()
        subject = person.subject if person.asked_surely or self._said.is_terse else person.topic
        return [item for item in one.quoted if item in person.claimed] or subject


def _all_or_one(one: Statement, items: Sequence[int]) -> Mention:
    """One "it" cannot be several items."""
    return Mention(tuple(items), sure=len(items) == 1 or not one.tags.isdisjoint((Tag.THEM, Tag.EVERY)))
