"""What each kind of clause does. The first rule that fits is the one that reads it.

`partof why` names the rule behind every piece of evidence. patterns.py explains the patterns, tags.py their
words, and text/languages/ has the phrases behind each word.

Each example is a test. It is a thread on a list of MPNet, RegNet and T5, where `m:` is a maintainer, `b:` a
second contributor and anything else is by `a`. After `=>` comes how it ends: `a:T5` is a claim, and `a?T5` a
hint. The rule must be among those that read the last comment.
"""

import re
from enum import Enum, auto
from functools import cached_property

from msgspec import Struct

from collector.reading.claims.patterns import compiled
from collector.reading.claims.tags import Tag, tags


class Act(Enum):
    # What speakers do to their own claims
    CLAIM = auto()
    SWITCH = auto()
    """Claims, in place of their last choice."""
    BEGUN = auto()
    """Claims, unless somebody has the item."""
    ACCEPT = auto()
    """Says yes: to an item that was put to them, or to someone who asked for theirs."""
    WITHDRAW = auto()
    DECLINE = auto()
    """Withdraws, if they were just asked whether they are still on it."""
    YIELD = auto()
    """Withdraws, if somebody had the item first."""
    MOOT = auto()
    """Withdraws, unless their own pull request is why nothing is left to do."""

    # What they do to the claims of those whom they address
    GIVE = auto()
    GRANT = auto()
    AGREE = auto()
    ANSWER = auto()
    REFUSE = auto()
    TURN_AWAY = auto()
    """Refuses whoever came second."""
    RELEASE = auto()
    OFFER = auto()

    # What changes no claim
    ASK = auto()
    REPORT = auto()
    """Says that the item is done."""
    TALK = auto()
    MORE = auto()
    """Only more names, for the clause before it."""


class Speaker(Enum):
    ANYONE = auto()
    MAINTAINER = auto()
    CONTRIBUTOR = auto()


class Rule(Struct, frozen=True, dict=True):
    id: str
    speaker: Speaker
    pattern: str
    act: Act
    sure: bool
    """Otherwise it gives a hint."""
    example: str
    near: str = ""
    """Tags, of which the comment must have one somewhere."""
    unless: str = ""
    """Tags that the comment must not have."""

    @cached_property
    def _tests(self) -> tuple[re.Pattern[str], frozenset[Tag], frozenset[Tag]]:
        return compiled(self.pattern), tags(self.near), tags(self.unless)

    def fits(self, clause: str, comment: frozenset[Tag]) -> bool:
        """`clause` is as `patterns.spelt` gives it."""
        pattern, near, unless = self._tests
        in_place = comment.isdisjoint(unless) and not (near and comment.isdisjoint(near))
        return in_place and bool(pattern.search(clause))


ANY, STAFF, GUEST = Speaker
SURE, HINT = True, False
TAKEN = (
    "(taken|underway) [^ mine asked]* $ | (WHO|others) (is|have|was|already)+ WORK [^ asked]* $"
    "| WHO (is|have) already? THING [^ asked]* $ | ^ THING is already WHO"
)
UNSTATED = "[^ is was behaves can others you have not no idle approve WHO]*"
HAS = "I'll take MPNet || "
ASKS = "May I take MPNet? || "
TWICE = "I'll take MPNet || b: I'll take MPNet || "

# fmt: off
RULES = (
    # Clauses that only set the scene
    Rule("instead-of", ANY, "^ instead_of name $",
         Act.WITHDRAW, SURE, HAS + "I'll do T5 rather than MPNet => a:T5"),
    Rule("aside", ANY, "^ (aside|when|likeness|instead_of) | ^ not name $",
         Act.TALK, SURE, "I'll take T5, similar to MPNet => a:T5"),
    Rule("list-keeping", STAFF, "listkeeping | ^ (me (is|have)?)? adding",
         Act.TALK, SURE, "m: I'll move T5 to the top =>"),
    Rule("question", ANY, "^ if? (question|help) | ^ if [^ ask myself]* $ | ^ plan .* behaves asked",
         Act.ASK, SURE, "Who has T5? =>"),
    Rule("call-for-help", ANY, "cannot | unable | no_time | not WORK",
         Act.TALK, SURE, HAS + "I can't solve it. Any hints? => a:MPNet",
         near="help asked", unless="others suggest free release away withdraw anymore"),
    Rule("supposing", ANY, r"\A supposed .* (withdraw|release|away|hand|free|me can)",
         Act.TALK, SURE, HAS + "If I can't finish by Friday I'll give it up => a:MPNet"),

    # Asking for an item
    Rule("assign-me", ANY, "assign [^ person you]* (mine|myself) | (intent|ask) is assign",
         Act.CLAIM, SURE, "Please assign T5 to me => a:T5"),
    Rule("please-assign", GUEST, r"\A (and|staff)* (can you|ask)? assign (name|vague) asked? $",
         Act.CLAIM, SURE, "/assign T5 => a:T5", unless="person concede"),
    Rule("leave-to-me", ANY, "^ withdraw THING mine",
         Act.CLAIM, SURE, "Leave T5 to me => a:T5"),

    # Passing an item on
    Rule("already-assigned", STAFF, "(is already|already is) assign | assign by? WHO .* already",
         Act.TURN_AWAY, SURE, TWICE + "m: @b that's already assigned => a:MPNet"),
    Rule("nobody-has-it", ANY, "nobody | ^ THING? (is|have) not (is|have)* (taken|assign|done|underway)",
         Act.ASK, SURE, "Nobody is assigned to T5 =>"),
    Rule("releases", STAFF, "^ (I (is|have)?)? (THING is?)? release ((THING|WHO) [^ asked]*)? $",
         Act.RELEASE, SURE, HAS + "m: Unassigning @a =>"),
    Rule("leaves-to-others", ANY,
         "(THING|verb mine) (is|can (is WORD)?)? away | (hand|assign) .* (others|away) | suggest by assign",
         Act.WITHDRAW, SURE, HAS + "MPNet can go to someone else =>"),
    Rule("assigns", ANY, "(?<!not) (assign|hand) [^ asked]* $",
         Act.GIVE, SURE, HAS + "m: Reassigning MPNet to @b => b:MPNet"),
    Rule("gives-to", ANY, "^ (I is?)? WORK? THING by WORD? WHO $ | ^ THING is? taken WHO $",
         Act.GIVE, SURE, "m: T5 -> @b => b:T5", unless="already sorry"),
    Rule("will-do-it", ANY,
         "(?<! myself and) person ((is|have)? plan is?|can) (WORK|have) THING (WORD|myself)* $",
         Act.GIVE, SURE, "m: @b is going to handle T5 => b:T5"),
    Rule("takes-over", ANY, "person is doing THING",
         Act.GIVE, SURE, HAS + "@b is taking over MPNet => b:MPNet", near="takeover hand"),
    Rule("you-take-it", ANY, "person (you can (verb|have)|grant) name | ^ you can have THING",
         Act.GIVE, SURE, HAS + "@b you can have MPNet => b:MPNet"),
    Rule("go-ahead", ANY, "^ (you can|suggest by)? grant | you can verb THING? $",
         Act.GRANT, SURE, ASKS + "m: Go ahead => a:MPNet"),

    # Refusing
    Rule("refuses", STAFF,
         "refuse (WORK|THING|WHO|vague|away)* asked? $ | ^ (you can|me have WORD) not by? verb THING $",
         Act.REFUSE, SURE, ASKS + "m: @a please don't =>"),
    Rule("not-needed", STAFF,
         "^ (THING WORD? is? already?)? moot (by? verb)? THING? WORD? $ | ^ (me is)? moot THING",
         Act.REFUSE, SURE, ASKS + "m: @a MPNet is deprecated =>"),
    Rule("done-before", STAFF, "^ THING (is|was|have is) already? done",
         Act.TURN_AWAY, SURE, ASKS + "m: Sorry, that was fixed in #5 =>", near="sorry already"),
    Rule("says-no", STAFF, "^ no (me is)? $",
         Act.TURN_AWAY, SURE, ASKS + "m: No, sorry =>", unless="grant accept must not"),
    Rule("is-taken", STAFF, f"{TAKEN} | not free",
         Act.TURN_AWAY, SURE, TWICE + "m: @b that one is taken => a:MPNet", unless="summary"),

    # Giving an item up
    Rule("not-giving-up", ANY, "(not|unable|cannot) withdraw | withdraw .* asked",
         Act.TALK, SURE, HAS + "I'm not giving up on MPNet => a:MPNet"),
    Rule("withdraws", ANY,
         "^ (THING? I|plan|can you|I can? WORD)? (is|have|must|plan)* (withdraw|release) "
         "((THING|mine|myself|by|away|WHO|others|release|withdraw|listkeeping|verb|vague)* $ | name) "
         "| ^ THING (me|is)? (withdraw|release) | name WORD withdraw $ | and must withdraw",
         Act.WITHDRAW, SURE, HAS + "I have to drop MPNet =>"),
    Rule("away-for-now", ANY, "unable | cannot | no_time",
         Act.TALK, SURE, HAS + "I won't have time until Monday => a:MPNet",
         near="delay", unless="others free suggest release away"),
    Rule("will-not", ANY,
         "(unable|no_time|^ (me is|plan)? not) is? (WORK (THING|mine)?|THING) (myself|mine)? $"
         "| no_time (THING|$)",
         Act.WITHDRAW, SURE, HAS + "I won't be able to finish MPNet =>"),
    Rule("cannot-any-more", ANY, "(cannot|unable|^ can not) (WORK|WORD){0,2} (THING WORD?)? $",
         Act.WITHDRAW, SURE, HAS + "Sorry, I can't do it any more =>",
         near="anymore sorry others free suggest release withdraw", unless="asked idle"),
    Rule("cannot", ANY, "(cannot|unable) WORK (THING|$) | (?<!not) withdraw THING",
         Act.WITHDRAW, HINT, HAS + "I can't fix it => a:MPNet a?MPNet", unless="asked"),
    Rule("invites-others", GUEST,
         "^ (others (can|plan|is)? (verb|have|free)|suggest) by? verb? (it|name)? asked? $"
         "| ^ (name|it) is? free (by? (others|away) .*)? $",
         Act.WITHDRAW, SURE, HAS + "Someone else can take MPNet =>", unless="link help"),
    Rule("says-no-more", GUEST, "^ no $",
         Act.DECLINE, SURE, HAS + "m: @a are you still on MPNet? || No, sorry =>",
         unless="still delay claim"),
    Rule("nothing-to-do", GUEST,
         "^ THING? (is|have|was|behaves)* (moot|already done|done already) [^ asked]* $",
         Act.MOOT, SURE, HAS + "MPNet needs no change =>"),

    # Claims
    Rule("switches", ANY, "^ concede? (I is?|plan)? switch",
         Act.SWITCH, SURE, HAS + "Switching to T5 => a:T5"),
    Rule("missed-that", GUEST, "concede",
         Act.YIELD, SURE, TWICE + "b: Oops, I missed that => a:MPNet"),
    Rule("would-take", GUEST, "me can WORD? verb",
         Act.CLAIM, SURE, "I'd take T5 => a:T5", unless="not no_time unable cannot sorry"),
    Rule("idle", ANY,
         "(I|plan) (is|have|can|was)* idle (?! and verb) | ^ idle | I (is|have)? not | me (was|can)"
         "| I [^ name]* others | intent WHO verb | WORK question name | question me",
         Act.TALK, SURE, "I'll review T5 =>"),
    Rule("mine", ANY,
         "^ [^ not behaves]* (THING|pr) (is|plan is)? (taken|underway|verb)? mine | ^ vague? mine"
         "| ^ name it is $",
         Act.CLAIM, SURE, "T5 is mine => a:T5"),
    Rule("signs-up", ANY, "^ [^ word not]* claim",
         Act.CLAIM, SURE, "Put me down for T5 => a:T5"),
    Rule("reviews-a-pull", STAFF, "I .* name pr",
         Act.TALK, SURE, "m: I'll look at the T5 PR =>"),
    Rule("commits", ANY,
         "(intent|ask) (is|by|myself|it|idle and|grant and?)* (WORK|grant) | intent name WORD? $"
         "| WHO and (me|myself) is? (plan|doing|ing) | myself and WHO",
         Act.CLAIM, SURE, "I'll take T5 => a:T5"),
    Rule("at-work", ANY,
         "me (is|have|already)* (plan is?)? (WORK|taken) (?! must|idle|not|have|is) [^ asked]* $",
         Act.CLAIM, SURE, "I'm working on T5 => a:T5"),
    Rule("without-i", ANY,
         r"\A (approve|accept|and|staff|supposed)* (is? plan is? WORK|doing|plan name)"
         r" [^ is behaves can plan have asked]* $",
         Act.CLAIM, SURE, "Taking T5 => a:T5", unless="likeness"),
    Rule("terse", GUEST,
         r"\A (approve|accept|and|staff)* (can|WORD? by)? (verb+|taken|adding myself) (name WORD?|vague)? $",
         Act.CLAIM, SURE, "take T5 => a:T5"),
    Rule("wants", GUEST,
         "(intent|ask) (have|word)? (THING|vague) (done .* | asked? $ | WORD by)"
         "| intent have WORD? pr name"
         "| intent word (it|them|every) .{0,2} $ | ^ intent $ | ^ ask asked $",
         Act.CLAIM, SURE, "T5 looks fun. I'd like it => a:T5"),
    Rule("second-choice", GUEST, "^ name asked? $",
         Act.CLAIM, SURE, "T5 then? => a:T5", near="then", unless="is have question you word ing code link"),
    Rule("any-verb", GUEST,
         "(intent|ask|me is plan|^ plan) (is|by)? (WORD|adding|pr|by){1,3} name"
         "| me (is ing|have|word) WORD? pr name",
         Act.CLAIM, SURE, "I'll quickly modernise T5 => a:T5"),
    Rule("will-myself", STAFF, "intent (word|adding)? name",
         Act.CLAIM, SURE, "m: I'll simplify T5 myself => m:T5", near="myself"),
    Rule("under-way", GUEST,
         "^ (name WORD? is?|me have name) underway [^ link WHO asked]* $ | ^ underway name? $",
         Act.BEGUN, SURE, "T5 is under way => a:T5"),
    Rule("may-intend", ANY,
         "(intent|maybe|ask|^ plan|me is plan) [^ asked]* name [^ asked]* $"
         "| me (is|have|already)+ (ing|adding|pr) .* name"
         "| (me have|and have WORK) .* name | ^ looking .* name | pr name .* myself",
         Act.CLAIM, HINT, "I'm simplifying T5 => a?T5"),

    # Replies and reports
    Rule("taken-by-another", GUEST, TAKEN,
         Act.YIELD, SURE, TWICE + "b: Ah, MPNet is taken => a:MPNet"),
    Rule("reports", ANY, "^ [^ not can plan must]* done [^ asked]* $",
         Act.REPORT, HINT, "T5 is done => a?T5"),
    Rule("puts-to-you", ANY, "you .* asked | suggest",
         Act.OFFER, SURE, "m: @a could you take T5? =>"),
    Rule("asks", ANY, "asked",
         Act.ASK, SURE, "Is T5 needed? =>"),
    Rule("is-free", ANY, "free",
         Act.OFFER, SURE, "m: T5 is free =>"),
    Rule("says-yes", GUEST, r"\A (WHO|approve)* accept (accept|approve|WHO)* $ | ^ verb it $",
         Act.ACCEPT, SURE, HAS + "b: @a may I take over MPNet? || Sure => b:MPNet"),
    Rule("agrees", STAFF, "approve | accept",
         Act.AGREE, SURE, ASKS + "m: Thanks! => a:MPNet", unless="refuse"),
    Rule("more-names", ANY,
         r"\A (supposed|staff|myself|accept)* (THING|WORD|and|vague|by|with|myself|verb)* $",
         Act.MORE, SURE, "I'll take these:\n- MPNet\n- T5 => a:MPNet a:T5"),
    Rule("points-out", STAFF, "name",
         Act.OFFER, SURE, "m: T5 has few tests =>"),
    Rule("unread", GUEST, f"^ {UNSTATED} name {UNSTATED} $ | me [^ not]* name | name .* (mine|myself)",
         Act.CLAIM, HINT, "Minä otan T5 tänään => a?T5"),
    Rule("talk", ANY, "",
         Act.TALK, SURE, "That was quick =>"),
)

# What names alone do when they continue no clause, and what any comment does to those whom it addresses.
BARE_NAMES = Rule("bare-names", GUEST, "", Act.CLAIM, SURE, "T5, please => a:T5")
REPLIES = Rule("replies", ANY, "", Act.ANSWER, SURE, ASKS + "m: @a have you read the guide? => a:MPNet")
# fmt: on

# What is read from the list and the definition, and not from a clause. history.py applies these.
LINE_OWNER = Rule("line-owner", STAFF, "", Act.GIVE, SURE, "")
LINE_PING = Rule("line-ping", STAFF, "", Act.CLAIM, HINT, "")
CROSSED_OUT = Rule("line-crossed-out", STAFF, "", Act.REFUSE, SURE, "")
ISSUE_ASSIGNEE = Rule("issue-assignee", STAFF, "", Act.GIVE, SURE, "")
PLACED = Rule("placed", STAFF, "", Act.CLAIM, SURE, "")

BY_ID = {rule.id: rule for rule in (*RULES, BARE_NAMES, REPLIES)}
ASIDE, POINTS_OUT, UNREAD, TALK = (BY_ID[name] for name in ("aside", "points-out", "unread", "talk"))
SAYS_NO = BY_ID["says-no"]
