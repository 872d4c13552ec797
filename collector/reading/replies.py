"""What one comment does to other people's claims: a holder hands over; a maintainer assigns, agrees or refuses."""

from collections.abc import Sequence

from msgspec import structs

from collector.reading.clauses import Act, Clause
from collector.reading.pieces import PERSON, UNKNOWN
from collector.reading.turns import Turn, sure_items

_SUBJECT_OF = frozenset({"is", "will", "taken", "done", "already", "have"})
_FEW = 20


class Replies:
    def __init__(self, turn: Turn) -> None:
        self._turn, self._ledger, self._said = turn, turn.ledger, turn.said
        self._addressed: list[str] = []
        self._sentence = -1
        self._by_sentence: dict[int, list[str]] = {}
        self._holders: dict[int, list[str]] = {}
        for clause in turn.said.clauses if PERSON in turn.said.roles else ():
            addressed, holders = _people(clause)
            self._by_sentence.setdefault(clause.sentence, []).extend(addressed)
            self._holders.setdefault(clause.sentence, []).extend(holders)
        self._all_addressed = list(dict.fromkeys(p for ps in self._by_sentence.values() for p in ps))[
            : 5 * _FEW
        ]
        self._all_holders = {login.lower() for logins in self._holders.values() for login in logins}

    def follow(self, clause: Clause) -> None:
        """Note whom the comment is talking to by now."""
        if own := _people(clause)[0] if PERSON in clause.roles else []:
            together = self._sentence == clause.sentence and clause.act is Act.LIST and not clause.mentions
            self._addressed = [*self._addressed, *own][-_FEW:] if together else own[:_FEW]
            self._sentence = clause.sentence
        elif clause.sentence != self._sentence and self._by_sentence.get(clause.sentence):
            self._addressed = self._by_sentence[clause.sentence][:_FEW]

    def _audience(self) -> list[str]:
        """Whom it addresses; failing that, who wrote what it quotes, or the comment above."""
        if named := self._addressed or self._all_addressed[:_FEW]:
            return named
        for item in self._turn.quoted:
            if holders := [
                login for login in self._ledger.holders(item) if login != self._turn.login.lower()
            ]:
                return holders[-1:]
        above = self._turn.previous_author
        return [above] if above else []

    def _subject(self, clause: Clause, login: str) -> Sequence[int]:
        """The items that the clause is about, when it is said to this person."""
        named = clause.mentions or (self._turn.earlier.mentions if self._turn.earlier else [])
        if named and (
            clause.mentions or self._turn.earlier and self._turn.earlier.act not in (Act.TAKEN, Act.MOOT)
        ):
            return self._turn.held(named, login) or sure_items(named)
        person = self._ledger.person(login)
        return [item for item in self._turn.quoted if item in person.holds] or person.topic

    def grant(self, clause: Clause) -> None:
        """`All yours`, `go ahead`, `I'm handing it over to @name`."""
        turn = self._turn
        explicit = "hand" in clause.roles
        heirs = (self._holders.get(clause.sentence) or turn.people)[:1] if explicit else []
        for login in heirs or self._audience():
            person = self._ledger.person(login)
            wanted = {*person.topic, *person.holds}
            items = (
                list(turn.withdrawn)
                if turn.withdrawn and not clause.mentions
                else self._subject(clause, login)
            )
            if explicit and not items:
                items = turn.own_antecedent()
            for item in items:
                own = item in turn.speaker.holds or item in turn.withdrawn
                if own:
                    turn.give_up([item])
                if (own and (heirs or item in wanted)) or (turn.maintainer and item in wanted):
                    self._give(item, login)
            if not set(items) <= wanted:
                person.offered = items[:_FEW]
        if clause.mentions:
            turn.give_up(turn.held(clause.mentions))

    def assign(self, clause: Clause) -> None:
        """`Assigning X to @name`, `it's yours`. The item passes from whoever held it."""
        turn = self._turn
        named = _people(clause)[1]
        if not turn.maintainer:
            if not named and "will" not in clause.roles:
                self.grant(clause)
            return
        heirs = named or self._audience()
        for login in heirs[:_FEW]:
            items = self._subject(clause, login)
            if not items and named and (audience := self._audience()):
                items = self._subject(clause, audience[0])
            for item in items:
                if "also" not in clause.roles:
                    self._ledger.drop_others(item, [*heirs, *self._sharing(item, login, clause)])
                self._give(item, login)

    def _sharing(self, item: int, login: str, clause: Clause) -> list[str]:
        """Confirming one of two owners whom the list or this comment names does not remove the other."""
        holders = list(self._ledger.holders(item).items())[:_FEW]
        if "reassign" in clause.roles:
            return []
        return [
            other
            for other, hold in holders
            if hold.claim.acknowledged_url == self._turn.comment.url
            or (hold.claim.acknowledged_by and login.lower() in dict(holders))
            and not dict(holders)[login.lower()].contested
        ]

    def _give(self, item: int, login: str) -> None:
        turn, person = self._turn, self._ledger.person(login)
        if item not in person.holds:
            self._ledger.claim(item, login, turn.comment.created_at, turn.comment.url)
        if turn.maintainer:
            self._acknowledge(item, login)
        else:
            person.holds[item].claim = structs.replace(person.holds[item].claim, asks_approval=False)
        if item not in person.topic:
            person.topic = (item,)

    def _acknowledge(self, item: int, login: str) -> None:
        comment, hold = self._turn.comment, self._ledger.person(login).holds[item]
        if hold.offer:
            self._ledger.drop_others(item, [login])
        self._ledger.acknowledge(hold, comment.author, comment.created_at, comment.url)

    def release(self, clause: Clause) -> None:
        """`Unassigning @name`, `X is free again`."""
        people = clause.people() or self._addressed
        named = clause.mentions or (self._turn.earlier.mentions if self._turn.earlier else [])
        for item in sure_items(named):
            holders = [login for login in people if login.lower() in self._ledger.holders(item)]
            for login in holders or [
                h for h in self._ledger.holders(item) if h not in map(str.lower, people)
            ]:
                self._ledger.drop([item], login)
            self._turn.offers.append(item)
        for login in () if named else (people or self._all_addressed)[:_FEW]:
            holds = self._ledger.person(login).holds
            items = [item for item in holds if not self._ledger.listings[item].item.checked]
            self._ledger.drop(items, login)
            self._turn.offers += items

    def refuse(self, clause: Clause) -> None:
        """`That one is taken`, `please don't`, `no need`."""
        turn = self._turn
        unnamed = not clause.mentions
        if unnamed and clause.count(UNKNOWN) > (2 if "it" in clause.roles or PERSON in clause.roles else 0):
            return
        if unnamed and any(other.act in (Act.GRANT, Act.ASSIGN) for other in self._said.clauses[:50]):
            if turn.earlier is None:
                return
        audience = self._audience()
        addressed = bool(self._addressed or self._all_addressed or turn.quoted)
        if not addressed and not unnamed:
            audience += [
                login for item in sure_items(clause.mentions)[:_FEW] for login in self._latest_rival(item)
            ]
        plain = addressed or clause.act is not Act.TAKEN or bool(self._all_holders)
        plain = plain or not self._said.roles.isdisjoint(("sorry", "already"))
        for login in audience:
            if login.lower() in self._all_holders or ("summary" in self._said.roles and not addressed):
                continue
            holds = self._ledger.person(login).holds
            named = clause.mentions or (turn.earlier.mentions if turn.earlier else [])
            items = (
                turn.held(named, login) if named else [i for i in self._subject(clause, login) if i in holds]
            )
            if unnamed and not named:
                items = [item for item in items if holds[item].contested] or items
            self._ledger.drop([item for item in items if self._is_refused(item, login, clause, plain)], login)

    def _latest_rival(self, item: int) -> list[str]:
        holders = self._ledger.holders(item)
        last = next(reversed(holders), "")
        return (
            [last] if last and holders[last].contested and holders[last].claim.acknowledged_by is None else []
        )

    def _is_refused(self, item: int, login: str, clause: Clause, plain: bool) -> bool:
        hold = self._ledger.person(login).holds[item]
        if clause.act is Act.REFUSE:
            return bool(clause.mentions) or hold.claim.acknowledged_url != self._turn.comment.url
        if hold.claim.acknowledged_by is not None:
            return "moot" in clause.roles
        has_rival = not hold.contested and len(self._ledger.holders(item)) > 1
        return hold.contested or (plain and not (has_rival and clause.act is Act.TAKEN))

    def suggest(self, clause: Clause) -> None:
        items = sure_items(clause.mentions)[:_FEW]
        self._turn.offers += items
        for login in self._addressed if items else ():
            self._ledger.person(login).offered = self._turn.offers[:_FEW]

    def ask_about(self, items: list[int]) -> None:
        """After `@name, would you take X?` or `are you still on X?`, that is the "it" of the reply."""
        for login in self._all_addressed if items else ():
            self._ledger.person(login).offered = items[:_FEW]

    def answer(self) -> None:
        """A maintainer's friendly word acknowledges the claims it replies to; any word at all answers them."""
        agrees = not self._said.roles.isdisjoint(("approve", "grant", "accept"))
        named = sure_items(mention for clause in self._said.clauses for mention in clause.mentions)
        self._addressed = []
        addressed = self._all_addressed or [p for p in self._turn.people if agrees]
        for login in addressed or (self._audience() if agrees else []):
            person = self._ledger.person(login)
            pending = [item for item in person.topic if item in person.holds]
            for item in [item for item in named[: 5 * _FEW] if item in person.holds] or pending:
                hold = person.holds.get(item)
                if hold and agrees and not (hold.offer and self._said.roles.isdisjoint(("grant", "accept"))):
                    self._acknowledge(item, login)
                elif hold:
                    hold.claim = structs.replace(hold.claim, asks_approval=False)


def _people(clause: Clause) -> tuple[list[str], list[str]]:
    """The people whom a clause speaks to, and those of whom it says that they hold something."""
    addressed: list[str] = []
    holders: list[str] = []
    pieces = clause.pieces
    last: list[str] = addressed
    for at, piece in enumerate(pieces):
        if piece.role != PERSON:
            continue
        before = pieces[at - 1].role if at else ""
        after = pieces[at + 1].role if at + 1 < len(pieces) else ""
        about = clause.act in (Act.TAKEN, Act.ASSIGN, Act.MOOT) or "hand" in clause.roles
        if not (before == "and" and at > 1 and pieces[at - 2].role == PERSON):
            is_object = before in ("by", "assign", "reassign", "taken", "hand")
            last = (
                holders if about and (is_object or (after in _SUBJECT_OF and before != "you")) else addressed
            )
        last.append(piece.text)
    return addressed, holders
