"""The general check: a file is old while an ast-grep pattern or a regular expression matches in it."""

import codecs
import hashlib
import itertools
import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from collector.checks.languages import SUFFIXES, language_of
from collector.checks.protocol import Check
from collector.errors import InputError
from collector.records.code import Finding, Verdict
from collector.records.definition import CheckSettings
from collector.text import count, shorten

if TYPE_CHECKING:
    from ast_grep_py import SgNode

VERSION = 1
MAX_PARSED_CHARACTERS = 1_000_000
MAX_EXPRESSION_CHARACTERS = 10_000
REGEX_SECONDS = 1.0

_MAX_MATCHES = 1000
_MAX_LINES = 50
_MAX_REPEATS = 100_000
_METAVARIABLE = re.compile(r"\$\$\$[A-Z0-9_]*|\$\$?[A-Z_][A-Z0-9_]*")


class _Undecided(Exception):
    """The file could not be searched."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        self.reason, self.line = reason, line


class PatternCheck(Check):
    """A file with no match is `fixed` but not relevant: only its history can tell whether it was ever old."""

    def __init__(self, settings: CheckSettings) -> None:
        language = language_of(settings)
        for key, expression in (("pattern", settings.pattern), ("regex", settings.regex)):
            if expression and len(expression) > MAX_EXPRESSION_CHARACTERS:
                raise InputError(f"check.{key}: shorten it to {MAX_EXPRESSION_CHARACTERS:,} characters.")
        self._search: _SyntaxSearch | _TextSearch
        if settings.pattern is not None and settings.regex is not None:
            raise InputError("check.pattern and check.regex are both set. Keep one of them.")
        if settings.pattern is not None:
            if language is None:
                raise InputError('check.language: a pattern needs one. Add, say, language = "python".')
            self._search = _SyntaxSearch(settings.pattern, language)
        elif settings.regex is not None:
            self._search = _TextSearch(settings.regex)
        else:
            raise InputError("check.pattern: nothing marks a file as old. Set check.pattern or check.regex.")
        self._fix, self._language = settings.fix, language
        described = json.dumps([settings.pattern, settings.regex, language, settings.fix])
        self._id = f"pattern-{VERSION}-{hashlib.sha256(described.encode()).hexdigest()[:16]}"

    @property
    def id(self) -> str:
        return self._id

    def judge(self, source: bytes) -> Finding:
        text = _text_of(source)
        if text is None:
            return Finding(verdict=Verdict.NOT_APPLICABLE, reason="It is not a text file.", relevant=False)
        try:
            matches = sorted(itertools.islice(self._search.lines(text), _MAX_MATCHES))
        except _Undecided as stop:
            return Finding(verdict=Verdict.UNKNOWN, reason=stop.reason, line=stop.line)
        if not matches:
            return Finding(verdict=Verdict.FIXED, reason="The old pattern does not occur.", relevant=False)
        if len(matches) == 1:
            reason = f"The old pattern occurs once, on line {matches[0]}."
        else:
            times = "at least " * (len(matches) == _MAX_MATCHES) + count(len(matches), "time")
            reason = f"The old pattern occurs {times}, first on line {matches[0]}."
        lines = tuple(dict.fromkeys(matches))[:_MAX_LINES]
        return Finding(verdict=Verdict.OLD, reason=reason, line=matches[0], lines=lines, fix=self._fix)

    def reads(self, path: str) -> bool:
        return self._language is None or path.endswith(SUFFIXES[self._language])


def _text_of(source: bytes) -> str | None:
    """The text with LF line endings; None for a binary file, which git too tells by an early NUL."""
    if source.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = source.decode("utf-16", errors="replace")
    else:
        text = source.decode("utf-8-sig", errors="replace")
    return None if "\0" in text[:8000] else text.replace("\r\n", "\n").replace("\r", "\n")


class _TextSearch:
    def __init__(self, expression: str) -> None:
        import regex  # Unlike `re`, it can be stopped when it backtracks without end.

        if _repeats(expression) > _MAX_REPEATS:
            raise InputError("check.regex: its counted repeats are too large. Use + or * in their place.")
        try:
            self._expression = regex.compile(expression, regex.MULTILINE)
        except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
            raise InputError(
                f"check.regex: {shorten(str(error), 150)}. Put a backslash before a literal ( [ . or *, "
                "and write the expression in 'single quotes' so that TOML keeps it."
            ) from error
        self._seconds = REGEX_SECONDS

    def lines(self, text: str) -> Iterator[int]:
        line, position, matched = 1, 0, False
        try:
            for match in self._expression.finditer(text, timeout=self._seconds + len(text) / 2e6):
                # `^\s*old` starts matching on the blank lines above the one that is meant.
                start = match.end() - len(match[0].lstrip() or match[0])
                line += text.count("\n", position, start)
                position, matched = start, True
                yield line
        except (TimeoutError, MemoryError):
            # An expression that explodes on one file does so on many: wait less each time.
            self._seconds = max(self._seconds / 2, 0.02)
            if not matched:
                raise _Undecided(
                    "The regular expression took too long on this file. Simplify check.regex: "
                    "a repeat inside a repeat is the usual cause."
                ) from None


def _repeats(expression: str) -> int:
    """An upper bound on the copies that compiling makes: `(a{1000}){1000}` is unrolled into a million."""
    found = re.findall(r"([)}]?)\s*\{(\d+)", expression)
    counts = [(bool(after_group), max(int(digits[:12]), 1)) for after_group, digits in found]
    innermost = max((number for nested, number in counts if not nested), default=1)
    return innermost * math.prod(number for nested, number in counts if nested)


class _SyntaxSearch:
    def __init__(self, pattern: str, language: str) -> None:
        self._pattern, self._language = pattern, language
        try:
            self._parse("").find(pattern=pattern)
        except RuntimeError as error:
            causes = re.findall(r"^ +\d+: (.+?)\.(?: |$)", str(error).partition("Stack backtrace")[0], re.M)
            cause = shorten(causes[-1], 150) if causes else "not valid"
            raise InputError(
                f"check.pattern: ast-grep cannot use it ({cause}). "
                f"Write one {language} expression or statement, such as old_call($$$ARGS)."
            ) from error
        tokens = list(_tokens(self._parse(_METAVARIABLE.sub("_", pattern))))
        seen = Counter(token.kind() for token in tokens)
        for opening, closing in ("()", "[]", "{}"):
            # ast-grep accepts such a pattern and matches nothing, which would call every file fixed.
            if seen[opening] > seen[closing] or (seen[closing] and opening not in pattern):
                raise InputError(
                    f"check.pattern: its {opening} and {closing} do not pair up. "
                    "Write whole code, with $$$ for the parts that may vary."
                )
        spelt = set(re.findall(r"\w+", _METAVARIABLE.sub(" ", pattern)))
        words = [word for token in tokens for word in re.findall(r"\w+", token.text()) if word in spelt]
        self._word = max(words, key=len, default="").lower()
        """Every match holds this word, so a file without it need not be parsed."""

    def lines(self, text: str) -> Iterator[int]:
        if self._word not in text.lower():
            return
        if len(text) > MAX_PARSED_CHARACTERS:
            raise _Undecided(f"It is too large to parse: over {MAX_PARSED_CHARACTERS:,} characters.")
        root = self._parse(text)
        matches = root.find_all(pattern=self._pattern)
        yield from (match.range().start.line + 1 for match in matches)
        if not matches and (broken := root.find(kind="ERROR", regex=f"(?i){self._word}")):
            line = broken.range().start.line + 1
            raise _Undecided(
                f"Line {line} starts code that is not valid {self._language} and may be old.", line
            )

    def _parse(self, text: str) -> "SgNode":
        from ast_grep_py import SgRoot

        return SgRoot(text, self._language).root()


def _tokens(root: "SgNode") -> Iterator["SgNode"]:
    """Each leaf outside comments."""
    pending = [root]
    while pending:
        node = pending.pop()
        if "comment" not in node.kind():
            if node.is_leaf():
                yield node
            pending.extend(node.children())
