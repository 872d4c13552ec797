"""Turns a comment's statements into events, each sure or a hint."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta

from msgspec.structs import replace

from collector.reading.claims.clauses import SPEAKER, WORK
from collector.reading.claims.conversation import Conversation
from collector.reading.claims.events import FEW, TAKING, Event, Source
from collector.reading.claims.grammar import addressed_and_holders, objects_of, partners_in
from collector.reading.claims.qualifiers import qualifiers_in
from collector.reading.claims.referents import HEDGES, PRONOUNS, Referents
from collector.reading.claims.rules import ASIDE, BARE_NAMES, REPLIES, UNREAD, Act
from collector.reading.claims.statements import Said, Statement
from collector.reading.claims.tags import UNKNOWN, Tag, tags
from collector.reading.names.index import MOST_MEANT, Mention, sure_items
from collector.records.thread import Ref
from collector.text import count, shorten

_LEAVING = (Act.WITHDRAW, Act.YIELD, Act.MOOT)
_TO_OTHERS = (Act.GIVE, Act.GRANT, Act.AGREE, Act.REFUSE, Act.TURN_AWAY, Act.RELEASE, Act.OFFER)
_NOT_A_YES = tags("not no unable cannot sorry asked still claim doing")
_FIRST_PERSON = SPEAKER | tags("claim mine myself")
_OFFER = (tags("intent ask claim assign"), PRONOUNS | tags("vague name code claim assign"))
"""An offer has a tag of each."""
_FEW_WORDS = 12
_MOST_UNKNOWN = 3
_ANNOUNCEMENT = timedelta(hours=1)
"""A comment this close to its writer's pull request only announces it."""


def take_turn(talk: Conversation, source: Source, said: Said) -> list[Event]:
    events = list(_Turn(talk, source, said).events())
    talk.hear(source.by, said.tags, events)
    return events


class _Turn:
    def __init__(self, talk: Conversation, source: Source, said: Said) -> None:
        self._talk, self._source, self._said = talk, source, said
        self._me, self._it = talk.person(source.by), Referents(talk, source.by, said)
        self._worked_on = talk.worked_on.get(source.by.lower(), {})
        self._links: dict[int, list[Ref]] = defaultdict(list)
        self._excepted: set[int] = set()
        """The X of `all of them except X`."""
        for one in said.statements:
            if one.rule is ASIDE:
                self._excepted.update(sure_items(one.clause.mentions))
            else:
                self._links[one.sentence] += (piece.ref for piece in one.clause.pieces if piece.ref)
        self._claimed_again = [item for item in self._it.claim_names if item in self._me.claimed]
        self._given: int | None = None

    def events(self) -> Iterator[Event]:
        yield from self._clarified()
        for one in self._said.statements:
            self._it.begin(one)
            if one.clause.mentions or not one.continued:
                yield from self._events_of(one)
            self._it.end(one)
        for login in self._it.everyone:
            answer = self._event(self._said.statements[0], Act.ANSWER, self._talk.person(login).topic, login)
            yield replace(answer, rule=REPLIES)

    def _events_of(self, one: Statement) -> Iterator[Event]:
        act = one.rule.act
        if act in TAKING:
            yield from self._claims(one)
        elif act is Act.ACCEPT:
            yield from self._accepts(one)
        elif act is Act.DECLINE and Tag.STILL in self._talk.tags_above and not self._it.claim_names:
            yield self._event(one, Act.WITHDRAW, self._me.offered or self._talk.person(self._it.above).asked)
        elif act in _LEAVING:
            yield from self._leaves(one)
        elif act in _TO_OTHERS and (self._said.is_brief or one.clause.strange_words <= _MOST_UNKNOWN):
            yield from self._replies(one)
        elif act not in _TO_OTHERS and (one.clause.mentions or (act is Act.REPORT and Tag.IT in one.tags)):
            plain = (m for m in self._it.named(one) if not m.partial or (self._said.is_brief and not m.weak))
            yield replace(self._event(one, act, sure_items(plain)), sure=one.rule.sure)

    def _event(self, one: Statement, act: Act, items: Iterable[int], who: str | None = None) -> Event:
        who = self._source.by if who is None else who
        links = tuple(piece.ref for piece in one.clause.pieces[:FEW] if piece.ref) or tuple(
            self._links[one.sentence][:FEW]
        )
        return Event(act, who, tuple(dict.fromkeys(items)), one.rule, self._source, one.text, links=links)

    # The speaker's own claims

    def _claims(self, one: Statement) -> Iterator[Event]:
        mentions, objects = (
            one.clause.mentions or self._it.claimed(one),
            set(map(id, objects_of(one.clause, self._talk.names.topic))),
        )
        distinct = {(m.items[:MOST_MEANT], m.sure, m.partial, id(m) in objects): m for m in mentions}
        for (*_, direct), mention in distinct.items():
            items = self._placed(mention)
            firm = one.rule.sure and self._is_plainly_meant(one, mention, direct=direct)
            if items and (firm or self._is_borne_out(one, mention, items)):
                yield from self._take(one, items)
            elif self._is_worth_a_hint(one, mention, direct=direct):
                hint = replace(self._event(one, Act.CLAIM, mention.items[:MOST_MEANT]), sure=False)
                if firm and (self._said.is_terse or not mention.partial) and len(mention.items) > 1:
                    hint = replace(
                        hint, unplaced=f"It could mean any of {count(len(mention.items), 'item')}."
                    )
                    self._me.unclear = mention
                yield hint
        paraphrases = one.rule.sure and self._said.is_terse and not self._source.maintainer
        if paraphrases and not (mentions or self._it.claim_names):
            words = [piece.text for piece in one.clause.pieces if piece.tag in UNKNOWN]
            if shared := self._talk.names.nearby.sharing(words):
                yield replace(self._event(one, Act.CLAIM, shared), sure=False)
                return
        if one.rule.sure and (reason := self._why_unplaced(one, placed=bool(mentions))):
            spoken_of = (m for s in self._said.statements if s.rule.act is Act.ASK for m in s.clause.mentions)
            hint = self._event(one, Act.CLAIM, () if mentions else sure_items(spoken_of))
            yield replace(hint, sure=False, unplaced=reason)

    def _is_plainly_meant(self, one: Statement, mention: Mention, *, direct: bool) -> bool:
        """The less a clause says of who takes what, the shorter its comment must be."""
        said = self._said
        if mention.counted:  # "The first one" may be the first of those that were just talked about.
            others = self._me.offered or self._me.subject or self._talk.on_offer or self._it.has_named
            return direct and said.is_brief and not (others or one.quoted)
        if one.clause.mentions:
            wishes = Tag.HAVE in one.tags and one.tags.isdisjoint(WORK)  # "I'd like to have a guide to X."
            return direct and (not mention.partial or (said.is_brief and not wishes))
        short_enough = said.is_terse if one.tags & PRONOUNS else said.length < _FEW_WORDS
        commits = Tag.LOOKING not in one.tags and not one.tags.isdisjoint(_FIRST_PERSON)
        return not mention.partial and (short_enough or commits)

    def _is_worth_a_hint(self, one: Statement, mention: Mention, *, direct: bool) -> bool:
        """Doubtful wording around a doubtful name is chance, more often than not."""
        brief = self._said.is_brief
        if not (brief or one.rule.sure) and one.clause.strange_words > _MOST_UNKNOWN:
            return False
        if mention.partial:
            in_reach = self._said.is_terse or one.rule.sure or direct
            meant = (
                in_reach
                if one.rule is not UNREAD
                else not mention.weak and Tag.ME in self._said.tags and brief
            )
            return meant and (brief or (mention.sure and not mention.weak) or not one.clause.mentions)
        return one.rule.sure or not (mention.weak and (mention.group or one.clause.strange_words > 1))

    def _placed(self, mention: Mention) -> Sequence[int]:
        """Of several that a name could mean, it is the one that the speaker already has."""
        items = [i for i in mention.items[:MOST_MEANT] if not (mention.group and i in self._excepted)]
        if mention.sure or (mention.partial and len(items) > 1 and not mention.key):
            return items if mention.sure else ()
        return [item for item in items if item in self._worked_on or item in self._me.claimed]

    def _is_borne_out(self, one: Statement, mention: Mention, items: Sequence[int]) -> bool:
        """Doubtful words were a claim, if their writer's pull request came after them."""
        later = all(self._worked_on.get(i, self._source.at) - self._source.at > _ANNOUNCEMENT for i in items)
        personal = Tag.ME in one.tags or (one.clause.strange_words < 2 and self._said.is_brief)
        own = one.rule is not UNREAD or (personal and not mention.partial)
        return later and own and Tag.ASKED not in one.tags

    def _take(self, one: Statement, items: Sequence[int]) -> Iterator[Event]:
        said, it, old = self._said.tags, self._it, self._claimed_again
        switching = one.rule.act is Act.SWITCH or Tag.RETHINK in said
        if switching and len(old) < len(it.claim_names) and set(items) <= set(old):
            yield self._leave(one, items)  # The A of "switching from A to B".
            return
        replaces = switching and not (it.left or old or Tag.INSTEAD_OF in said)
        if not it.taken and (replaces or (Tag.ONLY in one.tags and old == it.claim_names != [])):
            kept = {*items, *it.claim_names, *self._worked_on}
            yield self._leave(one, [item for item in self._me.topic if item not in kept])
        asks = not one.tags.isdisjoint((Tag.ASK, Tag.ASKED, Tag.ASSIGN)) or Tag.APPROVAL in said
        hedged = asks or not said.isdisjoint(HEDGES)
        it.taken.update(dict.fromkeys(items))
        self._me.unclear = None
        for who in (self._source.by, *partners_in(one.clause)):
            claim = self._event(one, Act.BEGUN if one.rule.act is Act.BEGUN else Act.CLAIM, items, who)
            yield replace(claim, asks=asks and not self._source.maintainer, hedged=hedged)

    def _why_unplaced(self, one: Statement, *, placed: bool) -> str:
        """Only a plain offer is worth a maintainer's time: "I'll take this issue", or "I'll take `other`"."""
        pieces = [piece for piece in one.clause.pieces if piece.tag in UNKNOWN]
        offers = self._said.length < _FEW_WORDS or (
            self._said.is_brief and all(one.tags & kind for kind in _OFFER)
        )
        if self._source.maintainer or len(pieces) > 1 or Tag.PR in one.tags or not offers:
            return ""
        if pieces:
            named = pieces[0].tag is Tag.CODE or pieces[0].text.istitle()
            listed = not placed or Tag.AND in one.tags
            return f"{shorten(pieces[0].text, 60)} is not on the list." if named and listed else ""
        return "" if placed or self._it.claim_names or self._me.claimed else "It names no item."

    def _clarified(self) -> Iterator[Event]:
        """Place the speaker's last claim, if it was unclear and this comment says which item it meant."""
        unclear, statements, names = self._me.unclear, self._said.statements[:FEW], self._talk.names
        if unclear and statements and Tag.ASKED not in self._said.tags and not self._it.claim_names:
            around = qualifiers_in([piece for one in statements for piece in one.clause.pieces], names)
            if names.is_contested(unclear) and names.narrow(unclear, around) and unclear.sure:
                self._me.unclear = None
                yield replace(self._event(statements[0], Act.CLAIM, unclear.items), rule=BARE_NAMES)

    def _accepts(self, one: Statement) -> Iterator[Event]:
        offered = [item for item in self._me.offered if item in self._talk.on_offer]
        if not self._said.tags.isdisjoint(_NOT_A_YES) or self._it.claim_names:
            return
        if len(offered) == 1 and offered[0] not in self._me.claimed and Tag.YOU in self._talk.tags_above:
            yield from self._take(one, offered)
        elif Tag.VERB in one.tags or self._said.tags.isdisjoint(UNKNOWN):
            for login in self._it.audience(one):
                yield self._event(one, Act.ACCEPT, self._talk.person(login).topic, login)

    def _leaves(self, one: Statement) -> Iterator[Event]:
        act, found = one.rule.act, self._it.given_up(one)
        if found is not None:
            items = [item for item in found if act is not Act.MOOT or item not in self._worked_on]
            # In "dropping the fallback, since it isn't needed" the "it" is the fallback.
            unnamed = act is Act.MOOT and Tag.BREAK in one.tags and not self._it.named(one)
            loose = unnamed or (
                not self._said.is_brief and any(mention.partial for mention in self._it.named(one))
            )
            sure = one.rule.sure and not loose
            ends = sure and act is not Act.YIELD
            yield (self._leave(one, items) if ends else replace(self._event(one, act, items), sure=sure))

    def _leave(self, one: Statement, items: Sequence[int]) -> Event:
        self._it.left.update(dict.fromkeys(i for i in items if i in self._me.claimed or i in self._it.taken))
        return self._event(one, Act.WITHDRAW, items)

    # Other people's claims

    def _replies(self, one: Statement) -> Iterator[Event]:
        act, it, said = one.rule.act, self._it, self._said.tags
        holders, audience = addressed_and_holders(one)[1][:FEW], it.audience(one)
        heirs = holders if act in (Act.GIVE, Act.RELEASE) else []
        if act is Act.GIVE and self._given == one.sentence and not (heirs or one.clause.mentions):
            return  # "@name takes it, so I'm handing it over" gives it once.
        it.listening = heirs or it.listening
        self._given = one.sentence if heirs and act is Act.GIVE else None
        others = [login for login in audience if login not in holders]
        excused = bool(holders) or not said.isdisjoint((Tag.SORRY, Tag.ALREADY))
        shares = Tag.ALSO in one.tags or Tag.WITH in said
        for who in heirs or (others[:1] if act is Act.TURN_AWAY else others) or [""]:
            items = it.subject(one, who) or (it.subject(one, audience[0]) if heirs else ())
            if act is Act.GIVE and not self._source.maintainer and not one.clause.mentions:
                items = (
                    tuple(it.left) or [item for item in items if item in self._me.claimed] or self._me.topic
                )
            elif act is Act.GRANT and not self._source.maintainer:
                items = items or self._me.offered
            yield replace(self._event(one, act, items, who), shares=shares, hedged=excused)
