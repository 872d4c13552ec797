"""The board as text for people. Every piece of text from GitHub passes through `plain`."""

from collections.abc import Iterator, Sequence
from unicodedata import east_asian_width

import click

from collector.board import grouped_actions, guide, offers, summary
from collector.records.board import ActionKind, Board, Row, Status
from collector.text import ago, count, plain, shorten

_COLOURS = {
    Status.DONE: "green",
    Status.IN_REVIEW: "blue",
    Status.CLAIMED: "magenta",
    Status.STALE: "yellow",
    Status.FREE: "cyan",
}
_NAME_WIDTH = 64


def headline(board: Board) -> str:
    totals = summary(board)
    statuses = ", ".join(f"{n:,} {status.replace('_', ' ')}" for status, n in totals.statuses.items() if n)
    items = f"{count(totals.total, 'item')}: {statuses}." if statuses else "No items."
    if not board.has_check:
        return items
    old = f"{count(totals.old_files, 'file is', 'files are')} still old"
    return f"{old}; the checklist has {totals.unticked:,} unticked and omits {totals.old_unlisted:,}. {items}"


def status_lines(board: Board) -> Iterator[str]:
    yield from _heading(board)
    names = {row.item.key: _short_name(row) for row in board.rows}
    widths = {True: 0, False: 0}  # Unlisted files show their whole path, so they get a column of their own.
    for row in board.rows:
        widths[row.item.listed] = min(max(widths[row.item.listed], _width(names[row.item.key])), _NAME_WIDTH)
    section = None
    for row in board.rows:
        item = row.item
        if (title := (item.group or "Checklist") if item.listed else "Not on the checklist") != section:
            section = title
            yield from ("", click.style(plain(title), bold=True))
        box = {True: "[x]", False: "[ ]", None: "   "}[item.checked]
        status = click.style(f"{row.status.replace('_', ' '):9}", fg=_COLOURS[row.status])
        verdict = f"{(row.verdict or '').replace('not_applicable', 'n/a'):7} " if board.has_check else ""
        name = names[item.key]
        padding = " " * (widths[item.listed] - _width(name))
        holders = _holders(row) or ("(group)" if item.parent else "")
        yield f"  {box} {status} {verdict}{name}{padding}  {holders}".rstrip()
    if unplaced := board.tracker.reading.unplaced:
        yield from ("", f"{count(len(unplaced), 'claim')} could not be placed: see `partof triage`.")


def next_lines(board: Board) -> Iterator[str]:
    yield from _heading(board)
    found = offers(board)
    if not found:
        yield from ("", "Nothing is free to take." if board.rows else "There are no items.")
        return
    if free := [offer for offer in found if not offer.ask_first]:
        yield from _section("Free to take", len(free))
        yield from (f"  {_offered_name(offer.row)}" for offer in free)
    reason = None
    if doubtful := [offer for offer in found if offer.ask_first]:
        yield from _section("Ask first", len(doubtful))
    for offer in doubtful:
        if offer.why != reason:
            reason = offer.why
            link = f" {offer.row.url}" if offer.row.claims or offer.row.cautions else ""
            yield f"  {plain(reason + link)}"
        yield f"    {_offered_name(offer.row)}"
    yield from ("", click.style(f"How to take {plain(found[0].row.name)}", bold=True))
    yield from _steps(board, found[0].row)


def triage_lines(board: Board) -> Iterator[str]:
    yield from _heading(board)
    for kind, title, actions in grouped_actions(board):
        yield from _section(title, len(actions))
        if kind is ActionKind.ADD_ITEM:
            yield "  Add a line for each; `partof apply --lines` shows the edit."
            yield from (f"    {plain(action.item.path or '')}" for action in actions if action.item)
            continue
        for action in actions:
            yield from _entry(action.evidence, action.advice, action.url)
            yield from (f"      {plain(line)}" for line in action.lines.splitlines())
    if unplaced := board.tracker.reading.unplaced:
        yield from _section("Claims that could not be placed", len(unplaced))
        for one in unplaced:
            yield from _entry(f'{one.login}: "{shorten(one.text, 100)}"', one.reason, one.url)
    if not board.actions and not unplaced:
        yield from ("", "Nothing needs a maintainer.")


def _heading(board: Board) -> Iterator[str]:
    tracker, issue = board.tracker, board.tracker.thread.issue
    commit = f", code at {tracker.code.commit[:8]}" if tracker.code and board.has_check else ""
    yield click.style(plain(f"{issue.repo}#{issue.number}: {issue.title}"), bold=True)
    yield f"{headline(board)} Refreshed {ago(tracker.refreshed_at, board.as_of)}{commit}."


def _section(title: str, size: int) -> Sequence[str]:
    return "", click.style(f"{title} ({size:,})", bold=True)


def _entry(first: str, advice: str, url: str) -> Sequence[str]:
    return f"  - {plain(first)}", f"    {plain(advice)}", f"    {click.style(plain(url), dim=True)}"


def _steps(board: Board, row: Row) -> Iterator[str]:
    steps = guide(board, row)
    details: Sequence[Sequence[str | None]] = (
        [steps.claim_comment, board.tracker.thread.issue.url],
        [],
        [],
        [steps.check_command],
        [f"Title: {steps.pull_title}", *_requests(board), steps.auto_close_warning],
    )
    for number, (step, lines) in enumerate(zip(steps.steps, details, strict=True), 1):
        yield f"  {number}. {plain(step)}"
        yield from (f"       {plain(line)}" for line in lines if line)


def _requests(board: Board) -> Iterator[str]:
    wishes = board.tracker.definition.contributors
    yield "Include: links to your claim and its acknowledgement"
    yield from (f"Include: {request}" for request in wishes.requests)
    if wishes.mention:
        yield "Mention: " + " ".join(f"@{login}" for login in wishes.mention)


def _short_name(row: Row) -> str:
    return shorten(row.item.label, 100) if row.item.listed else plain(row.name)


def _offered_name(row: Row) -> str:
    """An item that is only an issue's number has that issue's title in its label."""
    return shorten(row.item.label, 120) if row.item.label.startswith(f"{row.name} ") else plain(row.name)


def _holders(row: Row) -> str:
    people = [held.claim.login + (" (stale)" if held.stale else "") for held in row.claims]
    people += [f"{caution.login} (maybe)" for caution in row.cautions]
    pulls = [f"{pull.name} {pull.outcome or pull.state}" for pull in row.pulls]
    return plain(", ".join([*dict.fromkeys(people), *pulls]))


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (east_asian_width(one) in "WF") for one in text)
