"""Searches with a regular expression, which is stopped if it takes too long."""

import math
import re
from collections.abc import Iterator
from functools import partial

import regex  # Unlike `re`, it can be stopped when it backtracks without end.

from collector.checks.pattern.search import Hit, Replacement, Text, Undecided
from collector.errors import InputError
from collector.records.definition import Rule
from collector.text import shorten

SECONDS = 1.0

_LEAST_PATIENCE = 1 / 200
_MAX_REPEATS = 100_000


class TextSearch:
    remedy = "try its regex with `git grep -P`."

    def __init__(self, key: str, rule: Rule) -> None:
        expression = rule.regex or ""
        if _repeats(expression) > _MAX_REPEATS:
            raise InputError(f"{key}.regex: its counted repeats are too large. Use + or * in their place.")
        try:
            self._expression = regex.compile(expression, regex.MULTILINE)
        except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
            raise InputError(
                f"{key}.regex: {shorten(str(error), 150)}. Put a backslash before a literal ( [ . or *, "
                "and write the expression in 'single quotes' so that TOML keeps it."
            ) from error
        if rule.rewrite:
            self._validate(f"{key}.rewrite", rule.rewrite)
        self._key, self._patience = key, 1.0

    def _validate(self, key: str, rewrite: str) -> None:
        if self._expression.groups and (dollar := re.search(r"\$\{?(\d)", rewrite)):
            raise InputError(
                f"{key}: ${dollar[1]} would be copied as it is. Write \\{dollar[1]} for a group."
            )
        names = {number: f"?P<{name}>" for name, number in self._expression.groupindex.items()}
        same_groups = "".join(f"({names.get(at + 1, '')})" for at in range(self._expression.groups))
        try:
            regex.sub(same_groups, rewrite, "")
        except (regex.error, IndexError) as error:
            raise InputError(
                f"{key}: {shorten(str(error), 150)}. "
                r"Write \1 for the regex's first group, and \\ for a backslash."
            ) from error

    def hits(self, text: Text) -> Iterator[Hit]:
        content, line, position = text.content, 1, 0
        try:
            allowed = (SECONDS + len(content) / 2e6) * self._patience
            for match in self._expression.finditer(content, timeout=allowed):
                # `^\s*old` starts matching on the blank lines above the one that is meant.
                start = match.end() - len(match[0].lstrip() or match[0])
                line += content.count("\n", position, start)
                position = start
                yield Hit(line, match.start(), match.end(), partial(_expanded, match))
        except (TimeoutError, MemoryError):
            # An expression that explodes on one file does so on many: wait less each time.
            self._patience = max(self._patience / 2, _LEAST_PATIENCE)
            raise Undecided(
                f"The regular expression took too long on this file. Simplify {self._key}.regex: "
                "a repeat inside a repeat is the usual cause."
            ) from None


def _expanded(match: "regex.Match[str]", rewrite: str) -> Replacement:
    return Replacement(match.expand(rewrite))


def _repeats(expression: str) -> int:
    """An upper bound on the copies that compiling makes: `(a{1000}){1000}` is unrolled into a million."""
    found = re.findall(r"([)}]?)\s*\{(\d+)", expression)
    counts = [(bool(after_group), max(int(digits[:12]), 1)) for after_group, digits in found]
    innermost = max((number for nested, number in counts if not nested), default=1)
    return innermost * math.prod(number for nested, number in counts if nested)
