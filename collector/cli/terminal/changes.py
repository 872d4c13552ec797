"""What has happened, day by day."""

from collections.abc import Iterator
from datetime import datetime
from itertools import groupby

from collector.board import changes_since
from collector.cli.terminal.heading import heading
from collector.cli.terminal.layout import paragraph, title, verbatim
from collector.records.board import Board
from collector.text import count, day


def changes_lines(board: Board, since: datetime) -> Iterator[str]:
    events, start = changes_since(board, since), f"since {since:%Y-%m-%d %H:%M} UTC"
    yield from heading(board)
    yield ""
    yield f"{count(len(events), 'change')} {start}." if events else f"Nothing has changed {start}."
    if since >= board.tracker.refreshed_at:
        yield from paragraph("The last refresh is older than that. Run `partof refresh` first.")
    for date, group in groupby(events, lambda event: day(event.at)):
        yield from title(date)
        for event in group:
            yield from paragraph(event.text, "  - ")
            yield from verbatim(event.url, 4, dim=True)
