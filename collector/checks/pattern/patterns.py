"""Reads one ast-grep pattern: whether it can work, how to hand it over, and what a match must contain."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from collector.checks.pattern.search import Text, parse
from collector.errors import InputError

if TYPE_CHECKING:
    from ast_grep_py import SgNode

METAVARIABLE = re.compile(r"\$\$\$[A-Z0-9_]*|\$\$?[A-Z_][A-Z0-9_]*")

# These grammars read a lone `a.b(c)` or `f(x)` as something else, such as a conversion or a declaration.
_AS_A_VALUE = {
    "c": "int v = {};",
    "cpp": "int v = {};",
    "css": "a {{ b: {}; }}",
    "dart": "var v = {};",
    "go": "var v = {}\n",
    "hcl": "v = {}\n",
    "solidity": "uint constant v = {};",
}
# These read a lone `List[T]` or `Box<T>` as a value, which no type matches.
_AS_A_TYPE = {"python": "v: {}", "rust": "type V = {};", "tsx": "let v: {};", "typescript": "let v: {};"}
_FRAMES = _AS_A_VALUE | _AS_A_TYPE
_JOINERS = (".", "::", "->")
_COMMENT_START = r"[/#]|--|\{-"


class Pattern:
    def __init__(self, key: str, code: str, language: str) -> None:
        self._code, self._language = code.strip(), language
        # A name that the pattern does not have, so that it is never taken for one of its words.
        unused = "_" * (1 + max(map(len, re.findall("_+", code)), default=0))
        self._blank = METAVARIABLE.sub(unused, self._code)
        self._framed = self._in_its_frame()
        root = self._framed or parse(self._blank, language)
        tokens = list(_tokens(root))
        self._validate(key, root, tokens)
        spelt = set(re.findall(r"\w+", METAVARIABLE.sub(" ", code)))
        words = {word for token in tokens for word in re.findall(r"\w+", token.text()) if word in spelt}
        self.words = sorted((word.lower() for word in words), key=lambda word: (-len(word), word))
        """Longest first. Every match holds them all."""
        # Between the parts of `a.b`, a match can have only spaces, punctuation and comments.
        self._names = [
            re.compile(rf"{parts[0]}\W*?(?:{parts[2]}|{_COMMENT_START})")
            for token in tokens
            if token.text() in _JOINERS
            and len(parts := [part.text() for part in (token.parent() or token).children()]) == 3
            and {parts[0], parts[2]} <= words
        ]

    def may_match(self, text: Text) -> bool:
        """False only where parsing would find nothing."""
        return all(name.search(text.content) for name in self._names) and all(
            word in text.lower for word in self.words
        )

    def readings(self) -> list[dict[str, Any]]:
        """ast-grep rules, of which code must match one."""
        plain = {"pattern": self._code}
        if self._framed is None:
            return [plain]
        context = _FRAMES[self._language].format(self._code)
        framed = {"pattern": {"context": context, "selector": self._framed.kind()}}
        return [reading for reading in (plain, framed) if self._accepted(reading)] or [plain]

    def _accepted(self, reading: Any) -> bool:
        try:
            parse("", self._language).find({"rule": reading})
        except RuntimeError:
            return False
        return True

    def _in_its_frame(self) -> "SgNode | None":
        if self._language not in _FRAMES:
            return None
        root = parse(_FRAMES[self._language].format(self._blank), self._language)
        whole = [node for node in root.find_all(regex=".") if node.text() == self._blank]
        if self._language in _AS_A_TYPE:
            whole = [node for node in whole if node.kind() == "generic_type"]
        return whole[-1] if whole and not whole[-1].is_leaf() and not root.find(kind="ERROR") else None

    def _validate(self, key: str, root: "SgNode", tokens: list["SgNode"]) -> None:
        """ast-grep accepts these patterns and matches nothing, which would call every file fixed."""
        seen = Counter(token.kind() for token in tokens)
        for opening, closing in ("()", "[]", "{}"):
            if seen[opening] > seen[closing] or (seen[closing] and opening not in self._code):
                raise InputError(
                    f"{key}: its {opening} and {closing} do not pair up. "
                    "Write whole code, with $$$ for the parts that may vary."
                )
        lower = re.search(r"\$+[a-z]\w*", self._code)
        if lower and (lower[0].startswith("$$$") or root.find(kind="ERROR", regex=r"\$")):
            raise InputError(f"{key}: {lower[0]} is not a metavariable. Write it {lower[0].upper()}.")


def _tokens(root: "SgNode") -> Iterator["SgNode"]:
    """Each leaf outside comments."""
    pending = [root]
    while pending:
        node = pending.pop()
        if "comment" not in node.kind():
            if node.is_leaf():
                yield node
            pending.extend(node.children())
