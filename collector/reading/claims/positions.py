"""Reads "the second item" and "the last two" as the items at those places in the list."""

from collector.reading.claims.tags import UNKNOWN, Piece, Tag, tags
from collector.reading.names.index import Mention, Names
from collector.reading.text.phrases import section

_OTHER_NOUNS = UNKNOWN | tags("name noun nouns unit pr")
_LONGEST = 4


def with_positions(pieces: list[Piece], names: Names) -> list[Piece]:
    result: list[Piece] = []
    at = 0
    while at < len(pieces):
        ordinal = (
            result and result[-1].tag is Tag.THE and section("ordinals").role_of(pieces[at].text.lower())
        )
        found = _position(int(ordinal), pieces[at : at + _LONGEST + 1], names) if ordinal else None
        length, mention = found or (1, None)
        text = " ".join(piece.text for piece in pieces[at : at + length]) if mention else ""
        result.append(Piece(Tag.NAME, text, mention) if mention else pieces[at])
        at += length
    return result


def _position(ordinal: int, pieces: list[Piece], names: Names) -> tuple[int, Mention] | None:
    """How many of the pieces it takes, and its items."""
    roles = [section("positions").role_of(piece.text.lower()) for piece in pieces[1:_LONGEST]]
    roles = roles[: [*roles, ""].index("")]
    size = next((int(role) for role in roles if role.isdigit()), 1)
    after = pieces[len(roles) + 1].tag if len(pieces) > len(roles) + 1 else Tag.STOP
    if not roles or (size > 1 and abs(ordinal) > 1) or (roles[-1].isdigit() and after in _OTHER_NOUNS):
        return None
    listed = names.in_order(unticked="unticked" in roles)
    items = tuple(listed[-size:] if ordinal < 0 else listed[ordinal - 1 : ordinal - 1 + size])
    # Which boxes were empty when it was written is not known.
    return (len(roles) + 1, Mention(items, sure="unticked" not in roles, counted=True)) if items else None
