"""Applies the rules' rewrites to a file, and keeps every other byte."""

import ast
import bisect
import codecs
import re
import warnings
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from collector.checks.pattern.search import Hit, Replacement, Search, Text, Undecided, span_of, text_of
from collector.records.definition import Rule

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_MAX_PASSES = 20
"""A match inside another waits for the next pass."""


class _Edit(NamedTuple):
    hit: Hit
    replacement: Replacement


def rewrite(source: bytes, searches: Sequence[tuple[Rule, Search]], language: str | None) -> bytes:
    """The source with no match left. Raises `Undecided` with the reason why that cannot be had."""
    try:
        source.decode()
    except UnicodeDecodeError:
        raise Undecided("It is not UTF-8, so a rewrite could damage it.") from None
    first = text = Text(text_of(source) or "")
    patched, most, regrouped = source, None, None
    for _ in range(_MAX_PASSES):
        hits = [(hit, rule) for rule, search in searches for hit in search.hits(text)]
        if not hits:
            if language and _is_broken(first, text, language):
                raise Undecided(f"The rewritten file would not be valid {language}.")
            if regrouped:
                raise Undecided(
                    f"On line {regrouped} the rewritten code would group differently. It needs brackets.",
                    regrouped,
                )
            return patched
        if len(hits) > (most := most or len(hits)):
            break
        edits = list(_outermost(hits))
        patched = _applied(patched, edits)
        text = Text(text_of(patched) or "")
        regrouped = regrouped or (_regrouped(text, language, edits) if language else None)
    raise Undecided(f"The rule {hits[0][1].id} still matches after the rewrite.", hits[0][0].line)


def _outermost(hits: list[tuple[Hit, Rule]]) -> Iterator[_Edit]:
    position = 0
    for hit, rule in sorted(hits, key=lambda entry: (entry[0].start, -entry[0].end)):
        if hit.start >= position:
            yield _Edit(hit, hit.rewritten(rule.rewrite or ""))
            position = hit.end


def _applied(source: bytes, edits: list[_Edit]) -> bytes:
    raw = source.decode("utf-8-sig")
    # Hits count a CRLF as one character.
    pairs = [pair.start() - before for before, pair in enumerate(re.finditer("\r\n", raw))]
    line_end = re.compile(r"\r\n?|\n")
    parts, position = [], 0
    for hit, replacement in edits:
        start, end = (at + bisect.bisect_left(pairs, at) for at in (hit.start, hit.end))
        ending = line_end.search(raw, start) or line_end.search(raw)
        parts += [raw[position:start], replacement.text.replace("\n", ending[0] if ending else "\n")]
        position = end
    mark = codecs.BOM_UTF8 if source.startswith(codecs.BOM_UTF8) else b""
    return mark + "".join([*parts, raw[position:]]).encode()


def _regrouped(text: Text, language: str, edits: list[_Edit]) -> int | None:
    """The line of the first edit that the parser reads otherwise than it was put together.

    `a + b` put into `$A.new()` gives `a + b.new()`, whose node `b.new()` straddles the end of `a + b`.
    """

    @cache
    def children(node: "SgNode") -> list["SgNode"]:
        return node.children()

    def straddled(edge: int, start: int, end: int) -> bool:
        node = text.tree(language)
        while True:
            parts = children(node)
            at = bisect.bisect_right(parts, edge, key=lambda part: span_of(part)[1])
            if at == len(parts) or span_of(parts[at])[0] >= edge:
                return False
            first, last = span_of(node := parts[at])
            if start < first or last < end:  # It does not hold the whole unit.
                inside = text.content[max(first, start) : min(last, end)]
                outside = text.content[first:start] + text.content[end:last]
                return bool(inside.strip() and outside.strip("; \t\n"))

    shift = 0
    for hit, replacement in edits:
        for unit in replacement.units:
            part, offset = replacement.text[slice(*unit)], hit.start + shift + unit[0]
            start, end = offset + len(part) - len(part.lstrip()), offset + len(part.rstrip())
            if start < end and (straddled(start, start, end) or straddled(end, start, end)):
                return hit.line
        shift += len(replacement.text) - (hit.end - hit.start)
    return None


def _is_broken(before: Text, after: Text, language: str) -> bool:
    if _faults(after, language) > _faults(before, language):
        return True
    # The grammar lets through much that Python refuses, such as `f(a=1, 2)`.
    return language == "python" and not _is_python(after) and _is_python(before)


def _faults(text: Text, language: str) -> int:
    """A token that the parser had to make up has no text."""
    root = text.tree(language)
    return sum(node != root for node in root.find_all(any=[{"kind": "ERROR"}, {"regex": "^$"}]))


def _is_python(text: Text) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text.content)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True
