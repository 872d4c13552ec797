"""Turns a comment into lines of pieces: names, people, phrases with a tag, and unknown words."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from msgspec import Struct

from collector.reading.claims.numbers import FIGURES, with_numbers
from collector.reading.claims.positions import with_positions
from collector.reading.claims.tags import Piece, Tag, tags
from collector.reading.names.index import Mention, Names
from collector.reading.text.markup import Span, text_of
from collector.reading.text.phrases import Language, language_of, languages, section, tables
from collector.reading.text.prose import LineKind, text_lines
from collector.reading.text.words import Word, is_identifier, stem, words_of
from collector.text import shorten

_EXCERPT, _SEARCHED = 280, 2_000
_PUNCTUATION = {
    **dict.fromkeys(".!;", Tag.STOP),
    **dict.fromkeys(",—-", Tag.COMMA),
    **dict.fromkeys("&+/", Tag.AND),
    "?": Tag.QUERY,
    ":": Tag.COLON,
    "(": Tag.OPEN,
    ")": Tag.CLOSE,
    "~": Tag.RANGE,
}
_ONGOING = tuple(ending for table in tables().values() for ending in table.get("ongoing", ()))
_ALSO_NOUNS = tags("withdraw switch verb")
_TAKES_OBJECT = tags("verb doing claim withdraw switch assign")
_NEVER_NAMES = tags("it them vague filler every then")


class Line(Struct, dict=True):
    kind: LineKind
    pieces: list[Piece]
    spans: list[Span]

    @cached_property
    def _text(self) -> str:
        return shorten(text_of(self.spans), _SEARCHED)

    def excerpt(self, clause: Sequence[Piece]) -> str:
        """Its text. A long line is given from the sentence that has this clause."""
        if len(self._text) <= _EXCERPT // 2:
            return self._text
        telling = max(clause, key=lambda piece: (piece.mention is not None, len(piece.text)))
        at = max(self._text.find(telling.text), 0)
        start = max(self._text.rfind(end, 0, at) for end in (". ", "? ", "! ")) + 1
        return shorten(self._text[start : start + 2 * _EXCERPT], _EXCERPT)


def lines_of(body: str, names: Names) -> Iterator[Line]:
    """A body's lines. What follows the header of an e-mail reply is quoted."""
    replying = False
    for kind, spans in text_lines(body):
        if pieces := pieces_of(spans, names):
            if pieces[3:] and pieces[-1].tag is Tag.COLON and any(p.tag is Tag.WROTE for p in pieces[-6:]):
                replying = replying or any(c.isdigit() for span in spans for c in span.text)
            yield Line("quote" if replying else kind, pieces, spans)


def pieces_of(spans: list[Span], names: Names, *, bare_rows: bool = True) -> list[Piece]:
    """Without `bare_rows`, a number is a row only in brackets or after a word such as "task"."""
    words = words_of(spans, names.repo)
    language = language_of([word.folded for word in words])
    fallback = languages()[0]
    found = names.find(words)
    exact = {n: m for n, span in enumerate(spans, 1) if span.code and (m := names.exactly(span.text))}
    pieces: list[Piece] = []
    run: list[Word] = []
    quoting, index = False, 0
    while index < len(words):
        word = words[index]
        end, mentions = found.get(index) or (index + 1, [])
        if word.code in exact:
            end, mentions = index + 1, [exact[word.code]]
            while end < len(words) and words[end].code == word.code:
                end += 1
        elif mentions and _is_ordinary(words, index, end, mentions[0], names, language, run):
            end, mentions = index + 1, []
        if word.text == '"':
            # Words in quotation marks are someone else's.
            quoting = not quoting and any(w.text == '"' for w in words[index + 1 : index + 60])
        elif mentions or word.code or quoting or word.kind not in ("word", "mark"):
            pieces += _phrases(run, language, fallback)
            run = []
            text = word.text if end == index + 1 else " ".join(w.text for w in words[index:end])
            pieces += [Piece(Tag.NAME, text, m) for m in mentions] or [_other(word)]
        else:
            run.append(word)
        index = end
    pieces += _phrases(run, language, fallback)
    pieces = with_numbers(pieces, names, language, bare_rows=bare_rows)
    pieces = with_positions(pieces, names) if bare_rows else pieces
    _join_parted(pieces, language)
    for piece, following in pairwise([*pieces, Piece(Tag.STOP)]):
        if (
            piece.tag is Tag.IDLE
            and following.mention
            and stem(piece.text.lower().split()[-1]) in names.topic
        ):
            # "I'll test X", in a tracker of tests.
            piece.tag = Tag.CLAIM if " " in piece.text else Tag.VERB
    return pieces


def _join_parted(pieces: list[Piece], language: Language) -> None:
    """Find the phrases that stand on both sides of a name, as "give X up", or need one, as "I got X"."""
    start = 0
    for at, piece in enumerate([*pieces, Piece(Tag.STOP)]):
        if piece.tag in (Tag.NAME, Tag.IT, Tag.THEM):
            start = start or at
        elif start and piece.tag is not Tag.AND:
            before = pieces[start - 1]
            words = [*before.text.lower().split(), "*", piece.text.lower().partition(" ")[0]]
            role, end = language.phrases.at(words, 0)
            if end == len(words):
                before.tag, piece.tag = Tag(role), Tag.FILLER
            elif role and end == len(words) - 1:
                before.tag = Tag(role)
            start = 0


def _is_ordinary(
    words: list[Word],
    start: int,
    end: int,
    mention: Mention,
    names: Names,
    language: Language,
    before: list[Word],
) -> bool:
    """Whether words that spell a name are only the words: `switch`, `to do`, or the tracker's own subject."""
    first = words[start]
    if first.code or first.kind != "word" or not mention.items:
        return False
    if not mention.weak and end == start + 1 and len(first.text) > 1:
        return False
    if end > start + 1 and not mention.short:
        thing = language.phrases.role_of(words[end - 1].folded) in (Tag.NOUN, Tag.NOUNS)  # "About page"
        return (
            end < start + 3 and not thing and all(w.folded in language.vocabulary for w in words[start:end])
        )
    known = language.vocabulary
    if end > start + 2 and before and language.phrases.role_of(before[-1].folded) == Tag.THE:
        return False
    if not all(word.folded in known or stem(word.folded) in names.topic for word in words[start:end]):
        return False
    if mention.group or first.text == "I":
        return True
    if first.text.istitle() and names.listings[mention.items[0]].item.label.strip("<>").split()[:1] == [
        first.text
    ]:
        return len(words) > 1 and (start == 0 or words[start - 1].text in ".!?") and _continues(words, end)
    leading = [piece.tag for piece in _phrases(before[-4:], language, language)]
    is_object = bool(leading) and (leading[-1] in _TAKES_OBJECT or (leading == [Tag.AND] and start > 1))
    pronoun = language.phrases.role_of(first.folded) in _NEVER_NAMES
    return not is_object or pronoun or _continues(words, end)


def _continues(words: list[Word], at: int) -> bool:
    return at < len(words) and words[at].kind != "mark" and words[at].folded not in ("and", "is")


def _other(word: Word) -> Piece:
    if word.kind == "person" and not word.code:
        return Piece(Tag.PERSON, word.text)
    if word.kind in ("ref", "url"):
        return Piece(Tag.LINK, word.text, ref=None if word.deep else word.ref)
    if word.kind == "mark":
        return Piece(Tag.AND if word.text == "," else Tag.MARK, word.text)
    return Piece(
        Tag.FIGURE if FIGURES.fullmatch(word.text) else Tag.CODE if word.code else Tag.WORD, word.text
    )


def _unlisted_tag(word: str) -> Tag:
    """The tag of a word or mark that no table has."""
    if not (word[0].isalnum() or word[0] == "_"):
        return _PUNCTUATION.get(word, Tag.MARK)
    if word[-1].isdigit() and FIGURES.fullmatch(word):
        return Tag.FIGURE
    return Tag.CODE if is_identifier(word) else Tag.ING if word.endswith(_ONGOING) else Tag.WORD


def _phrases(run: list[Word], language: Language, fallback: Language) -> list[Piece]:
    folded: list[str] = []
    written: list[str] = []
    for word in run:
        spellings = (language if word.folded in language.vocabulary else fallback).spellings
        if word.folded in spellings:
            folded += spellings[word.folded]
            written += spellings[word.folded]
        else:
            folded.append(word.folded)
            written.append(word.text)
    pieces: list[Piece] = []
    start = 0
    while start < len(folded):
        first = folded[start]
        role, end = (language if first in language.vocabulary else fallback).phrases.at(folded, start)
        tag = Tag(role) if role else _unlisted_tag(written[start])
        if tag in _ALSO_NOUNS and end == start + 1 and _follows_article(folded, start):
            tag = Tag.WORD  # "The skip link."
        elif tag is Tag.DOING and pieces and pieces[-1].tag is Tag.UNIT:
            tag = Tag.ING  # "Examples of porting X."
        pieces.append(Piece(tag, " ".join(written[start:end])))
        start = end
    return pieces


def _follows_article(words: list[str], at: int) -> bool:
    return at > 0 and section("names").role_of(words[at - 1]) == "article"
