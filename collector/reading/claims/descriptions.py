"""Finds the items that a clause misspells or describes, as "the protobuf clean-up" does."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from collector.reading.claims.clauses import FINITE, Clause
from collector.reading.claims.patterns import SILENT
from collector.reading.claims.tags import UNKNOWN, Piece, Tag, tags
from collector.reading.names.index import Mention, Names

_WORDS = UNKNOWN | {Tag.PLACE}
_TELLING = _WORDS | {Tag.NAME}
_PARTS = FINITE | tags("and mine")
"""A description does not run on past these."""
_BEFORE_A_WORD = UNKNOWN | tags("unit by")
_UNSEEN = SILENT - {Tag.UNIT}
_LONGEST = 60


def with_descriptions(clause: Clause, names: Names, *, in_title: bool = False) -> Clause:
    """The clause with a name in place of each description, and a word in place of each name that is one."""
    plain = clause.tags.isdisjoint(_WORDS) and not any(one.weak for one in clause.mentions)
    if plain or len(clause.pieces) > _LONGEST:
        return clause
    pieces = clause.pieces if in_title else list(_without_ordinary_words(clause.pieces))
    groups = groupby(pieces, lambda piece: piece.tag in _PARTS)
    return clause.with_pieces([piece for _, group in groups for piece in _described(list(group), names)])


def _without_ordinary_words(pieces: Sequence[Piece]) -> Iterator[Piece]:
    """In "I'll take X for the training", `training` is only a word."""
    last = Tag.STOP
    for piece in pieces:
        ordinary = piece.mention and piece.mention.weak and not piece.text.istitle()
        if ordinary and (last in _BEFORE_A_WORD or last is Tag.NAME):
            piece = Piece(Tag.WORD, piece.text)
        last = last if piece.tag in _UNSEEN else piece.tag
        yield piece


def _described(segment: list[Piece], names: Names) -> list[Piece]:
    named = [piece.mention for piece in segment if piece.mention]
    telling = [piece for piece in segment if piece.tag in _TELLING]
    if len(telling) == len(named) or len(named) > 1 or any(not (one.short or one.weak) for one in named):
        return segment
    found = _meant(segment, telling, names)
    # "The dreambooth lora script for flux" is longer than the name inside it.
    is_longer = (
        found and found.sure and all(names.nearby.has(found.items[0], p.text) for p in telling if p.mention)
    )
    if found is None or (named and (not is_longer or found.items == named[0].items)):
        return segment
    start = next((p for p in telling if p.mention or names.nearby.is_in_a_name(p.text.lower())), telling[0])
    first, last = (
        next(at for at, piece in enumerate(segment) if piece is end) for end in (start, telling[-1])
    )
    text = " ".join(piece.text for piece in segment[first : last + 1])
    return [*segment[:first], Piece(Tag.NAME, text, found), *segment[last + 1 :]]


def _meant(segment: list[Piece], telling: list[Piece], names: Names) -> Mention | None:
    words = [piece.text for piece in telling]
    if len(words) <= 3 and (slip := names.misspelt("".join(words))):
        return slip
    said = {piece.tag for piece in segment}
    if Tag.EVERY in said and words[-1].endswith("s") and not names.nearby.is_in_a_name(words[-1].lower()):
        words.pop()  # The noun of "all the AWS connectors".
    common = [piece.text for piece in segment if piece.tag not in _TELLING]
    plural = not said.isdisjoint((Tag.EVERY, Tag.NOUNS))
    return names.described(words, common, definite=Tag.THE in said, plural=plural)
