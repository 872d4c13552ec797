"""What a pull request says of itself: how it refers to the tracker, and which items it names."""

from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property

from msgspec import Struct

from collector.reading.claims.clauses import WORK, Clause, sentences_of
from collector.reading.claims.descriptions import with_descriptions
from collector.reading.claims.pieces import Line, pieces_of
from collector.reading.claims.qualifiers import qualify
from collector.reading.claims.tags import Tag, tags
from collector.reading.names.index import Mention, Names
from collector.reading.text.markup import Span, text_of
from collector.reading.text.phrases import section
from collector.reading.text.prose import text_lines
from collector.reading.text.words import MAY_REFER, Word, stem, words_of
from collector.records.thread import Pull, Ref

_REACH = 4
"""How many words may stand between "part of" and the reference."""
_LONGEST_DESCRIPTION = 20_000
_SUMMARY = 20
_ASIDES = tags("aside when not instead_of")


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
        self._referring: list[list[Span]] = []
        for spans in (self._title, *(spans for kind, spans in self._lines if kind != "code")):
            if any(span.href or MAY_REFER.search(span.text) for span in spans):
                self._referring.append(spans)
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
        named = Named([], [], [])
        self._sort(self._sentences(self._title, describing=True), named)
        found = named.done + named.passing
        # The `CI` of "CI: upload wheels" describes an item only if the rest of the title does not.
        return [m for m in found if not (m.weak and m.partial)] or found

    @cached_property
    def described(self) -> Named:
        """The items that its description names."""
        named = Named([], [], [])
        for kind, spans in self._lines:
            sentences = self._sentences(spans, describing=False)
            if kind == "code":
                named.passing += [m for sentence in sentences for clause in sentence for m in clause.mentions]
            else:
                self._sort(sentences, named)
        return named

    @cached_property
    def paraphrased(self) -> list[Mention]:
        """The items that share words with a line in which it refers to an issue."""
        named = Named([], [], [])
        for spans in self._referring[:_REACH]:
            self._sort(self._sentences(spans, describing=True), named)
        return [mention for mention in named.done + named.passing if not mention.weak]

    @property
    def summary(self) -> list[str]:
        """The words of its title without an `[area]`, and of its first line that refers to an issue."""
        return [
            word
            for spans in (self._title, *self._referring[:1])
            for word in text_of(spans).rpartition("]")[2].split()[:_SUMMARY]
        ]

    def _sentences(self, spans: list[Span], *, describing: bool) -> list[list[Clause]]:
        line = Line("text", pieces_of(spans, self._names, bare_rows=False), spans)
        if not (describing or any(piece.mention for piece in line.pieces)):
            return []
        qualify([line], self._names)
        sentences = list(sentences_of(line.pieces))
        return (
            [[with_descriptions(c, self._names, in_title=True) for c in one] for one in sentences]
            if describing
            else sentences
        )

    def _sort(self, sentences: list[list[Clause]], named: Named) -> None:
        for sentence in (one for one in sentences if any(clause.mentions for clause in one)):
            put_off = [_puts_off(clause) for clause in sentence] + [False]
            for at, clause in enumerate(sentence):
                # In "Left for later: X" and "X, whose tests are untouched" a neighbouring clause puts X off.
                listed = not clause.strange_words and clause.tags.isdisjoint(WORK)
                before = at > 0 and put_off[at - 1] and (listed or not sentence[at - 1].mentions)
                after = put_off[at + 1] and not sentence[at + 1].mentions
                put_off[at] = put_off[at] or before
                model = any(Tag.LIKENESS in other.tags for other in sentence[at + 1 : at + 2])
                left = put_off[at] or after or model or not clause.tags.isdisjoint(_ASIDES)
                into = (
                    named.left if left else named.done if self._is_about_the_work(clause) else named.passing
                )
                into.extend(mention for mention in clause.mentions if not mention.group or mention.sure)

    def _is_about_the_work(self, clause: Clause) -> bool:
        if clause.strange_words <= 1 or not clause.tags.isdisjoint((*WORK, Tag.DONE)):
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
