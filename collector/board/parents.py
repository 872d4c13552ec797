"""The status of a checkbox that only groups others."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from collector.records.board import Row, Status
from collector.text import count

_LEAST_DONE_FIRST = tuple(reversed(Status))


def with_parents_summed(rows: Sequence[Row]) -> tuple[Row, ...]:
    """A parent that nobody holds is as far on as the least advanced item under it."""
    under: dict[int, Counter[Status]] = {}
    above: list[int] = []
    for at, row in enumerate(rows):
        while above and not _holds(rows[above[-1]], row):
            above.pop()
        if row.item.parent:
            above.append(at)
        else:
            for parent in above:
                under.setdefault(parent, Counter())[row.status] += 1
    return tuple(
        _summed(row, under[at]) if at in under and row.status is Status.FREE else row
        for at, row in enumerate(rows)
    )


def _holds(parent: Row, row: Row) -> bool:
    return row.item.comment_id == parent.item.comment_id and _indent(row) > _indent(parent)


def _indent(row: Row) -> int:
    line = (row.item.source or "").expandtabs(4)
    return len(line) - len(line.lstrip())


def _summed(row: Row, statuses: Counter[Status]) -> Row:
    shares = ", ".join(f"{statuses[one]:,} {one.replace('_', ' ')}" for one in Status if one in statuses)
    return replace(
        row,
        status=min(statuses, key=_LEAST_DONE_FIRST.index),
        reason=f"It groups {count(statuses.total(), 'item')}: {shares}.",
        url=row.item.url,
    )
