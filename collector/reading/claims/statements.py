"""Reads a comment as clauses that each do one thing to the items they name."""

from collections.abc import Collection, Iterable

from msgspec import Struct

from collector.reading.claims.acts import classify
from collector.reading.claims.clauses import Act, Clause, split_clauses
from collector.reading.claims.lists import claim_bare_names, join_lists, name_descriptions
from collector.reading.claims.pieces import PERSON, Line, lines_of
from collector.reading.claims.qualifiers import qualify
from collector.reading.names.index import Mention, Names


class Said(Struct):
    clauses: list[Clause]
    roles: set[str]
    """Every role in the comment's own words."""
    quoted: list[Mention]


def read_comment(body: str, author: str, names: Names, maintainers: Collection[str]) -> Said:
    """`maintainers` are logins in lower case."""
    maintainer = author.lower() in maintainers
    lines = list(lines_of(body, names))
    for piece in (piece for line in lines for piece in line.pieces) if "@" in body else ():
        if piece.role == PERSON and piece.text.lower() == author.lower():
            piece.role = "myself"
        elif piece.role == PERSON:
            piece.maintains = piece.text.lower() in maintainers
    said = read_lines(lines, names, maintainer=maintainer, loosely=True)
    if not maintainer:
        claim_bare_names(said.clauses, said.roles)
    return said


def read_lines(lines: Iterable[Line], names: Names, *, maintainer: bool, loosely: bool = False) -> Said:
    """`loosely` lets any clause call an item by some of its words, as people do in a comment."""
    spoken: list[Line] = []
    quoted: list[Line] = []
    for line in lines:
        (quoted if line.kind == "quote" else spoken).append(line)
    qualify(spoken, names)
    qualify(quoted, names)
    said = Said([], set(), [piece.mention for line in quoted for piece in line.pieces if piece.mention])
    for line in spoken:
        sentence = said.clauses[-1].sentence + 1 if said.clauses else 0
        for clause in split_clauses(line.pieces, line.kind, sentence):
            classify(clause, maintainer=maintainer)
            unread = clause.act in (Act.NONE, Act.LIST) and not clause.mentions and line.kind != "code"
            if loosely and unread and "intent" not in clause.roles and name_descriptions(clause, names):
                classify(clause, maintainer=maintainer)
            said.roles |= clause.roles
            said.clauses.append(clause)
    join_lists(said.clauses, names)
    return said
