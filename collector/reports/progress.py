"""The report's last section: the pace, the burn-down and what is done."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

from collector.board import match_changes, matches_in, moves, pace
from collector.records.board import Board, Row, Status
from collector.reports.blocks import bar, bullets, folded, link, table, text
from collector.text import day, listing

_HISTORY_POINTS = 12


def progress(board: Board, limit: int) -> Iterator[str]:
    parts = (
        *_pace(board),
        _burn_down(board),
        _moves(board, limit),
        _groups(board, limit),
        _done(board, limit),
    )
    if any(parts):
        yield "## Progress"
        yield from filter(None, parts)


def _pace(board: Board) -> Iterator[str]:
    if speed := pace(board):
        rows = [(month.name, f"{month.fixed:,}", f"{month.newly_old:,}") for month in speed.months]
        yield f"**Pace.** {text(speed.text)}"
        yield folded("Month by month", table(("Month", "Fixed", "Newly old"), rows, len(rows)))


def _burn_down(board: Board) -> str:
    code = board.tracker.code
    if code is None or code.history_pending or board.check_is_idle or len(code.history) < 2:
        return ""
    months = list({day(point.date)[:7]: point for point in code.history[1:]}.values())
    stride = -(-len(months) // _HISTORY_POINTS)
    points = [code.history[0], *reversed(months[::-stride])]
    most = max(point.old for point in points)
    header = ["Date", "Old files", "Fixed files"]
    rows = [[day(one.date), f"{bar(one.old, most)} {one.old:,}", f"{one.fixed:,}"] for one in points]
    if all(point.match_count is not None for point in points):
        header.append("Matches")
        rows = [[*row, f"{point.match_count:,}"] for row, point in zip(rows, points, strict=True)]
    return table(header, rows, len(rows))


def _moves(board: Board, limit: int) -> str:
    moved, root = (
        [(one.at, link(one.text, one.url)) for one in match_changes(board)],
        board.tracker.definition.root,
    )
    for _, group in groupby(moves(board), lambda move: (move.change.commit, move.way)):
        first, *more = group
        names = listing(sorted(move.change.path.removeprefix(f"{root}/") for move in (first, *more)), 10)
        moved.append(
            (first.change.date, f"{link(first.source, first.url)}, {first.way}: {text(names, 1500)}")
        )
    lines = [f"{day(date)} {line}" for date, line in sorted(moved, reverse=True)]
    return folded(f"What moved it ({len(lines):,})", bullets(lines, limit)) if lines else ""


def _groups(board: Board, limit: int) -> str:
    groups: dict[str, list[Row]] = defaultdict(list)
    for row in board.rows:
        if not row.item.parent:
            groups[_group(board, row)].append(row)
    header = ["Group", "Done", *(["Matches"] if any(row.matches for row in board.rows) else [])]
    lines = []
    for name in sorted(groups) if board.has_check else groups:
        rows = groups[name]
        done = sum(not row.is_left for row in rows)
        share = f"{bar(done, len(rows), 10)} {done:,} of {len(rows):,}"
        lines.append((text(name, 120) or "Other", share, f"{matches_in(rows):,}")[: len(header)])
    return folded("By group", table(header, lines, limit)) if len(lines) > 1 else ""


def _group(board: Board, row: Row) -> str:
    """With a check it is the top folder, so that unlisted files count beside their listed neighbours."""
    if not board.has_check or row.item.path is None:
        return row.item.group
    folder, slash, _ = row.item.path.removeprefix(f"{board.tracker.definition.root}/").partition("/")
    return folder if slash else ""


def _done(board: Board, limit: int) -> str:
    done = [row for row in board.rows if row.status is Status.DONE and not row.item.parent]
    rows = [(link(row.name, row.permalink or row.item.url), link(row.reason, row.url)) for row in done]
    return folded(f"Done ({len(rows):,})", table(("Item", "Why"), rows, limit)) if rows else ""
