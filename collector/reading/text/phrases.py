"""Loads the phrase tables in languages/, and finds their phrases among words."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files
from itertools import product
from typing import Any

from collector.reading.text.words import Word, fold, split

FALLBACK = "en"
"""The language that wins a tie, and whose words may turn up in any other."""

_CHOICE = re.compile(r"\(([^()]*)\)")
_ROLE = " "
"""The key under which a node of the trie holds the role of the phrase that ends there."""


class Phrases:
    """Phrases by role, in a trie of words: finding them costs the same however many there are."""

    def __init__(self) -> None:
        self._root: dict[str, Any] = {}
        self.vocabulary: set[str] = set()

    def add(self, words: Sequence[str], role: str) -> None:
        node = self._root
        for word in words:
            node = node.setdefault(word, {})
        node.setdefault(_ROLE, role)
        self.vocabulary.update(words)

    def at(self, words: Sequence[str], start: int) -> tuple[str, int]:
        """The role and end of the longest phrase that starts here; no role if there is none."""
        role, end, node = "", start + 1, self._root
        for index in range(start, len(words)):
            if words[index] not in node:
                break
            node = node[words[index]]
            if _ROLE in node:
                role, end = node[_ROLE], index + 1
        return role, end

    def role_of(self, word: str) -> str:
        """The role of this word when it stands alone, if it has one."""
        return self.at([word], 0)[0]

    def find(self, words: Sequence[Word]) -> Iterator[tuple[str, int, int]]:
        """Each phrase's role, start and end. Code holds no phrases."""
        folded, start = ["`" if word.code else word.folded for word in words], 0
        while start < len(folded):
            role, end = self.at(folded, start) if folded[start] in self._root else ("", start + 1)
            if role:
                yield role, start, end
            start = end

    def roles(self, text: str) -> set[str]:
        return {role for role, _, _ in self.find(split(text))}


class Language:
    """How comments are worded in one language."""

    def __init__(self, table: Mapping[str, Any]) -> None:
        self.spellings: dict[str, list[str]] = {fold(word): [] for word in table.get("skip", ())}
        for word, full in table.get("spellings", {}).items():
            self.spellings[fold(word)] = [word.folded for word in split(full)]
        self.phrases = Phrases()
        for role, words in _phrases_of(table, "comments"):
            self.phrases.add([full for word in words for full in self.spellings.get(word, (word,))], role)
        self.vocabulary = frozenset(self.phrases.vocabulary | self.spellings.keys())
        self.nouns = frozenset(
            words[0] for role in ("noun", "nouns") for _, words in _phrases_of(table, "comments", role)
        )
        """Words for kinds of item, which add nothing to a name."""


@cache
def tables() -> dict[str, dict[str, Any]]:
    """Each language's table by its code, the fallback first."""
    folder = files("collector.reading.text") / "languages"
    found = {
        file.name.removesuffix(".toml"): tomllib.loads(file.read_text(encoding="utf-8"))
        for file in folder.iterdir()
        if file.name.endswith(".toml")
    }
    return {code: found[code] for code in sorted(found, key=lambda code: (code != FALLBACK, code))}


@cache
def section(name: str) -> Phrases:
    """One section of every language's table. Headings and titles are too short to tell their language."""
    phrases = Phrases()
    for table in tables().values():
        for role, words in _phrases_of(table, name):
            phrases.add(words, role)
    return phrases


@cache
def languages() -> tuple[Language, ...]:
    return tuple(Language(table) for table in tables().values())


def language_of(words: Sequence[str]) -> Language:
    """The language that knows most of these folded words."""
    fallback = languages()[0]
    if _foreign_words().isdisjoint(words):
        return fallback
    spoken = {word for word in words if word[:1].isalnum()}
    return max(languages(), key=lambda language: len(language.vocabulary & spoken))


@cache
def _foreign_words() -> frozenset[str]:
    fallback, *others = languages()
    return frozenset(word for language in others for word in language.vocabulary - fallback.vocabulary)


def _phrases_of(table: Mapping[str, Any], name: str, only: str = "") -> Iterator[tuple[str, list[str]]]:
    for role, patterns in table.get(name, {}).items():
        if only and role != only:
            continue
        for pattern in patterns:
            # Odd pieces are choices: "(a|b) c" splits into "", "a|b" and " c".
            pieces = _CHOICE.split(pattern)
            choices = [piece.split("|") if index % 2 else [piece] for index, piece in enumerate(pieces)]
            for chosen in product(*choices):
                text = "".join(chosen)
                simple = text.isascii() and text.replace(" ", "").isalpha()
                if words := text.lower().split() if simple else [word.folded for word in split(text)]:
                    yield role, words
