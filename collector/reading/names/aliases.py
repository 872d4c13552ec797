"""The names that people may use for each item, and the words that tell like-named items apart."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from collector.reading.checklist.items import Listing
from collector.reading.names.locales import codes_of
from collector.reading.text.phrases import languages, section
from collector.reading.text.words import SEPARATOR, parts, squash, without_extension

WRITTEN, SHORT, LOOSE, INNER = 0, 2, 4, 6
"""How close an alias is to what the list says. An unlisted file ranks one behind a listed item.

`INNER` is a name somewhere in an item's sentence, which may or may not be what the item is about.
"""

RULE_CODE = re.compile(r"([a-z]{1,5})(\d{3,5})")

_SPELT_AS_CODE = re.compile(
    r"\b(?:[A-Z]{1,5}\d{3,5}|[A-Za-z]\w*(?:_|[a-z][A-Z])\w+|[\w/-]{2,}(?:\.|::)[a-z]{2,})\b", re.ASCII
)
_QUALIFIED = re.compile(r"\w(?:_|::)\w")
_CODE_OF = re.compile(r"[a-z]{2,3}(?:-\w+)?")
_DEEPEST = 8


class Aliases:
    def __init__(self, listings: Sequence[Listing]) -> None:
        self.keys: dict[str, dict[int, int]] = {}
        """The rank of each item, by squashed alias."""
        self.groups: dict[str, list[int]] = {}
        self.qualifiers = [_qualifiers(listing) for listing in listings]
        self.parts = [parts(_short_name(listing))[:40] for listing in listings]
        self._usual = _usual_ends([p for p, x in zip(self.parts, listings, strict=True) if x.item.listed])
        self._families = Counter(tuple(pieces[:-1]) for pieces in self.parts)
        for index, listing in enumerate(listings):
            for rank, key in self._aliases(listing, index):
                if key and not key.isdigit():
                    ranks = self.keys.setdefault(key, {})
                    ranks[index] = min(rank + (not listing.item.listed), ranks.get(index, INNER + 1))
            groups = [*_groups(listing), *_module(listing)]
            for key in dict.fromkeys(k for group in groups for k in _group_names(group)):
                self.groups.setdefault(key, []).append(index)
        # A name that one line is about and others only use is the first line's.
        for key, ranks in self.keys.items():
            self.keys[key] = {index: rank for index, rank in ranks.items() if rank < INNER} or ranks

    def _aliases(self, listing: Listing, index: int) -> Iterator[tuple[int, str]]:
        item, line = listing.item, listing.entry.line
        for name in line.names:
            yield WRITTEN, (key := squash(name))
            # `Mutex Pool::m_lock` is `m_lock`.
            last = name.rpartition(" ")[2]
            if name != listing.written and (last == name or (not line.sentence and _QUALIFIED.search(last))):
                yield from ((SHORT, tail) for tail in _tails(last))
            yield from (
                (SHORT if named else LOOSE, squash(code)) for code, named in codes_of(name, line.detail)
            )
            if code := RULE_CODE.fullmatch(key):
                yield LOOSE, code[1][-1] + code[2]
        for path in dict.fromkeys((item.path, listing.written)):
            if path:
                yield WRITTEN, squash(path)
                yield from ((SHORT, tail) for tail in _tails(path))
        yield SHORT, squash(line.page)
        if not line.label and item.listed:
            yield SHORT, squash(line.text)
        yield from ((INNER, squash(name)) for name in line.inner)
        if is_prose(listing):
            text, rank = line.label or line.text, INNER if line.sentence else SHORT
            yield from (
                (rank, squash(name)) for name in (*_SPELT_AS_CODE.findall(text), *_proper_names(text))
            )
            return
        pieces, qualifiers = self.parts[index], self.qualifiers[index]
        prefixes, suffixes = self._usual
        start = len(pieces) > 1 and (pieces[0] in prefixes or pieces[0] in qualifiers)
        end = len(pieces) - (len(pieces) > 1 and (pieces[-1] in suffixes or pieces[-1] in qualifiers))
        for short in {"".join(pieces[start:]), "".join(pieces[:end]), "".join(pieces[start:end])}:
            if len(short) > 1:
                yield SHORT, short
        if len(pieces) > 1 and section("names").role_of(pieces[-1]) == "suffix":
            yield LOOSE, "".join(pieces[:-1])
        if "_" in item.label or "-" in item.label:
            for start_at in range(1, min(len(pieces) - 1, _DEEPEST)):
                if pieces[start_at].isalpha() and len(tail := "".join(pieces[start_at:])) > 7:
                    yield LOOSE, tail
        # Among `app-store-redis` and `app-store-jdbc`, the last word is enough.
        if len(pieces) > 2 and self._families[tuple(pieces[:-1])] > 1 and len(pieces[-1]) > 2:
            yield LOOSE, "" if _is_plain(pieces[-1]) else pieces[-1]


def is_prose(listing: Listing) -> bool:
    """Whether the item is a sentence, such as `Remove the old parser`, and not a name."""
    label = listing.item.label
    return " " in (label.partition("(")[0] if listing.entry.line.names[1:] else label) and (
        not listing.written or bool(listing.entry.line.target)
    )


def _proper_names(label: str) -> Iterator[str]:
    """What may stand for several words: one of them, their initials, or two in the other order."""
    first, *others = words = label.split()[:_DEEPEST] or [""]
    if first.endswith(":"):
        yield first
    capitalised = [word for word in words if word[0:1].isupper()]
    if len(words) <= 3 and len(capitalised) == len(words):
        yield from (word for word in words if len(word) > 1 and not _is_plain(word))
        yield "".join(word[0] for word in words) if len(words) > 2 else "".join(reversed(words))
    elif len(others) == 1 and _CODE_OF.fullmatch(others[0]) and not _is_plain(first):
        yield first  # "French fr"
    else:
        yield from (word for word in others if word.isupper() and len(word) > 2 and not _is_plain(word))


def _is_plain(word: str) -> bool:
    return word.lower() in languages()[0].vocabulary


def _short_name(listing: Listing) -> str:
    if is_prose(listing):
        return listing.entry.line.label or listing.entry.line.text
    name = (
        listing.item.path if listing.written and listing.item.path else listing.item.label.partition("(")[0]
    )
    return SEPARATOR.split(without_extension(name).rstrip("/()"))[-1]


def _tails(path: str) -> Iterator[str]:
    """`a/b.py` gives `b`, `b.py`, `a/b` and `a/b.py`, squashed."""
    bare = without_extension(path)
    extension, tail = path[len(bare) + 1 :].lower(), ""
    for piece in reversed(SEPARATOR.split(bare)[-_DEEPEST:]):
        tail = _squashed(piece) + tail
        yield tail
        if extension:
            yield tail + extension


_squashed = lru_cache(maxsize=1024)(squash)


def _usual_ends(names: list[list[str]]) -> tuple[set[str], set[str]]:
    """First and last parts so common that people leave them out, as `test_` is in a list of tests."""
    ends = [Counter(name[at] for name in names if len(name) > 1) for at in (0, -1)]
    first, last = ({part for part, n in end.items() if n > 2 and n >= 0.35 * len(names)} for end in ends)
    return first | {"test"}, last | {"test", "spec"}


def _groups(listing: Listing) -> list[str]:
    folders = SEPARATOR.split(without_extension(listing.item.path or listing.written))[:-1]
    return [*listing.entry.groups, *folders] if listing.written else list(listing.entry.groups)


def _module(listing: Listing) -> list[str]:
    """`a.b` and `a.b.C` are groups of `a.b.C.method`."""
    pieces = [] if listing.written or is_prose(listing) else listing.item.label.split(".")[:_DEEPEST]
    return [".".join(pieces[:end]) for end in range(2, len(pieces))]


@lru_cache(maxsize=1024)
def _group_names(group: str) -> tuple[str, ...]:
    """`Vision models` is also `vision`, and `kandinsky2_2` is `kandinsky`."""
    names = [squash(group), squash(group.split()[0]) if len(group.split()) == 2 else ""]
    if len(letters := [part for part in parts(group) if not part.isdigit()]) == 1:
        names += letters
    return tuple(name for name in names if len(name) > 1 and not name.isdigit())


@lru_cache(maxsize=1024)
def _group_words(group: str) -> frozenset[str]:
    """`PyTorch` is also `torch` and `PT`."""
    found = set(_group_names(group))
    for word in re.split(r"[\s/(),]+", group)[:12]:
        found.update(_group_names(word) if word else ())
        if word.isalpha() and len(pieces := parts(word)) > 1:
            found.update(piece for piece in pieces if len(piece) > 3)
            found.add("".join(piece[0] for piece in pieces))
    return frozenset(found)


def _qualifiers(listing: Listing) -> frozenset[str]:
    line = listing.entry.line
    around = [*_groups(listing), *_module(listing)]
    if not is_prose(listing):
        around += SEPARATOR.split(line.label)[:-1] if not listing.written else []
    if line.label and (rest := line.text.removeprefix(line.label).strip()):
        around.append(rest)
    return frozenset().union(*map(_group_words, around))
