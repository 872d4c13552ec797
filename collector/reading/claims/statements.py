"""Reads a comment as statements: each a clause, the rule that fits it, and the items that it names."""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import groupby

from msgspec import Struct, structs

from collector.reading.claims.clauses import Clause, sentences_of
from collector.reading.claims.descriptions import with_descriptions
from collector.reading.claims.events import first_few
from collector.reading.claims.patterns import spelt
from collector.reading.claims.pieces import Line, lines_of
from collector.reading.claims.qualifiers import qualify
from collector.reading.claims.rules import BARE_NAMES, POINTS_OUT, RULES, TALK, UNREAD, Act, Rule, Speaker
from collector.reading.claims.tags import PEOPLE, Tag, tags
from collector.reading.names.index import Mention, Names, sure_items
from collector.reading.text.markup import text_of
from collector.reading.text.phrases import section

_NEXT = tags("then also rethink")
_SPEAKS_OF_THEM = tags("asked link them")
_LOOK_BACK = 20
_BRIEF, _TERSE = 60, 25


class Statement(Struct, frozen=True, gc=False):
    rule: Rule
    clause: Clause
    line: Line
    sentence: int
    continued: bool = False
    """The names that it speaks of follow in later clauses."""
    quoted: tuple[int, ...] = ()
    """The items of the quotation that it answers."""
    lead: Clause | None = None
    """The clause that it continues."""

    @property
    def text(self) -> str:
        return self.line.excerpt(self.clause.pieces[:_BRIEF])

    @property
    def tags(self) -> frozenset[Tag]:
        return self.clause.tags | self.lead.tags if self.lead else self.clause.tags


class Said(Struct, frozen=True):
    statements: Sequence[Statement]
    tags: frozenset[Tag]
    """Every tag in the comment's own words."""
    length: int

    @property
    def is_brief(self) -> bool:
        """People sign up in a few words. In an essay, an "it" or a shared word may be about anything."""
        return self.length < _BRIEF

    @property
    def is_terse(self) -> bool:
        return self.length < _TERSE


def read_comment(body: str, author: str, names: Names, maintainers: Collection[str]) -> Said:
    """`maintainers` are logins in lower case."""
    lines = list(lines_of(body, names))
    for piece in (piece for line in lines for piece in line.pieces if piece.tag is Tag.PERSON):
        login = piece.text.lower()
        piece.tag = (
            Tag.MYSELF if login == author.lower() else Tag.STAFF if login in maintainers else Tag.PERSON
        )
    spoken = [line for line in lines if line.kind != "quote"]
    quotes = [line for line in lines if line.kind == "quote"]
    qualify(spoken, names)
    qualify(quotes, names)
    sentences = [(line, sentence) for line in spoken for sentence in sentences_of(line.pieces)]
    clauses = [
        (clause if line.kind == "code" else with_descriptions(clause, names), line, number)
        for number, (line, sentence) in enumerate(sentences)
        for clause in sentence
    ]
    everything = frozenset().union(*(clause.tags for clause, _, _ in clauses))
    speaker = Speaker.MAINTAINER if author.lower() in maintainers else Speaker.CONTRIBUTOR
    quoted = _quotations(lines, names) if quotes else {}
    statements = [
        Statement(
            _rule_for(spelt(p.tag for p in clause.pieces), speaker, everything),
            clause,
            line,
            at,
            quoted=quoted.get(id(line), ()),
        )
        for clause, line, at in clauses
    ]
    statements = list(_with_leftovers(_joined(statements), everything, speaker))
    return Said(statements, everything, sum(len(line.pieces) for line in spoken))


@lru_cache(maxsize=4096)
def _rule_for(clause: str, speaker: Speaker, comment: frozenset[Tag]) -> Rule:
    return next(r for r in RULES if r.speaker in (speaker, Speaker.ANYONE) and r.fits(clause, comment))


def _quotations(lines: list[Line], names: Names) -> dict[int, tuple[int, ...]]:
    """By each line's id, the items quoted just above it. An e-mail's first lines answer what is below."""
    runs = [(quotes, list(run)) for quotes, run in groupby(lines, lambda line: line.kind == "quote")]
    blocks = [first_few(sure_items(_quoted(line, names)) for line in run) for quotes, run in runs if quotes]
    above, found = -1, {}
    for quotes, run in runs:
        above += quotes
        found.update(dict.fromkeys(map(id, run), blocks[max(above, 0)]))
    return found


def _quoted(line: Line, names: Names) -> list[Mention]:
    whole = names.quoted(text_of(line.spans))
    return [whole] if whole else [p.mention for p in line.pieces if p.mention and not p.mention.partial]


def _joined(statements: list[Statement]) -> list[Statement]:
    """Give each clause of names alone the rule of the clause that it continues."""
    joined, lead = list(statements), None
    for at, one in enumerate(statements):
        in_list = one.line.kind != "text" and lead is not None and joined[lead].line.kind == "text"
        more = one.rule.act is Act.MORE or (in_list and one.rule in (UNREAD, POINTS_OUT, TALK))
        if more and one.clause.mentions and lead is not None and _continues(one, joined[lead]):
            joined[at] = structs.replace(one, rule=joined[lead].rule, lead=joined[lead].clause)
            joined[lead] = structs.replace(joined[lead], continued=True)
        elif (
            not more
            and not one.clause.bracketed
            and not _is_passing(one, joined[lead] if lead is not None else None)
        ):
            lead = at
            # "A, B and C are mine"
            for before in range(at - 1, max(at - _LOOK_BACK, -1), -1) if _has_subject(one) else ():
                other = joined[before]
                if (
                    other.sentence != one.sentence
                    or other.rule.act is not Act.MORE
                    or not other.clause.mentions
                ):
                    break
                joined[before] = structs.replace(joined[before], rule=one.rule, lead=one.clause)
        elif (
            more
            and one.clause.captions
            and one.clause.strange_words
            and not (lead is not None and _expects_names(joined[lead]))
        ):
            lead = None
    return joined


def _has_subject(one: Statement) -> bool:
    return one.clause.pieces[0].tag in (Tag.NAME, Tag.AND) and bool(one.clause.mentions)


def _expects_names(lead: Statement) -> bool:
    return not lead.clause.mentions and lead.rule.act not in (Act.TALK, Act.AGREE, Act.ACCEPT)


def _is_passing(one: Statement, lead: Statement | None) -> bool:
    """Whether a list may go on after it: "I'll do A, and once that is in, B"."""
    if lead is None:
        return False
    chatter = (
        one.rule is TALK
        and not one.clause.mentions
        and (_expects_names(lead) or one.sentence == lead.sentence)
    )
    return chatter or Tag.WHEN in one.clause.tags or Tag.LIKENESS in one.clause.tags


def _continues(one: Statement, lead: Statement) -> bool:
    strange, expects = one.clause.strange_words, not lead.clause.mentions
    whole = not any(mention.partial for mention in one.clause.mentions)
    if lead.rule in (TALK, UNREAD) or lead.rule.act in (Act.AGREE, Act.ACCEPT, Act.DECLINE):
        return False
    if expects and lead.clause.strange_words > 2:
        return False
    if one.line.kind == "code":
        return expects and lead.rule.act is Act.CLAIM and len(one.clause.pieces) < 8 and whole
    if one.line.kind != "text":
        first = next(piece for piece in one.line.pieces if piece.mention or piece is one.line.pieces[-1])
        leads_line = first.mention is None or any(first is piece for piece in one.clause.pieces)
        return (expects or not strange) and (leads_line or not strange) and PEOPLE.isdisjoint(one.clause.tags)
    if one.sentence == lead.sentence:
        return strange <= (3 if expects and whole else 1) and (expects or Tag.BREAK not in one.clause.tags)
    follows = (
        lead.clause.captions or lead.continued or Tag.ALSO in one.clause.tags or lead.rule.act is Act.CLAIM
    )
    return follows and strange <= expects and whole


def _ends_in_please(clause: Clause) -> bool:
    return section("names").role_of(clause.pieces[-1].text.lower()) == "please"


def _with_leftovers(
    statements: list[Statement], said: frozenset[Tag], speaker: Speaker
) -> Iterator[Statement]:
    """Names with nothing said about them are a claim: `BERT, please`, or `A is done. Now B.`"""
    strange = sum(one.clause.strange_words for one in statements)
    alone = strange < 2 and all(
        (one.rule.act is Act.MORE or not (one.clause.mentions or one.tags & _SPEAKS_OF_THEM))
        and not (one.clause.captions and one.clause.strange_words and not one.clause.mentions)
        for one in statements
    )
    after_next = False
    # Someone who has said plainly what they take or drop means nothing by the other names.
    decided = any(
        one.rule.sure and one.rule.act in (Act.CLAIM, Act.WITHDRAW) and one.clause.mentions
        for one in statements
    )
    for one in statements:
        if one.line.kind == "code" and not one.lead:
            continue
        announced, after_next = after_next, one.clause.captions and one.clause.tags == {Tag.THEN}  # "Next: X"
        if one.rule.act is Act.MORE:
            rule = TALK
            if one.clause.mentions and speaker is Speaker.MAINTAINER:
                rule = POINTS_OUT
            elif one.clause.mentions:
                shown = (
                    alone
                    or announced
                    or _ends_in_please(one.clause)
                    or not (one.clause.tags.isdisjoint(_NEXT) and Tag.RETHINK not in said)
                )
                plain = not one.clause.strange_words and one.line.kind != "box" and Tag.SUMMARY not in said
                pointed_at = any(mention.linked or mention.partial for mention in one.clause.mentions)
                rule = BARE_NAMES if shown and plain and not pointed_at else UNREAD
            one = structs.replace(one, rule=rule)
        yield structs.replace(one, rule=TALK) if decided and one.rule is UNREAD else one
