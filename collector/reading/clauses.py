"""Splits a line into clauses, and tells what each one does."""

from enum import Enum, auto

from msgspec import Struct, field

from collector.reading.names import Mention
from collector.reading.phrases import tables
from collector.reading.pieces import LINK, MARK, NAME, PERSON, UNKNOWN, LineKind, Piece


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
    mentions: list[Mention] = field(default_factory=list)

    def count(self, role: str) -> int:
        return sum(piece.role == role for piece in self.pieces)

    def people(self) -> list[str]:
        return [piece.text for piece in self.pieces if piece.role == PERSON]


_SPEAKER = frozenset({"me", "intent", "ask", "unable"})
_LEADS = _SPEAKER | {"will", "others", "you", "nobody", "question"}
_WORK = frozenset({"verb", "doing", "claim", "switch"})
_STATES = frozenset({"taken", "done", "moot", "free", "mine"})
_DEEDS = _WORK | {"withdraw", "idle", "grant", "assign", "reassign", "release", "refuse", "suggest", "hand"}
_HEADS = _LEADS | _DEEDS | _STATES | {"is"}
_OPENERS = frozenset({"break", "if", "aside", "instead_of"})
_OBJECTS = frozenset({NAME, "it", "them"})
_GAPS = frozenset({"filler", "the", "and", "already", "still", "approve", "sorry", "also", "by", MARK})
_SIMPLE = {"release": Act.RELEASE, "refuse": Act.REFUSE, "moot": Act.MOOT, "suggest": Act.FREE}
_ONGOING = tuple(ending for table in tables().values() for ending in table.get("ongoing", ()))


def split_clauses(pieces: list[Piece], kind: LineKind, sentence: int) -> list[Clause]:
    """A line's clauses, with sentences numbered from `sentence`."""
    clauses = [clause := Clause(kind=kind, sentence=sentence)]
    depth = first = 0
    for piece in pieces:
        role = piece.role
        if role in (".", "?", ",", ":", "(", ")", "-"):
            depth = max(depth + (role == "(") - (role == ")"), 0)
            if role == "?":
                _mark_question(clauses[first:])
            if role in ".?":
                sentence, first = sentence + 1, len(clauses)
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
    return [clause for clause in clauses if clause.pieces]


def _mark_question(sentence: list[Clause]) -> None:
    """In "I'll take it, OK?" the question does not reach back past the last "but" or "so"."""
    for clause in reversed(sentence):
        clause.question = True
        if "break" in clause.roles:
            return


def _boundary(clause: Clause, role: str) -> int | None:
    """If a new clause starts at this role, how many of the last pieces belong to it."""
    roles = clause.roles
    if role in _OPENERS:
        return 0
    if role == "not":
        return 0 if clause.pieces[-1].role in (NAME, "and") and not roles.isdisjoint(_WORK) else None
    if role not in _HEADS or roles.isdisjoint(_HEADS):
        return 0 if role in _SPEAKER and "aside" in roles else None
    if role in _SPEAKER or (role in ("will", "is", "doing") and clause.pieces[-1].role == "and"):
        return 0
    if roles.isdisjoint(_OBJECTS):
        return None
    last = [piece.role for piece in clause.pieces[-3:]]
    if role in _STATES or role in ("is", "will"):
        # "I'll take A and B is done": B is the subject of what follows.
        if len(last) == 3 and last[1] == "and" and last[2] in (NAME, PERSON) and last[0] == NAME:
            return 2
        return None
    return 0 if "and" in last or (role != "verb" and not roles.isdisjoint(_DEEDS)) else None


def classify(clause: Clause, *, maintainer: bool) -> None:
    pieces, roles = clause.pieces, clause.roles
    clause.mentions = [piece.mention for piece in pieces if piece.mention]
    heads = [index for index, piece in enumerate(pieces) if piece.role in _HEADS]
    opening = next((piece.role for piece in pieces if piece.role not in ("and", "break", "filler", MARK)), "")
    if opening == "instead_of":
        clause.act = Act.WITHDRAW if clause.mentions else Act.ASIDE
    elif opening == "aside" or "listkeeping" in roles or (opening == "not" and not heads):
        clause.act = Act.ASIDE
    elif not heads:
        clause.act = Act.LIST if roles.isdisjoint((LINK, "if", "not")) else Act.NONE
    else:
        clause.act = _act(clause, heads, maintainer)
    if "if" in roles and clause.act is not Act.CLAIM and clause.act is not Act.NONE:
        clause.act = Act.INQUIRE
    elif clause.question and clause.act in (Act.TAKEN, Act.FREE, Act.MOOT, Act.RELEASE, Act.WITHDRAW):
        clause.act = Act.INQUIRE


def _act(clause: Clause, heads: list[int], maintainer: bool) -> Act:
    pieces, roles = clause.pieces, clause.roles
    lead = pieces[heads[0]].role if pieces[heads[0]].role in _LEADS else ""
    at = next(
        (index for index in heads if pieces[index].role not in _LEADS and pieces[index].role != "is"), -1
    )
    main = pieces[at].role if at >= 0 else ""
    negated = any(piece.role == "not" for piece in pieces[: at if at >= 0 else None])
    before = [piece.role for piece in pieces[: heads[0]] if piece.role not in _GAPS]
    third_person = before[-1:] == [PERSON] and pieces[heads[0]].role in ("is", "will", "taken", "done")

    if main in ("assign", "reassign") and not negated:
        if "mine" in roles or "myself" in roles:
            clause.asks, clause.firm = not maintainer, True
            return Act.CLAIM
        return Act.INQUIRE if clause.question else Act.ASSIGN
    if main == "mine" and lead not in ("question", "unable") and not negated:
        clause.firm = True
        clause.asks = clause.question
        return Act.CLAIM if clause.count(UNKNOWN) < 2 else Act.NONE
    if lead in ("nobody", "question"):
        return Act.INQUIRE if lead == "question" or clause.question else Act.FREE
    if main in ("grant", "hand") and not negated:
        return Act.GRANT
    if main in _SIMPLE and not (negated and main != "refuse"):
        return _SIMPLE[main]
    if third_person:
        return _of_another(clause, lead, main, negated)
    if lead in ("others", "you"):
        return _of_others(clause, lead, main, negated)
    if lead == "unable" or (negated and lead in ("me", "intent", "will", "")):
        if main in ("taken", "done", "free") and not lead:
            return Act.TAKEN if main == "free" else Act.FREE
        if main in _WORK and not lead and pieces[0].role != NAME and maintainer:
            return Act.REFUSE
        stops = main in _WORK and _leads_to(pieces, heads[0], at) and "have" not in roles
        return Act.WITHDRAW if stops else Act.NONE
    if main == "withdraw":
        return Act.WITHDRAW
    if main == "idle":
        return Act.ASIDE if lead else Act.NONE
    if lead:
        return _of_speaker(clause, heads, at, maintainer)
    if main in _WORK:
        return _without_subject(clause, at, maintainer)
    if main == "done":
        return Act.MOOT if "already" in roles else Act.ASIDE if maintainer else Act.NONE
    return {"taken": Act.TAKEN, "free": Act.FREE}.get(main, Act.NONE)


def _leads_to(pieces: list[Piece], start: int, end: int) -> bool:
    return all(piece.role != UNKNOWN for piece in pieces[start:end])


def _of_another(clause: Clause, lead: str, main: str, negated: bool) -> Act:
    """`@name is working on it`, `@name will do it`."""
    if negated or main == "withdraw":
        return Act.NONE
    if clause.question:
        return Act.INQUIRE
    if lead == "will" and main in _WORK:
        return Act.ASSIGN
    return Act.TAKEN if main in _WORK or main in ("taken", "done") else Act.NONE


def _of_others(clause: Clause, lead: str, main: str, negated: bool) -> Act:
    """`Someone is on it`, `anyone can take it`, `you can take it`."""
    if clause.question or "if" in clause.roles:
        return Act.INQUIRE
    if negated:
        return Act.REFUSE if lead == "you" and main in _WORK else Act.NONE
    if main == "free" or (main in _WORK and "will" in clause.roles):
        return Act.GRANT if lead == "you" and "also" not in clause.roles else Act.FREE
    if lead == "others" and (main in _WORK or main in ("taken", "done")):
        return Act.TAKEN
    return Act.NONE


def _of_speaker(clause: Clause, heads: list[int], at: int, maintainer: bool) -> Act:
    """`I will …`, `may I …`, `I am …`."""
    pieces, roles = clause.pieces, clause.roles
    lead, main = pieces[heads[0]].role, pieces[at].role if at >= 0 else ""
    clause.asks = lead == "ask" or clause.question
    if main in _WORK and (lead != "me" or _leads_to(pieces, heads[0], at)):
        clause.firm = True
        return Act.NONE if lead == "me" and "if" in roles else Act.CLAIM
    if main == "taken" and lead == "me" and _leads_to(pieces, heads[0], at):
        clause.firm = True
        return Act.CLAIM
    following = [
        piece for piece in pieces[heads[0] + 1 :] if piece.role not in _GAPS and piece.role != "have"
    ]
    if lead == "me":
        words = [piece.text for piece in following[:2]]
        ongoing = len(words) == 2 and following[0].role == "is" and words[1].endswith(_ONGOING)
        return Act.CLAIM if ongoing and not maintainer and "if" not in roles else Act.NONE
    direct = bool(following) and following[0].role in _OBJECTS
    if "is" in roles and main != "done" and direct:
        return Act.ASIDE  # "I'd like X to be added" is a wish.
    if direct or "myself" in roles:
        return Act.CLAIM
    # An intent with a verb that the table lacks is more likely a claim than not, but a maintainer has other work.
    return Act.NONE if maintainer or lead in ("ask", "will") else Act.CLAIM


def _without_subject(clause: Clause, at: int, maintainer: bool) -> Act:
    """`Taking X`, `dibs on X`, `take X`."""
    pieces, main = clause.pieces, clause.pieces[at].role
    clause.firm, clause.asks = True, clause.question
    if main in ("claim", "switch"):
        return Act.CLAIM
    opens = all(p.role in _GAPS or p.role in (PERSON, "break", "it", "is") for p in pieces[:at])
    if not opens or any(piece.role == "is" for piece in pieces[at:]) and "break" not in clause.roles:
        return Act.NONE  # "Porting X is hard."
    if main == "verb" and (maintainer or PERSON in clause.roles):
        return Act.FREE  # Advice to somebody else.
    if main == "verb" and (clause.question or clause.count(UNKNOWN) > 1):
        return Act.NONE
    return Act.CLAIM
