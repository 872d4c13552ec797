"""What a pull request says of itself: how it refers to the tracker, and which items it names."""

from enum import IntEnum

from msgspec import Struct, field

from collector.reading.clauses import Act
from collector.reading.markup import Span
from collector.reading.names import Mention, Names
from collector.reading.phrases import section
from collector.reading.pieces import Line, pieces_of, text_lines
from collector.reading.statements import read_lines
from collector.reading.words import Word, words_of
from collector.records.thread import Pull, Ref

_REACH = 4
"""How many words may stand between "part of" and the reference."""
_LONGEST_DESCRIPTION = 20_000


class Tie(IntEnum):
    """How a pull request refers to an issue."""

    DISOWNS = 0
    """Unrelated to #1, found while working on #1."""
    MENTIONS = 1
    RELATES = 2
    """See #1, cc #1."""
    DOES = 3
    """Part of #1, fixes #1."""


_TIES = {"part": Tie.DOES, "closes": Tie.DOES, "related": Tie.RELATES, "unrelated": Tie.DISOWNS}


class Intent(Struct):
    ties: dict[Ref, Tie]
    title: list[Span]
    lines: list[list[Span]]
    _named: tuple[list[Mention], list[Mention]] | None = field(default=None)

    def closes_other(self, ref: Ref, tracker: Ref) -> bool:
        """Whether it does the work of an issue that is neither of these."""
        return any(tie is Tie.DOES and other not in (ref, tracker) for other, tie in self.ties.items())

    def belongs_elsewhere(self, tracker: Ref) -> bool:
        return self.closes_other(tracker, tracker)

    def in_title(self, names: Names) -> list[Mention]:
        return _named([self.title], names)[0]

    def in_body(self, names: Names) -> tuple[list[Mention], list[Mention]]:
        """The items that the description says it does, and those that it says it leaves alone."""
        if self._named is None:
            self._named = _named(self.lines, names)
        return self._named


def read_intent(pull: Pull) -> Intent:
    repo = pull.ref.repo
    lines = [
        spans for kind, spans in text_lines(pull.body[:_LONGEST_DESCRIPTION]) if kind not in ("code", "quote")
    ]
    intent = Intent(
        {}, [Span(text, code=at % 2 == 1) for at, text in enumerate(pull.title.split("`"))], lines
    )
    for spans in (intent.title, *lines):
        if any(
            span.href or "#" in span.text or "/" in span.text or "GH-" in span.text.upper() for span in spans
        ):
            for ref, tie in _ties(words_of(spans, repo), is_title=spans is intent.title):
                known = intent.ties.get(ref, Tie.MENTIONS)
                intent.ties[ref] = tie if known is Tie.MENTIONS else max(known, tie) if tie > 1 else known
    for ref in pull.closes:
        intent.ties[ref] = Tie.DOES
    return intent


def _ties(words: list[Word], *, is_title: bool) -> list[tuple[Ref, Tie]]:
    phrases = {end: role for role, _, end in section("pulls").find(words) if role in _TIES}
    alone = is_title or sum(word.kind == "word" for word in words) <= 1
    found = []
    tie, distance = Tie.MENTIONS, 0
    for index, word in enumerate(words):
        if index in phrases and not (tie is Tie.DISOWNS and distance < _REACH):
            tie, distance = _TIES[phrases[index]], 0
        if word.ref and not word.code:
            if distance > _REACH:
                tie = Tie.MENTIONS
            found.append((word.ref, Tie.RELATES if alone and tie is Tie.MENTIONS else tie))
            # "Part of #1 and #2" goes on, but "part of #1, the twin of #2" does not.
            distance = _REACH - 1
        elif word.text in (".", ";", "!", "?"):
            tie = Tie.MENTIONS
        elif word.kind == "word":
            distance += 1
    return found


def _named(lines: list[list[Span]], names: Names) -> tuple[list[Mention], list[Mention]]:
    done: list[Mention] = []
    left: list[Mention] = []
    for spans in lines:
        pieces = pieces_of(spans, names)
        if not any(piece.mention for piece in pieces) and len(lines) > 1:
            continue
        clauses = read_lines([Line("text", pieces)], names, maintainer=True, describe=len(lines) == 1).clauses
        texts: dict[int, list[str]] = {}
        for clause in clauses:
            texts.setdefault(clause.sentence, []).extend(piece.text for piece in clause.pieces)
        put_off = {n for n, words in texts.items() if "elsewhere" in section("pulls").roles(" ".join(words))}
        first = True
        # "X, whose own tests are untouched": a last clause with no name speaks of the name before it.
        trailing = {
            clause.sentence
            for clause in clauses
            if clause.sentence in put_off
            and not clause.mentions
            and clause.pieces[0].text.lower() in ("whose", "which")
        }
        for clause in clauses:
            own = (
                section("pulls").roles(" ".join(piece.text for piece in clause.pieces))
                if clause.sentence in put_off
                else ()
            )
            aside = clause.act is Act.ASIDE and not clause.roles.isdisjoint(("aside", "not"))
            negative = (
                "elsewhere" in own
                or clause.sentence in trailing
                or (clause.sentence in put_off and not first)
            )
            for mention in clause.mentions:
                if not mention.group or mention.sure:
                    (left if aside or negative or "instead_of" in clause.roles else done).append(mention)
            first = first and not clause.mentions
    return done, left
