"""Splits a line into clauses, so that each does one thing."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from collector.reading.claims.tags import UNKNOWN, Piece, Tag, tags
from collector.reading.names.index import Mention

SPEAKER = tags("me intent maybe ask unable cannot")
WORK = tags("verb doing looking claim switch")
FINITE = tags("is was behaves plan can")
"""Verbs that make the name before them their subject."""
_STATES = tags("taken underway done moot free mine")
_DEEDS = WORK | tags("withdraw no_time idle grant assign release refuse suggest hand")
_HEADS = SPEAKER | FINITE | _STATES | _DEEDS | tags("others you nobody question help")
_OBJECTS = tags("name it them")
_OPENERS = tags("break if aside when instead_of likeness")
_IDLE_WORDS = UNKNOWN | tags("filler unit noun nouns the query mark")
_MAY_CUT = _HEADS | _OPENERS | tags("not name")
_PUNCTUATION = tags("stop query comma colon open close")
_EMOJI = frozenset(map(chr, (*range(0x2600, 0x27C0), *range(0x1F300, 0x1FB00))))
"""People end a clause with one, as with a comma."""
_ASKING = tags("suggest question ask can is approval")


class Clause(Struct, frozen=True, gc=False):
    pieces: tuple[Piece, ...]
    tags: frozenset[Tag]
    mentions: tuple[Mention, ...]
    strange_words: int
    bracketed: bool
    captions: bool
    """It ends in a colon."""

    def with_pieces(self, pieces: Sequence[Piece]) -> "Clause":
        return _clause(pieces, bracketed=self.bracketed, captions=self.captions)


def _clause(pieces: Sequence[Piece], *, bracketed: bool, captions: bool) -> Clause:
    row, mentions = [piece.tag for piece in pieces], tuple([p.mention for p in pieces if p.mention])
    return Clause(
        tuple(pieces), frozenset(row), mentions, row.count(Tag.WORD) + row.count(Tag.ING), bracketed, captions
    )


def sentences_of(pieces: Sequence[Piece]) -> Iterator[list[Clause]]:
    sentence: list[Clause] = []
    run: list[Piece] = []
    depth = 0
    for piece in (*_without_glosses(pieces), Piece(Tag.STOP)):
        emoji = piece.text[:1] in _EMOJI
        if not (emoji or piece.tag in _PUNCTUATION):
            run.append(piece)
            continue
        cut = [*_cut(run), *[[piece]] * (emoji and piece.tag is not Tag.MARK)]
        captions = piece.tag is Tag.COLON
        sentence += [_clause(one, bracketed=depth > 0, captions=captions and one is cut[-1]) for one in cut]
        run, depth = [], max(depth + (piece.tag is Tag.OPEN) - (piece.tag is Tag.CLOSE), 0)
        if piece.tag in (Tag.STOP, Tag.QUERY) and sentence:
            yield _marked(sentence, asked=piece.tag is Tag.QUERY)
            sentence = []


def _without_glosses(pieces: Sequence[Piece]) -> list[Piece]:
    """Brackets around one name or a few idle words do not end the clause: "the last one (X) is mine"."""
    kept: list[Piece] = []
    for piece in pieces:
        kept.append(piece)
        row = [one.tag for one in kept[-5:-1]] if piece.tag is Tag.CLOSE else []
        if Tag.OPEN in row:
            inside = row[row.index(Tag.OPEN) + 1 :]
            if inside == [Tag.NAME] or _IDLE_WORDS.issuperset(inside):
                kept[-len(inside) - 2 :] = [one for one in kept[-len(inside) - 2 :] if one.mention]
    return kept


def _marked(sentence: list[Clause], *, asked: bool) -> list[Clause]:
    """A question starts at the clause that opens it: `X is taken, how about Y?` asks only of Y."""
    supposed = any(Tag.IF in c.tags and not c.tags.isdisjoint(SPEAKER - {Tag.ASK}) for c in sentence)
    if not (supposed or asked):
        return sentence
    marked = []
    for clause in reversed(sentence):
        pieces = (*[Piece(Tag.SUPPOSED)] * supposed, *clause.pieces, *[Piece(Tag.ASKED)] * asked)
        marked.append(clause.with_pieces(pieces) if supposed or asked else clause)
        asked = asked and not (Tag.BREAK in clause.tags or clause.pieces[0].tag in _ASKING)
    return marked[::-1]


def _cut(pieces: list[Piece]) -> Iterator[list[Piece]]:
    """Clauses that no punctuation parts."""
    clause: list[Piece] = []
    seen: set[Tag] = set()
    for piece in pieces:
        if clause and piece.tag in _MAY_CUT and (carried := _boundary(clause, seen, piece.tag)) is not None:
            yield clause[: len(clause) - carried]
            clause = clause[len(clause) - carried :]
            seen = {one.tag for one in clause}
        clause.append(piece)
        seen.add(piece.tag)
    if clause:
        yield clause


def _boundary(clause: list[Piece], seen: set[Tag], tag: Tag) -> int | None:
    """If a new clause starts at this tag, how many of the last pieces belong to it."""
    tail = [piece.tag for piece in clause[-3:]]
    headed = not seen.isdisjoint(_HEADS)
    if tag in _OPENERS or (tag is Tag.NOT and tail[-1] in (Tag.NAME, Tag.AND) and not seen.isdisjoint(WORK)):
        return 0
    if tag is Tag.NAME and tail == [Tag.BY, Tag.PERSON, Tag.AND]:
        return 1  # "A to @one and B to @other"
    if tail[-1] is Tag.QUESTION and tag in (Tag.ME, Tag.ASK):
        return None  # "How can I …", "that is how I do it"
    if tag in SPEAKER and clause[-1].text.isascii():
        # "After X I'll do Y" has two clauses, but "once I finish X" has one.
        return 0 if headed or (Tag.NAME in seen and len(clause) > 1) or seen & UNKNOWN else None
    if tag not in _HEADS or not headed:
        return None
    if (
        tail[:1] != tail
        and tail[-2] is Tag.AND
        and tag in _STATES | FINITE | {Tag.ASSIGN}
        and seen & _OBJECTS
    ):
        return 2 if tail[-1] in (Tag.NAME, Tag.PERSON) else None  # "I'll take A and B is done"
    if tail[-1] is Tag.AND:
        return None if tag is Tag.VERB and seen.isdisjoint(_OBJECTS | {Tag.WITHDRAW}) else 0
    second = tag in _DEEDS - {Tag.VERB, Tag.DOING} | {Tag.OTHERS, Tag.NOBODY}
    return 0 if second and seen & _OBJECTS and seen & _DEEDS else None
