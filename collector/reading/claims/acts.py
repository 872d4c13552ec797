"""Tells what a clause does, from the roles of its phrases and their order."""

from collector.reading.claims.clauses import FINITE, HEADS, LEADS, OBJECTS, WORK, Act, Clause
from collector.reading.claims.pieces import LINK, MARK, NAME, PERSON, UNKNOWN
from collector.reading.text.phrases import section, tables

_SMALL_TALK = frozenset({"filler", "and", "approve", "accept", "sorry", "no", "rethink", "break", MARK})
_SMALL_TALK |= {"already", "still", "also", "only", "then", "anymore", "colleague"}
_GAPS = _SMALL_TALK | {"the", "noun", "nouns", "pr", "by", "have", "must"}
_PLAIN = {
    "release": Act.RELEASE,
    "moot": Act.MOOT,
    "suggest": Act.FREE,
    "grant": Act.GRANT,
    "hand": Act.GRANT,
}
_STATE = {"taken": Act.TAKEN, "free": Act.FREE}
_NOT_WHEN_ASKED = (Act.TAKEN, Act.FREE, Act.MOOT, Act.RELEASE, Act.WITHDRAW, Act.ASSIGN)
ONGOING = tuple(ending for table in tables().values() for ending in table.get("ongoing", ()))


def classify(clause: Clause, *, maintainer: bool) -> None:
    """Set the clause's names, its act and, for a claim, how it is put."""
    clause.mentions = [piece.mention for piece in clause.pieces if piece.mention]
    clause.act = _act(clause, maintainer)
    supposed = "if" in clause.roles and clause.act not in (Act.CLAIM, Act.NONE)
    if supposed or (clause.question and clause.act in _NOT_WHEN_ASKED and "suggest" not in clause.roles):
        clause.act = Act.INQUIRE


def _act(clause: Clause, maintainer: bool) -> Act:
    roles, has_verb = clause.roles, not HEADS.isdisjoint(clause.roles)
    opening = next((piece.role for piece in clause.pieces if piece.role not in _SMALL_TALK), "")
    if opening == "instead_of":
        return Act.WITHDRAW if clause.mentions and not clause.strange_words() else Act.ASIDE
    if (
        opening in ("aside", "when", "likeness")
        or "listkeeping" in roles
        or (opening == "not" and not has_verb)
    ):
        return Act.ASIDE
    if opening == "adding" and FINITE.isdisjoint(roles):
        # From a maintainer this is more often done to the list than to the item.
        clause.firm = True
        return Act.NONE if maintainer else Act.CLAIM
    if opening == "away" and clause.strange_words():
        return Act.NONE  # "For anyone else stuck: …"
    if "away" in roles and not (maintainer and "release" in roles):
        return Act.WITHDRAW
    if has_verb:
        return _Shape(clause, maintainer).act()
    if maintainer and roles == {NAME, "by", PERSON}:
        return Act.ASSIGN  # "X -> @name"
    return Act.LIST if roles.isdisjoint((LINK, "if", "not")) else Act.NONE


class _Shape:
    """A clause as subject, lead ("I will") and main phrase ("work on")."""

    def __init__(self, clause: Clause, maintainer: bool) -> None:
        self.clause, self.maintainer, self.has = clause, maintainer, clause.roles
        self.roles = roles = [piece.role for piece in clause.pieces]
        heads = [index for index, role in enumerate(roles) if role in HEADS]
        self.start = heads[0]
        self.at = next((i for i in heads if roles[i] not in LEADS and roles[i] not in FINITE), len(roles))
        if roles[self.at : self.at + 3] == ["idle", "and", "verb"]:
            self.at += 2  # "I'll investigate and fix X."
        self.main = roles[self.at] if self.at < len(roles) else ""
        self.negated = "not" in roles[self.start if roles[self.start] == "intent" else 0 : self.at]
        self.direct = UNKNOWN not in roles[self.start : self.at]
        self.before = [role for role in roles[: self.start] if role not in _SMALL_TALK]
        self.lead = self._lead()

    def _lead(self) -> str:
        first, between = self.roles[self.start], self.roles[self.start : self.at]
        if first in ("is", "was", "can", "plan") and ("you" in between or "others" in between):
            return "you" if "you" in between else "others"
        if self.before in (["myself", PERSON], [PERSON, "myself"]):
            return "intent"  # "Me and @name are going to …"
        named = self.before[-1:] == [PERSON] or (self.before[-2:] == [PERSON, "have"] and first == "plan")
        if named and first in ("is", "was", "plan", "can", "taken", "done"):
            # "@name will do it" is about that person, unless it is "@maintainer, will do it".
            to_maintainer = any(piece.maintains for piece in self.clause.pieces[: self.start])
            return "intent" if first == "plan" and to_maintainer and not self.maintainer else "person"
        if first == "me" and "was" in between:
            return "past"
        if first in ("me", "is") and "plan" in between and not self.before:
            return "intent"
        if first in ("plan", "can"):
            inverted = not self.main or between[1:2] == ["the"]
            if self.clause.question and inverted and self.clause.strange_words():
                return "thing"  # "Will X get a new layout?"
            lost_its_subject = first == "plan" or (self.main in WORK and OBJECTS.isdisjoint(between))
            return "intent" if lost_its_subject and not self.before else "thing"
        return first if first in LEADS else ""

    def act(self) -> Act:
        clause, lead, main = self.clause, self.lead, self.main
        if self.maintainer and "off_the_list" in self.has:
            return Act.ASIDE
        if self.maintainer and "refuse" in self.has:
            return Act.REFUSE
        if main in ("assign", "reassign") and not self.negated and lead != "nobody":
            if self._asks_to_be_assigned():
                return self._claim(asks=not self.maintainer)
            # "It's already assigned" names no heir, and is not said to one.
            state = "is" in self.roles[: self.at] and "already" in self.has and "you" not in self.has
            return Act.TAKEN if state else Act.ASSIGN
        if main == "grant" and lead in ("intent", "ask"):
            return self._claim(asks=lead == "ask")  # "I'll go for it."
        if [role for role in self.roles if role not in _SMALL_TALK] == [
            NAME,
            "it",
            "is",
        ] and not self.maintainer:
            return self._claim()  # "X it is."
        if (
            "mine" in self.has
            and main in ("mine", "taken", "done", "withdraw", "verb")
            and lead in ("", "thing", "you")
        ):
            return self._mine()
        if self._holds(NAME, "is", "mine") and not self.negated:
            return self._claim()
        if main == "claim" and lead in ("you", "thing") and self.direct and not self.negated:
            return self._claim()  # "Can you put me down for X?"
        if "pr" in self.has and self._holds(NAME, "filler", "myself"):
            return self._claim()  # "Expect a PR for X from me."
        if self.maintainer and main in ("verb", "doing") and self._ends_with("by", PERSON):
            return Act.ASSIGN  # "Giving X to @name"
        if (
            main in ("verb", "doing")
            and self._holds(NAME, "by")
            and self._ends_with(PERSON)
            and not clause.pieces[-1].maintains
        ):
            self.has.add("hand")
            return Act.GRANT  # "Giving X to my friend @name"
        if lead in ("nobody", "question"):
            return Act.INQUIRE if lead == "question" else Act.FREE
        if main == "hand" and "others" in self.has and not self.maintainer:
            return Act.WITHDRAW  # "You can pass it to someone."
        if main in _PLAIN and not self.negated and lead != "unable":
            return _PLAIN[main]
        if lead in ("person", "others", "you"):
            return self._of_another()
        if lead == "unable" or self.negated:
            return self._negative()
        if main == "withdraw" and NAME in self.before and not lead:
            return Act.WITHDRAW  # "X is beyond me."
        if main in ("withdraw", "no_time"):
            return Act.WITHDRAW if lead not in ("thing", "past") and self._has_direct_object() else Act.NONE
        if main == "idle":
            return Act.ASIDE if lead in ("me", "intent", "ask") else Act.NONE
        if lead in ("me", "intent", "ask"):
            return self._of_speaker()
        if main in WORK and not lead:
            return self._without_subject()
        if main == "done":
            return self._done()
        if "taken" in self.has and NAME in clause.roles:
            # "Claimed X" has lost its "I".
            return self._claim() if self.roles[:2] == ["taken", NAME] and not self.maintainer else Act.TAKEN
        if "pr" in self.has:
            return Act.NONE
        return _STATE.get(main, Act.NONE)

    def _asks_to_be_assigned(self) -> bool:
        if not self.has.isdisjoint(("mine", "myself")):
            return True
        # A bare "/assign" assigns its writer.
        command = self.roles[: self.at + 1] == ["and", "assign"] and PERSON not in self.has
        if command or self.maintainer:
            return command
        # So does "please assign", when it names nobody to assign.
        heirs = any(p.role == "others" or (p.role == PERSON and not p.maintains) for p in self.clause.pieces)
        request = section("names").roles(self.clause.pieces[self.at].text)
        return self.lead in ("ask", "intent") or ("request" in request and not heirs)

    def _done(self) -> Act:
        if "already" in self.has or ("was" in self.has and not self.maintainer):
            return Act.MOOT
        return Act.ASIDE if self.maintainer else Act.NONE

    def _holds(self, *roles: str) -> bool:
        """Whether these roles stand side by side."""
        return any(tuple(self.roles[at : at + len(roles)]) == roles for at in range(len(self.roles)))

    def _ends_with(self, *roles: str) -> bool:
        return tuple(self.roles[-len(roles) :]) == roles

    def _has_direct_object(self) -> bool:
        """`Dropping X` is about X, and `dropping the flag in X` is not."""
        rest = self.roles[self.at + 1 :]
        end = next((at for at, role in enumerate(rest) if role in OBJECTS), len(rest))
        return UNKNOWN not in rest[:end] or (NAME not in rest and rest[0] == "the")

    def _claim(self, *, firm: bool = True, asks: bool = False) -> Act:
        self.clause.firm, self.clause.asks = firm, asks or self.clause.question
        return Act.CLAIM

    def _mine(self) -> Act:
        """`X is mine` and `X for me`, but not `X is too hard for me` or `X fails for me`."""
        at = self.roles.index("mine")
        if self.roles[max(at - 2, 0) : at] == ["also", UNKNOWN]:
            return Act.WITHDRAW
        if self.roles[max(at - 1, 0) : at] == ["withdraw"] and OBJECTS.isdisjoint(self.has):
            return Act.WITHDRAW  # "I have to drop mine."
        if self.roles[max(at - 3, 0) : at] == ["not", "verb", "it"]:
            return Act.WITHDRAW  # "Don't reserve it for me."
        if self.clause.captions and self.roles[0] in ("every", "them") and "not" not in self.has:
            return self._claim()  # "Both panels for me: …"
        unclear = (
            self.roles[max(at - 1, 0)] in (UNKNOWN, "done", "accept", "behaves") or "not" in self.roles[:at]
        )
        return Act.NONE if unclear else self._claim()

    def _of_another(self) -> Act:
        """`@name is on it`, `someone has it`, `anyone can take it`, `you can take it`."""
        lead, main = self.lead, self.main
        if self.clause.question or "if" in self.has:
            return Act.INQUIRE
        if self.negated:
            return Act.REFUSE if lead == "you" and main in WORK and "can" in self.has else Act.NONE
        may = not self.has.isdisjoint(("can", "plan")) and (main in WORK or "have" in self.has)
        if may or (main == "free" and (self.direct or lead != "you")):
            if lead == "person":
                return Act.ASSIGN if "plan" in self.has or "have" in self.has else Act.GRANT
            return Act.GRANT if lead == "you" and "also" not in self.has else Act.FREE
        return Act.TAKEN if lead != "you" and (main in WORK or main in ("taken", "done")) else Act.NONE

    def _negative(self) -> Act:
        lead, main = self.lead, self.main
        if not lead and main in ("taken", "done", "free", "assign"):
            return Act.TAKEN if main == "free" else Act.FREE
        if not lead and main in WORK and self.maintainer and NAME not in self.before:
            return Act.REFUSE
        if lead == "me" and self.maintainer and main in WORK and self._holds("not", "by", "verb"):
            return Act.REFUSE  # "We have decided not to port it."
        # "I have not started" and "I can't reproduce it" give nothing up.
        stops = main in WORK and self.direct and {"have", "must"}.isdisjoint(self.roles[: self.at])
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
        if "others" in self.has and NAME not in self.roles[: self.roles.index("others")]:
            return Act.ASIDE  # "I'd like someone to take X."
        if (self.maintainer and self._holds(NAME, "pr")) or (
            lead != "me" and self._holds(PERSON, "verb") and "question" not in self.has
        ):
            return Act.ASIDE  # "I'll look at the X PR", "I'll let @name do X."
        if (
            NAME in self.has
            and self._holds(UNKNOWN, "it")
            and self.roles.index("it") < self.roles.index(NAME)
            and main in WORK
        ):
            return Act.NONE  # "I'm working on a tool that calls X."
        if NAME in self.has and PERSON not in self.has and self._holds("verb", "question"):
            return Act.NONE  # "I'd look at how X does it."
        if lead == "me" and "can" in self.has and (self.maintainer or self.clause.supposing):
            return Act.NONE  # "I'd start with X" is advice, and "I'd take X if I could" a regret.
        if lead == "me":
            if "if" in self.has or (self.maintainer and "must" in self.has):
                return Act.NONE
            if self.direct and (main in WORK or main == "taken"):
                return self._claim()
            ongoing = [piece.role for piece in rest[:2]] in (["is", UNKNOWN], ["is", "adding"])
            ongoing = ongoing and rest[1].text.endswith(ONGOING)
            return self._claim(firm=False) if ongoing and not self.maintainer else Act.NONE
        if main in WORK:
            return self._claim(firm=self.direct or NAME not in self.has, asks=lead == "ask")
        has_object = bool(rest) and rest[0].role in OBJECTS
        if self.maintainer and not OBJECTS.intersection(self.roles[self.start + 1 : self.start + 2]):
            has_object = has_object and "have" in self.has
        wished = "is" in self.roles[self.start + 1 :] or self._holds(NAME, "by", UNKNOWN)
        if has_object and wished and "have" not in self.has:
            return Act.ASIDE  # "I'd like X to be added" is a wish.
        if has_object or not rest or ("myself" in self.has and NAME in self.has):
            return self._claim(firm=has_object or "if" in self.has or len(self.roles) < 3, asks=lead == "ask")
        # With a verb that the table lacks it is likely a claim, but a maintainer has other work too.
        if self.maintainer or (lead == "ask" and (self.roles.count(UNKNOWN) > 1 or NAME not in self.has)):
            return Act.NONE
        return self._claim(firm=False, asks=lead == "ask")

    def _without_subject(self) -> Act:
        """`Taking X`, `dibs on X`, `take X`."""
        leading = {role for role in self.roles[: self.at] if role not in _GAPS and role != PERSON}
        if "approve" in self.roles[: self.at] and self.roles[self.at - 1] == "filler" and PERSON in self.has:
            return Act.ASIDE  # "Thanks @name for taking X."
        if self.main in ("claim", "switch"):
            spaced = (
                self.at > 0 and self.roles[self.at - 1] == UNKNOWN and self.clause.pieces[0].text.isascii()
            )
            subject = NAME in leading and not FINITE.isdisjoint(
                self.roles[self.at :]
            )  # "The X switch is easy."
            return Act.NONE if spaced or subject else self._claim()
        if (
            self.main == "verb"
            and leading & {"is", "was"}
            and leading & OBJECTS
            and not leading - OBJECTS - FINITE
        ):
            return Act.TAKEN  # "X was picked up."
        if (
            self._holds("by", "verb", NAME)
            and self.clause.pieces[0].text.endswith(ONGOING)
            and FINITE.isdisjoint(self.has)
        ):
            return Act.NONE if self.maintainer else self._claim()  # "Commenting to claim X."
        if leading - {"it", "is"} or not FINITE.isdisjoint(self.roles[self.at :]):
            return Act.NONE  # "Porting X is hard."
        if self.main == "verb" and (self.maintainer or PERSON in self.has):
            return Act.FREE  # Advice to somebody else.
        if self.main == "verb" and (self.clause.question or self.clause.strange_words() > 1):
            return Act.NONE
        if self.roles[:2] == ["nouns", "doing"]:
            return Act.NONE  # "Rules keeping us back: …"
        if self.clause.introduces and self.main == "doing":
            return Act.NONE  # "Looking at X, where does this go?"
        return self._claim()
