"""The parts that names and people play in a clause."""

from collections.abc import Container

from collector.reading.claims.clauses import FINITE, WORK, Clause
from collector.reading.claims.patterns import SILENT
from collector.reading.claims.rules import Act
from collector.reading.claims.statements import Statement
from collector.reading.claims.tags import PEOPLE, UNKNOWN, Tag, tags
from collector.reading.names.index import Mention
from collector.reading.text.words import stem
from collector.records.thread import is_bot

_ABOUT_HOLDERS = (Act.GIVE, Act.TURN_AWAY, Act.YIELD, Act.RELEASE)
_BEFORE_HOLDER = tags("by assign taken hand release already")
_AFTER_HOLDER = tags("assign is was plan can taken done already have")
_UNSEEN = SILENT - {Tag.TAKEOVER}
_LONGEST = 200


def objects_of(clause: Clause, topic: Container[str]) -> list[Mention]:
    """The names that its verb is about: not the B of "a B app", "a tool that calls B" or "A or B"."""
    modifiers = {
        id(name.mention)
        for article, name, noun in zip(clause.pieces, clause.pieces[1:], clause.pieces[2:], strict=False)
        if name.mention
        and noun.tag is Tag.WORD
        and article.text.lower() in ("a", "an")
        and stem(noun.text.lower()) not in topic
    }
    pieces = [piece for piece in clause.pieces[:_LONGEST] if piece.tag not in _UNSEEN]
    found: list[Mention] = []
    gap = 0
    for at, piece in enumerate(pieces):
        before = pieces[at - 1]
        if piece.mention and found and before.text.lower() == "or":
            return []
        embedded = gap and [other.tag for other in pieces[at + 1 : at + 2] if other.tag in FINITE]
        if (
            piece.mention
            and not (embedded or id(piece.mention) in modifiers)
            and gap <= (0 if found and before.tag is not Tag.AND else 3)
        ):
            found.append(piece.mention)
        # "That" after a noun opens a clause about something else.
        gap += (
            4
            if piece.tag is Tag.IT and gap
            else piece.tag in UNKNOWN or (piece.tag is Tag.TAKEOVER and bool(found))
        )
        # In "I'm trying to use X" the name belongs to the idle verb; in "I'll review and fix X" to both.
        gap = 4 if piece.tag is Tag.IDLE else gap
        starts_anew = not found and (piece.tag is Tag.CLAIM or (piece.tag in WORK and before.tag is Tag.AND))
        gap = 0 if starts_anew or (piece.mention and gap <= 3) else gap
    return found + list(clause.mentions[_LONGEST // 2 :] if len(found) >= _LONGEST // 2 else ())


def addressed_and_holders(one: Statement) -> tuple[list[str], list[str]]:
    """Those whom a clause speaks to, and those of whom it says that they have or get something."""
    addressed: list[str] = []
    holders: list[str] = []
    pieces = (
        [p for p in one.clause.pieces if p.tag not in SILENT]
        if not PEOPLE.isdisjoint(one.clause.tags)
        else []
    )
    row = [Tag.STOP, Tag.STOP, *(piece.tag for piece in pieces), Tag.STOP]
    last = addressed
    for at, piece in enumerate(pieces):
        if piece.tag in PEOPLE:
            if not (row[at] in PEOPLE and row[at + 1] is Tag.AND):
                holds = row[at + 1] in _BEFORE_HOLDER or row[at] is Tag.BY or row[at + 3] in _AFTER_HOLDER
                holds = holds or (one.rule.act is Act.TURN_AWAY and row[at + 1] in (Tag.IT, Tag.NAME))
                last = holders if holds and one.rule.act in _ABOUT_HOLDERS else addressed
            last.append(piece.text)
    return addressed, holders


def partners_in(clause: Clause) -> list[str]:
    """`@name and I will …`, `… together with @name`."""
    pieces = clause.pieces[:_LONGEST] if not PEOPLE.isdisjoint(clause.tags) else ()
    row = [Tag.STOP, Tag.STOP, *(piece.tag for piece in pieces), Tag.STOP, Tag.STOP]
    return [
        piece.text
        for at, piece in enumerate(pieces)
        if piece.tag in PEOPLE
        and not is_bot(piece.text)
        and (
            row[at + 1] is Tag.WITH
            or row[at : at + 2] == [Tag.MYSELF, Tag.AND]
            or (row[at + 3] is Tag.AND and row[at + 4] in (Tag.ME, Tag.INTENT, Tag.MYSELF))
        )
    ]
