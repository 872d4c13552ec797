"""The status of a checkbox that only groups others."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from collector.records.board import Row, Status
from collector.text import count

_HEADING_SPACES = 3
_LEAST_DONE_FIRST = tuple(reversed(Status))


def with_parents_summed(rows: Sequence[Row]) -> tuple[Row, ...]:
    """A parent that nobody holds is as far on as the least advanced item under it."""
    under: dict[str | None, Counter[Status]] = defaultdict(Counter)
    for row in reversed(rows):  # A parent stands above its children.
        under[row.item.under] += under[row.item.key] if row.item.parent else Counter([row.status])
    return tuple(
        _summed(row, under[row.item.key]) if under[row.item.key] and row.status is Status.FREE else row
        for row in rows
    )


def _summed(row: Row, statuses: Counter[Status]) -> Row:
    shares = ", ".join(f"{statuses[one]:,} {one.replace('_', ' ')}" for one in Status if one in statuses)
    status = min(statuses, key=_LEAST_DONE_FIRST.index)
    # A task with steps under it, unlike a heading, may ask for more than those steps.
    is_task = row.item.issue is not None or bool(row.pulls) or row.item.label.count(" ") > _HEADING_SPACES
    return replace(
        row,
        status=Status.FREE if status is Status.DONE and is_task else status,
        reason=f"It groups {count(statuses.total(), 'item')}: {shares}.",
        url=row.item.url,
    )
