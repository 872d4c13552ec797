"""What a pull request does to each checked file that it changes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from urllib.parse import quote

from collector.records.board import Point, PointKind, Row, Tracker
from collector.records.code import Finding, HeadCheck, Note, Verdict
from collector.records.thread import Pull
from collector.text import count, listing

_BROKEN = frozenset({"syntax_error", "undefined_name", "warmup_lost", "step_mode_lost"})
_CLEAN = (Verdict.FIXED, Verdict.NOT_APPLICABLE)


class CodeReviewer:
    """The code indexed once, for all of a tracker's pull requests."""

    def __init__(self, tracker: Tracker) -> None:
        self.tracker, code = tracker, tracker.code
        self.checked = code is not None and code.check is not None
        self.proven = code is not None and code.has_matched
        self.today = {file.path: file.finding for file in code.files} if code else {}
        self.heads: dict[int, list[HeadCheck]] = defaultdict(list)
        for head in code.heads if code else ():
            self.heads[head.pull].append(head)

    def fixes(self, pull: Pull) -> tuple[str, ...]:
        return tuple(head.path for head in self._heads_of(pull) if _is_fix(self.today.get(head.path), head))

    def points(self, pull: Pull, rows: Sequence[Row]) -> Iterator[Point]:
        if not self.checked:
            if self.tracker.definition.check:
                yield Point(PointKind.COULD_NOT_CHECK, "The code has not been checked yet.", pull.url)
            else:
                yield Point(PointKind.NOTE, "The tracker has no check, so its code was not read.", pull.url)
        elif pull.ref.repo != self.tracker.thread.issue.ref.repo:
            yield Point(PointKind.COULD_NOT_CHECK, "It is in a repository that is not checked.", pull.url)
        else:
            for head in self._heads_of(pull):
                yield from self._file_points(head, [row for row in rows if row.item.path == head.path])
            yield from self._gaps(pull, rows)
            if not self.proven:
                text = "The check has never matched anything, so passing it proves nothing."
                yield Point(PointKind.STATE_UNKNOWN, text, pull.url)

    def _heads_of(self, pull: Pull) -> list[HeadCheck]:
        at_home = pull.state == "open" and pull.ref.repo == self.tracker.thread.issue.ref.repo
        heads = self.heads.get(pull.number, []) if at_home else []
        return [head for head in heads if pull.head_sha in (None, head.commit)]

    def _file_points(self, head: HeadCheck, rows: Sequence[Row]) -> Iterator[Point]:
        path, before, after = head.path, self.today.get(head.path), head.finding

        def point(kind: PointKind, text: str, line: int | None = after.line) -> Point:
            url = f"{self.tracker.repo_url}/blob/{head.commit}/{quote(path, errors='replace')}"
            return Point(kind, text, url + (f"#L{line}" if line else ""))

        broken = _breakage(before, after)
        for note in broken:
            yield point(PointKind.BREAKS_CODE, f"It breaks {path}. {note.text}", note.line)
        faults = [note for note in after.notes if note not in broken and not note.harmless]
        if after.crashes and not broken:
            yield point(PointKind.NOTE, f"{path} still crashes when it is run with its own defaults.")
        if _is_behind(before, head):
            text = f"The verdict on {path} has changed since its branch was made. Update the branch."
            yield point(PointKind.COULD_NOT_CHECK, text)
        elif after.verdict is Verdict.OLD:
            yield point(*_old_file(before, head, rows))
        elif after.verdict is Verdict.UNKNOWN:
            if not broken:
                yield point(PointKind.COULD_NOT_CHECK, f"The check cannot judge {path}. {after.reason}")
        elif after.partial:
            missing = " ".join(note.text for note in faults)
            yield point(PointKind.FIXES_IN_PART, f"It leaves {path} fixed only in part. {missing}".strip())
        else:
            if after.verdict is Verdict.NOT_APPLICABLE and before and before.verdict is not after.verdict:
                yield point(PointKind.NOTE, f"The check no longer applies to {path}. {after.reason}")
            had = {note.code for note in before.notes} if before else set()
            for note in faults:
                is_unchecked = note.code == "step_mode_unknown" and note.code not in had
                kind = PointKind.COULD_NOT_CHECK if is_unchecked else PointKind.NOTE
                yield point(kind, f"{path}: {note.text}", note.line)

    def _gaps(self, pull: Pull, rows: Sequence[Row]) -> Iterator[Point]:
        """Files that it changes and that have no verdict, and old files of its items that it leaves alone."""
        judged = {head.path for head in self._heads_of(pull)}
        unjudged = [path for path in pull.files if path in self.today and path not in judged]
        if not judged and not unjudged:
            unjudged = self._maybe_checked(pull.files)
        if unjudged or not (judged or pull.complete):
            text = f"There is no verdict on {listing(unjudged) or 'its files'} at its latest commit."
            yield Point(PointKind.COULD_NOT_CHECK, f"{text} Run `partof refresh`.", f"{pull.url}/files")
            return
        for row in rows:
            inside = f"{row.item.path}/"
            if row.verdict is not Verdict.OLD or row.item.path in judged:
                continue
            if not any(path.startswith(inside) for path in judged):
                text = f"It is for {row.name}, which is old, but changes no checked file of it."
                yield Point(PointKind.STILL_OLD, text, row.permalink or pull.url)
            elif rest := sum(
                path.startswith(inside) and path not in judged and finding.verdict is Verdict.OLD
                for path, finding in self.today.items()
            ):
                text = f"{row.name} has {count(rest, 'more old file')}, which it does not change."
                yield Point(PointKind.NOTE, text, pull.url)

    def _maybe_checked(self, paths: Sequence[str]) -> list[str]:
        """New files that are named like the checked ones."""
        known = self.tracker.code.paths if self.tracker.code else ()
        new = sorted(set(paths).difference(known))
        suffixes = {PurePosixPath(path).suffix for path in self.today} if new else set()
        return [path for path in new if PurePosixPath(path).suffix in suffixes]


def _breakage(before: Finding | None, after: Finding) -> list[Note]:
    had = {(note.code, note.text) for note in before.notes} if before else set()
    broken = [note for note in after.notes if note.code in _BROKEN and (note.code, note.text) not in had]
    if after.crashes and not broken and not (before and before.crashes):
        return [Note("crashes", "It now crashes when it is run with its own defaults.", after.line)]
    return broken


def _is_fix(today: Finding | None, head: HeadCheck) -> bool:
    needed = today is not None and (today.verdict is Verdict.OLD or today.partial)
    clean = head.finding.verdict in _CLEAN and not head.finding.partial
    return needed and clean and not _breakage(today, head.finding) and not _is_behind(today, head)


def _is_behind(today: Finding | None, head: HeadCheck) -> bool:
    """Its branch leaves the verdict as it found it, and the default branch has since gone the other way."""
    old = head.finding.verdict is Verdict.OLD
    unchanged = head.verdict_before is head.finding.verdict and (old or head.verdict_before is Verdict.FIXED)
    return unchanged and today is not None and today.verdict in (_CLEAN if old else (Verdict.OLD,))


def _old_file(today: Finding | None, head: HeadCheck, rows: Sequence[Row]) -> tuple[PointKind, str]:
    path, reason = head.path, head.finding.reason
    if (head.verdict_before or (today.verdict if today else Verdict.NOT_APPLICABLE)) in _CLEAN:
        what = f"makes {path} old" if today else f"adds {path}, which is old"
        return PointKind.ADDS_OLD, f"It {what}. {reason}"
    has = len(head.finding.matches)
    had = head.matches_before or (len(today.matches) if today else 0) or has
    if has == had:
        return PointKind.STILL_OLD, f"It leaves {path} old. {reason}"
    text = f"It takes {path} from {count(had, 'match', 'matches')} to {has:,}"
    if has > had:
        return PointKind.ADDS_OLD, f"{text}."
    # Where its items are functions of the file, the other functions' matches are not its work.
    if rows and all(row.item.symbol for row in rows) and had - has >= sum(row.matches or 0 for row in rows):
        return PointKind.NOTE, f"{text}."
    return PointKind.FIXES_IN_PART, f"{text}, which leaves some to do."
