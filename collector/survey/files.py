"""The checked files at one commit, with what the page shows of the relevant ones."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from collector.checks import Check
from collector.patches import unified_diff
from collector.progress import counted
from collector.records.code import CheckedFile, Finding, Repair, Run, Verdict
from collector.survey.burndown import Past, names_of
from collector.survey.judge import Judge
from collector.survey.scope import Scope
from collector.workers import each

_EXCERPT_LINES = 60
_EXCERPT_WIDTH = 240


class _Study(NamedTuple):
    runs: tuple[Run, ...]
    repair: Repair | None


def checked_files(
    judge: Judge,
    blobs: Mapping[str, str],
    *,
    scope: Scope,
    past: Past,
    previous: Sequence[CheckedFile],
    patches: bool,
) -> tuple[CheckedFile, ...]:
    """`previous` holds the same check's earlier answers, whose excerpts, runs and patches are reused."""
    names, earlier = names_of(past.moves), {file.path: file for file in previous}
    files, due = {}, []
    for path, blob in sorted(blobs.items()):
        found = judge.finding(path, blob)
        shown = found.relevant or (found.verdict is Verdict.FIXED and path in past.mattered)
        finding = scope.ruling(replace(found, relevant=shown), names(path))
        files[path] = file = CheckedFile(path=path, blob=blob, finding=finding)
        # An exempt file, or one that is relevant only for its past, has nothing to show.
        if finding == found and (_deciding_lines(found) or _needs_work(found)) and shown:
            known = earlier.get(path, file)
            whole = (known.patch or known.no_patch) if _needs_work(found) else known.excerpt
            if whole and (known.blob, known.finding) == (blob, finding):
                files[path] = known
            else:
                due.append(file)
    detailed = counted(
        _detailed(judge, due, patches), "Preparing the details of", len(due), "file", judge.progress
    )
    return tuple((files | {file.path: file for file in detailed}).values())


def with_symbols(
    judge: Judge, files: Sequence[CheckedFile], wanted: Collection[str], previous: Sequence[CheckedFile]
) -> tuple[CheckedFile, ...]:
    """Each file with those of its functions and classes whose own name is wanted.

    `previous` holds earlier answers for the same names.
    """
    symbols = {(file.path, file.blob): file.symbols for file in previous}
    due = [file for file in files if wanted and (file.path, file.blob) not in symbols]
    words = {word.encode() for word in wanted}
    for file, source in _sources(judge, due):
        if not words.isdisjoint(re.findall(rb"[\w\x80-\xff]+", source)):
            defined = (judge.check.for_file(file.path) or judge.check).symbols(file.path, source)
            symbols[file.path, file.blob] = tuple(
                one for one in defined if one.name.rpartition(".")[2].strip("$~#?!") in wanted
            )
    return tuple(replace(file, symbols=symbols.get((file.path, file.blob), ())) for file in files)


def _needs_work(finding: Finding) -> bool:
    return finding.verdict is Verdict.OLD or finding.partial


def _sources(judge: Judge, files: Sequence[CheckedFile]) -> Iterator[tuple[CheckedFile, bytes]]:
    copies: dict[str, list[CheckedFile]] = {}
    for file in files:
        copies.setdefault(file.blob, []).append(file)
    for blob, source in judge.repository.read(copies):
        if source is not None:
            yield from ((file, source) for file in copies[blob])


def _detailed(judge: Judge, files: Sequence[CheckedFile], patches: bool) -> Iterator[CheckedFile]:
    groups: dict[tuple[Check, bool], list[CheckedFile]] = {}
    for file in files:
        part = judge.check.for_file(file.path) or judge.check
        groups.setdefault((part, patches and _needs_work(file.finding)), []).append(file)
    for (part, mend), group in groups.items():
        sources = (((file, source), source) for file, source in _sources(judge, group))
        for (file, source), study in each(partial(_study, part, mend), sources):
            file = replace(file, excerpt=_excerpt(part.lines(source), file.finding), runs=study.runs)
            yield _with_patch(file, source, study.repair) if study.repair else file


def _study(check: Check, mend: bool, source: bytes) -> _Study:
    return _Study(*check.study(source)) if mend else _Study(check.runs(source), None)


def _with_patch(file: CheckedFile, source: bytes, repair: Repair) -> CheckedFile:
    if repair.patched is None or repair.patched == source:
        return replace(file, no_patch=repair.located)
    try:
        return replace(file, patch=unified_diff(file.path, source, repair.patched).decode())
    except UnicodeDecodeError:
        return replace(file, no_patch="Its patch is not UTF-8 text. `partof fix` writes it.")


def _deciding_lines(finding: Finding) -> list[int]:
    return sorted({*finding.lines[:_EXCERPT_LINES], *([finding.line] if finding.line else [])})


def _excerpt(lines: Sequence[str], finding: Finding) -> tuple[tuple[int, str], ...]:
    def text(number: int) -> str:
        line = "".join(lines[number - 1 : number]).replace("\0", "").rstrip()
        return line if len(line) <= _EXCERPT_WIDTH else line[: _EXCERPT_WIDTH - 1] + "…"

    return tuple((number, text(number)) for number in _deciding_lines(finding))
