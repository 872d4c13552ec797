"""Tells what a clause does, from the roles of its phrases and their order."""

from collector.reading.clauses import HEADS, LEADS, OBJECTS, WORK, Act, Clause
from collector.reading.phrases import tables
from collector.reading.pieces import LINK, MARK, NAME, PERSON, UNKNOWN

_SMALL_TALK = frozenset(
    {"filler", "and", "already", "still", "approve", "accept", "sorry", "also", "only", MARK}
)
_GAPS = _SMALL_TALK | {"the", "noun", "nouns", "by", "have"}
_VERBS = frozenset({"is", "was", "plan", "can"})
_PLAIN = {
    "release": Act.RELEASE,
    "moot": Act.MOOT,
    "suggest": Act.FREE,
    "grant": Act.GRANT,
    "hand": Act.GRANT,
}
_STATE = {"taken": Act.TAKEN, "free": Act.FREE}
_NOT_WHEN_ASKED = (Act.TAKEN, Act.FREE, Act.MOOT, Act.RELEASE, Act.WITHDRAW, Act.ASSIGN)
_ONGOING = tuple(ending for table in tables().values() for ending in table.get("ongoing", ()))


def classify(clause: Clause, *, maintainer: bool) -> None:
    """Set the clause's names, its act and, for a claim, how it is put."""
    roles = clause.roles
    clause.mentions = [piece.mention for piece in clause.pieces if piece.mention]
    opening = next((p.role for p in clause.pieces if p.role not in ("and", "break", "filler", MARK)), "")
    if opening == "instead_of":
        clause.act = Act.WITHDRAW if clause.mentions else Act.ASIDE
    elif (
        opening in ("aside", "when")
        or "listkeeping" in roles
        or (opening == "not" and HEADS.isdisjoint(roles))
    ):
        clause.act = Act.ASIDE
    elif "away" in roles:
        clause.act = Act.WITHDRAW
    elif HEADS.isdisjoint(roles):
        clause.act = Act.LIST if roles.isdisjoint((LINK, "if", "not")) else Act.NONE
    else:
        clause.act = _Shape(clause, maintainer).act()
    if "if" in roles and clause.act not in (Act.CLAIM, Act.NONE):
        clause.act = Act.INQUIRE
    elif clause.question and clause.act in _NOT_WHEN_ASKED:
        clause.act = Act.INQUIRE


class _Shape:
    """A clause as subject, lead ("I will") and main phrase ("work on")."""

    def __init__(self, clause: Clause, maintainer: bool) -> None:
        self.clause, self.maintainer, self.has = clause, maintainer, clause.roles
        self.roles = roles = [piece.role for piece in clause.pieces]
        heads = [index for index, role in enumerate(roles) if role in HEADS]
        self.start = heads[0]
        self.at = next((i for i in heads if roles[i] not in LEADS and roles[i] not in _VERBS), len(roles))
        self.main = roles[self.at] if self.at < len(roles) else ""
        self.negated = "not" in roles[self.start if roles[self.start] == "intent" else 0 : self.at]
        self.direct = UNKNOWN not in roles[self.start : self.at]
        self.before = [role for role in roles[: self.start] if role not in _SMALL_TALK and role != "break"]
        self.lead = self._lead()

    def _lead(self) -> str:
        first, between = self.roles[self.start], self.roles[self.start : self.at]
        if first in ("is", "was", "can", "plan") and ("you" in between or "others" in between):
            return "you" if "you" in between else "others"
        if self.before[-1:] == [PERSON] and first in ("is", "was", "plan", "can", "taken", "done"):
            # "@name will do it" assigns when a maintainer says it. From others it is "@name, will do it".
            return "intent" if first == "plan" and not self.maintainer else "person"
        if first == "me" and "was" in between:
            return "past"
        if first in ("me", "is") and "plan" in between and not self.before:
            return "intent"
        if first in ("plan", "can"):
            return "thing" if self.before else "intent" if first == "plan" or self.main in WORK else "thing"
        return first if first in LEADS else ""

    def act(self) -> Act:
        clause, lead, main = self.clause, self.lead, self.main
        if self.maintainer and "refuse" in self.has:
            return Act.REFUSE
        if main in ("assign", "reassign") and not self.negated:
            if (
                lead in ("ask", "intent")
                and not self.maintainer
                or not self.has.isdisjoint(("mine", "myself"))
            ):
                return self._claim(asks=not self.maintainer)
            return Act.ASSIGN
        if "mine" in self.has and main in ("mine", "taken", "done") and lead in ("", "thing", "you"):
            return self._mine()
        if lead in ("nobody", "question"):
            return Act.INQUIRE if lead == "question" else Act.FREE
        if main in _PLAIN and not self.negated:
            return _PLAIN[main]
        if lead in ("person", "others", "you"):
            return self._of_another()
        if lead == "unable" or self.negated:
            return self._negative()
        if main == "withdraw":
            return Act.NONE if lead == "thing" else Act.WITHDRAW
        if main == "idle":
            return Act.ASIDE if lead in ("me", "intent", "ask") else Act.NONE
        if lead in ("me", "intent", "ask"):
            return self._of_speaker()
        if main in WORK and not lead:
            return self._without_subject()
        if main == "done":
            return Act.MOOT if "already" in self.has else Act.ASIDE if self.maintainer else Act.NONE
        if "taken" in self.has and NAME in clause.roles:
            return Act.TAKEN
        return _STATE.get(main, Act.NONE)

    def _claim(self, *, firm: bool = True, asks: bool = False) -> Act:
        self.clause.firm, self.clause.asks = firm, asks or self.clause.question
        return Act.CLAIM

    def _mine(self) -> Act:
        """`X is mine` and `X for me`, but not `X is too hard for me` or `X fails for me`."""
        at = self.roles.index("mine")
        if self.roles[max(at - 2, 0) : at] == ["also", UNKNOWN]:
            return Act.WITHDRAW
        unclear = self.roles[max(at - 1, 0)] in (UNKNOWN, "done", "accept") or "not" in self.roles[:at]
        return Act.NONE if unclear else self._claim()

    def _of_another(self) -> Act:
        """`@name is on it`, `someone has it`, `anyone can take it`, `you can take it`."""
        lead, main = self.lead, self.main
        if self.clause.question or "if" in self.has:
            return Act.INQUIRE
        if self.negated:
            return Act.REFUSE if lead == "you" and main in WORK and "can" in self.has else Act.NONE
        may = not self.has.isdisjoint(("can", "plan")) and (main in WORK or "have" in self.has)
        if may or main == "free":
            if lead == "person":
                return Act.ASSIGN if "plan" in self.has else Act.GRANT
            return Act.GRANT if lead == "you" and "also" not in self.has else Act.FREE
        return Act.TAKEN if lead != "you" and (main in WORK or main in ("taken", "done")) else Act.NONE

    def _negative(self) -> Act:
        lead, main = self.lead, self.main
        if not lead and main in ("taken", "done", "free", "assign"):
            return Act.TAKEN if main == "free" else Act.FREE
        if not lead and main in WORK and self.maintainer and NAME not in self.before:
            return Act.REFUSE
        # "I have not started" and "I can't reproduce it" give nothing up.
        stops = main in WORK and self.direct and "have" not in self.roles[: self.at]
        return (
            Act.WITHDRAW
            if stops and lead not in ("thing", "past") and not self._is_about_a_thing()
            else Act.NONE
        )

    def _is_about_a_thing(self) -> bool:
        return not self.lead and any(role in OBJECTS for role in self.before)

    def _of_speaker(self) -> Act:
        """`I will …`, `may I …`, `I am …`."""
        lead, main = self.lead, self.main
        rest = [p for p in self.clause.pieces[self.start + 1 :] if p.role not in _GAPS and p.role != "plan"]
        if lead == "me":
            if "if" in self.has:
                return Act.NONE
            if self.direct and (main in WORK or main == "taken"):
                return self._claim()
            ongoing = [piece.role for piece in rest[:2]] == ["is", UNKNOWN] and rest[1].text.endswith(
                _ONGOING
            )
            return self._claim(firm=False) if ongoing and not self.maintainer else Act.NONE
        if main in WORK:
            return self._claim(asks=lead == "ask")
        has_object = bool(rest) and rest[0].role in OBJECTS
        if has_object and "is" in self.roles[self.start + 1 :] and "have" not in self.has:
            return Act.ASIDE  # "I'd like X to be added" is a wish.
        if has_object or not rest or "myself" in self.has:
            return self._claim(firm=has_object or "if" in self.has or len(self.roles) < 3, asks=lead == "ask")
        # With a verb that the table lacks it is more likely a claim than not, but a maintainer has other work.
        return Act.NONE if self.maintainer or lead == "ask" else self._claim(firm=False)

    def _without_subject(self) -> Act:
        """`Taking X`, `dibs on X`, `take X`."""
        leading = [
            role for role in self.roles[: self.at] if role not in _GAPS and role not in ("break", PERSON)
        ]
        if self.main in ("claim", "switch"):
            spaced = (
                self.at > 0 and self.roles[self.at - 1] == UNKNOWN and self.clause.pieces[0].text.isascii()
            )
            return Act.NONE if spaced else self._claim()
        if "was" in leading or "is" in leading and OBJECTS.intersection(leading):
            return Act.TAKEN  # "X was picked up."
        if set(leading) - {"it", "is"} or "is" in self.roles[self.at :]:
            return Act.NONE  # "Porting X is hard."
        if self.main == "verb" and (self.maintainer or PERSON in self.has):
            return Act.FREE  # Advice to somebody else.
        if self.main == "verb" and (self.clause.question or self.clause.strange_words() > 1):
            return Act.NONE
        return self._claim()
