"""What a file's verdict says of an item."""

from msgspec.structs import replace

from collector.records.code import SEARCHED_IN_PART, WHOLE_FILE, CheckedFile, Code, Finding, Verdict
from collector.text import count


def credible_files(code: Code | None) -> tuple[CheckedFile, ...]:
    """A pattern with a typo finds every file clean, so a check that has never matched proves nothing."""
    if code is None or code.has_matched:
        return code.files if code else ()
    doubt = _unknown("The check has never matched anything in this repository, so it may be mistyped.")
    return tuple(
        replace(one, finding=doubt) if one.finding.verdict is Verdict.FIXED else one for one in code.files
    )


def narrowed(file: CheckedFile, symbol: str | None) -> CheckedFile:
    """The file with the verdict of one of its functions or classes."""
    finding = file.finding
    if symbol is None or finding.verdict is not Verdict.OLD:
        return file
    spans = [range(one.first_line, one.last_line + 1) for one in file.symbols if one.name == symbol]
    matches = tuple(
        m for m in finding.matches if m.line == WHOLE_FILE or any(m.line in span for span in spans)
    )
    lines = tuple(sorted({match.line for match in matches} - {WHOLE_FILE}))
    if not spans:
        finding = _unknown(f"The file has no definition of {symbol}, and is still old elsewhere.")
    elif matches:
        reason = f"{symbol} has {count(len(matches), 'match', 'matches')}." if lines else finding.reason
        finding = replace(finding, reason=reason, matches=matches, lines=lines, line=min(lines, default=None))
    elif any(note.code == SEARCHED_IN_PART for note in finding.notes):
        finding = _unknown("The file could be searched only in part.")
    else:
        finding = Finding(verdict=Verdict.FIXED, reason=f"Nothing matches in {symbol}.", line=spans[0].start)
    excerpt = tuple(line for line in file.excerpt if any(line[0] in span for span in spans))
    return replace(file, finding=finding, excerpt=excerpt, patch=file.patch if matches else None)


def _unknown(reason: str) -> Finding:
    return Finding(verdict=Verdict.UNKNOWN, reason=reason)
