"""What a pull request says of itself: how it refers to the tracker, and which items it names."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property
from itertools import groupby

from msgspec import Struct

from collector.reading.claims.clauses import WORK, Act, Clause
from collector.reading.claims.lists import describe
from collector.reading.claims.pieces import Line, pieces_of
from collector.reading.claims.statements import read_lines
from collector.reading.names.index import Mention, Names
from collector.reading.text.markup import Span
from collector.reading.text.phrases import section
from collector.reading.text.prose import text_lines
from collector.reading.text.words import Word, stem, words_of
from collector.records.thread import Pull, Ref

_REACH = 4
"""How many words may stand between "part of" and the reference."""
_LONGEST_DESCRIPTION = 20_000
_MAY_REFER = re.compile(r"#\d|/\d|GH-\d", re.IGNORECASE)


class Tie(IntEnum):
    """How a pull request refers to an issue."""

    MENTIONS = 0
    DISOWNS = 1
    """Unrelated to #1, found while working on #1."""
    RELATES = 2
    """See #1, cc #1."""
    DOES = 3
    """Part of #1, fixes #1."""


_TIES = {"part": Tie.DOES, "closes": Tie.DOES, "related": Tie.RELATES, "unrelated": Tie.DISOWNS}


class Named(Struct):
    done: list[Mention]
    """Named as its work."""
    left: list[Mention]
    """Named as a model, or as work for another day."""
    passing: list[Mention]
    """Named in passing, or in pasted code."""


class Intent:
    def __init__(self, pull: Pull, names: Names) -> None:
        self._names = names
        self._title = [Span(text, code=at % 2 == 1) for at, text in enumerate(pull.title.split("`"))]
        self._lines = [line for line in text_lines(pull.body[:_LONGEST_DESCRIPTION]) if line[0] != "quote"]
        self.ties: dict[Ref, Tie] = {}
        for spans in (self._title, *(spans for kind, spans in self._lines if kind != "code")):
            if any(span.href or _MAY_REFER.search(span.text) for span in spans):
                for ref, tie, put_off in _ties(words_of(spans, pull.ref.repo), is_title=spans is self._title):
                    # "The rest is tracked in #2" leaves an item's issue, but still belongs to the tracker.
                    tie = Tie.DISOWNS if put_off and ref in names.by_ref else tie
                    self.ties[ref] = max(tie, self.ties.get(ref, tie))
        self.ties.update(dict.fromkeys(pull.closes, Tie.DOES))

    def does_other_than(self, tracker: Ref) -> bool:
        """Whether it does the work of another issue."""
        others = (ref for ref, tie in self.ties.items() if tie is Tie.DOES and ref != tracker)
        return any(ref not in self._names.pulls for ref in others)

    @cached_property
    def titled(self) -> list[Mention]:
        """The items that its title names or describes."""
        clauses = self._clauses(self._title)
        for clause in clauses:
            if not clause.mentions or clause.act is Act.LIST:
                describe(clause, Act.NONE, self._names)
        named = Named([], [], [])
        self._sort(clauses, named)
        found = named.done + named.passing
        # The `CI` of "CI: upload wheels" describes an item only if the rest of the title does not.
        found = [
            mention for mention in found if not (mention.weak and mention.short and not mention.key)
        ] or found
        return found or [m for c in clauses if "when" in c.roles for m in c.mentions]

    @cached_property
    def described(self) -> Named:
        """The items that its description names."""
        named = Named([], [], [])
        for kind, spans in self._lines:
            clauses = self._clauses(spans)
            if kind == "code":
                named.passing += [mention for clause in clauses for mention in clause.mentions]
            else:
                self._sort(clauses, named)
        return named

    def _clauses(self, spans: list[Span]) -> list[Clause]:
        line = Line("text", pieces_of(spans, self._names, bare_rows=False))
        return read_lines([line], self._names, maintainer=True).clauses

    def _sort(self, clauses: list[Clause], named: Named) -> None:
        for _, group in groupby(clauses, lambda clause: clause.sentence):
            sentence = list(group)
            if not any(clause.mentions for clause in sentence):
                continue
            put_off = [_puts_off(clause) for clause in sentence] + [False]
            for at, clause in enumerate(sentence):
                # In "Left for later: X" and "X, whose tests are untouched" a neighbouring clause puts X off.
                before = (
                    at > 0 and put_off[at - 1] and (clause.act is Act.LIST or not sentence[at - 1].mentions)
                )
                after = put_off[at + 1] and not sentence[at + 1].mentions
                put_off[at] = put_off[at] or before
                aside = (
                    not clause.roles.isdisjoint(("aside", "when", "not", "instead_of")) or clause.introduces
                )
                into = named.left if put_off[at] or after or aside else named.done
                if into is named.done and not self._is_about_the_work(clause):
                    into = named.passing
                into.extend(mention for mention in clause.mentions if not mention.group or mention.sure)

    def _is_about_the_work(self, clause: Clause) -> bool:
        if clause.strange_words() <= 1 or not clause.roles.isdisjoint((*WORK, "done")):
            return True
        return any(stem(piece.text.lower()) in self._names.topic for piece in clause.pieces)


def _puts_off(clause: Clause) -> bool:
    return "elsewhere" in section("pulls").roles(" ".join(piece.text for piece in clause.pieces))


def _ties(words: list[Word], *, is_title: bool) -> Iterator[tuple[Ref, Tie, bool]]:
    """Each reference, how it is tied, and whether its sentence speaks of work for another day."""
    phrases = {end: role for role, _, end in section("pulls").find(words)}
    alone = is_title or sum(word.kind == "word" for word in words) <= 1
    default = Tie.RELATES if alone else Tie.MENTIONS
    put_off = False
    tie: Tie | None = None
    distance = 0
    for index, word in enumerate(words):
        put_off = (put_off or phrases.get(index) == "elsewhere") and phrases.get(index) != "closes"
        if phrases.get(index) in _TIES and not (tie is Tie.DISOWNS and distance <= _REACH):
            tie, distance = _TIES[phrases[index]], 0
        elif phrases.get(index) == "opening" and (index == 1 or words[index - 2].kind == "mark"):
            tie, distance = Tie.RELATES, 0
        if word.ref and not word.code:
            if index == 0 and [following.text for following in words[1:2]] == ["."]:
                tie = Tie.RELATES
            near = distance <= (2 if tie is Tie.RELATES else _REACH + 2 * (tie is Tie.DISOWNS))
            yield word.ref, tie if tie is not None and near else default, put_off
            # "Part of #1 and #2" goes on, but "part of #1, the twin of #2" does not.
            distance = 1 if tie is Tie.RELATES else _REACH - 1
        elif word.text in (".", ";", "!", "?") or (word.text == "," and tie is Tie.DISOWNS):
            tie, put_off = None, False
        elif word.kind == "word":
            distance += 1
