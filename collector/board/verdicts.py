"""What a file's verdict says of an item."""

from collections.abc import Collection

from msgspec.structs import replace

from collector.records.code import SEARCHED_IN_PART, WHOLE_FILE, CheckedFile, Code, Finding, Match, Verdict
from collector.text import count


def credible_files(code: Code | None) -> tuple[CheckedFile, ...]:
    """A rule with a typo finds every file clean. So while one has never matched, only a change is proof."""
    if code is None or (code.has_matched and not code.has_silent_rule):
        return code.files if code else ()
    what = "One of the check's rules" if code.has_matched else "The check"
    doubt = _unknown(f"{what} has never matched anything in this repository, so it may be mistyped.")
    once_old = {change.path for change in code.changes if change.before is Verdict.OLD}
    return tuple(
        replace(one, finding=doubt)
        if one.finding.verdict is Verdict.FIXED and one.path not in once_old
        else one
        for one in code.files
    )


def narrowed(file: CheckedFile, symbol: str | None) -> CheckedFile:
    """The file with the verdict of one of its functions or classes."""
    finding = file.finding
    if symbol is None or finding.verdict not in (Verdict.OLD, Verdict.FIXED):
        return file
    spans = file.spans({symbol})
    matches = tuple(
        m for m in finding.matches if m.line == WHOLE_FILE or any(m.line in span for span in spans)
    )
    if not spans:
        finding = _unknown(f"The file does not define {symbol}. It may have been moved, renamed or deleted.")
    elif matches:
        finding = _with_matches(finding, matches, f"{symbol} has {count(len(matches), 'match', 'matches')}.")
    elif any(note.code == SEARCHED_IN_PART for note in finding.notes):
        finding = _unknown("The file could be searched only in part.")
    else:
        finding = Finding(verdict=Verdict.FIXED, reason=f"Nothing matches in {symbol}.", line=spans[0].start)
    excerpt = tuple(line for line in file.excerpt if any(line[0] in span for span in spans))
    return replace(file, finding=finding, excerpt=excerpt, patch=file.patch if matches else None)


def remainder(file: CheckedFile, symbols: Collection[str]) -> CheckedFile:
    """The file without the matches in those of its functions and classes that are items of their own."""
    spans = file.spans(symbols)
    matches = tuple(m for m in file.finding.matches if not any(m.line in span for span in spans))
    if len(matches) == len(file.finding.matches):
        return file
    reason = f"It has {count(len(matches), 'match', 'matches')} outside the listed definitions."
    return replace(file, finding=_with_matches(file.finding, matches, reason))


def _with_matches(finding: Finding, matches: tuple[Match, ...], reason: str) -> Finding:
    lines = tuple(sorted({match.line for match in matches} - {WHOLE_FILE}))
    reason = reason if lines else finding.reason
    return replace(finding, reason=reason, matches=matches, lines=lines, line=min(lines, default=None))


def _unknown(reason: str) -> Finding:
    return Finding(verdict=Verdict.UNKNOWN, reason=reason)
