"""Whether one pull request can be merged."""

from collections.abc import Iterator

from collector.cli.terminal.heading import heading, hint_lines
from collector.cli.terminal.layout import paragraph, title, verbatim
from collector.records.board import Board, PullReview
from collector.text import listing


def review_lines(board: Board, review: PullReview) -> Iterator[str]:
    pull = review.pull
    yield from heading(board, counts=False)
    yield from title(f"{review.name} by {pull.author}: {pull.title}")
    yield from verbatim(pull.url, 0, dim=True)
    yield from paragraph(review.answer, bold=True, colour="green" if review.ready else "red")
    if review.fixes:
        yield from paragraph(f"It fixes {listing(review.fixes, 20)}.")
    if others := [row.short_name for row in review.rows if row.item.path not in review.fixes]:
        yield from paragraph(f"It is for {listing(others, 20)}.")
    yield from hint_lines(board, review.rows, 0, named=True)
    for name, blocks in (("In the way", True), ("Also", False)):
        if points := [point for point in review.points if point.blocks is blocks]:
            yield from title(name, len(points), urgent=blocks)
        for point in points:
            yield from paragraph(point.text, "  - ")
            yield from verbatim(point.url if point.url != pull.url else None, 4, dim=True)
