"""The headline counts."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from collector.board.standing import Standing, standing
from collector.records.board import URGENT, Board, Row, Status
from collector.records.code import WHOLE_FILE, Verdict
from collector.text import count, listing

IDLE_CHECK = "The check has never matched anything, so it proves nothing."


class Summary(Struct, frozen=True, kw_only=True):
    """Checkboxes that only group other items are not counted."""

    total: int
    left: int
    """Items that are not done."""
    listed: int
    unticked: int
    """What the checklist says is left."""
    old_unlisted: int
    old_files: int
    """More than the old items, where an item is a folder."""
    matches: int | None
    """In all the old files, under a check that counts them."""
    crashing: int
    """Items that are left, and crash today."""
    urgent: int
    """Actions that cannot wait."""
    standings: dict[Standing, int]
    """They add up to `total`. This is what people are shown."""
    statuses: dict[Status, int]
    verdicts: dict[Verdict, int]

    @property
    def old(self) -> int:
        return self.verdicts[Verdict.OLD]

    @property
    def done(self) -> int:
        return self.statuses[Status.DONE]

    @property
    def shares(self) -> str:
        """`34 done, 5 in review, 4 free, 49 ask first`."""
        return ", ".join(f"{number:,} {one.label}" for one, number in self.standings.items() if number)


def summary(board: Board) -> Summary:
    rows = [row for row in board.rows if not row.item.parent]
    statuses, verdicts = Counter(row.status for row in rows), Counter(row.verdict for row in rows)
    standings = Counter(standing(board, row) for row in rows)
    code = board.tracker.code
    old = [file.finding for file in (code.files if code else ()) if file.finding.verdict is Verdict.OLD]
    return Summary(
        total=len(rows),
        left=len(rows) - statuses[Status.DONE],
        listed=sum(row.item.listed for row in rows),
        unticked=sum(row.item.checked is False and not row.item.struck for row in rows),
        old_unlisted=sum(row.verdict is Verdict.OLD and not row.item.listed for row in rows),
        old_files=len(old),
        matches=sum(len(finding.matches) for finding in old) if code and code.counts_matches else None,
        crashing=sum(row.crashes and row.is_left for row in rows),
        urgent=sum(action.kind in URGENT for action in board.actions),
        standings={one: standings[one] for one in Standing},
        statuses={status: statuses[status] for status in Status},
        verdicts={verdict: verdicts[verdict] for verdict in Verdict},
    )


def match_lines(row: Row) -> list[int]:
    """The lines of `row.file` on which the item's matches start. A folder has none of its own."""
    if row.file is None or row.file.path != row.item.path:
        return []
    return sorted({match.line for match in row.file.finding.matches} - {WHOLE_FILE})


def remarks(board: Board, row: Row) -> list[str]:
    """How big and how pressing the item is: `3 matches, at lines 4, 9 and 12`, `crashes today`."""
    said, code = [], board.tracker.code
    if row.matches and code:
        size = count(row.matches, "match", "matches")
        if lines := match_lines(row):
            size += f", at {'lines' if lines[1:] else 'line'} {listing(list(map(str, lines)), 5)}"
        elif row.file and row.file.path != row.item.path:
            inside = (file for file in code.files if file.path.startswith(f"{row.item.path}/"))
            size += f" in {count(sum(bool(file.finding.matches) for file in inside), 'file')}"
        said.append(size)
    return [*said, "crashes today"] if row.crashes else said


def matches_in(rows: Iterable[Row]) -> int:
    """The matches of these items, each counted once where one item holds another."""
    counted = {(row.item.path or "", row.item.symbol): row.matches for row in rows if row.matches}
    whole = {path for path, symbol in counted if symbol is None}

    def held(path: str, symbol: str | None) -> bool:
        folders = (path[:at] for at, letter in enumerate(path) if letter == "/")
        return (symbol is not None and path in whole) or not whole.isdisjoint(folders)

    return sum(number for key, number in counted.items() if not held(*key))
