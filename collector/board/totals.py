"""The headline counts."""

from collections import Counter

from msgspec import Struct

from collector.records.board import Board, Status
from collector.records.code import Verdict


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
    statuses: dict[Status, int]
    verdicts: dict[Verdict, int]

    @property
    def old(self) -> int:
        return self.verdicts[Verdict.OLD]

    @property
    def done(self) -> int:
        return self.statuses[Status.DONE]


def summary(board: Board) -> Summary:
    rows = [row for row in board.rows if not row.item.parent]
    statuses, verdicts = Counter(row.status for row in rows), Counter(row.verdict for row in rows)
    code = board.tracker.code
    return Summary(
        total=len(rows),
        left=len(rows) - statuses[Status.DONE],
        listed=sum(row.item.listed for row in rows),
        unticked=sum(row.item.checked is False and not row.item.struck for row in rows),
        old_unlisted=sum(row.verdict is Verdict.OLD and not row.item.listed for row in rows),
        old_files=sum(file.finding.verdict is Verdict.OLD for file in code.files) if code else 0,
        statuses={status: statuses[status] for status in Status},
        verdicts={verdict: verdicts[verdict] for verdict in Verdict},
    )
