"""Joins lists of names to the clause that they continue, and finds the items that a clause only describes."""

from itertools import groupby, pairwise, product, takewhile

from collector.reading.claims.acts import ONGOING
from collector.reading.claims.clauses import FINITE, WORK, Act, Clause
from collector.reading.claims.pieces import MARK, NAME, PERSON, PLACE, UNKNOWN, Piece
from collector.reading.names.index import Mention, Names
from collector.reading.text.phrases import section

_INHERITED = frozenset({"switch", "hand", "reassign", "assign", "suggest", "withdraw", "nobody", "aside"})
_AROUND_A_VERB = frozenset(product(("intent", "ask", "by", "it"), ("it", "the", "vague")))
_POINTING = (Act.CLAIM, Act.ASSIGN, Act.WITHDRAW)
_OF_SUBJECTS = (Act.CLAIM, Act.ASSIGN, Act.FREE, Act.RELEASE, Act.TAKEN)
_LOOK_BACK = 6
_LONGEST_DESCRIPTION = 200


def join_lists(clauses: list[Clause], names: Names) -> None:
    governing: Clause | None = None
    outside_brackets: Clause | None = None
    open_claim: Clause | None = None
    has_claimed = False
    has_names = False
    for at, clause in enumerate(clauses):
        _drop_ordinary_words(clause)
        _drop_what_is_passed_over(clause)
        if clause.act is not Act.LIST:
            describe(clause, clause.act, names)
        before = clauses[max(at - _LOOK_BACK, 0) : at]
        if not (has_names or clause.mentions) and clause.act in _POINTING and "it" in clause.roles:
            _describe_antecedent(before, names)
        elif clause.mentions and clause.pieces[0].role in (NAME, "and") and clause.act in _OF_SUBJECTS:
            _join_subjects(clause, before)
        has_names = has_names or any(other.mentions for other in (*before, clause))
        # After "I'll take A", "I'll borrow from B" says how, whatever its verb.
        if (
            has_claimed
            and clause.act is Act.CLAIM
            and not clause.firm
            and clause.roles.isdisjoint(("also", "then"))
        ):
            clause.act = Act.NONE
        has_claimed = has_claimed or (clause.act is Act.CLAIM and clause.firm and bool(clause.mentions))
        if clause.bracketed:
            outside_brackets = outside_brackets or governing
        elif outside_brackets:
            governing, outside_brackets = outside_brackets, None
        if governing and (leader := _leader(clause, governing, open_claim)):
            _continue(leader, clause, names)
            if clause.mentions and clause.kind == "text":
                governing = clause
        elif _governs(clause, governing):
            governing = clause
            open_claim = clause if clause.act is Act.CLAIM and not clause.mentions else open_claim


def _describe_antecedent(before: list[Clause], names: Names) -> None:
    """The "it" of "The footer contrast looks easy. Taking it."""
    for clause in reversed(before):
        subject = takewhile(lambda piece: piece.role not in FINITE, clause.pieces[:_LONGEST_DESCRIPTION])
        found = _described(list(subject), names, understood=True)
        if found and found.sure:
            clause.mentions.append(found)
            return


def _join_subjects(clause: Clause, before: list[Clause]) -> None:
    """`A, B and C are mine`."""
    for other in reversed(before):
        if other.sentence != clause.sentence or other.act is not Act.LIST or not other.roles <= {NAME, "and"}:
            return
        other.act, other.asks, other.firm = clause.act, clause.asks, clause.firm


def _governs(clause: Clause, governing: Clause | None) -> bool:
    if governing is None:
        return True
    if clause.kind != "text" and governing.kind == "text" and not governing.mentions:
        return governing.act in (Act.LIST, Act.NONE) and clause.act not in (Act.LIST, Act.NONE)
    if "when" in clause.roles or "likeness" in clause.roles:
        return False
    if clause.mentions or clause.act not in (Act.LIST, Act.NONE):
        return True
    return clause.act is Act.NONE and governing.sentence != clause.sentence


def _leader(clause: Clause, governing: Clause, open_claim: Clause | None) -> Clause | None:
    """The clause that this one continues, if it is only more names."""
    in_list, expects_names = clause.kind != "text", not governing.mentions
    if clause.act is not Act.LIST and not (in_list and clause.act is Act.NONE and clause.mentions):
        return None
    if governing.act is Act.LIST or (in_list and PERSON in clause.roles and governing.act is Act.CLAIM):
        return None
    if clause.pieces[0].role == "break" and not expects_names:
        return None
    strange = clause.strange_words()
    if governing.act is Act.NONE:
        # "I'd like to help. These look doable:" and then a list.
        listed = clause.kind in ("bullet", "box") or not (strange or in_list)
        return open_claim if listed and expects_names and open_claim and open_claim.firm else None
    if clause.kind == "code":
        return (
            governing
            if expects_names and clause.count(UNKNOWN) < 8 and governing.act is not Act.ASIDE
            else None
        )
    if in_list:
        follows = expects_names or governing.sentence == clause.sentence or not strange
    elif governing.sentence == clause.sentence:
        follows = strange <= (4 if expects_names else 2)
    elif governing.act is Act.CLAIM:
        follows = strange <= expects_names and not clause.question
    else:
        follows = not strange and (governing.captions or "also" in clause.roles or governing.continued)
    return governing if follows else None


def _continue(leader: Clause, clause: Clause, names: Names) -> None:
    describe(clause, leader.act, names, guess=False)
    if clause.mentions:
        clause.act, clause.asks, clause.firm = leader.act, leader.asks, leader.firm or leader.act is Act.CLAIM
        clause.roles |= leader.roles & _INHERITED
        leader.continued = True


def claim_bare_names(clauses: list[Clause], roles: set[str]) -> None:
    """Names with nothing said about them are a claim: `BERT, please`, or `A is done. Now B.`"""
    if "summary" in roles or (PERSON in roles and "approve" in roles):
        return
    alone = (
        all(c.act is Act.LIST or ("if" in c.roles and not c.mentions) for c in clauses)
        and sum(map(Clause.strange_words, clauses)) < 3
    )
    # Among other statements, only a word such as "then" or "next" shows that a bare name is not a heading.
    captioned = announced = False
    for clause in clauses:
        if not clause.mentions:
            announced = clause.captions and clause.roles == {"then"}  # "Next: X"
            captioned = (
                clause.captions
                and not (announced or "rethink" in clause.roles)
                and (not alone or bool(clause.strange_words()))
            )
        elif clause.act is Act.LIST and not (captioned or clause.kind in ("code", "box")):
            if clause.question and not (alone and "then" in clause.roles):
                continue
            # "Rewriting X" has one strange word.
            verbal = clause.pieces[0].role == UNKNOWN and clause.pieces[0].text.endswith(ONGOING) and alone
            plain = clause.strange_words() <= verbal and clause.roles.isdisjoint(
                ("by", "pr", "have", "approve")
            )
            shown = alone or announced or not clause.roles.isdisjoint(("then", "also")) or "rethink" in roles
            shown = shown or section("names").role_of(clause.pieces[-1].text.lower()) == "please"
            if plain and shown and PERSON not in {piece.role for piece in clause.pieces[1:]}:
                clause.act, clause.firm, clause.asks = Act.CLAIM, True, clause.question


def _drop_what_is_passed_over(clause: Clause) -> None:
    """`I prefer A over B` does not claim B, nor `I'll port the A changes to B` A."""
    roles = [piece.role for piece in clause.pieces[:12]] if len(clause.mentions) == 2 else []
    for at in range(len(roles)):
        if roles[at : at + 2] == ["the", NAME] and roles[at + 2 : at + 5] in (
            [UNKNOWN, "by", NAME],
            ["pr", "by", NAME],
        ):
            del clause.mentions[0]
    if len(clause.mentions) > 1 and "takeover" in clause.roles:
        for at, (before, word) in enumerate(pairwise(clause.pieces), 1):
            if (before.role, word.role) == (NAME, "takeover"):
                clause.mentions = [piece.mention for piece in clause.pieces[:at] if piece.mention]
                return


def _drop_ordinary_words(clause: Clause) -> None:
    """In "I'll take X for the training", `training` is only a word: it is not among the objects."""
    for lead, word, after in zip(clause.pieces[:6], clause.pieces[1:], clause.pieces[2:], strict=False):
        if (lead.role, after.role) in _AROUND_A_VERB and word.mention and word.mention.weak:
            clause.mentions.remove(word.mention)  # "I'll simplify that helper."
            clause.act = clause.act if clause.mentions else Act.NONE
            word.role, word.mention = UNKNOWN, None
    loose = clause.act is Act.CLAIM and not clause.firm and clause.strange_words() > 1
    if (len(clause.mentions) < 2 and not loose) or not any(mention.weak for mention in clause.mentions):
        return
    pieces, in_list = clause.pieces, True
    kept: list[Mention] = []
    for index, piece in enumerate(pieces):
        if piece.mention:
            possessor = index + 1 < len(pieces) and pieces[index + 1].text == "of"
            heads_list = [p.role for p in pieces[index + 1 : index + 3]] == ["and", NAME] and not kept
            if not piece.mention.weak or (in_list and not possessor) or heads_list or piece.text.istitle():
                kept.append(piece.mention)
            in_list = True
        elif piece.role in WORK or piece.role in ("and", "withdraw"):
            in_list = True
        elif piece.role == UNKNOWN or (kept and piece.role in ("unit", "by")):
            in_list = False
    clause.mentions = kept if kept or loose else clause.mentions


def describe(clause: Clause, act: Act, names: Names, *, guess: bool = True) -> None:
    """Add the items that the clause misspells or describes: "the protobuf clean-up".

    With `guess`, a claim that names nothing else also gets the items that it only might mean.
    """
    if clause.roles.isdisjoint((UNKNOWN, PLACE)) or act is Act.ASIDE or clause.kind == "code":
        return
    guess = guess and act is Act.CLAIM and clause.roles.isdisjoint(("it", "them"))
    for is_gap, group in groupby(clause.pieces[:_LONGEST_DESCRIPTION], lambda piece: piece.role == "and"):
        segment = [] if is_gap else list(group)
        named = [piece.mention for piece in segment if piece.mention]
        if len(named) > 1 or (named and not (named[0].short or named[0].weak)):
            continue
        found = _described(segment, names, understood=act is not Act.NONE)
        if found is None:
            continue
        if named:
            # "The dreambooth lora script for flux" is longer than the name inside it.
            if found.sure and found.items != named[0].items:
                clause.mentions = [found if mention is named[0] else mention for mention in clause.mentions]
        elif found.sure or (guess and not clause.mentions):
            clause.mentions.append(found)
            if (
                act is Act.NONE
                and not clause.roles.isdisjoint(("intent", "ask"))
                and "not" not in clause.roles
            ):
                clause.act, clause.firm, clause.asks = Act.CLAIM, True, "ask" in clause.roles


def name_descriptions(clause: Clause, names: Names) -> bool:
    """Turn words that describe an item, and nothing else, into its name: "the sidebar is mine"."""
    pieces: list[Piece] = []
    for is_strange, group in groupby(clause.pieces, lambda piece: piece.role in (UNKNOWN, PLACE)):
        run = list(group)
        words = [piece.text for piece in run]
        if is_strange and len(run) < 5 and all(map(names.nearby.is_in_a_name, map(str.lower, words))):
            definite = bool(pieces) and pieces[-1].role == "the"
            found = names.described(words, (), definite=definite, plural=False)
            run = [Piece(NAME, " ".join(words), found)] if found and found.sure else run
        pieces += run
    if named := any(piece.mention for piece in pieces):
        clause.pieces, clause.roles = pieces, {piece.role for piece in pieces}
    return named


def _described(segment: list[Piece], names: Names, *, understood: bool) -> Mention | None:
    words = [piece.text for piece in segment if piece.role in (UNKNOWN, NAME, PLACE)]
    if not any(piece.role in (UNKNOWN, PLACE) for piece in segment):
        return None
    if len(words) <= 3 and understood and (slip := names.misspelt("".join(words))):
        return slip
    common = [piece.text for piece in segment if piece.role not in (UNKNOWN, NAME, PLACE, PERSON, MARK)]
    roles = {piece.role for piece in segment}
    plural = understood and not roles.isdisjoint(("every", "them"))
    return names.described(words, common, definite=understood and "the" in roles, plural=plural)
