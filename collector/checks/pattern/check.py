"""Applies a definition's rules to a file."""

import contextlib
import hashlib
import itertools
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cache

import msgspec

from collector.checks.globs import Globs
from collector.checks.pattern.languages import SUFFIXES, language_at, related
from collector.checks.pattern.rewriting import rewrite
from collector.checks.pattern.rules import SHORTHAND, rules_of
from collector.checks.pattern.search import Search, Text, Undecided, Unparsable, text_of
from collector.checks.pattern.symbols import symbols_in
from collector.checks.pattern.syntactic import SyntaxSearch
from collector.checks.pattern.textual import TextSearch
from collector.checks.protocol import Check
from collector.records.code import SEARCHED_IN_PART, WHOLE_FILE, Finding, Match, Note, Repair, Symbol, Verdict
from collector.records.definition import CheckSettings, Rule
from collector.text import count

VERSION = 3
MAX_MATCHES = 10_000

_MAX_LINES = 50
# A regular expression with no globs reads every file. These would be downloaded only to be found binary.
_BINARY = re.compile(
    r"\.(png|jpe?g|gif|webp|ico|pdf|zip|gz|xz|bz2|tar|jar|whl|mp[34]|wav|woff2?|ttf|otf|bin|so|dll|exe"
    r"|pt|npy|npz|parquet|safetensors)\Z",
    re.I,
)


class _Part:
    """One rule, ready to search."""

    def __init__(self, key: str, rule: Rule) -> None:
        self.key, self.rule, self.id = key, rule, rule.id or ""
        self.search: Search = TextSearch(key, rule) if rule.regex else SyntaxSearch(key, rule)
        self.files, self.excluded = Globs(rule.files), Globs(rule.exclude)

    def __reduce__(self) -> tuple[object, ...]:
        return _received, (self.key, msgspec.json.encode(self.rule))

    def reads(self, path: str) -> bool:
        return path.endswith(SUFFIXES[self.rule.language]) if self.rule.language else not _BINARY.search(path)

    def sentence(self, lines: Sequence[int]) -> str:
        if self.rule.require:
            return f"It lacks what the rule {self.id} requires."
        subject = "The old pattern occurs" if self.key == SHORTHAND else f"The rule {self.id} matches"
        if len(lines) == 1:
            return f"{subject} once, on line {lines[0]}."
        times = "at least " * (len(lines) == MAX_MATCHES) + count(len(lines), "time")
        return f"{subject} {times}, first on line {lines[0]}."


@cache
def _received(key: str, rule: bytes) -> _Part:
    """A worker process compiles a rule once, and so remembers that it is slow."""
    return _Part(key, msgspec.json.decode(rule, type=Rule))


class PatternCheck(Check):
    """A file with no match is `fixed` but not relevant: only its history can tell whether it was ever old."""

    def __init__(self, parts: tuple[_Part, ...], files: Globs | None = None) -> None:
        self._parts, self._files = parts, files
        self._shared = [part for part in parts if not part.rule.files]
        self._narrowed: dict[tuple[_Part, ...], PatternCheck | None] = {parts: self, (): None}
        described = msgspec.json.encode([part.rule for part in parts])
        self._id = f"pattern-{VERSION}-{hashlib.sha256(described).hexdigest()[:16]}"

    @classmethod
    def of(cls, settings: CheckSettings) -> "PatternCheck":
        parts = tuple(_Part(key, rule) for key, rule in rules_of(settings).items())
        return cls(parts, Globs(settings.files) if settings.files else None)

    @property
    def id(self) -> str:
        return self._id

    def reads(self, path: str) -> bool:
        return any(part.reads(path) for part in self._shared)

    def asks_for(self, path: str) -> bool:
        return any(part.files.select(path, part.reads) for part in self._parts if part.rule.files)

    def idle(self, paths: Collection[str]) -> list[str]:
        unused = set(self._parts)
        for path in paths:
            if not (unused := unused.difference(self._at(path))):
                break
        return [
            f"The rule {part.id} applies to no file. Look at its files and its language."
            for part in self._parts
            if part in unused
        ]

    def unmatched(self, findings: Mapping[str, Finding], earlier: Collection[str] = ()) -> list[str]:
        matched = {*earlier, *(match.rule for finding in findings.values() for match in finding.matches)}
        quiet = [part for part in self._parts if part.id not in matched and not part.rule.require]
        searched = Counter(
            part
            for path, finding in (findings.items() if quiet else ())
            if finding.verdict is not Verdict.UNKNOWN
            for part in self._at(path)
        )
        return [
            f"The rule {part.id} matches nothing in {count(searched[part], 'file')}. "
            f"If it should, {part.search.remedy}"
            for part in quiet
            if searched[part]
        ]

    def for_file(self, path: str) -> Check | None:
        parts = self._at(path)
        if parts not in self._narrowed:
            self._narrowed[parts] = PatternCheck(parts)
        return self._narrowed[parts]

    def _at(self, path: str) -> tuple[_Part, ...]:
        own = [part for part in self._parts if part.rule.files and part.files.select(path, part.reads)]
        only_own = own and self._files is not None and not self._files.select(path, self.reads)
        shared = [] if only_own else [part for part in self._shared if self._suits(part, path, bool(own))]
        return tuple(part for part in self._parts if part in (*own, *shared) and path not in part.excluded)

    def _suits(self, part: _Part, path: str, asked_for: bool) -> bool:
        """A file of another ending goes to the rules that come nearest, if none is written for it."""
        if part.reads(path):
            return True
        language, written = language_at(path), {other.rule.language for other in self._shared}
        if language and part.rule.language and related(language, part.rule.language):
            return language not in written
        return len(written) == 1 and not asked_for

    def judge(self, source: bytes) -> Finding:
        if (content := text_of(source)) is None:
            return Finding(verdict=Verdict.NOT_APPLICABLE, reason="It is not a text file.", relevant=False)
        text, found, doubts = Text(content), {}, []
        for part in self._parts:
            lines: list[int] = []
            try:
                for hit in itertools.islice(part.search.hits(text), 1 if part.rule.require else MAX_MATCHES):
                    lines.append(hit.line)  # Those found before a time-out count.
                if len(lines) == MAX_MATCHES:
                    raise Undecided(f"Only a rule's first {MAX_MATCHES:,} matches are counted.")
                if part.rule.require:
                    lines = [] if lines else [WHOLE_FILE]
            except Undecided as doubt:
                doubts.append(doubt)
            if lines:
                found[part] = sorted(lines)
        if found:
            return _old(found, doubts)
        if doubts:
            broken = [doubt for doubt in doubts if isinstance(doubt, Unparsable)]
            notes = tuple(Note("syntax_error", "It does not parse.", doubt.line) for doubt in broken[:1])
            return Finding(verdict=Verdict.UNKNOWN, reason=doubts[0].reason, line=doubts[0].line, notes=notes)
        if any(part.rule.require for part in self._parts):
            return Finding(verdict=Verdict.FIXED, reason="It has what the rules require, and nothing old.")
        return Finding(verdict=Verdict.FIXED, reason="The old pattern does not occur.", relevant=False)

    def symbols(self, path: str, source: bytes) -> tuple[Symbol, ...]:
        with contextlib.suppress(Undecided):
            if language := self._language() or language_at(path):
                return symbols_in(Text(text_of(source) or "").tree(language), language)
        return ()

    def repair(self, source: bytes) -> Repair:
        finding = self.judge(source)
        if finding.verdict is not Verdict.OLD:
            unchanged = None if finding.verdict is Verdict.UNKNOWN else source
            return Repair(reason=finding.reason, line=finding.line, patched=unchanged)
        rewritable = {part.id for part in self._parts if part.rule.rewrite is not None}
        for match in finding.matches:
            if match.line == WHOLE_FILE:
                return Repair(reason=f"What the rule {match.rule} requires must be added by hand.")
            if match.rule not in rewritable:
                reason = f"The definition has no `rewrite` for the rule {match.rule}: change it by hand."
                return Repair(reason=reason, line=match.line)
        searches = [(part.rule, part.search) for part in self._parts if part.id in rewritable]
        try:
            patched = rewrite(source, searches, self._language())
        except Undecided as stop:
            return Repair(reason=stop.reason, line=stop.line)
        if (after := self.judge(patched)).verdict is not Verdict.FIXED:
            return Repair(reason=f"The rewritten file would not pass the check. {after.reason}")
        done = f"Rewrote {count(len(finding.matches), 'match', 'matches')}."
        return Repair(reason=done, line=finding.line, patched=patched)

    def _language(self) -> str | None:
        return next((part.rule.language for part in self._parts if part.rule.language), None)


def _old(found: dict[_Part, list[int]], doubts: Sequence[Undecided]) -> Finding:
    matches = sorted((line, part.id) for part, lines in found.items() for line in lines)
    lines = tuple(dict.fromkeys(line for line, _ in matches if line != WHOLE_FILE))[:_MAX_LINES]
    return Finding(
        verdict=Verdict.OLD,
        reason=" ".join(part.sentence(lines) for part, lines in found.items()),
        line=lines[0] if lines else None,
        lines=lines,
        notes=tuple(dict.fromkeys(Note(SEARCHED_IN_PART, doubt.reason, doubt.line) for doubt in doubts)),
        fix=" ".join(dict.fromkeys(part.rule.fix for part in found if part.rule.fix)) or None,
        matches=tuple(Match(*match) for match in matches),
    )
