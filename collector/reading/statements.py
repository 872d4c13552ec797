"""Reads a comment as statements: clauses with their lists joined, and their names made as exact as can be."""

from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from msgspec import Struct

from collector.reading.clauses import Act, Clause, classify, split_clauses
from collector.reading.names import Mention, Names
from collector.reading.pieces import NAME, PERSON, PLACE, UNKNOWN, Line, Piece, lines_of
from collector.reading.words import is_identifier, squash

_NEAR = 12
"""How many pieces from a name a word may stand and still say which group is meant."""


class Said(Struct):
    clauses: list[Clause]
    roles: set[str]
    """Every role in the comment's own words."""
    quoted: list[Mention]
    quotes: bool


def read_comment(body: str, names: Names, *, maintainer: bool) -> Said:
    return read_lines(lines_of(body, names), names, maintainer=maintainer)


def read_lines(lines: Iterable[Line], names: Names, *, maintainer: bool, describe: bool = False) -> Said:
    """`describe` looks for described items even in a clause with no verb, such as a title."""
    said = Said([], set(), [], False)
    spoken: list[Line] = []
    for line in lines:
        if line.kind == "quote":
            _qualify(line.pieces, names, [])
            said.quoted += [piece.mention for piece in line.pieces if piece.mention]
            said.quotes = True
        else:
            spoken.append(line)
    _demote_captions(spoken)
    general = _general_qualifiers(spoken, names)
    for line in spoken:
        _qualify(line.pieces, names, general)
        sentence = said.clauses[-1].sentence + 1 if said.clauses else 0
        for clause in split_clauses(line.pieces, line.kind, sentence):
            classify(clause, maintainer=maintainer)
            said.roles |= clause.roles
            said.clauses.append(clause)
    for clause in said.clauses:
        if clause.mentions:
            _drop_ordinary_words(clause)
        elif describe and clause.act is Act.LIST:
            clause.act = Act.NONE
    _join_lists(said, names, maintainer)
    return said


def _qualifiers(pieces: list[Piece], names: Names) -> list[str]:
    """The words here that name a group or folder, unless they follow "not"."""
    found: list[str] = []
    previous, negated = "", False
    for piece in pieces:
        negated = (
            piece.role in ("not", "instead_of")
            or (negated and piece.role in ("the", "filler", "unit"))
            or (negated and not previous and piece.role in (UNKNOWN, NAME))
        )
        key = squash(piece.text) if piece.role in (UNKNOWN, NAME, PLACE) else ""
        if key and not negated:
            keys = [key, previous + key, *map(squash, piece.text.split("/") if "/" in piece.text else ())]
            found += filter(names.qualifies, keys)
        previous = key
    return found


def _demote_captions(lines: list[Line]) -> None:
    """A group named above a line of items is their caption, not a claim on the group."""
    for line, below in pairwise(lines):
        if any(map(_names_item, below.pieces)):
            for piece in line.pieces:
                if piece.mention and piece.mention.group:
                    piece.role, piece.mention = PLACE, None


def _general_qualifiers(lines: list[Line], names: Names) -> list[str]:
    """The groups named on lines without items, as in "These, for Flax:" above a list."""
    if len(lines) < 2 or not any(
        p.mention and names.is_contested(p.mention) for x in lines for p in x.pieces
    ):
        return []
    bare = [line for line in lines if not any(map(_names_item, line.pieces))]
    return list(dict.fromkeys(word for line in bare for word in _qualifiers(line.pieces, names)))[:_NEAR]


def _names_item(piece: Piece) -> bool:
    return piece.mention is not None and not piece.mention.group


def _qualify(pieces: list[Piece], names: Names, general: list[str]) -> None:
    """Settle like-named items by the words around them, and demote the names that only do the settling."""
    named = [index for index, piece in enumerate(pieces) if piece.mention]
    if len(named) > 1:
        for index, other in [*zip(named, named[1:], strict=False), *zip(named[1:], named, strict=False)]:
            if _is_place_of(
                pieces[index], pieces[other], pieces[min(index, other) : max(index, other)], names
            ):
                pieces[index].role, pieces[index].mention = UNKNOWN, None
        named = [index for index in named if _names_item(pieces[index])]
    leading = bool(named) and bool(_qualifiers(pieces[max(named[0] - 2, 0) : named[0]], names))
    for order, index in enumerate(named):
        mention = pieces[index].mention
        if mention is None or not names.is_contested(mention):
            continue
        start = max(named[order - 1] + 1 if order else 0, index - _NEAR)
        end = min(named[order + 1] if order + 1 < len(named) else len(pieces), index + _NEAR)
        before, after = pieces[start:index], _same_sentence(pieces[index + 1 : end])
        wider = (
            _same_sentence(pieces[max(index - _NEAR, 0) : index][::-1])[::-1],
            pieces[index + 1 : index + _NEAR],
        )
        for around in (
            (before[-3:], after, *wider) if leading else (after, before, _same_sentence(wider[1]), *wider)
        ):
            if names.narrow(mention, _qualifiers(around, names)):
                break
        else:
            if not names.narrow(mention, general) and any(p.role == "every" for p in (*before[-3:], *after)):
                mention.sure = True
    for index, piece in enumerate(pieces):
        if (
            piece.mention
            and piece.mention.group
            and any(p.role == "every" for p in pieces[max(index - 4, 0) : index])
        ):
            piece.mention.sure, piece.mention.weak = True, False
        elif (
            named and piece.role == UNKNOWN and all(names.qualifies(squash(p)) for p in piece.text.split("/"))
        ):
            piece.role = PLACE


def _same_sentence(pieces: list[Piece]) -> list[Piece]:
    end = next((index for index, piece in enumerate(pieces) if piece.role in (".", "?")), len(pieces))
    return pieces[:end]


def _is_place_of(piece: Piece, other: Piece, between: list[Piece], names: Names) -> bool:
    """Whether one name is only the group or folder of its neighbour: "train.py in dreambooth"."""
    place, item = piece.mention, other.mention
    if place is None or item is None or not item.items or (item.group and not place.group):
        return False
    if not place.group and (not place.short or any(p.role in ("and", ",") for p in between)):
        return False
    if place.group and not item.group:
        return place.weak or names.is_contested(item) or place.key in names.aliases.qualifiers[item.items[0]]
    candidates = list(names.aliases.keys.get(item.key, item.items))[:20] if not item.group else item.items[:1]
    return any(place.key in names.aliases.qualifiers[index] for index in candidates)


def _drop_ordinary_words(clause: Clause) -> None:
    """In "I'll take X and check the training", `training` is only a word: it is not in the list of objects."""
    if not any(mention.weak for mention in clause.mentions):
        return
    pieces, kept, in_list = clause.pieces, [], True
    for index, piece in enumerate(pieces):
        if piece.mention:
            possessor = index + 1 < len(pieces) and pieces[index + 1].text == "of"
            if not piece.mention.weak or (in_list and not possessor):
                kept.append(piece.mention)
            in_list = True
        elif piece.role in ("and", "verb", "doing", "claim", "withdraw", "switch"):
            in_list = True
        elif piece.role == UNKNOWN or (kept and piece.role in ("unit", "by")):
            in_list = False
    clause.mentions = kept or clause.mentions


def _join_lists(said: Said, names: Names, maintainer: bool) -> None:
    """Give each bare list the act of the clause that it continues, and look for items that are only described."""
    governing: Clause | None = None
    outer: Clause | None = None
    open_claim: Clause | None = None
    for clause in said.clauses:
        if clause.act not in (Act.LIST, Act.ASIDE) and clause.kind != "code":
            _describe(clause, names)
        if clause.bracketed and outer is None:
            outer = governing
        elif not clause.bracketed and outer is not None:
            governing, outer = outer, None
        leader = _leader(clause, governing, open_claim)
        if leader is not None:
            _describe(clause, names, leader)
            if clause.mentions:
                clause.act, clause.asks, clause.firm = leader.act, leader.asks, leader.firm
                clause.roles |= leader.roles & {"switch", "hand", "reassign", "assign"}
                leader.roles.add("continued")
                if clause.kind == "text" and not clause.bracketed:
                    governing = clause
        elif clause.mentions and clause.act is not Act.LIST or clause.act not in (Act.LIST, Act.NONE):
            # A remark on one line of a list does not end the list.
            if clause.kind == "text" or not _opens_list(governing) or governing and governing.kind != "text":
                governing = clause
        elif clause.act is Act.NONE and (governing is None or governing.sentence != clause.sentence):
            governing = clause if clause.kind == "text" else governing
        if clause.act is Act.CLAIM and not clause.mentions and leader is None:
            open_claim = clause
    _bare_claim(said, maintainer)


def _opens_list(clause: Clause | None) -> bool:
    return clause is not None and not clause.mentions


def _leader(clause: Clause, governing: Clause | None, open_claim: Clause | None) -> Clause | None:
    """The clause that this one continues, if it is only more names."""
    in_list = clause.kind != "text"
    if clause.act is not Act.LIST and not (in_list and clause.act is Act.NONE and clause.mentions):
        return None
    if governing is None or PERSON in clause.roles and governing.act is Act.CLAIM and in_list:
        return None
    unknown = clause.count(UNKNOWN)
    if governing.act is Act.NONE:
        # "I'd like to help. These look doable:" and then a list.
        listed = clause.kind in ("bullet", "box") or not unknown
        return open_claim if listed and not governing.mentions and open_claim and open_claim.firm else None
    if clause.kind == "code":
        return governing if _opens_list(governing) and unknown < 8 else None
    if in_list:
        return (
            governing
            if _opens_list(governing) or governing.sentence == clause.sentence or not unknown
            else None
        )
    if governing.sentence == clause.sentence:
        return governing if unknown <= (4 if _opens_list(governing) else 2) else None
    return governing if unknown <= _opens_list(governing) and not clause.question else None


def _bare_claim(said: Said, maintainer: bool) -> None:
    """A comment that is nothing but names is a claim."""
    lists = [clause for clause in said.clauses if clause.act is Act.LIST]
    if maintainer or len(lists) < len(said.clauses) or not said.roles.isdisjoint(("summary", "by")):
        return
    if any(clause.kind in ("code", "box") or clause.question for clause in lists):
        return
    if (
        any(PERSON in clause.roles for clause in lists[1:-1])
        or said.roles & {"approve", "sorry"}
        and PERSON in said.roles
    ):
        return
    if sum(clause.count(UNKNOWN) for clause in lists) == 0:
        for clause in lists:
            if clause.mentions:
                clause.act, clause.firm = Act.CLAIM, True


def _describe(clause: Clause, names: Names, leader: Clause | None = None) -> None:
    """Add the items that the clause misspells or describes: "the protobuf clean-up"."""
    act = (leader or clause).act
    if clause.roles.isdisjoint((UNKNOWN, PLACE)) or act is Act.ASIDE or clause.kind == "code":
        return
    for segment in _segments(clause.pieces):
        unknown = [piece for piece in segment if piece.role in (UNKNOWN, PLACE)]
        named = [piece.mention for piece in segment if piece.mention in clause.mentions and piece.mention]
        if not unknown or not all(mention.short or mention.weak for mention in named) or len(named) > 1:
            continue
        if act is Act.NONE and len(unknown) < 2:
            continue
        words = [piece.text for piece in segment if piece.role in (UNKNOWN, NAME, PLACE)]
        found = names.misspelt(unknown[0].text) if len(words) == 1 else None
        definite = any(piece.role == "the" for piece in segment) and act is not Act.NONE
        found = found or names.described(words, definite=definite)
        if found is None:
            continue
        if named:
            if found.sure and found.items != named[0].items and len(words) > 1:
                clause.mentions[clause.mentions.index(named[0])] = found
        elif found.sure or (act is Act.CLAIM and not clause.mentions and leader is None):
            clause.mentions.append(found)
            if act is Act.NONE and "intent" in clause.roles:
                clause.act, clause.firm = Act.CLAIM, True


def _segments(pieces: list[Piece]) -> Iterator[list[Piece]]:
    """The stretches between one "and" and the next."""
    for is_gap, segment in groupby(pieces[:200], lambda piece: piece.role == "and"):
        if not is_gap:
            yield list(segment)


def unknown_names(clause: Clause) -> list[str]:
    """Words spelt like names that name no item."""
    return [p.text for p in clause.pieces if p.role == UNKNOWN and (p.code or is_identifier(p.text))]
