"""The checked files at one commit, with what the page shows of the relevant ones."""

from collections.abc import Mapping

from msgspec.structs import replace

from collector.records.code import CheckedFile, Finding, Verdict
from collector.survey.burndown import Past, names_of
from collector.survey.judge import Judge
from collector.survey.scope import Scope
from collector.workers import each

_EXCERPT_LINES = 60
_EXCERPT_WIDTH = 240


def checked_files(
    judge: Judge, blobs: Mapping[str, str], *, scope: Scope, past: Past, previous: tuple[CheckedFile, ...]
) -> tuple[CheckedFile, ...]:
    """`previous` holds the same check's earlier answers, whose excerpts and runs are reused."""
    names = names_of(past.moves)
    files = []
    for path, blob in sorted(blobs.items()):
        finding = judge.finding(blob)
        if finding.verdict is Verdict.FIXED and path in past.mattered:
            finding = replace(finding, relevant=True)
        files.append(CheckedFile(path=path, blob=blob, finding=scope.ruling(finding, names(path))))

    # An exempt file, or one that is relevant only for its past, has nothing to show.
    detailed = [file for file in files if file.finding.relevant and file.finding == judge.finding(file.blob)]
    details = {
        file.blob: (file.excerpt, file.runs)
        for file in previous
        if file.finding == judge.finding(file.blob) and (file.excerpt or not _deciding_lines(file.finding))
    }
    due = [file.blob for file in detailed if file.blob not in details]
    sources = (((blob, source), source) for blob, source in judge.repository.read(due) if source is not None)
    for (blob, source), runs in each(judge.check.runs, sources):
        details[blob] = _excerpt(source, judge.finding(blob)), runs
    filled = {
        file.path: replace(file, excerpt=details[file.blob][0], runs=details[file.blob][1])
        for file in detailed
        if file.blob in details
    }
    return tuple(filled.get(file.path, file) for file in files)


def _deciding_lines(finding: Finding) -> list[int]:
    return sorted({*finding.lines[:_EXCERPT_LINES], *([finding.line] if finding.line else [])})


def _excerpt(source: bytes, finding: Finding) -> tuple[tuple[int, str], ...]:
    lines = source.splitlines()  # As bytes, so that only CR and LF end a line, as they do for a parser.

    def text(number: int) -> str:
        line = b"".join(lines[number - 1 : number]).decode("utf-8-sig", errors="replace")
        line = line.replace("\0", "").rstrip()
        return line if len(line) <= _EXCERPT_WIDTH else line[: _EXCERPT_WIDTH - 1] + "…"

    return tuple((number, text(number)) for number in _deciding_lines(finding))
