"""What one comment does to the speaker's own claims."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from collector.reading.clauses import Act, Clause
from collector.reading.ledger import Ledger, excerpt
from collector.reading.names import Mention
from collector.reading.pieces import NAME, PERSON, UNKNOWN
from collector.reading.statements import Said, unknown_names
from collector.records.thread import Comment, is_bot
from collector.text import count

_PRONOUNS = ("it", "them", "every")
_NOT_ANTECEDENT = (Act.TAKEN, Act.MOOT, Act.WITHDRAW, Act.REFUSE)
_FEW = 20


class Turn:
    """One comment, with what its "it" and its "you" could mean."""

    def __init__(
        self,
        comment: Comment,
        said: Said,
        ledger: Ledger,
        *,
        maintainer: bool,
        previous: "Turn | None",
        worked_on: Collection[int],
    ) -> None:
        self.comment, self.said, self.ledger, self.maintainer = comment, said, ledger, maintainer
        self.login = comment.author
        self.speaker = ledger.person(comment.author)
        self.previous_author = previous.login if previous and previous.login != self.login else None
        self.just_offered: Sequence[int] = previous.offers if previous else ()
        self.worked_on = worked_on
        """The items that the speaker's pull requests cover."""
        self.claimed: dict[int, None] = {}
        self.withdrawn: dict[int, None] = {}
        self.offers: list[int] = []
        """The items that it frees or suggests."""
        self.earlier: Clause | None = None
        """The last clause so far that named something."""

    @cached_property
    def text(self) -> str:
        return excerpt(self.comment)

    @cached_property
    def quoted(self) -> list[int]:
        return sure_items(self.said.quoted)[:_FEW]

    @cached_property
    def people(self) -> list[str]:
        """Those whom it mentions, each once."""
        named = dict.fromkeys(login for clause in self.said.clauses for login in clause.people())
        return [login for login in named if login.lower() != self.login.lower()][: 5 * _FEW]

    def remember(self, clause: Clause) -> None:
        """Note a clause's names for a later "it". The clauses of one list are remembered together."""
        last = self.earlier
        if (
            last
            and last.act is Act.LIST
            and last.sentence == clause.sentence
            or last
            and clause.kind != "text"
            and last.kind == clause.kind
        ):
            self.earlier = Clause(
                act=clause.act,
                kind=clause.kind,
                sentence=clause.sentence,
                mentions=[*last.mentions[:_FEW], *clause.mentions],
            )
        else:
            self.earlier = clause

    def accept(self) -> None:
        """`Sure!`, in answer to a suggestion."""
        self._take(self.speaker.offered, Clause())

    def free(self, clause: Clause) -> None:
        """`X is up for grabs` and `anyone is welcome to it` give it up, when its holder says so."""
        if clause.mentions:
            self.give_up(
                self.held(clause.mentions) if not self._names_a_claim or "suggest" in clause.roles else ()
            )
        elif "it" in clause.roles or "them" in clause.roles or not clause.count(UNKNOWN):
            if "if" not in self.said.roles or "suggest" in clause.roles and "me" not in self.said.roles:
                self.withdraw(clause)

    def held(self, mentions: Iterable[Mention], login: str | None = None) -> list[int]:
        """Those of the named items that a person holds. That settles a name which could mean several."""
        holds = self.ledger.person(login or self.login).holds
        return [item for mention in mentions for item in mention.items[: 5 * _FEW] if item in holds]

    def claim(self, clause: Clause) -> None:
        if clause.mentions:
            items = [item for mention in clause.mentions for item in self._place(mention)]
            if "switch" in clause.roles:
                items = self._switch(items)
            self._take(items, clause)
        elif "continued" not in clause.roles:
            self._claim_unnamed(clause)

    def _place(self, mention: Mention) -> Sequence[int]:
        if mention.sure:
            return mention.items
        few = mention.items[: 5 * _FEW]
        if own := [item for item in few if item in self.worked_on or item in self.speaker.holds]:
            return own if not mention.group or len(own) == 1 else []
        many = len(mention.items) > 1
        reason = (
            f"It could mean any of {count(len(mention.items), 'item')}."
            if many
            else "It nearly names an item."
        )
        self.ledger.cannot_place(self.comment, self.text, reason, mention.items)
        return ()

    def _take(self, items: Sequence[int], clause: Clause) -> None:
        roles = self.said.roles
        asks = not self.maintainer and (clause.asks or "approval" in roles)
        offer = clause.asks or not roles.isdisjoint(("if", "takeover", "tentative"))
        partners = self._partners(clause)
        for item in items:
            if item in self.speaker.holds:
                self.carry_on([item])
            for login in (self.login, *partners):
                self.ledger.claim(
                    item, login, self.comment.created_at, self.comment.url, asks=asks, offer=offer
                )
            self.claimed[item] = None
            self.withdrawn.pop(item, None)

    def _partners(self, clause: Clause) -> list[str]:
        """`@name and I will …`, `… together with @name`."""
        if PERSON not in clause.roles:
            return []
        pieces = clause.pieces[:50]
        roles = ["", *(piece.role for piece in pieces), "", ""]
        return [
            piece.text
            for at, piece in enumerate(pieces)
            if piece.role == PERSON
            and not is_bot(piece.text)
            and (roles[at] == "with" or (roles[at + 2] == "and" and roles[at + 3] in ("me", "intent")))
        ]

    def carry_on(self, items: Iterable[int]) -> None:
        """The holder is still at work, so offers to take over lapse."""
        for item in items:
            if not self.speaker.holds[item].contested:
                for login, hold in list(self.ledger.holders(item).items())[:_FEW]:
                    if hold.offer and hold.claim.acknowledged_by is None:
                        self.ledger.drop([item], login)

    def _switch(self, items: list[int]) -> list[int]:
        """Give up what the new choice replaces, and return the new choice."""
        new = [item for item in items if item not in self.speaker.holds]
        if not new:
            return items
        old = [item for item in items if item in self.speaker.holds]
        if not old and not self.withdrawn and not self.claimed:
            named = self.earlier.mentions if self.earlier else []
            old = self.held(named) if named else [i for i in self.speaker.topic if i not in self.worked_on]
        self.give_up(old)
        return new

    def _claim_unnamed(self, clause: Clause) -> None:
        strange = unknown_names(clause)
        pronoun = not clause.roles.isdisjoint(_PRONOUNS)
        refers = not strange and "vague" not in clause.roles and (pronoun or clause.count(UNKNOWN) == 0)
        if refers and (clause.firm or pronoun) and not self.claimed and (items := self._antecedent(clause)):
            if len(items) == 1 or "it" not in clause.roles or items == list(self.speaker.topic):
                self._take(items, clause)
            else:
                reason = f"It could mean any of {count(len(items), 'item')}."
                self.ledger.cannot_place(self.comment, self.text, reason, items)
        elif not clause.firm or self._names_a_claim:
            return
        elif (
            self.speaker.holds and not strange and "vague" not in clause.roles and clause.count(UNKNOWN) != 1
        ):
            self.carry_on(list(self.speaker.topic and self.held([Mention(tuple(self.speaker.topic))])))
        elif not self.maintainer or strange:
            reason = "It names nothing that is on the list." if strange else "It names no item."
            named = [
                m for other in self.said.clauses if other.act not in _NOT_ANTECEDENT for m in other.mentions
            ]
            self.ledger.cannot_place(self.comment, self.text, reason, sure_items(named))
            self.speaker.topic = ()

    @cached_property
    def _names_a_claim(self) -> bool:
        return any(clause.act is Act.CLAIM and clause.mentions for clause in self.said.clauses)

    def _antecedent(self, clause: Clause) -> list[int]:
        if self.earlier is not None:
            if (
                self.earlier.act in _NOT_ANTECEDENT
                and "if" not in self.said.roles
                and "takeover" not in self.said.roles
            ):
                return []
            return [item for mention in self.earlier.mentions for item in self._place(mention)]
        if self._names_a_claim:
            return []
        if self.quoted:
            return self.quoted
        if self.speaker.offered or self.speaker.topic:
            return list(self.speaker.offered or self.speaker.topic)
        # "I'll take it" answers the comment above only if that offered something, or this addresses a holder.
        if "takeover" in self.said.roles and len(self.people) == 1:
            return list(self.ledger.person(self.people[0]).holds)[:_FEW]
        return list(self.just_offered) if not clause.roles.isdisjoint(_PRONOUNS) else []

    def withdraw(self, clause: Clause) -> None:
        if self._is_a_pause(clause):
            return
        if clause.mentions:
            self.give_up(self.held(clause.mentions))
        elif "continued" not in clause.roles and not self.withdrawn and not self._carries_on:
            if self._is_about_other_things(clause):
                return
            self.give_up(self.own_antecedent())

    def _is_a_pause(self, clause: Clause) -> bool:
        """`I can't work on it until Monday` gives nothing up."""
        return "withdraw" not in clause.roles and "delay" in self.said.roles and not self._invites_others

    @cached_property
    def _invites_others(self) -> bool:
        return any(
            c.act in (Act.FREE, Act.RELEASE, Act.GRANT) or "withdraw" in c.roles for c in self.said.clauses
        )

    @cached_property
    def _carries_on(self) -> bool:
        unnamed = (
            c
            for c in self.said.clauses
            if c.act is Act.CLAIM and not c.mentions and "continued" not in c.roles
        )
        return (
            any(c.firm and ("still" in c.roles or "it" in c.roles) for c in unnamed)
            and not self._invites_others
        )

    def _is_about_other_things(self, clause: Clause) -> bool:
        return bool(unknown_names(clause)) or (
            clause.count(UNKNOWN) > 1 and clause.roles.isdisjoint(_PRONOUNS)
        )

    def own_antecedent(self) -> list[int]:
        """What "it" or "my one" means among the speaker's own claims."""
        if self.earlier is not None:
            return self.held(self.earlier.mentions)
        holds = self.speaker.holds
        if quoted := [item for item in self.quoted if item in holds]:
            return quoted
        asked = [
            i
            for login in (*self.people[:3], self.previous_author)
            if login
            for i in self.ledger.person(login).topic
        ]
        if in_question := [item for item in (*self.speaker.offered, *asked) if item in holds]:
            return in_question
        unfinished = [item for item in holds if not self.ledger.listings[item].item.checked]
        return [item for item in unfinished if item not in self.worked_on] or unfinished

    def give_up(self, items: Iterable[int]) -> None:
        items = [item for item in items if item in self.speaker.holds]
        self.ledger.drop(items, self.login)
        self.withdrawn.update(dict.fromkeys(items))
        self.offers += items
        for item in items:
            self.claimed.pop(item, None)

    def concede(self, clause: Clause) -> None:
        """`X turns out to be taken, or done already`, said by one who claimed X."""
        if clause.mentions:
            items = self.held(clause.mentions)
        elif self.earlier is not None:
            items = self.held(self.earlier.mentions) if not clause.roles.isdisjoint(("it", "them")) else []
        elif not self._is_about_other_things(clause):
            items = [item for item in self.speaker.topic if item in self.speaker.holds]
            items = [item for item in items if self.speaker.holds[item].contested] or items
        else:
            return
        for item in dict.fromkeys(items):
            hold = self.speaker.holds[item]
            if clause.act is Act.TAKEN and not hold.contested and len(self.ledger.holders(item)) > 1:
                self.carry_on([item])
            elif item not in self.claimed and (hold.contested or item not in self.worked_on):
                by_another = not clause.roles.isdisjoint((PERSON, "others", "already")) or hold.contested
                if clause.act is Act.MOOT or by_another or NAME not in clause.roles or self._names_a_claim:
                    self.give_up([item])


def sure_items(mentions: Iterable[Mention]) -> list[int]:
    return list(dict.fromkeys(item for mention in mentions if mention.sure for item in mention.items))
