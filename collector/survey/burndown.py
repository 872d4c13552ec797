"""Replays commits, following each file through its renames, and counts old and fixed files. No I/O."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from collector.records.code import Change, Finding, HistoryPoint, Verdict
from collector.repo import Commit, Edit
from collector.survey.credit import Credits
from collector.survey.scope import Scope


class Step(NamedTuple):
    """One commit of the main line."""

    commit: Commit
    edits: Sequence[Edit]
    renames: Mapping[str, str]
    """The former path by the new."""


class EarlierFix(NamedTuple):
    """The commit that fixed a file before the history starts."""

    commit: Commit
    path: str
    """The file's path in that commit."""
    before: Verdict


class Past(NamedTuple):
    history: tuple[HistoryPoint, ...] = ()
    changes: tuple[Change, ...] = ()
    moves: tuple[tuple[str, str], ...] = ()
    mattered: frozenset[str] = frozenset()
    """The files, by their latest paths, that are relevant because of what they once were."""
    matched: frozenset[str] = frozenset()
    """The rules that matched in any version."""


@dataclass(eq=False)
class _File:
    """One file's life. A file that is removed and added again is another file."""

    names: list[str] = field(default_factory=list)
    was_old: bool = False
    finding: Finding | None = None
    """None while it is not among the checked files."""

    @property
    def shown(self) -> Verdict | None:
        """Its verdict, if the tracker has any reason to show it."""
        if self.finding and (
            self.finding.relevant or (self.was_old and self.finding.verdict is Verdict.FIXED)
        ):
            return self.finding.verdict
        return None

    @property
    def matches(self) -> int:
        return len(self.finding.matches) if self.finding else 0


class _Touch(NamedTuple):
    file: _File
    path: str
    blob: str | None


def opening_index(dates: Sequence[datetime], opened: datetime) -> int:
    """Which of these commits, oldest first, was the newest when the tracker opened; 0 if none was.

    Clocks are sometimes wrong, so this is the cut that leaves the fewest commits on the wrong side of it.
    """
    best = lead = best_lead = 0
    for index, date in enumerate(dates):
        lead += 1 if date <= opened else -1
        if index == 0 or lead > best_lead:
            best, best_lead = index, lead
    return best


def moves_in(steps: Sequence[Step]) -> tuple[tuple[str, str], ...]:
    """Former and latest path of each file that moved and still exists, unless its former path is in use."""
    living: dict[str, _File] = {}
    for step in steps:
        _follow(living, step)
    return _moves(living)


def replay(
    start: Commit,
    blobs: Mapping[str, str],
    steps: Sequence[Step],
    *,
    earlier: Mapping[str, EarlierFix],
    finding_of: Callable[[str, str], Finding],
    scope: Scope,
    credits: Credits,
) -> Past:
    """The history from `start`, whose checked files are `blobs`, through `steps`."""
    first = {path: _File([path], finding=finding_of(path, blob)) for path, blob in blobs.items()}
    living = dict(first)
    # Names are settled first, because a change is reported, and a file exempted, under its latest name.
    touches = [_follow(living, step) for step in steps]

    def change(commit: Commit, path: str, file: _File, before: Verdict | None) -> Change:
        pull, author = credits.of(commit, path)
        after = file.finding.verdict if file.finding else None
        latest = file.names[-1]
        return Change(
            date=commit.date,
            commit=commit.id,
            path=latest,
            before=before,
            after=after,
            pull=pull,
            author=author,
        )

    changes = []
    for path, fix in sorted(earlier.items(), key=lambda entry: (entry[1].commit.date, entry[0])):
        first[path].was_old = fix.before is Verdict.OLD
        if scope.exemption(first[path].names) is None:
            changes.append(change(fix.commit, fix.path, first[path], fix.before))
    counting = [file for file in first.values() if scope.exemption(file.names) is None]
    counts, matches = Counter(file.shown for file in counting), sum(file.matches for file in counting)

    def point(commit: Commit) -> HistoryPoint:
        return HistoryPoint(
            date=commit.date,
            commit=commit.id,
            old=counts[Verdict.OLD],
            fixed=counts[Verdict.FIXED],
            match_count=matches if scope.counts_matches else None,
        )

    points = [point(start)]

    for step, touched in zip(steps, touches, strict=True):
        notable = False
        for file, path, blob in touched:
            before, shown_before, matches_before = file.finding, file.shown, file.matches
            file.was_old |= shown_before is Verdict.OLD
            file.finding = finding_of(path, blob) if blob and path in scope else None
            if (shown_before or file.shown) and scope.exemption(file.names) is None:
                notable = True
                counts[shown_before] -= 1
                counts[file.shown] += 1
                matches += file.matches - matches_before
                if (before and before.verdict) != (file.finding and file.finding.verdict):
                    changes.append(change(step.commit, path, file, before.verdict if before else None))
        if notable:
            points.append(point(step.commit))
    mattered = frozenset(path for path, file in living.items() if file.shown is Verdict.FIXED)
    versions = [*blobs.items(), *((path, blob) for step in steps for path, _, blob in step.edits)]
    findings = (finding_of(path, blob) for path, blob in versions if blob and path in scope)
    matched = frozenset(match.rule for finding in findings for match in finding.matches)
    return Past(tuple(points), tuple(changes), _moves(living), mattered, matched)


def names_of(moves: Collection[tuple[str, str]]) -> Callable[[str], list[str]]:
    """A function that gives a file's latest path and its former ones."""
    former: dict[str, list[str]] = {}
    for old, latest in moves:
        former.setdefault(latest, []).append(old)
    return lambda path: [path, *former.get(path, ())]


def _follow(living: dict[str, _File], step: Step) -> list[_Touch]:
    """Apply a step's additions, removals and renames to `living`, and say what it did to which file."""
    moved = {new: living.pop(old, _File([old])) for new, old in step.renames.items()}
    left = set(step.renames.values())
    touched = []
    for path, _, blob in step.edits:
        if path in left:
            continue
        file = moved[path] if path in moved else living.pop(path, _File())
        if file.names[-1:] != [path]:
            file.names.append(path)
        if blob:
            living[path] = file
        touched.append(_Touch(file, path, blob))
    return touched


def _moves(living: Mapping[str, _File]) -> tuple[tuple[str, str], ...]:
    def pairs() -> Iterator[tuple[str, str]]:
        for path, file in sorted(living.items()):
            yield from ((name, path) for name in file.names if name not in living)

    return tuple(sorted(dict(pairs()).items()))
