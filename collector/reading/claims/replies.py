"""What a comment does to others' claims: a holder hands over; a maintainer assigns, agrees or refuses."""

from collections.abc import Sequence
from itertools import islice

from msgspec import structs

from collector.reading.claims.clauses import Act, Clause
from collector.reading.claims.leaving import own_antecedent
from collector.reading.claims.pieces import NAME, PERSON
from collector.reading.claims.turns import FEW, MANY, PRONOUNS, Turn
from collector.reading.names.index import Mention, sure_items

_BEFORE_HOLDER = frozenset({"by", "assign", "reassign", "taken", "hand", "withdraw"})
_HELD = frozenset({"it", "taken", "pr", NAME})
"""What stands before the "from @name" that says whose it is."""
_AFTER_HOLDER = frozenset({"assign", "is", "was", "plan", "taken", "done", "already", "have"})


class Replies:
    def __init__(self, turn: Turn) -> None:
        self._turn, self._ledger, self._roles = turn, turn.ledger, turn.said.roles
        self._addressed: list[str] = []
        self._sentence = -1
        self._addressed_in: dict[int, list[str]] = {}
        self._holders_in: dict[int, list[str]] = {}
        for clause in turn.said.clauses if PERSON in self._roles else ():
            addressed, holders = _people(clause)
            self._addressed_in.setdefault(clause.sentence, []).extend(addressed)
            self._holders_in.setdefault(clause.sentence, []).extend(holders)
        everyone = dict.fromkeys(login for logins in self._addressed_in.values() for login in logins)
        self._everyone = [login for login in everyone if login.lower() != turn.login.lower()][:MANY]
        self._holders = {login.lower() for logins in self._holders_in.values() for login in logins}

    def follow(self, clause: Clause) -> None:
        """Note whom the comment is talking to by now."""
        if own := _people(clause)[0] if PERSON in clause.roles else []:
            together = self._sentence == clause.sentence and clause.act is Act.LIST and not clause.mentions
            self._addressed = [*self._addressed, *own][-FEW:] if together else own[:FEW]
            self._sentence = clause.sentence
        elif clause.sentence != self._sentence and self._addressed_in.get(clause.sentence):
            self._addressed = self._addressed_in[clause.sentence][:FEW]

    def _audience(self, about: Sequence[Mention] = ()) -> list[str]:
        """Whom it addresses; else who claimed what it quotes or is about, or wrote the comment above."""
        if named := self._addressed or self._everyone:
            return named[:FEW]
        above = self._turn.previous_author
        items = sure_items(about[:FEW])
        if above and not set(items).isdisjoint(self._ledger.person(above).topic[:MANY]):
            return [above]
        for item in (*self._turn.quoted, *items[:FEW]):
            for login, _ in self._ledger.latest_holders(item):
                if login != self._turn.login.lower():
                    return [login]
        return [above] if above else []

    def _subject(self, clause: Clause, login: str) -> Sequence[int]:
        """The items that the clause is about, when it is said to this person."""
        turn, person = self._turn, self._ledger.person(login)
        settled = turn.earlier is not None and turn.earlier.act in (
            Act.TAKEN,
            Act.MOOT,
            Act.ASSIGN,
            Act.GRANT,
        )
        if named := clause.mentions if settled else turn.named(clause):
            return [i for m in named for i in (m.items[:MANY] if m.sure else turn.held([m], login))]
        quoted = [item for item in turn.quoted if item in person.holds]
        return quoted or [item for item in person.topic[:MANY] if item not in person.lost]

    def grant(self, clause: Clause) -> None:
        """`All yours`, `go ahead`, `I'm handing it over to @name`."""
        turn = self._turn
        heirs = self._holders_in.get(clause.sentence, [])[:1] or (
            turn.people[:1] if "hand" in clause.roles else []
        )
        for login in heirs or self._audience(clause.mentions):
            person = self._ledger.person(login)
            items = self._subject(clause, login)
            if not clause.mentions:
                items = list(islice(turn.withdrawn, FEW)) or items or (own_antecedent(turn) if heirs else [])
            for item in items:
                told = bool(clause.mentions and self._everyone) and clause.roles <= {
                    "grant",
                    NAME,
                    PERSON,
                    "takeover",
                }
                wanted = item in person.holds or item in person.topic
                own = item in turn.speaker.holds or item in turn.withdrawn
                turn.give_up([item])
                if (own and (heirs or wanted)) or (turn.maintainer and (wanted or told)):
                    if turn.maintainer and "takeover" in turn.previous_roles:
                        self._ledger.drop_others(item, [login])
                    self._give(item, login)
                else:
                    person.offered = items[:FEW]
        turn.give_up(turn.held(clause.mentions))

    def hand_over(self, clause: Clause) -> None:
        """`@name is taking over X`, from its holder or a maintainer."""
        clause.roles.update(("hand", "reassign"))
        self.assign(clause)

    def assign(self, clause: Clause) -> None:
        """`Assigning X to @name`, `it's yours`. The item passes from whoever held it."""
        named = _people(clause)[1][:FEW]
        if not self._turn.maintainer:
            self.grant(clause)
            return
        heirs = named or self._audience(clause.mentions)
        for login in heirs:
            items = self._subject(clause, login)
            if not items and named and (audience := self._audience()):
                items = self._subject(clause, audience[0])
            for item in items:
                hold = self._ledger.holders(item).get(login.lower())
                if "also" not in clause.roles:
                    # Confirming a holder leaves a partner whom a maintainer has confirmed too.
                    confirms = hold is not None and not hold.contested and "reassign" not in clause.roles
                    partners = [
                        other
                        for other, theirs in self._ledger.latest_holders(item)
                        if theirs.claim.acknowledged_url == self._turn.comment.url
                        or (confirms and theirs.claim.acknowledged_by)
                    ]
                    self._ledger.drop_others(item, [*heirs, *partners])
                self._give(item, login)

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
        if hold.takes_over:
            self._ledger.drop_others(item, [login])
        self._ledger.acknowledge(hold, comment.author, comment.created_at, comment.url)

    def release(self, clause: Clause) -> None:
        """`Unassigning @name`, `X is free again`."""
        turn = self._turn
        people = [login.lower() for login in (clause.people() or self._addressed or self._everyone)[:FEW]]
        for item in (items := sure_items(turn.named(clause))[:MANY]):
            holders = self._ledger.holders(item)
            for login in [login for login in people if login in holders and not holders[login].contested] or [
                login for login, _ in self._ledger.latest_holders(item) if login not in people
            ]:
                self._ledger.drop([item], login)
        for login in () if items else people:
            holds = self._ledger.person(login).holds
            items = [item for item in islice(holds, MANY) if not self._ledger.listings[item].item.checked]
            self._ledger.drop(items, login)
        turn.offers += items

    def refuse(self, clause: Clause) -> None:
        """`That one is taken`, `please don't`, `no need`."""
        turn, named = self._turn, self._turn.named(clause)
        points = not clause.roles.isdisjoint((*PRONOUNS, PERSON))
        if not clause.mentions and clause.strange_words() > (2 if points else 0):
            return
        if not named and (turn.acts & {Act.GRANT, Act.ASSIGN} or (turn.opens_with_yes and not points)):
            return
        addressed = bool(self._everyone or turn.quoted)
        if turn.is_report and not addressed:
            return
        audience = self._audience()
        if not addressed:
            audience += [login for item in sure_items(named)[:FEW] for login in self._latest_rival(item)]
        # With no name, apology or "already", "X is taken" may only confirm the claim above it.
        plain = addressed or clause.act is not Act.TAKEN or bool(self._holders)
        plain = plain or not self._roles.isdisjoint(("sorry", "already"))
        # Of two people who both claimed an item, it is the second who is turned away.
        late = [
            p for p in audience if any(self._ledger.person(p).holds[i].contested for i in turn.current(p))
        ]
        for login in late if late and not named else audience:
            holds = self._ledger.person(login).holds
            if login.lower() not in self._holders:
                items = (
                    turn.held(named, login)
                    if named
                    else [i for i in self._subject(clause, login) if i in holds]
                )
                items = items if named else [item for item in items if holds[item].contested] or items
                self._ledger.drop([i for i in items if self._is_refused(i, login, clause, plain)], login)

    def decline(self) -> None:
        """`No`, or `sorry, that was fixed`, straight after a claim that waits for an answer."""
        turn = self._turn
        if "accept" in self._roles or turn.acts & {Act.GRANT, Act.ASSIGN}:
            return
        self._addressed = []
        for login in self._audience()[:1]:
            holds = self._ledger.person(login).holds
            waiting = [item for item in turn.current(login) if holds[item].claim.acknowledged_by is None]
            self._ledger.drop([item for item in waiting if self._sends_away(item, login)], login)
            if login != turn.previous_author or "question" in turn.previous_roles:
                continue
            for clause in turn.said.clauses[:FEW]:
                excuse = "sorry" in self._roles and ("done" in clause.roles or clause.act is Act.CLAIM)
                excuse = excuse or (clause.act is Act.CLAIM and clause.firm and bool(clause.mentions))
                if excuse or (
                    clause.act is Act.WITHDRAW and clause.roles.isdisjoint(("me", "intent", "unable"))
                ):
                    named = turn.held(clause.mentions, login) if clause.mentions else waiting
                    self._ledger.drop([item for item in named if item in waiting], login)
            if turn.opens_with_no and Act.INQUIRE not in turn.previous_acts:
                asked = [i for i in waiting if i in holds and holds[i].claim.asks_approval]
                self._ledger.drop(waiting if "sorry" in self._roles else asked, login)

    def _sends_away(self, item: int, login: str) -> bool:
        """A reply refuses a second claim, or one on a struck item, unless it welcomes or questions it."""
        turn = self._turn
        if self._ledger.listings[item].item.struck and self._roles.isdisjoint(("approve", "still")):
            return login.lower() in map(str.lower, self._everyone[:1]) or "sorry" in self._roles
        if not self._ledger.person(login).holds[item].contested or not self._roles.isdisjoint(
            ("with", "still")
        ):
            return False
        first = next(iter(self._ledger.holders(item)))
        names_holder = first in map(str.lower, turn.people) and first not in map(
            str.lower, self._everyone[:1]
        )
        if "approve" in self._roles or self._ledger.person(login).holds[item].takes_over:
            return names_holder and not self._ledger.person(login).holds[item].takes_over
        to_them = login.lower() in map(str.lower, self._everyone[:1])
        return (
            names_holder
            or (to_them and Act.INQUIRE not in turn.acts)
            or not self._roles.isdisjoint(("sorry", "already"))
        )

    def _latest_rival(self, item: int) -> list[str]:
        latest = self._ledger.latest_holders(item)[:1]
        return [login for login, hold in latest if hold.contested and hold.claim.acknowledged_by is None]

    def _is_refused(self, item: int, login: str, clause: Clause, plain: bool) -> bool:
        hold = self._ledger.person(login).holds[item]
        if hold.claim.acknowledged_url == self._turn.comment.url:
            return False
        if clause.act is Act.REFUSE or "moot" in clause.roles:
            return True
        if hold.claim.acknowledged_by is not None:
            return False
        has_rival = len(self._ledger.holders(item)) > 1
        return hold.contested or (plain and not (has_rival and clause.act is Act.TAKEN))

    def suggest(self, clause: Clause) -> None:
        """After `@name, would you take X?` or `are you still on X?`, X is the "it" of the reply."""
        items = sure_items(clause.mentions)[:FEW]
        self._turn.offers += items
        for login in self._audience() if items else ():
            self._ledger.person(login).offered = self._turn.offers[-FEW:]

    def answer(self) -> None:
        """A maintainer's friendly word acknowledges the claims it replies to. Any word answers them."""
        turn = self._turn
        agrees = not self._roles.isdisjoint(("approve", "grant", "accept"))
        named = sure_items(mention for clause in turn.said.clauses for mention in clause.mentions)[:MANY]
        self._addressed = []
        for login in self._everyone or (self._audience() if agrees else []):
            holds = self._ledger.person(login).holds
            for item in [item for item in named if item in holds] or turn.current(login):
                hold = holds.get(item)
                if hold and agrees and not (hold.offer and self._roles.isdisjoint(("grant", "accept"))):
                    self._acknowledge(item, login)
                elif hold:
                    hold.claim = structs.replace(hold.claim, asks_approval=False)

    def answer_offers(self) -> None:
        """A holder who replies to an offer to take over either agrees to it or carries on."""
        turn = self._turn
        for login in self._everyone[:FEW] or self._audience():
            for item in turn.current(login):
                theirs = self._ledger.person(login).holds.get(item)
                if not (theirs and theirs.contested and item in turn.speaker.holds):
                    continue
                theirs.objected = True
                agrees = "accept" in self._roles and theirs.claim.asks_approval and not theirs.inquired
                if theirs.offer and ((agrees and turn.acts <= {Act.LIST}) or turn.says_take_it):
                    turn.give_up([item])
                    self._give(item, login)
                else:
                    turn.carry_on([item])


def _people(clause: Clause) -> tuple[list[str], list[str]]:
    """The people whom a clause speaks to, and those of whom it says that they hold something."""
    addressed: list[str] = []
    holders: list[str] = []
    pieces = [piece for piece in clause.pieces if piece.role not in ("the", "colleague")]  # "com a @name"
    roles = ["", "", *(piece.role for piece in pieces), ""]
    about = clause.act in (Act.TAKEN, Act.ASSIGN, Act.MOOT, Act.WITHDRAW) or "hand" in clause.roles
    about = about or (clause.act is Act.GRANT and "can" in clause.roles and "you" not in clause.roles)
    last = addressed
    for at, piece in enumerate(pieces):
        if piece.role == PERSON:
            if roles[at : at + 2] != [PERSON, "and"]:
                holds = clause.act is Act.TAKEN and roles[at + 1] == "filler" and roles[at] in _HELD
                holds = holds or roles[at + 1] in _BEFORE_HOLDER or roles[at + 3] in (*_AFTER_HOLDER, "can")
                last = holders if about and holds else addressed
            last.append(piece.text)
    return addressed, holders
