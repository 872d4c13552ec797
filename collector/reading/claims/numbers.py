"""Reads `No.4`, `1、3` and `5-8` as rows of the list, but not the 2 of "2 weeks"."""

import re
from collections.abc import Iterator

from collector.reading.claims.tags import UNKNOWN, Piece, Tag, tags
from collector.reading.names.aliases import RULE_CODE
from collector.reading.names.index import Mention, Names
from collector.reading.text.phrases import Language, languages
from collector.reading.text.words import squash

FIGURES = re.compile(r"([^\W\d]+\.?|)(\d{1,9}(?:[-/]\d{1,9})*)")
_FRACTION = re.compile(r"[1-9]/[1-9]")
_LONGEST_RANGE = 50
_SKIPPED = tags("filler then the noun mark")
_COUNTED_AFTER, _COUNTED_BEFORE = UNKNOWN | tags("unit is"), UNKNOWN | tags("unit vague")


def with_numbers(pieces: list[Piece], names: Names, language: Language, *, bare_rows: bool) -> list[Piece]:
    """Without `bare_rows`, a figure is a row only in brackets or after a word such as "task"."""
    result: list[Piece] = []
    start = 0
    while start < len(pieces):
        end = start + 1
        if pieces[start].tag is not Tag.FIGURE:
            result.append(pieces[start])
            if len(result) > 2:
                _fill_range(*result[-3:])
        else:
            while [p.tag for p in pieces[end + 1 : end + 2]] == [Tag.FIGURE] and _joins(pieces[end]):
                end += 2
            run, after = pieces[start:end], pieces[end].tag if end < len(pieces) else Tag.STOP
            before = next((p.tag for p in reversed(result[-4:]) if p.tag not in _SKIPPED), Tag.COMMA)
            announced = (
                before is Tag.NUMBER or after is Tag.NUMBER_AFTER or _has_number_word(run[0], language)
            )
            if sibling := _sibling(result[-2:], run, names):
                run = sibling
            elif announced or (names.has_numbers and _is_bare_row(run[0], result, before, after, bare_rows)):
                numbers = _numbers(run, is_move=before in (Tag.SWITCH, Tag.WITHDRAW) and len(run) == 3)
                rows = [Piece(Tag.NAME, str(n), mention) for n in numbers if (mention := names.numbered(n))]
                run = rows or run
            result += [_as_word(p) if p.tag is Tag.FIGURE else p for p in run]
        start = end
    return result


def _as_word(figure: Piece) -> Piece:
    return Piece(Tag.CODE if _prefix(figure) else Tag.WORD, figure.text)


def _is_bare_row(figure: Piece, earlier: list[Piece], before: Tag, after: Tag, bare_rows: bool) -> bool:
    last = earlier[-1] if earlier else Piece(Tag.STOP)
    alone = before not in _COUNTED_AFTER and after not in _COUNTED_BEFORE
    # "The parts for 8" is a row, and "(1/2)" says that a change comes in two halves.
    alone = alone or (after in (Tag.COMMA, Tag.STOP) and last.tag is Tag.FILLER)
    allowed = not _FRACTION.fullmatch(figure.text) if last.text in ("(", "[") else bare_rows
    return alone and allowed and not _prefix(figure)


def _fill_range(first: Piece, joiner: Piece, last: Piece) -> None:
    """`E310 through E312` also names what stands between them on the list."""
    if not (first.mention and last.mention):
        return
    codes = all(RULE_CODE.fullmatch(piece.text.lower()) for piece in (first, last))
    if joiner.tag is Tag.RANGE or (codes and joiner.text in ("to", "-")):
        ends = (*first.mention.items[:2], *last.mention.items[:2])
        if len(ends) == 2 and 0 < ends[1] - ends[0] <= _LONGEST_RANGE:
            joiner.tag, last.mention = Tag.AND, Mention(tuple(range(ends[0] + 1, ends[1] + 1)))


def _sibling(before: list[Piece], run: list[Piece], names: Names) -> list[Piece]:
    """The 302 of "E301 and 302" as the rule E302."""
    if [piece.tag for piece in before] not in ([Tag.NAME, Tag.AND], [Tag.NAME, Tag.COMMA]):
        return []
    code = RULE_CODE.fullmatch(before[0].text.lower())
    found = [(p, names.called(code[1] + p.text) if p.tag is Tag.FIGURE else []) for p in run] if code else []
    return [Piece(Tag.NAME, piece.text, Mention(tuple(items))) if items else piece for piece, items in found]


def _joins(piece: Piece) -> bool:
    return piece.tag in (Tag.COMMA, Tag.AND, Tag.RANGE) or piece.text == "to"


def _prefix(piece: Piece) -> str:
    return piece.text.rstrip("0123456789-/")


def _has_number_word(figure: Piece, language: Language) -> bool:
    prefix, spoken = squash(_prefix(figure)), (language, languages()[0])
    return bool(prefix) and any(s.phrases.at([prefix, "."], 0)[0] == Tag.NUMBER for s in spoken)


def _numbers(run: list[Piece], *, is_move: bool) -> Iterator[int]:
    def written(piece: Piece) -> str:
        if piece.tag is Tag.FIGURE:
            return piece.text[len(_prefix(piece)) :]
        return "-" if (piece.tag is Tag.RANGE or piece.text in ("-", "to")) and not is_move else "/"

    for part in "".join(map(written, run)).split("/"):
        ends = [int(number) for number in part.split("-") if number.isdecimal()]
        if len(ends) == 2 and 0 < ends[1] - ends[0] <= _LONGEST_RANGE:
            yield from range(ends[0], ends[1] + 1)
        elif len(ends) == 1:
            yield ends[0]
