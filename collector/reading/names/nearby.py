"""Items that are nearly named: by a slip of one letter, by their initials, or by some of their words."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property

from rapidfuzz.distance import OSA

from collector.reading.checklist.items import Listing
from collector.reading.names.aliases import LOOSE, WRITTEN, Aliases, is_prose
from collector.reading.text.phrases import languages
from collector.reading.text.words import parts, stem

_SHORTEST_SLIP, _LONGEST_SLIP = 7, 60
_FEW = 4
_COMMON = 40
"""A word or half a name that more items than this share picks out none of them."""
_SMALL = frozenset(
    {"the", "a", "an", "and", "of", "in", "on", "to", "for", "with", "from", "it", "is", "one"}
)
_DIGITS = re.compile(r"\d+")


class Nearby:
    def __init__(self, listings: Sequence[Listing], aliases: Aliases, topic: frozenset[str]) -> None:
        self._listings, self._aliases, self._topic = listings, aliases, topic

    def respelt(self, key: str) -> str | None:
        """The only alias that this is the plural or most of, or that is one slip of a letter away."""
        if not _SHORTEST_SLIP <= len(key) <= _LONGEST_SLIP:
            return None
        if other_number := {key.removesuffix("s"), key + "s"} & self._aliases.keys.keys():
            return min(other_number)
        if begun := self._by_start.get(key):
            return begun[0] if len(begun) == 1 else None
        near: set[str] = set()
        for length in (len(key) - 1, len(key), len(key) + 1):
            for half in _halves(key, length):
                if len(others := self._by_half.get(half, ())) <= _COMMON:
                    near.update(other for other in others if _one_slip(key, other))
        # `v1` for `v2` is another thing, not a slip.
        near = {other for other in near if _DIGITS.findall(other) == _DIGITS.findall(key)}
        return near.pop() if len(near) == 1 else None

    def by_initials(self, letters: str) -> int | None:
        """The only item that has these initials: `mape` for `mean_absolute_percentage_error`."""
        found = self._initials.get(letters, ())
        return found[0] if len(found) == 1 and stem(letters) not in self._topic else None

    @cached_property
    def _initials(self) -> dict[str, list[int]]:
        index: dict[str, list[int]] = {}
        for number, name in enumerate(self._aliases.parts):
            if len(name) > 2 and not is_prose(self._listings[number]):
                index.setdefault("".join(part[0] for part in name), []).append(number)
        return index

    @cached_property
    def _by_start(self) -> dict[str, list[str]]:
        """Names by what is left without their last few letters, as `postgres` is of `postgresql`."""
        index: dict[str, list[str]] = {}
        for key, ranks in self._aliases.keys.items():
            if len(key) <= _LONGEST_SLIP and min(ranks.values()) == WRITTEN and key.isalpha():
                for end in range(max(len(key) - 3, _SHORTEST_SLIP), len(key) - 1):
                    index.setdefault(key[:end], []).append(key)
        return index

    @cached_property
    def _by_half(self) -> dict[tuple[int, bool, str], list[str]]:
        """One slip leaves one half of a name whole."""
        index: dict[tuple[int, bool, str], list[str]] = {}
        for key, ranks in self._aliases.keys.items():
            if _SHORTEST_SLIP <= len(key) <= _LONGEST_SLIP and min(ranks.values()) < LOOSE:
                for half in _halves(key, len(key)):
                    index.setdefault(half, []).append(key)
        return index

    def described(
        self, words: Collection[str], common: Collection[str], *, definite: bool, plural: bool
    ) -> tuple[tuple[int, ...], bool]:
        """The items that share most of these words, and whether that settles it.

        The `common` words around them count for an item but never against it.
        `definite` says that they follow an article, as in "the pinball one": a lone word then picks an item.
        `plural` says that they stand for several, as in "both pinball files".
        """
        said = {stem(part) for word in words for part in parts(word)} - self._plain
        rare = [self._by_stem[word] for word in said if 0 < len(self._by_stem.get(word, ())) <= _COMMON]
        if not rare or len(said) > _COMMON:
            return (), False
        also = {stem(part) for word in common for part in parts(word)} - self._plain
        scores = {
            index: len((said | also) & self._stems[index])
            + len(said & self._around(index) - self._stems[index]) / 2
            for index in {index for indexes in rare for index in indexes}
        }
        top = max(scores.values())
        best = sorted(index for index in scores if scores[index] == top)
        if top > 1 and len(whole := [index for index in best if self._stems[index] <= said]) == 1:
            best = whole
        own, listing = self._stems[best[0]], self._listings[best[0]]
        shared = len((said | also) & own)
        stray = len(said - own - self._around(best[0]) - self._topic)
        # A lone shared word tells something only if nothing else is said.
        if not said & own - self._topic or (shared == 1 and stray > (not listing.entry.line.sentence)):
            return (), False
        name = self._aliases.parts[best[0]]
        if listing.entry.line.sentence and (said | also) & own == {stem(name[0])} and not definite:
            return (), False  # The `Replace` of "Replace A with B" says little.
        if plural and 1 < len(best) <= _FEW and not stray:
            return tuple(best), True
        if len(best) == 1 and 3 * stray < shared:
            return tuple(best), True
        most = len(said & own)
        return tuple(sorted(index for index in scores if len(said & self._stems[index]) >= most)), False

    def sharing(self, words: Collection[str]) -> list[int]:
        """The one or two tasks that have a word of these which no other item has. It is only ever a hint."""
        said = {stem(part) for word in words for part in parts(word) if part not in languages()[0].vocabulary}
        found = {items[0] for word in said - self._topic if len(items := self._by_stem.get(word, [])) == 1}
        return sorted(item for item in found if is_prose(self._listings[item])) if len(found) <= 2 else []

    def restates(self, item: int, words: Collection[str], *, declared: bool) -> bool:
        """Whether these words say most of what the item's line says, and little else."""
        said, own = {stem(part) for word in words for part in parts(word)} - self._plain, self._stems[item]
        shared = len(said & own)
        # Words of its own in place of the line's make it another task, unless it says "part of".
        return shared >= max(2, 0.6 * len(own)) and len(said - own - self._topic) <= (
            shared if declared or own <= said else 0
        )

    def has(self, item: int, name: str) -> bool:
        return set(map(stem, parts(name))) <= self._stems[item] | self._around(item) | self._plain

    def is_in_a_name(self, word: str) -> bool:
        """Whether a word belongs to some item's name, and not to the tracker's subject."""
        return stem(word) in self._by_stem and stem(word) not in self._topic

    def _around(self, index: int) -> frozenset[str]:
        return frozenset(map(stem, self._aliases.qualifiers[index]))

    @cached_property
    def _plain(self) -> frozenset[str]:
        return frozenset(map(stem, languages()[0].nouns)) | _SMALL

    @cached_property
    def _stems(self) -> list[frozenset[str]]:
        lines = (listing.entry.line for listing in self._listings)
        names = (
            parts(line.text)[:40] if line.explained else name
            for line, name in zip(lines, self._aliases.parts, strict=True)
        )
        return [frozenset(map(stem, name)) - self._plain for name in names]

    @cached_property
    def _by_stem(self) -> dict[str, list[int]]:
        index: dict[str, list[int]] = {}
        for number, stems in enumerate(self._stems):
            for word in stems:
                index.setdefault(word, []).append(number)
        return index


def _halves(key: str, length: int) -> tuple[tuple[int, bool, str], ...]:
    size = (length - 1) // 2
    return (length, True, key[:size]), (length, False, key[-size:])


def _one_slip(typed: str, meant: str) -> bool:
    # A letter more at either end makes another name: `gpt_neox` and `mbart` are no slips.
    longer = meant in (typed[1:], typed[:-1]) or typed == meant[:-1]
    return OSA.distance(typed, meant) == 1 and not longer
