"""Tells like-named items apart by the groups and folders named around them: "BART, for TensorFlow"."""

from itertools import pairwise

from collector.reading.claims.pieces import Line
from collector.reading.claims.tags import UNKNOWN, Piece, Tag, tags
from collector.reading.names.index import Mention, Names
from collector.reading.text.words import squash

_NEAR = 12
"""How many pieces from a name a word may stand and still say which group is meant."""
_TWINS = 4
_WORDS = UNKNOWN | tags("name place nouns")


def qualify(lines: list[Line], names: Names) -> None:
    """Narrow each name in these lines, and turn the words that only do the narrowing into places."""
    with_items = [any(map(_names_item, line.pieces)) for line in lines]
    caption: list[str] = []
    for at, line in enumerate(lines):
        if with_items[at]:
            _qualify_line(line.pieces, names, caption)
        elif with_items[at + 1 : at + 2] == [True]:
            # A group named above a line of items is their caption, not a claim on the group.
            for piece in line.pieces:
                if piece.mention:
                    piece.tag, piece.mention = Tag.PLACE, None
            caption = qualifiers_in(line.pieces, names)[:_NEAR] or caption
        else:
            _take_whole_groups(line.pieces)


def qualifiers_in(pieces: list[Piece], names: Names) -> list[str]:
    """The words here that name a group or folder, unless they follow "not"."""
    found: list[str] = []
    previous, negated = "", False
    for piece in pieces:
        key = squash(piece.text) if piece.tag in _WORDS else ""
        if key and not negated:
            several = map(squash, piece.text.split("/")) if "/" in piece.text else ()
            found += filter(names.qualifies, (key, previous + key, *several))
        negated = piece.tag in (Tag.NOT, Tag.INSTEAD_OF) or (
            negated and piece.tag in (Tag.THE, Tag.FILLER, Tag.UNIT)
        )
        previous = key
    return found


def _names_item(piece: Piece) -> bool:
    return piece.mention is not None and not piece.mention.group


def _qualify_line(pieces: list[Piece], names: Names, caption: list[str]) -> None:
    named = [index for index, piece in enumerate(pieces) if piece.mention]
    _take_whole_groups(pieces)
    for first, second in pairwise(named):
        listed = any(piece.tag in (Tag.AND, Tag.COMMA) for piece in pieces[first:second])
        for place, item in ((pieces[first], pieces[second]), (pieces[second], pieces[first])):
            if (
                place.mention
                and item.mention
                and place.text != item.text
                and _is_place_of(place.mention, item.mention, listed, names)
            ):
                place.tag, place.mention = Tag.PLACE, None
    named = [index for index in named if _names_item(pieces[index])]
    for order, index in enumerate(named):
        if (mention := pieces[index].mention) and names.is_contested(mention):
            _narrow(mention, pieces, named, order, names, caption)
    for piece in pieces:
        if piece.tag in UNKNOWN and all(names.qualifies(squash(word)) for word in piece.text.split("/")):
            piece.tag = Tag.PLACE


def _is_place_of(place: Mention, item: Mention, listed: bool, names: Names) -> bool:
    """Whether one name is only the group or folder of its neighbour: "train.py in dreambooth"."""
    if item.group:
        return place.group and not listed and place.key in names.aliases.qualifiers[item.items[0]]
    if place.group and place.sure and listed and len(place.items) > 1 and not names.is_contested(item):
        return False
    if place.group and (place.weak or names.is_contested(item)):
        return True
    return (place.group or (place.short and not listed)) and names.may_be_in(item, place.key)


def _narrow(
    mention: Mention, pieces: list[Piece], named: list[int], order: int, names: Names, caption: list[str]
) -> None:
    index = named[order]
    earlier, later = pieces[max(index - _NEAR, 0) : index], pieces[index + 1 : index + _NEAR]
    before = earlier[max(len(earlier) - (index - named[order - 1] - 1), 0) :] if order else earlier
    after = _in_sentence(later[: named[order + 1] - index - 1] if order + 1 < len(named) else later)
    # "PyTorch BART and TF T5" puts each group first; "BART (PyTorch) and T5 (TF)" puts each last.
    leading = qualifiers_in(pieces[max(named[0] - 2, 0) : named[0]], names)
    nearest = (before[-3:], after) if leading else (after, before if not order else [])
    for around in (*nearest, _in_sentence(later), earlier, later):
        if names.narrow(mention, qualifiers_in(around, names)):
            return
    # "CLIP, both backends" is every CLIP, but "both CLIP and T5" is not.
    every = any(piece.tag is Tag.EVERY for piece in (*before[-3:], *after))
    every = every and (len(named) == 1 or any(piece.tag is Tag.NOUNS for piece in after))
    if not names.narrow(mention, caption) and every and len(names.all_called(mention)) <= _TWINS:
        mention.items, mention.sure = names.all_called(mention), True


def _in_sentence(pieces: list[Piece]) -> list[Piece]:
    return pieces[
        : next((at for at, piece in enumerate(pieces) if piece.tag in (Tag.STOP, Tag.QUERY)), len(pieces))
    ]


def _take_whole_groups(pieces: list[Piece]) -> None:
    """`All of chapter 1`, `the rest of it` and `the vision models` mean every item of the group."""
    for index, piece in enumerate(pieces):
        if piece.mention and piece.mention.group:
            before = {other.tag for other in pieces[max(index - 5, 0) : index]}
            plural = [other.tag for other in pieces[index + 1 : index + 2]] in ([Tag.NOUNS], [Tag.NUMBER])
            if Tag.VAGUE not in before and (before & {Tag.EVERY, Tag.THEM} or plural or piece.mention.whole):
                piece.mention.sure, piece.mention.weak = True, False
