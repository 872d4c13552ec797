"""One comment in its place in the thread: what its "it" and its "you" can mean."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import cached_property

from msgspec import structs

from collector.reading.claims.clauses import Act, Clause
from collector.reading.claims.ledger import Ledger, excerpt
from collector.reading.claims.pieces import PERSON
from collector.reading.claims.statements import Said
from collector.reading.names.index import MOST_MEANT, Mention, sure_items
from collector.records.thread import Comment

FEW = 20
"""How many items or people an "it" or a "you" can stand for. The bound keeps a huge comment linear."""
MANY = MOST_MEANT
_REPORT = 4
"""A maintainer's comment that names more items than this is a report."""

PRONOUNS = frozenset({"it", "them", "every"})
NOT_ON_OFFER = (Act.TAKEN, Act.MOOT, Act.WITHDRAW, Act.REFUSE)


class Turn:
    def __init__(
        self,
        comment: Comment,
        said: Said,
        ledger: Ledger,
        *,
        maintainer: bool,
        previous: "Turn | None",
        worked_on: Mapping[int, datetime | None],
    ) -> None:
        self.comment, self.said, self.ledger, self.maintainer = comment, said, ledger, maintainer
        self.login = comment.author
        self.speaker = ledger.person(comment.author)
        self.previous_author = previous.login if previous and previous.login != self.login else None
        self.just_offered: Sequence[int] = previous.offers if previous else ()
        self.previous_roles = previous.said.roles if previous else set[str]()
        self.previous_acts = previous.acts if previous else set[Act]()
        self.worked_on = worked_on
        """The items that the speaker's pull requests cover, and when the first for each was opened."""
        self.claimed: dict[int, None] = {}
        self.withdrawn: dict[int, None] = {}
        self.offers: list[int] = []
        """The items that it frees or suggests."""
        self.earlier: Clause | None = None
        """The last clause so far that named something."""
        self.acts: set[Act] = {clause.act for clause in said.clauses}

    @cached_property
    def text(self) -> str:
        return excerpt(self.comment)

    @cached_property
    def quoted(self) -> list[int]:
        return sure_items(self.said.quoted)[:FEW]

    @cached_property
    def people(self) -> list[str]:
        """Those whom it mentions, each once."""
        named = dict.fromkeys(login for clause in self.said.clauses for login in clause.people())
        return [login for login in named if login.lower() != self.login.lower()][:MANY]

    @cached_property
    def names_many(self) -> bool:
        return sum(len(clause.mentions) for clause in self.said.clauses) > _REPORT

    @property
    def is_report(self) -> bool:
        return self.names_many or "summary" in self.said.roles

    @cached_property
    def names_a_claim(self) -> bool:
        return any(clause.act is Act.CLAIM and clause.mentions for clause in self.said.clauses)

    @cached_property
    def says_take_it(self) -> bool:
        """It holds the bare order `take it`, which from a holder is said to somebody else."""
        return any(clause.roles - {"filler", "takeover"} == {"verb", "it"} for clause in self.said.clauses)

    @cached_property
    def asks_for_help(self) -> bool:
        return any(clause.question for clause in self.said.clauses)

    @cached_property
    def excepted(self) -> set[int]:
        """The X of `all of them except X`."""
        return set(sure_items(m for c in self.said.clauses if c.act is Act.ASIDE for m in c.mentions))

    @cached_property
    def conditional(self) -> set[int]:
        """The sentences that hang on what the speaker may do: `if I can't finish, …`."""
        clauses = self.said.clauses
        return {c.sentence for c in clauses if "if" in c.roles and not c.roles.isdisjoint(("me", "unable"))}

    @property
    def opens_with_no(self) -> bool:
        return self._opens_with("no")

    @property
    def opens_with_yes(self) -> bool:
        return self._opens_with("accept")

    def _opens_with(self, role: str) -> bool:
        alone = {role, "sorry", "filler", PERSON}
        if role == "no" and any(c.roles - {PERSON} == {"not", "delay"} for c in self.said.clauses[:2]):
            return True  # "Not yet."
        return any(role in clause.roles and clause.roles <= alone for clause in self.said.clauses[:3])

    @cached_property
    def invites_others(self) -> bool:
        return not self.acts.isdisjoint((Act.FREE, Act.RELEASE, Act.GRANT)) or "withdraw" in self.said.roles

    @cached_property
    def carries_on(self) -> bool:
        """It says `still on it`, so a complaint beside that gives nothing up."""
        unnamed = (c for c in self.said.clauses if c.act is Act.CLAIM and not (c.mentions or c.continued))
        insists = any(clause.firm and not clause.roles.isdisjoint(("still", "it")) for clause in unnamed)
        return insists and self.acts.isdisjoint((Act.FREE, Act.RELEASE, Act.GRANT))

    @cached_property
    def on_offer(self) -> list[int]:
        """The items that it names without saying that they are taken or done."""
        return sure_items(m for c in self.said.clauses if c.act not in NOT_ON_OFFER for m in c.mentions)

    def remember(self, clause: Clause) -> None:
        """Note a clause's names for a later "it". The clauses of one list are remembered together."""
        last = self.earlier
        if last and "aside" in clause.roles:
            return
        in_sentence = last is not None and last.sentence == clause.sentence
        if last and (
            (in_sentence and Act.LIST in (last.act, clause.act)) or last.kind == clause.kind != "text"
        ):
            mentions = [*last.mentions[-FEW:], *clause.mentions]
            clause = structs.replace(clause, mentions=mentions)
        self.earlier = clause

    def named(self, clause: Clause) -> list[Mention]:
        """The clause's own names, or else those that came before it."""
        return clause.mentions or (self.earlier.mentions[-FEW:] if self.earlier else [])

    def held(self, mentions: Iterable[Mention], login: str | None = None) -> list[int]:
        """Those of the named items that a person holds. That settles a name which could mean several."""
        holds = self.ledger.person(login or self.login).holds
        return [item for mention in mentions for item in mention.items[:MANY] if item in holds]

    def current(self, login: str | None = None) -> list[int]:
        """What a person holds of what they last spoke of."""
        person = self.ledger.person(login or self.login)
        return [item for item in person.topic[:MANY] if item in person.holds]

    def give_up(self, items: Iterable[int]) -> None:
        items = [item for item in items if item in self.speaker.holds]
        self.ledger.drop(items, self.login)
        self.withdrawn.update(dict.fromkeys(items))
        self.offers += items
        for item in items:
            self.claimed.pop(item, None)

    def carry_on(self, items: Iterable[int]) -> None:
        """The holder is still at work, so offers to take over lapse."""
        for item in items:
            if not self.speaker.holds[item].contested:
                for login, hold in self.ledger.latest_holders(item):
                    if hold.offer and hold.claim.acknowledged_by is None:
                        self.ledger.drop([item], login)
