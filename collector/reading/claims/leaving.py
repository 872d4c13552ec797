"""What a comment gives up of its speaker's claims."""

from itertools import islice

from msgspec import structs

from collector.reading.claims.clauses import Act, Clause
from collector.reading.claims.pieces import NAME, PERSON, UNKNOWN
from collector.reading.claims.turns import MANY, PRONOUNS, Turn


def withdraw(turn: Turn, clause: Clause) -> None:
    # "I can't work on it until Monday" gives nothing up.
    firm = clause.act is not Act.WITHDRAW or not clause.roles.isdisjoint(("withdraw", "away", "instead_of"))
    if not firm and "delay" in turn.said.roles and not turn.invites_others:
        return
    if clause.sentence in turn.conditional:
        return
    if clause.mentions:
        turn.give_up(turn.held(clause.mentions))
    elif "it" in clause.roles and _answers_an_offer(turn):
        return
    elif not (clause.continued or turn.withdrawn or turn.carries_on or _is_about_other_things(clause)):
        # In "I'll take X. The other I'll leave to somebody else" the new claim stands.
        kept = (
            turn.claimed
            if "intent" in clause.roles and not clause.roles.isdisjoint(("others", "away"))
            else ()
        )
        turn.give_up([item for item in own_antecedent(turn) if item not in kept])


def apologise(turn: Turn, clause: Clause) -> None:
    """`Sorry, I can't … it any more` gives it up, whatever the verb, as does `I won't … X`."""
    roles = [piece.role for piece in clause.pieces if piece.role not in ("filler", "then")]
    roles = roles[roles.index("unable") :]
    final = "anymore" in roles or "sorry" in turn.said.roles or roles[-1] == NAME
    brief = roles.count(UNKNOWN) <= (1 if roles[-1] == NAME else 2)
    if final and brief and "idle" not in roles and not turn.asks_for_help:
        withdraw(turn, structs.replace(clause, act=Act.WITHDRAW))


def free(turn: Turn, clause: Clause) -> None:
    """`X is up for grabs` and `anyone is welcome to it` give it up, when its holder says so."""
    if not clause.roles.isdisjoint(("nobody", "pr", "idle")) or clause.sentence in turn.conditional:
        return
    invites = not clause.roles.isdisjoint(("suggest", "others"))
    if clause.mentions:
        items = turn.held(clause.mentions)
        turn.give_up(item for item in items if invites or item not in turn.claimed)
    elif not turn.claimed and (not clause.roles.isdisjoint(PRONOUNS) or not clause.strange_words()):
        withdraw(turn, clause)


def decline(turn: Turn) -> None:
    """`No, sorry`, in answer to `are you still on X?`"""
    if turn.opens_with_no and Act.CLAIM not in turn.acts and "still" in turn.previous_roles:
        asked = turn.ledger.person(turn.previous_author or turn.login).topic
        turn.give_up([*turn.speaker.offered, *asked[:MANY]])


def concede(turn: Turn, clause: Clause) -> None:
    """`X turns out to be taken, or done already`, said by one who claimed X."""
    holds = turn.speaker.holds
    if clause.mentions or (turn.earlier and not clause.roles.isdisjoint(PRONOUNS)):
        items = turn.held(turn.named(clause))
    elif turn.earlier or _is_about_other_things(clause):
        return
    else:
        items = [item for item in turn.current() if holds[item].contested] or turn.current()
    if clause.act is Act.MOOT and clause.roles.isdisjoint(("moot", "already")) and not turn.names_a_claim:
        return  # "X was merged" is good news, unless they go on to pick another.
    for item in dict.fromkeys(items):
        contested = holds[item].contested
        if clause.act is Act.TAKEN and not contested and len(turn.ledger.holders(item)) > 1:
            turn.carry_on([item])
        elif contested or item not in turn.worked_on:
            # "X is in review" is the holder's own report, unless someone else has it or they move on.
            by_another = contested or not clause.roles.isdisjoint((PERSON, "others", "already", "concede"))
            if clause.act is Act.MOOT or by_another or (NAME in clause.roles and "switch" in turn.said.roles):
                turn.give_up([] if item in turn.claimed and not by_another else [item])


def own_antecedent(turn: Turn) -> list[int]:
    """What "it" or "my one" means among the speaker's own claims."""
    if turn.earlier is not None:
        named = turn.earlier.mentions[-MANY:]
        if (held := turn.held(named)) or turn.earlier.act is not Act.NONE or not all(m.weak for m in named):
            return held
    holds = turn.speaker.holds
    others = [login for login in (*turn.people[:3], turn.previous_author) if login]
    asked = [item for login in others for item in turn.ledger.person(login).topic[:MANY]]
    for in_question in (turn.quoted, turn.speaker.offered, asked):
        if items := [item for item in in_question if item in holds]:
            return items
    unfinished = [item for item in islice(holds, MANY) if not turn.ledger.listings[item].item.checked]
    return [item for item in unfinished if item not in turn.worked_on] or unfinished


def _answers_an_offer(turn: Turn) -> bool:
    """The comment above put other items to the speaker, so an "it" is one of those."""
    offered = turn.speaker.offered
    just_now = not set(offered).isdisjoint(turn.just_offered) and not (turn.earlier or turn.quoted)
    return just_now and turn.speaker.holds.keys().isdisjoint(offered)


def _is_about_other_things(clause: Clause) -> bool:
    strange = clause.strange_words() > 1 and clause.roles.isdisjoint(PRONOUNS)
    return strange or bool(clause.unknown_names())
