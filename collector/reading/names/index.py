"""Finds the items that a run of words names. Every look-up goes through an index."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import islice

from msgspec import Struct, structs

from collector.reading.checklist.items import Listing
from collector.reading.names.aliases import INNER, RULE_CODE, SHORT, WRITTEN, Aliases
from collector.reading.names.files import FileMap
from collector.reading.names.locales import language_of
from collector.reading.names.nearby import Nearby
from collector.reading.text.markup import BOX
from collector.reading.text.phrases import languages
from collector.reading.text.words import (
    LONGEST_NAME,
    SEPARATOR,
    Word,
    is_identifier,
    parts,
    slug_of,
    squash,
    stem,
    without_extension,
)
from collector.records.code import Code
from collector.records.thread import Ref, Thread

_MOST_WORDS = 14
_MANY = 50
_OPENING = 32
MOST_MEANT = 100
"""How many items one name can stand for. The bound keeps a huge comment linear."""


class Mention(Struct, gc=False):
    """A name in a text."""

    items: tuple[int, ...]
    """The items that it most likely means."""
    sure: bool = True
    """It means all of `items`; otherwise one of them, or something else."""
    key: str = ""
    """The alias that matched, if the words around it may yet choose among the items that share it."""
    weak: bool = False
    """It is also an ordinary word, as `training` is."""
    short: bool = False
    """It is not the name as the list spells it."""
    partial: bool = False
    """It only shares words with the item, or is a name inside the item's sentence."""
    group: bool = False
    """It names a heading or folder, and `items` are what stands under it."""
    whole: bool = False
    """It names the group so exactly that it means all of it."""
    counted: bool = False
    """It gives a place in the list, as "the last one" does."""
    linked: bool = False
    """It is the number or the address of the item's issue."""


def sure_items(mentions: Iterable[Mention]) -> list[int]:
    return list(
        dict.fromkeys(item for mention in mentions if mention.sure for item in mention.items[:MOST_MEANT])
    )


class _Choice(Struct):
    best: tuple[int, ...]
    rank: int
    by_qualifier: dict[str, frozenset[int]] | None = None


class Names:
    def __init__(self, listings: Sequence[Listing], thread: Thread, code: Code | None) -> None:
        self.listings = listings
        self.repo = thread.issue.ref.repo
        self.aliases = Aliases(listings)
        changed = [path for pull in thread.pulls for path in pull.files]
        self.files = FileMap(listings, self.aliases, code, changed)
        self.topic = frozenset(stem(part) for part in parts(thread.issue.title))
        """What the whole tracker is about. In a tracker of translations, `translation` is not an item."""
        self.nearby = Nearby(listings, self.aliases, self.topic)
        self._paths = frozenset(code.paths if code else ())
        self._file_names = frozenset(without_extension(path.rpartition("/")[2]) for path in self._paths)
        spelt = Counter(name for listing in listings for name in listing.entry.line.names)
        codes = {language_of(listing.entry.line.label): index for index, listing in enumerate(listings)}
        self._exact = (
            {code: index for code, index in codes.items() if code}
            | {
                name: index
                for index, listing in enumerate(listings)
                for name in listing.entry.line.names[1:]
                if spelt[name] == 1 and listing.entry.line.sentence
            }
            | {listing.item.claim_name: index for index, listing in enumerate(listings)}
        )
        self._by_page: dict[str, list[int]] = {}
        self._sorted = sorted([*self.aliases.keys, *self.aliases.groups])
        self._qualifiers = frozenset().union(*set(self.aliases.qualifiers))
        self.pulls = {pull.ref for pull in thread.pulls}
        self._choices: dict[str, _Choice] = {}
        self._starts: dict[str, str] = {}
        self._unusual: dict[str, list[Mention]] = {}
        self.by_ref: dict[Ref, list[int]] = {}
        self._by_number: dict[int, list[int]] = {}
        self._listed = [
            index for index, listing in enumerate(listings) if listing.item.listed and not listing.item.parent
        ]
        self._unticked = [index for index in self._listed if not listings[index].item.checked]
        openings = (
            (squash(one.entry.line.label), at) for at, one in enumerate(listings) if one.entry.line.sentence
        )
        self._openings = sorted(openings)
        for index, listing in enumerate(listings):
            self._by_page.setdefault(listing.entry.line.page, []).append(index)
            for ref in (
                listing.issues
                if listing.entry.line.label
                else (*listing.issues, *(link.ref for link in listing.pulls[:1]))
            ):
                self.by_ref.setdefault(ref, []).append(index)
            if (number := listing.entry.line.number) is not None:
                self._by_number.setdefault(number, []).append(index)
                self.aliases.keys.setdefault(f"#{number}", {})[index] = 0

    @property
    def has_numbers(self) -> bool:
        return bool(self._by_number or self.by_ref)

    def exactly(self, name: str) -> Mention | None:
        """The item whose claim name this is, or whose sentence starts with it: `write` is not `Write`."""
        index = self._exact.get(name)
        return None if index is None else Mention((index,))

    def in_order(self, *, unticked: bool) -> Sequence[int]:
        """The items as one counts them on the list."""
        return self._unticked if unticked else self._listed

    def quoted(self, text: str) -> Mention | None:
        """The item whose line this quotation starts as."""
        opening = squash(BOX.sub("", text, 1))[:_OPENING]
        at = bisect_left(self._openings, (opening,))
        found = [item for label, item in self._openings[at : at + 2] if label.startswith(opening)]
        return Mention(tuple(found)) if len(found) == 1 and len(opening) >= _OPENING // 3 else None

    def called(self, name: str) -> list[int]:
        """The one item that has this name, or none."""
        best = self._choice(squash(name)).best if squash(name) in self.aliases.keys else ()
        return list(best) if len(best) == 1 else []

    def numbered(self, number: int) -> Mention | None:
        """The item in that row, or else the item that is that issue."""
        if number in self._by_number:
            return self._mention(f"#{number}")
        found = self.by_ref.get(Ref(self.repo, number))
        if found or self.has_numbers:
            return Mention(tuple(found)) if found else None
        # Someone has counted the lines, which may have changed since.
        return Mention((self._listed[number - 1],), sure=False) if 0 < number <= len(self._listed) else None

    def find(self, words: Sequence[Word]) -> dict[int, tuple[int, list[Mention]]]:
        """Each name's end and meanings, by its start. The longest name wins, and only whole words count."""
        found: dict[int, tuple[int, list[Mention]]] = {}
        start = 0
        while start < len(words):
            word, end = words[start], start + 1
            mentions: list[Mention] = []
            if word.kind == "word":
                end, mentions = self._wildcard(words, start) or self._longest(words, start)
            elif word.ref:
                mentions = self._referred(word.ref, word.text)
            elif word.kind == "url":
                mentions = self._linked(word.text)
            if mentions:
                found[start] = end, mentions
            start = end
        return found

    def _referred(self, ref: Ref, text: str) -> list[Mention]:
        if ref in self.by_ref:
            return [Mention(tuple(self.by_ref[ref]), linked=True)]
        row = text.startswith("#") and ref not in self.pulls and ref.number in self._by_number
        return [self._mention(f"#{ref.number}")] if row else []

    def _linked(self, url: str) -> list[Mention]:
        """The item whose page this is, if the address ends as the item's link does, or in all of its name."""
        slug = slug_of(url)
        if slug and (items := self._by_page.get(slug)):
            return [Mention(tuple(items), len(items) == 1)]
        fits = "-" in slug and squash(slug) in self.aliases.keys
        return [self._mention(squash(slug))] if fits else []

    def _wildcard(self, words: Sequence[Word], start: int) -> tuple[int, list[Mention]] | None:
        """`io.*` is every name that starts so, unless it is how a line spells one."""
        marks = "".join(word.text for word in words[start + 1 : start + 3]) if words[start].code else ""
        if not marks.startswith(("*", ".*", "/*")) or self.called(prefix := squash(words[start].text)):
            return None
        at = bisect_left(self._sorted, prefix)
        keys = (key for key in self._sorted[at : at + MOST_MEANT] if key.startswith(prefix))
        items = {
            item for key in keys for item, rank in self.aliases.keys.get(key, {}).items() if rank == WRITTEN
        }
        return (
            (start + 2 + marks.index("*"), [Mention(tuple(sorted(items)), partial=True)]) if items else None
        )

    def _longest(self, words: Sequence[Word], start: int) -> tuple[int, list[Mention]]:
        first = words[start]
        if first.text not in self._starts:
            key = "" if first.folded in languages()[0].spellings and "'" in first.text else squash(first.text)
            self._starts[first.text] = key if self._begins(key) else ""
        key, best, end = self._starts[first.text], "", start + 1
        at = start + 1
        while key:
            if key in self.aliases.keys or key in self.aliases.groups:
                best, end = key, at
            if at == len(words) or at - start == _MOST_WORDS:
                break
            following = words[at]
            if following.kind != "word" or (following.code and first.code and following.code != first.code):
                break
            key, at = key + squash(following.text), at + 1
            key = key if self._begins(key) else ""
        if not best:
            return end, self._spelt_otherwise(first.text) if is_identifier(first.text) else []
        if end == start + 1 and "/" in first.text and (exact := self.exactly(first.text)):
            return end, [exact]
        mention = self._mention(best)
        plain = not first.code and (first.text.islower() or first.text.istitle()) and first.text.isalpha()
        mention.whole = mention.group and (end > start + 1 or "/" in first.text or first.text[-1].isdigit())
        mention.weak = plain and not mention.whole and (end == start + 1 or mention.group)
        return end, [mention]

    def _begins(self, key: str) -> bool:
        at = bisect_left(self._sorted, key)
        return at < len(self._sorted) and self._sorted[at].startswith(key)

    def _choice(self, key: str) -> _Choice:
        if key not in self._choices:
            ranks = self.aliases.keys[key]
            rank = min(ranks.values())
            self._choices[key] = _Choice(tuple(index for index in ranks if ranks[index] == rank), rank)
        return self._choices[key]

    def _mention(self, key: str) -> Mention:
        if key not in self.aliases.keys:
            if key not in self._choices:
                members = [i for i in self.aliases.groups[key] if not self.listings[i].item.parent]
                listed = [index for index in members if self.listings[index].item.listed]
                self._choices[key] = _Choice(tuple(listed or members or self.aliases.groups[key]), SHORT)
            members_of = self._choices[key].best
            return Mention(members_of, len(members_of) == 1, key, short=True, group=True)
        choice = self._choice(key)
        folder = self.aliases.groups.get(key, ()) if choice.rank >= SHORT else ()
        if 1 < len(folder) <= _MANY and choice.best[0] in folder and self.listings[choice.best[0]].written:
            # `dreambooth` is short for train_dreambooth.py, but is also the folder that holds its siblings.
            return Mention(tuple(folder), False, key, short=True)
        return Mention(
            choice.best, len(choice.best) == 1, key, short=choice.rank >= SHORT, partial=choice.rank >= INNER
        )

    def is_contested(self, mention: Mention) -> bool:
        return len(self.aliases.keys.get(mention.key, ())) > 1

    def all_called(self, mention: Mention) -> tuple[int, ...]:
        """Every listed item that goes by this name, however loosely."""
        return tuple(i for i in islice(self.aliases.keys[mention.key], _MANY) if self.listings[i].item.listed)

    def may_be_in(self, mention: Mention, place: str) -> bool:
        candidates = self.aliases.keys.get(mention.key, mention.items)
        return any(place in self.aliases.qualifiers[index] for index in islice(candidates, _MANY))

    def qualifies(self, word: str) -> bool:
        return word in self._qualifiers

    def narrow(self, mention: Mention, around: Iterable[str]) -> bool:
        """Choose among like-named items by the groups or folders named nearby. False if none is."""
        choice, ranks = self._choice(mention.key), self.aliases.keys[mention.key]
        if choice.by_qualifier is None:
            members: dict[str, set[int]] = {}
            for index in ranks:
                for qualifier in self.aliases.qualifiers[index]:
                    members.setdefault(qualifier, set()).add(index)
            choice.by_qualifier = {q: frozenset(m) for q, m in members.items() if len(m) < len(ranks)}
        sets = [choice.by_qualifier[word] for word in dict.fromkeys(around) if word in choice.by_qualifier]
        if not sets:
            return False
        # Words that agree name one item; words that cannot, as "PyTorch and TF", name one each.
        common = frozenset.intersection(*sorted(sets, key=len))
        bests = []
        for chosen in [common] if common else sets:
            rank = min(ranks[index] for index in chosen)
            bests.append([index for index in chosen if ranks[index] == rank])
        mention.items = tuple(sorted({index for best in bests for index in best}))
        mention.sure = all(len(best) == 1 for best in bests)
        mention.key, mention.weak = "", False
        return True

    def _spelt_otherwise(self, text: str) -> list[Mention]:
        if len(text) > LONGEST_NAME:
            return []
        if text not in self._unusual:
            self._unusual[text] = self._respell(text)
        return [structs.replace(mention) for mention in self._unusual[text]]

    def _respell(self, text: str) -> list[Mention]:
        """A name with another extension, folder, prefix or suffix; several names in one; or a slip."""
        keys, bare = self.aliases.keys, without_extension(text).removesuffix("+")
        several = [squash(piece) for piece in text.split("/")]
        if several[0] in keys:
            # `RayCast2D/3D`
            several = [key if key in keys else several[0][: -len(key)] + key for key in several]
        if len(several) > 1 and all(key in keys for key in several) and text not in self._paths:
            mentions = [self._mention(key) for key in several]
            if not self.may_be_in(mentions[-1], several[-2]):
                return mentions
        if "/" in text or bare != text:
            owners = self.files.owners(text)
            if owners.items or text in self._paths:
                return [Mention(tuple(sorted(owners.items)), len(owners.items) == 1)] if owners.items else []
        if squash(bare) in keys:
            return [self._mention(squash(bare))]
        if text.isupper() and (item := self.nearby.by_initials(text.lower())) is not None:
            return [Mention((item,), short=True)]
        pieces = [squash(piece) for piece in SEPARATOR.split(bare)]
        if len(pieces) > 1:
            return self._by_tail(pieces, is_path="/" in text) or self._slip(SEPARATOR.split(bare)[-1])
        code = RULE_CODE.fullmatch(pieces[0])
        for start in range(1, len(code[1])) if code else ():
            if pieces[0][start:] in keys:
                return [self._mention(pieces[0][start:])]
        if len(words := parts(text)) > 1 and text not in self._file_names:
            for extra, key in ((words[-1], "".join(words[:-1])), (words[0], "".join(words[1:]))):
                if key in keys:
                    mention = self._mention(key)
                    if self.narrow(mention, [extra]) or (
                        extra in languages()[0].nouns and extra == words[-1]
                    ):
                        return [mention]
        return self._slip(bare)

    def _by_tail(self, pieces: list[str], *, is_path: bool) -> list[Mention]:
        keys = self.aliases.keys
        for start in range(max(len(pieces) - 8, 1), len(pieces)):
            if (key := "".join(pieces[start:])) in keys:
                mention = self._mention(key)
                self.narrow(mention, pieces[:start])
                # `Index.max` is not `Series.max`, but `pd.Series.max` is.
                known = self.aliases.qualifiers[mention.items[0]].issuperset(pieces[:start])
                listing = self.listings[mention.items[0]]
                unqualified = not (is_path or listing.written or SEPARATOR.search(listing.item.label))
                mention.sure &= known or unqualified or len(pieces) - start > 1
                return [mention]
        if is_path and pieces[-1] in self.aliases.groups:
            folder = self._mention(pieces[-1])
            folder.sure = (
                self.aliases.qualifiers[folder.items[0]].issuperset(pieces) if folder.items else False
            )
            return [folder]
        if pieces[0] in keys and (is_path or pieces[-1] in languages()[0].vocabulary):
            return [
                self._mention(piece) for piece in pieces if piece in keys and self._choice(piece).rank < SHORT
            ]
        return []

    def _slip(self, name: str) -> list[Mention]:
        mention = self.misspelt(name)
        return [mention] if mention else []

    def misspelt(self, name: str) -> Mention | None:
        """The name that is one slip from this, unless the repository has a file that is spelt just so."""
        name = without_extension(name)
        key = None if name in self._file_names else self.nearby.respelt(squash(name))
        return self._mention(key) if key else None

    def described(
        self, words: Collection[str], common: Collection[str], *, definite: bool, plural: bool
    ) -> Mention | None:
        items, sure = self.nearby.described(words, common, definite=definite, plural=plural)
        weak = len(words) == 1 and not definite
        return Mention(items, sure, short=True, weak=weak, partial=True) if items else None
