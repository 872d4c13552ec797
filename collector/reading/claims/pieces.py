"""Turns a comment into lines of pieces: names, people, phrases with a role, and unknown words."""

import re
from collections.abc import Iterator

from msgspec import Struct

from collector.reading.names.aliases import RULE_CODE
from collector.reading.names.index import Mention, Names
from collector.reading.text.markup import Span
from collector.reading.text.phrases import Language, language_of, languages, section
from collector.reading.text.prose import LineKind, text_lines
from collector.reading.text.words import Word, squash, stem, words_of
from collector.records.thread import Ref

NAME, PLACE, PERSON, LINK = "NAME", "PLACE", "PERSON", "LINK"
UNKNOWN, NUMBER, MARK = "UNKNOWN", "NUMBER", "MARK"
"""The roles that the language tables do not give. Punctuation that ends a clause is its own role."""

_PUNCTUATION = {
    ".": ".",
    "!": ".",
    ";": ".",
    "?": "?",
    ",": ",",
    ":": ":",
    "(": "(",
    ")": ")",
    "—": ",",
    "-": "-",
}
_PUNCTUATION |= {"&": "and", "+": "and", "/": "and", "~": "range"}
_NUMBERS = re.compile(r"([^\W\d]+\.?|)(\d{1,9}(?:[-/]\d{1,9})*)")
_FRACTION = re.compile(r"[1-9]/[1-9]")
_LONGEST_RANGE = 50
_ALSO_NOUNS = frozenset({"withdraw", "switch", "verb"})
_TAKES_OBJECT = frozenset({"verb", "doing", "claim", "withdraw", "switch", "assign"})


class Piece(Struct, gc=False):
    role: str
    text: str = ""
    mention: Mention | None = None
    code: bool = False
    ref: Ref | None = None
    maintains: bool = False
    """The person is a maintainer."""


class Line(Struct):
    kind: LineKind
    pieces: list[Piece]


def lines_of(body: str, names: Names) -> Iterator[Line]:
    """A body's lines. What follows the header of an e-mail reply is quoted."""
    replying = False
    for kind, spans in text_lines(body):
        if pieces := pieces_of(spans, names):
            if len(pieces) > 3 and pieces[-1].role == ":" and any(p.role == "wrote" for p in pieces[-6:]):
                replying = replying or any(c.isdigit() for span in spans for c in span.text)
            yield Line("quote" if replying else kind, pieces)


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
            pieces += [Piece(NAME, text, m, bool(word.code)) for m in mentions] or [_other(word)]
        else:
            run.append(word)
        index = end
    pieces += _phrases(run, language, fallback)
    if any(piece.role == NUMBER for piece in pieces):
        pieces = _with_numbers(pieces, names, language, bare_rows)
    _join_parted(pieces, language)
    for at, piece in enumerate(pieces[:-1]):
        if pieces[at + 1].mention:
            if piece.role == "idle" and stem(piece.text.lower().rpartition(" ")[2]) in names.topic:
                piece.role = "claim" if " " in piece.text else "verb"  # "I'll test X", in a tracker of tests.
            elif at and pieces[at - 1].mention:
                _fill_range(*pieces[at - 1 : at + 2])
    return pieces


def _fill_range(first: Piece, joiner: Piece, last: Piece) -> None:
    """`E310 through E312` also names what stands between them on the list."""
    codes = all(RULE_CODE.fullmatch(piece.text.lower()) for piece in (first, last))
    if first.mention and last.mention and (joiner.role == "range" or (codes and joiner.text in ("to", "-"))):
        ends = (*first.mention.items[:2], *last.mention.items[:2])
        if len(ends) == 2 and 0 < ends[1] - ends[0] <= _LONGEST_RANGE:
            joiner.role, last.mention = "and", Mention(tuple(range(ends[0] + 1, ends[1] + 1)))


def _join_parted(pieces: list[Piece], language: Language) -> None:
    """Find the phrases that stand on both sides of a name, as "give X up", or need one, as "I got X"."""
    start = 0
    for at, piece in enumerate([*pieces, Piece(".")]):
        if piece.role in (NAME, "it", "them"):
            start = start or at
        elif start and piece.role != "and":
            before = pieces[start - 1]
            words = [*before.text.lower().split(), "*", piece.text.lower().partition(" ")[0]]
            role, end = language.phrases.at(words, 0)
            if end == len(words):
                before.role, piece.role = role, "filler"
            elif role and end == len(words) - 1:
                before.role = role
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
        thing = language.phrases.role_of(words[end - 1].folded) in ("noun", "nouns")  # "About page"
        return (
            end < start + 3 and not thing and all(w.folded in language.vocabulary for w in words[start:end])
        )
    known = language.vocabulary
    if end > start + 2 and before and language.phrases.role_of(before[-1].folded) == "the":
        return False
    if not all(word.folded in known or stem(word.folded) in names.topic for word in words[start:end]):
        return False
    if mention.group or first.text == "I":
        return True
    if first.text.istitle() and names.listings[mention.items[0]].item.label.strip("<>").split()[:1] == [
        first.text
    ]:
        return len(words) > 1 and (start == 0 or words[start - 1].text in ".!?") and _continues(words, end)
    leading = [piece.role for piece in _phrases(before[-4:], language, language)]
    is_object = bool(leading) and (leading[-1] in _TAKES_OBJECT or (leading == ["and"] and start > 1))
    pronoun = language.phrases.role_of(first.folded) in ("it", "them", "vague", "filler", "every", "then")
    return not is_object or pronoun or _continues(words, end)


def _continues(words: list[Word], at: int) -> bool:
    return at < len(words) and words[at].kind != "mark" and words[at].folded not in ("and", "is")


def _other(word: Word) -> Piece:
    if word.kind == "person" and not word.code:
        return Piece(PERSON, word.text)
    if word.kind in ("ref", "url"):
        return Piece(LINK, word.text, ref=word.ref)
    if word.kind == "mark":
        return Piece("and" if word.text == "," else MARK, word.text)
    return Piece(NUMBER if _NUMBERS.fullmatch(word.text) else UNKNOWN, word.text, None, bool(word.code))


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
    pieces, start = [], 0
    while start < len(folded):
        first = folded[start]
        role, end = (language if first in language.vocabulary else fallback).phrases.at(folded, start)
        if not role:
            if first[0].isalnum() or first[0] == "_":
                role = NUMBER if first[-1].isdigit() and _NUMBERS.fullmatch(first) else UNKNOWN
            else:
                role = _PUNCTUATION.get(first, MARK)
        elif role in _ALSO_NOUNS and end == start + 1 and _follows_article(folded, start):
            role = UNKNOWN  # "The skip link."
        pieces.append(Piece(role, written[start] if end == start + 1 else " ".join(written[start:end])))
        start = end
    return pieces


def _follows_article(words: list[str], at: int) -> bool:
    return at > 0 and section("names").role_of(words[at - 1]) == "article"


def _with_numbers(pieces: list[Piece], names: Names, language: Language, bare_rows: bool) -> list[Piece]:
    """Read `No.4`, `1、3` and `5-8` as rows, but not the 2 of "2 weeks"."""
    result: list[Piece] = []
    start = 0
    while start < len(pieces):
        if pieces[start].role != NUMBER:
            result.append(pieces[start])
            start += 1
            continue
        end = start + 1
        while [p.role for p in pieces[end + 1 : end + 2]] == [NUMBER] and _joins(pieces[end]):
            end += 2
        run = pieces[start:end]
        before = next(
            (p.role for p in reversed(result[-4:]) if p.role not in ("filler", "then", "the", "noun", MARK)),
            ",",
        )
        after = pieces[end].role if end < len(pieces) else "."
        prefix = _prefix(run[0])
        announced = before == "number" or after == "number_after" or _is_number_word(prefix, language)
        bare = (
            not prefix and before not in (UNKNOWN, "unit", "is") and after not in (UNKNOWN, "unit", "vague")
        )
        # "The parts for 8" is a row, and "(1/2)" says that a change comes in two halves.
        bare = bare or (not prefix and after in (",", ".") and [p.role for p in result[-1:]] == ["filler"])
        bracketed = bool(result) and result[-1].text in ("(", "[")
        bare = bare and (not _FRACTION.fullmatch(run[0].text) if bracketed else bare_rows)
        if sibling := _sibling(result[-2:], run, names):
            run = sibling
        elif names.has_numbers and (announced or bare):
            numbers = _numbers(run, is_move=before in ("switch", "withdraw") and len(run) == 3)
            mentions = [(number, mention) for number in numbers if (mention := names.numbered(number))]
            run = [Piece(NAME, str(number), mention) for number, mention in mentions] or run
        result += [Piece(UNKNOWN, p.text, None, p.code) if p.role == NUMBER else p for p in run]
        start = end
    return result


def _sibling(before: list[Piece], run: list[Piece], names: Names) -> list[Piece]:
    """The 302 of "E301 and 302" as the rule E302."""
    if [piece.role for piece in before] not in ([NAME, "and"], [NAME, ","]):
        return []
    code = RULE_CODE.fullmatch(before[0].text.lower())
    found = [(p, names.called(code[1] + p.text) if p.role == NUMBER else []) for p in run] if code else []
    return [Piece(NAME, piece.text, Mention(tuple(items))) if items else piece for piece, items in found]


def _joins(piece: Piece) -> bool:
    return piece.role in (",", "and", "-", "range") or piece.text == "to"


def _prefix(piece: Piece) -> str:
    return piece.text.rstrip("0123456789-/")


def _is_number_word(prefix: str, language: Language) -> bool:
    spoken = (language, languages()[0])
    return bool(prefix) and any(s.phrases.at([squash(prefix), "."], 0)[0] == "number" for s in spoken)


def _numbers(run: list[Piece], *, is_move: bool) -> Iterator[int]:
    joined = "".join(
        p.text[len(_prefix(p)) :] if p.role == NUMBER else "/" if p.role in (",", "and") or is_move else "-"
        for p in run
    )
    for part in joined.split("/"):
        ends = [int(number) for number in part.split("-") if number.isdecimal()]
        if len(ends) == 2 and 0 < ends[1] - ends[0] <= _LONGEST_RANGE:
            yield from range(ends[0], ends[1] + 1)
        elif len(ends) == 1:
            yield ends[0]
