"""Splits a line into clauses, so that each does one thing."""

from enum import Enum, auto
from itertools import pairwise

from msgspec import Struct, field

from collector.reading.claims.pieces import MARK, NAME, PERSON, UNKNOWN, Piece
from collector.reading.names.index import Mention
from collector.reading.text.prose import LineKind
from collector.reading.text.words import is_identifier


class Act(Enum):
    NONE = auto()
    """The rules do not understand it."""
    LIST = auto()
    """Names and little else. It continues another clause, or is a claim by itself."""
    CLAIM = auto()
    WITHDRAW = auto()
    GRANT = auto()
    ASSIGN = auto()
    RELEASE = auto()
    REFUSE = auto()
    TAKEN = auto()
    MOOT = auto()
    """The work is not needed, or was done before."""
    FREE = auto()
    INQUIRE = auto()
    ASIDE = auto()
    """Understood, and no claim: a model to follow, an exception, a wish, a report."""


class Clause(Struct, kw_only=True):
    pieces: list[Piece] = field(default_factory=list)
    roles: set[str] = field(default_factory=set)
    kind: LineKind = "text"
    sentence: int = 0
    bracketed: bool = False
    question: bool = False
    act: Act = Act.NONE
    asks: bool = False
    firm: bool = False
    """A claim in words that can only mean taking work on."""
    supposing: bool = False
    """It is followed by "if I had …"."""
    introduces: bool = False
    """It only sets the scene for the next: "Taking X as an example, …"."""
    captions: bool = False
    """It ends in a colon."""
    continued: bool = False
    """The names that it speaks of follow in later clauses."""
    mentions: list[Mention] = field(default_factory=list)

    def count(self, role: str) -> int:
        return sum(piece.role == role for piece in self.pieces)

    def strange_words(self) -> int:
        """How many words, outside code, have no role."""
        return sum(piece.role == UNKNOWN and not piece.code for piece in self.pieces)

    def unknown_names(self) -> list[str]:
        """Words spelt like names that name no item."""
        return [p.text for p in self.pieces if p.role == UNKNOWN and (p.code or is_identifier(p.text))]

    def people(self) -> list[str]:
        return [piece.text for piece in self.pieces if piece.role == PERSON]


SPEAKER = frozenset({"me", "intent", "ask", "unable"})
LEADS = SPEAKER | {"plan", "can", "others", "you", "nobody", "question"}
"""Roles that say who acts."""
WORK = frozenset({"verb", "doing", "claim", "switch"})
STATES = frozenset({"taken", "done", "moot", "free", "mine"})
DEEDS = WORK | {"withdraw", "idle", "grant", "assign", "reassign", "release", "refuse", "suggest", "hand"}
DEEDS |= {"no_time"}
FINITE = frozenset({"is", "was", "behaves", "plan", "can"})
"""Verbs that make the name before them their subject."""
HEADS = LEADS | DEEDS | STATES | FINITE
OBJECTS = frozenset({NAME, "it", "them"})
_ASKING = frozenset({"suggest", "question", "ask", "can", "is", "approval"})
_OPENERS = frozenset({"break", "if", "aside", "when", "instead_of", "likeness"})


def split_clauses(pieces: list[Piece], kind: LineKind, sentence: int) -> list[Clause]:
    """A line's clauses, with sentences numbered from `sentence`."""
    clauses = [clause := Clause(kind=kind, sentence=sentence)]
    depth = first = 0
    for piece in pieces:
        role = piece.role
        if role in (".", "?", ",", ":", "(", ")", "-"):
            depth = max(depth + (role == "(") - (role == ")"), 0)
            clause.captions = role == ":"
            if role == "?":
                _mark_question(clauses[first:])
            if role in ".?":
                sentence, first = sentence + 1, len(clauses)
            if not clause.pieces:
                clauses.pop()
                if role == ")" and clauses:
                    clauses[-1].captions = False  # A smiley.
                first = min(first, len(clauses))
            clauses.append(clause := Clause(kind=kind, sentence=sentence, bracketed=depth > 0))
            continue
        if clause.pieces and (carried := _boundary(clause, role)) is not None:
            moved = [clause.pieces.pop() for _ in range(carried)][::-1]
            if moved:
                clause.roles = {p.role for p in clause.pieces}
            clause = Clause(
                pieces=moved, roles={p.role for p in moved}, kind=kind, sentence=sentence, bracketed=depth > 0
            )
            clauses.append(clause)
        clause.pieces.append(piece)
        clause.roles.add(role)
    clauses = [clause for clause in clauses if clause.pieces]
    _mark_neighbours(clauses)
    return clauses


def _mark_question(sentence: list[Clause]) -> None:
    """A question starts at the clause that opens it: `X is taken, how about Y?` asks only of Y."""
    for clause in reversed(sentence):
        clause.question = True
        if "break" in clause.roles or (clause.pieces and clause.pieces[0].role in _ASKING):
            return


def _mark_neighbours(clauses: list[Clause]) -> None:
    """Note what the next clause in its sentence does to each clause."""
    for clause, following in pairwise(clauses):
        if clause.sentence == following.sentence:
            roles = following.roles
            clause.supposing = (
                "if" in roles and "me" in roles and not roles.isdisjoint(("have", "was", "can"))
            )
            puzzled = "idle" in roles and "not" in roles
            clause.introduces = "likeness" in roles or puzzled


def _boundary(clause: Clause, role: str) -> int | None:
    """If a new clause starts at this role, how many of the last pieces belong to it."""
    roles, last = clause.roles, clause.pieces[-1].role
    if role in _OPENERS:
        return 0
    if role == "not":
        return 0 if last in (NAME, "and") and not roles.isdisjoint(WORK) else None
    if role == NAME and [piece.role for piece in clause.pieces[-3:]] == ["by", PERSON, "and"]:
        return 1  # "A to @one and B to @other"
    if role not in HEADS:
        return None
    if role in SPEAKER and {NAME, UNKNOWN} <= roles and clause.pieces[-1].text.isascii():
        return 0
    if role in ("plan", "doing") and clause.pieces[-1].text[:1] > "\u2600" and last in (MARK, "approve"):
        return 0  # An emoji stands for a full stop.
    if role == "claim" and "idle" in roles:
        return 0
    if roles.isdisjoint(HEADS):
        # "After X I'll do Y" has two clauses, but "once I finish X" has one.
        return (
            0
            if role in SPEAKER and len(clause.pieces) > 1 and not roles.isdisjoint(_OPENERS - {"break"})
            else None
        )
    if role in SPEAKER or (last == "and" and role in ("plan", "can", "is", "doing", "you", "others")):
        return 0
    tail = [piece.role for piece in clause.pieces[-3:]]
    if role == "verb" and last == "and" and "withdraw" in roles:
        return 0  # "I'll step aside and do X."
    if role == "assign" and tail[1:] == ["and", NAME] and not roles.isdisjoint(WORK):
        return 2  # "I'm on A and B goes to @name."
    if role in STATES or role in FINITE:
        # "I'll take A and B is done": B is the subject of what follows.
        subject = tail[1:] in (["and", NAME], ["and", PERSON]) and tail[0] in OBJECTS
        subject = subject and not (role == "mine" and "assign" in roles)
        if subject:
            return 2
        # "I'll do A the way B was done"
        second = last == NAME and role in FINITE and not roles.isdisjoint(WORK)
        return 1 if second and any(piece.role == NAME for piece in clause.pieces[-8:-1]) else None
    if roles.isdisjoint(OBJECTS):
        return 0 if role == "withdraw" and "and" in tail else None
    if role in ("others", "nobody") and not roles.isdisjoint(WORK):
        return 0
    return 0 if "and" in tail or (role != "verb" and role in DEEDS and not roles.isdisjoint(DEEDS)) else None
