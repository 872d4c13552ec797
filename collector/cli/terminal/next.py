"""What can be taken, a person's own work, and the steps from there."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from collector.board import Guide, Offer, Where, Work, guide, offers, own_work, remarks
from collector.cli.terminal.heading import heading, hint_lines, quotation
from collector.cli.terminal.layout import paragraph, title, verbatim
from collector.records.board import Board, Row
from collector.text import day, listing, shorten


def next_lines(board: Board, login: str | None) -> Iterator[str]:
    yield from heading(board)
    work = own_work(board, login) if login else []
    if login:
        yield from _own(board, login, work)
    found = offers(board)
    if busy := [one.row for one in work if one.where not in (Where.DONE, Where.REFUSED)]:
        yield from _next_steps(board, busy, login)
        if found:
            yield from ("", *paragraph(f"{len(found):,} more are on offer: leave out --login to list them."))
        return
    refused = {one.row.item.key for one in work}
    found = [offer for offer in found if offer.row.item.key not in refused]
    if not found:
        yield from ("", *paragraph(_why_nothing(board)))
        return
    yield from _offers(board, found)
    yield from title(f"How to take {found[0].row.short_name}")
    yield from _steps(board, guide(board, found[0].row, login))


def _why_nothing(board: Board) -> str:
    if not board.rows:
        return "There are no items."
    if not board.tracker.takes_claims and any(row.is_left for row in board.rows):
        return "Nothing is on offer while the tracker is closed or locked."
    return "Nothing is free to take."


def _own(board: Board, login: str, work: Sequence[Work]) -> Iterator[str]:
    unplaced = [one for one in board.tracker.reading.unplaced if one.login.lower() == login.lower()]
    hinted = [row for row in board.rows if any(one.login.lower() == login.lower() for one in row.cautions)]
    yield from title(f"The work of {login}")
    for one in work:
        yield from paragraph(_name(board, one.row), "  - ")
        if one.due:
            yield from paragraph(f"Deadline {day(one.due)}: {one.at_stake}", "    ", bold=True)
        yield from paragraph(one.text, "    ")
        yield from verbatim(one.url, 4, dim=True)
        yield from hint_lines(board, [one.row], 4)
    for row in (row for row in hinted if all(one.row is not row for one in work)):
        yield from paragraph(f"{row.short_name} is not surely yours. Name it in full if it is.", "  - ")
        yield from hint_lines(board, [row], 4)
    for comment in unplaced:
        text = (
            f"Your comment of {day(comment.at)} could not be placed. {comment.reason} Name the item in full."
        )
        yield from paragraph(text, "  - ")
        yield from verbatim(comment.url, 4, dim=True)
    if not (work or hinted or unplaced):
        yield from paragraph("No claim or pull request of theirs is on this tracker.", "  ")


def _next_steps(board: Board, rows: Sequence[Row], login: str | None) -> Iterator[str]:
    """The same steps are given once, for the most pressing of the items that share them."""
    alike: dict[tuple[str, ...], list[tuple[Row, Guide]]] = defaultdict(list)
    for row in rows:
        steps = guide(board, row, login)
        texts = tuple(step.text for step in steps.todo)
        # Before a pull request is open, the steps after the first differ only by the file.
        alike[texts[:1] if any(step.kind == "open" for step in steps.todo) else texts].append((row, steps))
    for (row, steps), *others in alike.values():
        yield from title(f"Your next steps on {row.short_name}")
        yield from _steps(board, steps)
        if others:
            yield from paragraph(
                f"The same goes for {listing([one.short_name for one, _ in others], 10)}.", "  "
            )


def _offers(board: Board, found: Sequence[Offer]) -> Iterator[str]:
    if free := [offer for offer in found if not offer.ask_first]:
        yield from title("Free to take", len(free))
        yield from (line for offer in free for line in paragraph(_name(board, offer.row), "  - "))
    if doubtful := [offer for offer in found if offer.ask_first]:
        yield from title("Ask first", len(doubtful))
    for (why, url), group in groupby(doubtful, lambda offer: (offer.why, offer.url)):
        alike = list(group)
        words = [quotation(hint) for hint in alike[0].row.cautions if hint.url == url]
        yield from paragraph(" ".join([why, *words[:1]]), "  ")
        yield from verbatim(url, 2, dim=True)
        for offer in alike:
            yield from paragraph(_name(board, offer.row), "    - ")
            if any(hint.url != url for hint in offer.row.cautions):
                yield from hint_lines(board, [offer.row], 6)


def _name(board: Board, row: Row) -> str:
    """An item that is only an issue's number has that issue's title in its label."""
    name = shorten(row.item.label, 120) if row.item.label.startswith(f"{row.name} ") else row.name
    said = "; ".join(remarks(board, row))
    return f"{name} ({said})" if said else name


def _steps(board: Board, steps: Guide) -> Iterator[str]:
    for number, step in enumerate(steps.todo, 1):
        yield from paragraph(f"{step.text} (done)" if step.done else step.text, f"  {number}. ")
        yield from verbatim(step.copy, 7)
        yield from verbatim(step.url, 7, dim=True)
        if step.kind == "open":
            yield from verbatim(f"Title: {steps.pull_title}", 5)
            yield from (line for text in _requests(board, steps) for line in paragraph(text, " " * 5))


def _requests(board: Board, steps: Guide) -> Iterator[str]:
    definition = board.tracker.definition
    yield (
        "Include: a link to your claim" + ", and one to its acknowledgement" * definition.claims_need_approval
    )
    yield from (f"Include: {request}" for request in definition.contributors.requests)
    if definition.contributors.mention:
        yield "Mention: " + " ".join(f"@{login}" for login in definition.contributors.mention)
    if steps.auto_close_warning:
        yield steps.auto_close_warning
