"""Applies the rules' rewrites to a file, and keeps every other byte."""

import bisect
import codecs
import re
from collections.abc import Sequence

from collector.checks.pattern.search import Hit, Search, Text, Undecided, text_of
from collector.records.definition import Rule

_MAX_PASSES = 20
"""A match inside another waits for the next pass."""


def rewrite(source: bytes, searches: Sequence[tuple[Rule, Search]], language: str | None) -> bytes:
    """The source with no match left. Raises `Undecided` with the reason why that cannot be had."""
    try:
        source.decode()
    except UnicodeDecodeError:
        raise Undecided("It is not UTF-8, so a rewrite could damage it.") from None
    first = text = Text(text_of(source) or "")
    patched, most = source, None
    for _ in range(_MAX_PASSES):
        hits = [(hit, rule) for rule, search in searches for hit in search.hits(text)]
        if not hits:
            if language and _faults(text, language) > _faults(first, language):
                raise Undecided(f"The rewritten file would not be valid {language}.")
            return patched
        if len(hits) > (most := most or len(hits)):
            break
        patched = _applied(patched, hits)
        text = Text(text_of(patched) or "")
    raise Undecided(f"The rule {hits[0][1].id} still matches after the rewrite.", hits[0][0].line)


def _applied(source: bytes, hits: list[tuple[Hit, Rule]]) -> bytes:
    raw = source.decode("utf-8-sig")
    # Hits count a CRLF as one character.
    pairs = [pair.start() - before for before, pair in enumerate(re.finditer("\r\n", raw))]
    line_end = re.compile(r"\r\n?|\n")
    parts, position = [], 0
    for hit, rule in sorted(hits, key=lambda entry: (entry[0].start, -entry[0].end)):
        start, end = (at + bisect.bisect_left(pairs, at) for at in (hit.start, hit.end))
        if start >= position:
            ending = line_end.search(raw, start) or line_end.search(raw)
            replacement = hit.rewritten(rule.rewrite or "").replace("\n", ending[0] if ending else "\n")
            parts += [raw[position:start], replacement]
            position = end
    mark = codecs.BOM_UTF8 if source.startswith(codecs.BOM_UTF8) else b""
    return mark + "".join([*parts, raw[position:]]).encode()


def _faults(text: Text, language: str) -> int:
    """A token that the parser had to make up has no text."""
    root = text.tree(language)
    return sum(node != root for node in root.find_all(any=[{"kind": "ERROR"}, {"regex": "^$"}]))
