"""What a comment claims for its speaker."""

from collections.abc import Sequence
from datetime import timedelta

from collector.reading.claims.clauses import Act, Clause
from collector.reading.claims.pieces import NAME, PERSON, UNKNOWN
from collector.reading.claims.qualifiers import qualifiers_in
from collector.reading.claims.turns import FEW, MANY, NOT_ON_OFFER, PRONOUNS, Turn
from collector.reading.names.index import Mention, Names, sure_items
from collector.reading.text.words import is_identifier
from collector.records.thread import is_bot
from collector.text import count, shorten

_ANNOUNCEMENT = timedelta(hours=1)
"""A comment this close to its writer's pull request only announces it."""


def claim(turn: Turn, clause: Clause) -> None:
    if clause.mentions:
        items = [item for mention in clause.mentions for item in _place(turn, mention)]
        if any(mention.group for mention in clause.mentions):
            items = [item for item in items if item not in turn.excepted]
        if "switch" in clause.roles or "rethink" in turn.said.roles:
            items = _switch(turn, items)
        elif "only" in clause.roles and items and all(item in turn.speaker.holds for item in items):
            turn.give_up(set(turn.current()).difference(items, turn.claimed, turn.worked_on))
        # Told that somebody else has their last choice, they pick another.
        turn.give_up([i for i in turn.current() if turn.speaker.holds[i].objected and i not in items])
        take(turn, items, clause)
        if unlisted := _listed_with_names(clause):
            reason = f"{shorten(unlisted, 60)} is not on the list."
            turn.ledger.cannot_place(turn.comment, turn.text, reason)
    elif not clause.continued:
        _claim_unnamed(turn, clause)


def _listed_with_names(clause: Clause) -> str:
    """The `B` of "A and B", if it is spelt like a name and names no item."""
    pieces = clause.pieces[:MANY]
    for name, joiner, other in zip(pieces, pieces[1:], pieces[2:], strict=False):
        if (name.role, joiner.role, other.role) == (NAME, "and", UNKNOWN) and other is pieces[-1]:
            return other.text if other.code or is_identifier(other.text) else ""
    return ""


def take(turn: Turn, items: Sequence[int], clause: Clause) -> None:
    roles, comment = turn.said.roles, turn.comment
    asks = not turn.maintainer and (clause.asks or "approval" in roles)
    offer = clause.asks or not roles.isdisjoint(("if", "takeover", "tentative"))
    aware = offer and not roles.isdisjoint(("takeover", PERSON, "still"))
    logins = (turn.login, *_partners(clause))
    for item in items:
        if item in turn.speaker.holds:
            turn.carry_on([item])
        for login in logins:
            hold = turn.ledger.claim(item, login, comment.created_at, comment.url, asks=asks)
            if hold.contested:
                hold.offer, hold.takes_over, hold.inquired = offer, aware, Act.INQUIRE in turn.acts
        turn.claimed[item] = None
        turn.withdrawn.pop(item, None)


def accept(turn: Turn) -> None:
    """`Sure`, or `OK, X is fine`, in answer to a suggestion."""
    offered, roles = turn.speaker.offered, turn.said.roles
    if "accept" in roles and len(offered) == 1 and turn.acts == {Act.LIST}:
        take(turn, offered, Clause())
    elif not turn.claimed and roles.isdisjoint(("not", "no", "unable", "sorry", "break")):
        keen = not roles.isdisjoint(("accept", "approve", "mine")) and turn.acts <= {Act.LIST, Act.NONE}
        if keen and not turn.asks_for_help and len(turn.on_offer) == 1 and turn.on_offer[0] in offered:
            take(turn, turn.on_offer, Clause())


def borne_out(turn: Turn) -> None:
    """Words that were not understood were a claim, if their writer's pull request came after them."""
    if not turn.worked_on or turn.maintainer or turn.claimed or turn.asks_for_help:
        return
    unclear = (
        m
        for c in turn.said.clauses
        if c.act is Act.LIST or (c.act is Act.NONE and "me" in c.roles)
        for m in c.mentions
    )
    for item in sure_items(unclear)[:FEW]:
        opened = turn.worked_on.get(item)
        later = opened is not None and opened - turn.comment.created_at > _ANNOUNCEMENT
        if later and item not in turn.speaker.lost and not turn.ledger.holders(item):
            take(turn, [item], Clause())


def clarify(turn: Turn, names: Names) -> None:
    """Place the speaker's last claim, if it was unclear and this comment says which item it meant."""
    if turn.speaker.pending is None or not turn.acts <= {Act.LIST, Act.NONE, Act.CLAIM, Act.ASIDE}:
        return
    comment_id, unclear = turn.speaker.pending
    clauses = [clause for clause in turn.said.clauses[:FEW] if not clause.question]
    pieces = [piece for clause in clauses for piece in clause.pieces[:FEW]]
    items = sure_items(
        m for c in clauses if c.act in (Act.LIST, Act.CLAIM) for m in c.mentions if not m.group
    )
    if unclear is not None:
        items = [item for item in items if item in unclear.items]
        if not items and names.is_contested(unclear) and names.narrow(unclear, qualifiers_in(pieces, names)):
            items = list(unclear.items) if unclear.sure else []
    if items and (unclear is not None or Act.CLAIM not in turn.acts):
        take(turn, items, Clause())
        turn.ledger.clarified(comment_id, turn.login)
        turn.speaker.pending = None
        for clause in clauses:
            clause.mentions = [mention for mention in clause.mentions if not mention.group]


def _place(turn: Turn, mention: Mention) -> Sequence[int]:
    if mention.sure:
        return mention.items[:MANY]
    own = [item for item in mention.items[:MANY] if item in turn.worked_on or item in turn.speaker.holds]
    if own:
        return own
    _cannot_place(turn, mention.items, mention)
    return ()


def _cannot_place(turn: Turn, items: Sequence[int], mention: Mention | None = None, reason: str = "") -> None:
    several = f"It could mean any of {count(len(items), 'item')}."
    reason = reason or (several if len(items) > 1 else "It nearly names an item.")
    turn.ledger.cannot_place(turn.comment, turn.text, reason, items)
    turn.speaker.pending, turn.speaker.topic = (turn.comment.id, mention), ()


def _partners(clause: Clause) -> list[str]:
    """`@name and I will …`, `… together with @name`."""
    if PERSON not in clause.roles:
        return []
    pieces = clause.pieces[:FEW]
    roles = ["", *(piece.role for piece in pieces), "", ""]
    return [
        piece.text
        for at, piece in enumerate(pieces)
        if piece.role == PERSON
        and not is_bot(piece.text)
        and (
            roles[at] == "with"
            or roles[max(at - 1, 0) : at + 1] == ["myself", "and"]
            or (roles[at + 2] == "and" and roles[at + 3] in ("me", "intent", "myself"))
        )
    ]


def _switch(turn: Turn, items: list[int]) -> list[int]:
    """Give up what the new choice replaces, and return the new choice."""
    new = [item for item in items if item not in turn.speaker.holds]
    new = [item for item in new if item not in turn.withdrawn] or new
    if not new:
        return items
    old = [item for item in items if item in turn.speaker.holds]
    if not (old or turn.withdrawn or turn.claimed or "instead_of" in turn.said.roles):
        unfinished = [item for item in turn.current() if item not in turn.worked_on]
        old = turn.held(turn.earlier.mentions) if turn.earlier else unfinished
        if turn.earlier and "done" in turn.earlier.roles:
            old = []
    turn.give_up(old)
    return new


def _claim_unnamed(turn: Turn, clause: Clause) -> None:
    if turn.speaker.holds and turn.says_take_it:
        return
    strange, vague = clause.unknown_names(), "vague" in clause.roles
    pronoun = not clause.roles.isdisjoint(PRONOUNS)
    # In "X looks fun, so I'll put something together" the sentence itself says what.
    follows = turn.earlier is not None and turn.earlier.sentence == clause.sentence
    follows = (
        follows
        and "noun" not in clause.roles
        and not (turn.earlier and (turn.earlier.supposing or "was" in turn.earlier.roles))
    )
    refers = not (strange or vague) and (pronoun or follows or (clause.firm and UNKNOWN not in clause.roles))
    if refers and (items := _antecedent(turn, clause)):
        if (
            len(items) == 1
            or "it" not in clause.roles
            or "every" in clause.roles
            or items == turn.speaker.topic
        ):
            take(turn, items, clause)
        else:
            _cannot_place(turn, items)
    elif not clause.firm or turn.claimed or turn.names_a_claim:
        return
    elif turn.speaker.holds and not (strange or vague) and clause.count(UNKNOWN) != 1:
        turn.carry_on(turn.current())
    elif strange or not turn.maintainer:
        reason = "It names nothing that is on the list." if strange else "It names no item."
        _cannot_place(turn, turn.on_offer, reason=reason)


def _antecedent(turn: Turn, clause: Clause) -> Sequence[int]:
    """What "it" means in a claim: named before, quoted, suggested, asked about, or freed just above."""
    if turn.earlier is not None:
        conditional = not turn.said.roles.isdisjoint(("if", "takeover", "tentative"))
        conditional = conditional or "mine" in clause.roles
        if (turn.earlier.act in NOT_ON_OFFER and not conditional) or turn.earlier.act is Act.CLAIM:
            return []
        named = turn.named(clause)
        if {"every", "nouns"} <= clause.roles and len(named) == 1 and not named[0].group:
            return named[0].items[:FEW]  # "I'll fix it in both packages."
        return list(dict.fromkeys(item for mention in named for item in _place(turn, mention)))
    if turn.names_a_claim or turn.claimed:
        return []
    if "takeover" in turn.said.roles and len(turn.people) == 1 and not turn.quoted:
        theirs = turn.current(turn.people[0]) or turn.ledger.person(turn.people[0]).topic[:FEW]
        if theirs and set(theirs).isdisjoint(turn.speaker.offered):
            return theirs
    if items := turn.quoted or turn.speaker.offered:
        return items
    if turn.maintainer and "myself" in clause.roles and turn.previous_author:
        return turn.ledger.person(turn.previous_author).topic[:FEW]
    # A vague word does not take back what they gave up or were refused.
    asked = [item for item in turn.speaker.topic[:FEW] if item not in turn.speaker.lost]
    return asked or (turn.just_offered[:FEW] if not clause.roles.isdisjoint(PRONOUNS) else [])
