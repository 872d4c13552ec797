"""Which items a changed file belongs to."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec import Struct

from collector.reading.checklist.items import Listing, with_folders
from collector.reading.names.aliases import LOOSE, Aliases, is_prose
from collector.reading.names.locales import codes_in, codes_of, language_of
from collector.reading.text.words import SEPARATOR, parts, squash, without_extension
from collector.records.code import Code

_LANGUAGE = (
    r"(?:ar|bg|bn|ca|cs|da|de|el|en|es|fa|fi|fr|gu|he|hi|hu|id|it|ja|kn|ko|ms|my|ne|nl|no|pl|pt|ro|ru|sk|sr|sv|sw|ta"
    r"|te|th|tl|tr|uk|ur|vi|zh|cn)(?:[-_][A-Za-z]{2,4})?"
)
_LOCALE = re.compile(rf"(?<![^/]){_LANGUAGE}(?=/)|(?<=[._]){_LANGUAGE}(?=\.\w+$)")
_ROLE_OF_FILE = frozenset({"test", "tests", "spec", "impl", "stories"})
_SUPPORTING = re.compile(
    r"(?:^|/)(?:tests?|__tests__|testdata|fixtures|snapshots|\.changeset|changelog[^/]*|whats_?new)/"
    r"|(?:^|/)(?:test_[^/]*|(?:changelog|changes|news|readme)[^/]*|[^/]*[._](?:test|spec|snap|lock)\b[^/]*"
    r"|go\.(?:mod|sum)|package\.json|cargo\.toml)$",
    re.IGNORECASE,
)


class Owners(Struct, frozen=True):
    """The items that one file may be the work of."""

    items: frozenset[int] = frozenset()
    exact: bool = False
    """The list names this very file, so changing it is doing the item."""
    locale: str = ""
    """The language that the file is in, if it is one of a set of translations."""
    copy: bool = False
    """It is not the listed file, but its translation."""


def is_supporting(path: str) -> bool:
    """Tests, manifests and change notes come with any change, and say little about what it is."""
    return _SUPPORTING.search(path) is not None


class FileMap:
    def __init__(
        self, listings: Sequence[Listing], aliases: Aliases, code: Code | None, changed: Iterable[str]
    ):
        self._aliases, self._listings = aliases, listings
        self._moves = dict(code.moves) if code else {}
        self._written: dict[str, set[int]] = {}
        self._inferred: dict[str, set[int]] = {}
        self._unplaced: dict[str, set[int]] = {}
        self._translated: dict[str, set[int]] = {}
        self._modules: dict[str, set[int]] = {}
        self._languages: dict[str, set[int]] = {}
        self._known: dict[str, Owners] = {}
        self._frameworks = {
            pieces[0]
            for pieces, qualifiers in zip(aliases.parts, aliases.qualifiers, strict=True)
            if len(pieces) > 1 and pieces[0] in qualifiers
        }
        for index, listing in enumerate(listings):
            self._add(index, listing)
        self._has_names = any(not listing.written or not listing.item.path for listing in listings)
        self._paths = [*(code.paths if code else ()), *changed]

    def _add(self, index: int, listing: Listing) -> None:
        path, label = listing.item.path, listing.item.label
        if listing.item.parent:
            return
        for code in filter(None, (language_of(label), *dict(codes_of(label, listing.entry.line.detail)))):
            self._languages.setdefault(squash(code), set()).add(index)
        for other in listing.entry.line.names[1:] if listing.written else ():
            if without_extension(other) != other and not listing.written.endswith(other):
                self._unplaced.setdefault(other, set()).add(index)
        if path:
            (self._written if listing.written else self._inferred).setdefault(path, set()).add(index)
            if listing.written and (neutral := _LOCALE.sub("*", path, 1)) != path:
                self._translated.setdefault(neutral, set()).add(index)
        elif listing.written:
            self._unplaced.setdefault(listing.written, set()).add(index)
        elif not is_prose(listing) and len(pieces := SEPARATOR.split(label)) > 1:
            # `package.module.Class.method` lives in the module, or in a file named for the class.
            for end in range(max(len(pieces) - 2, 1), len(pieces) + 1):
                self._modules.setdefault(squash("".join(pieces[max(end - 2, 0) : end])), set()).add(index)

    def owners(self, path: str) -> Owners:
        if path not in self._known:
            self._known[path] = self._find(self._moves.get(path, path)) or self._find(path) or Owners()
        return self._known[path]

    def _find(self, path: str) -> Owners | None:
        if path in self._written:
            return Owners(frozenset(self._written[path]), exact=True)
        for code in codes_in(path) if len(self._languages) > 2 else ():
            if code in self._languages:
                return Owners(frozenset(self._languages[code]))
        pieces = path.split("/")
        for start in range(len(pieces)) if self._unplaced else ():
            if found := self._unplaced.get("/".join(pieces[start:])):
                locale = _LOCALE.search("/".join([*pieces[:start], ""]))
                return Owners(frozenset(found), True, locale[0] if locale else "")
        if locale := _LOCALE.search(path):
            rest = path[locale.end() :]
            neutral = with_folders(f"{path[: locale.start()]}*{rest}")
            found = next((self._translated[name] for name in neutral if name in self._translated), None)
            if found := found or self._written.get(path[: max(locale.start() - 1, 0)] + rest):
                return Owners(frozenset(found), True, locale[0], copy=True)
        for folder in with_folders(path):
            if folder in self._written:
                return Owners(frozenset(self._written[folder]))
        is_text = path.endswith((".md", ".mdx", ".rst", ".adoc", ".ipynb", ".html", ".po"))
        found = (self._by_name(pieces) if self._has_names else None) or self._by_module(pieces)
        found = found or next((self._inferred[f] for f in with_folders(path) if f in self._inferred), None)
        if found and self._frameworks:
            # `modeling_tf_bert.py` is not the work of a `BERT` that is listed under PyTorch.
            wanted = self._frameworks.intersection(parts(pieces[-1]))
            found = {index for index in found if wanted <= self._aliases.qualifiers[index]}
        # In a list of languages, the language is the item.
        translated = locale[0] if locale and is_text and squash(locale[0]) not in self._aliases.keys else ""
        return Owners(frozenset(found), False, translated) if found else None

    def _by_name(self, pieces: list[str]) -> set[int] | None:
        """Items that are names, by the file's own name and then by its folders', deepest first."""
        name = parts(pieces[-1].partition(".")[0])
        start = len(name) > 1 and name[0] in self._kinds
        end = len(name) - (len(name) > 1 and name[-1] in self._kinds)
        keys = dict.fromkeys("".join(words) for words in (name, name[start:], name[:end], name[start:end]))
        folders = [squash(piece) for piece in pieces[:-1]]
        spelt = [
            key
            for at in range(len(folders), 0, -1)
            for key in ("".join(folders[max(at - 2, 0) : at]), folders[at - 1])
        ]
        for key in (*keys, *spelt):
            ranks = self._aliases.keys.get(key, {})
            if 0 < len(ranks) <= 50:
                named = {i: rank for i, rank in ranks.items() if rank < LOOSE and self._is_name(i, key)}
                if named:
                    return self._likeliest(named, {*name, *folders})
        return None

    def _is_name(self, index: int, key: str) -> bool:
        listing = self._listings[index]
        if (
            (listing.written and (listing.item.path or without_extension(listing.written) != listing.written))
            or listing.item.parent
            or listing.entry.line.sentence
        ):
            return False
        # A function is not the whole of the file or folder that shares its name.
        return "." not in listing.item.label or is_prose(listing) or key == squash(listing.item.label)

    def _likeliest(self, ranks: dict[int, int], around: set[str]) -> set[int]:
        """Of like-named items, those whose group the path names, or whose group other files' names do not."""
        if len(ranks) == 1:
            return set(ranks)
        shared = frozenset.intersection(*(self._aliases.qualifiers[index] for index in ranks))

        def fitness(index: int) -> tuple[int, bool, int]:
            own = self._aliases.qualifiers[index] - shared
            return len(own & around), not any(self._file_words[word] for word in own), -ranks[index]

        best = max(map(fitness, ranks))
        return {index for index in ranks if fitness(index) == best}

    def _by_module(self, pieces: list[str]) -> set[int] | None:
        module = [*pieces[:-1], without_extension(pieces[-1])]
        if module[-1] in ("__init__", "mod", "index", "lib"):
            module.pop()
        return self._modules.get(squash("".join(module[-2:])))

    @cached_property
    def _file_words(self) -> Counter[str]:
        """How many files' names hold each word."""
        names = {path.rpartition("/")[2].partition(".")[0].lower() for path in self._paths}
        return Counter(word for name in names for word in re.split("[-_]", name))

    @cached_property
    def _kinds(self) -> frozenset[str]:
        """Words such as `modeling` or `kernel`, which say what kind a file is and not whose."""
        own = {part for name in self._aliases.parts for part in name}
        return _ROLE_OF_FILE | {word for word, files in self._file_words.items() if files > 2} - own
