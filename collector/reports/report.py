"""The Markdown report: where the tracker stands, what needs a maintainer, and what is left."""

from collections.abc import Iterator
from itertools import groupby
from textwrap import dedent

from collector.board import (
    HOW_TO_PLACE,
    IDLE_CHECK,
    Group,
    Standing,
    action_groups,
    hint_text,
    offers,
    placing,
    pull_remarks,
    remarks,
    standing,
    summary,
    tracker_notice,
    week,
)
from collector.records.board import ActionKind, Board, Row, Status
from collector.records.code import Verdict
from collector.reports.blocks import bar, bullets, fenced, folded, item_name, link, table, text
from collector.reports.patches import FOLDER, patch_files
from collector.reports.progress import progress
from collector.reports.steps import steps
from collector.text import count, day, in_sentence, listing

SIZE_LIMIT = 1_000_000
"""In bytes. GitHub drops a job summary of more than 1 MiB."""

_LONGEST_LIST = 300
_OPEN_LIST = 8


def report(board: Board) -> str:
    limit = _LONGEST_LIST
    while len((whole := _report(board, limit)).encode()) > SIZE_LIMIT:
        limit //= 2
    return whole


def _report(board: Board, limit: int) -> str:
    sections = (_triage, _week, _items, progress) if board.rows else ()
    parts = [*_headline(board), *(part for section in sections for part in section(board, limit))]
    return "\n\n".join(parts) + "\n"


def _headline(board: Board) -> Iterator[str]:
    tracker, issue, totals = board.tracker, board.tracker.thread.issue, summary(board)
    yield f"# {text(issue.title) or 'Tracker'}"
    source = link(f"{issue.repo} issue {issue.number}", issue.url)
    source += f", read {tracker.refreshed_at:%Y-%m-%d %H:%M} UTC"
    if tracker.code:
        commit = tracker.code.commit
        source += ", with the code at " + link(commit[:8], f"{tracker.repo_url}/tree/{commit}")
    yield f"{source}."
    if notice := tracker_notice(tracker):
        yield f"> [!CAUTION]\n> {text(notice)}"
    gaps = (
        [] if tracker.thread.complete else ["The tracker has been read only in part: an item may be taken."]
    )
    if gaps := [*gaps, *tracker.thread.gaps]:
        yield f"> [!WARNING]\n> {text(' '.join(gaps), 2000)}"
    if not totals.total:
        yield "This issue has no checklist."
        return
    done = f"**{totals.done:,} of {count(totals.total, 'item')} done**"
    yield f"{bar(totals.done, totals.total)} {done} ({100 * totals.done // totals.total}%)"
    if board.check_is_idle:
        yield f"**{IDLE_CHECK}**"
    elif board.has_check:
        unknown, size = totals.verdicts[Verdict.UNKNOWN], ""
        if totals.matches:
            size = f": {count(totals.matches, 'match', 'matches')} in {count(totals.old_files, 'file')}"
        yield (
            f"**The old pattern is still in {count(totals.old, 'item')}{size}.** "
            f"The checklist shows {totals.unticked:,} unticked of {totals.listed:,}"
            + (f", and omits {count(totals.old_unlisted, 'old file')}." if totals.old_unlisted else ".")
            + (f" {count(totals.crashing, 'item crashes', 'items crash')} today." if totals.crashing else "")
            + (f" The check could not judge {unknown:,}." if unknown else "")
        )
    rows = [(one.label.capitalize(), f"{n:,}", one.meaning) for one, n in totals.standings.items() if n]
    yield table(("Status", "Items", "Meaning"), rows, len(rows))


def _triage(board: Board, limit: int) -> Iterator[str]:
    yield "## What needs a maintainer"
    unplaced = board.unplaced
    if not board.actions and not unplaced:
        yield "Nothing."
    for group in action_groups(board):
        yield f"### {group.title} ({len(group.actions):,})"
        if group.summary:
            names = listing([in_sentence(action.item.label) for action in group.actions if action.item])
            yield group.summary + (
                " Each is named further down."
                if group.kind is ActionKind.ADD_ITEM
                else f" They are {text(names)}."
            )
        else:
            # Escaping hides an invisible character in `#7`, and "Part of #7" is there to be copied.
            wording = f'"Part of #{board.tracker.thread.issue.number}"'
            content = _action_list(group, limit).replace(text(wording), f"`{wording[1:-1]}`")
            yield content if len(group.actions) <= _OPEN_LIST else folded("Show them", content)
        if group.command:
            yield f"To see the edit: `{group.command}`"
    if unplaced:
        yield f"### Claims that could not be placed ({len(unplaced):,})"
        lines = [
            f"{link(one.login, one.url)}: “{text(one.text, 160)}” {text(one.reason)}" for one in unplaced
        ]
        yield bullets(lines, limit)
        yield f"{HOW_TO_PLACE}\n\n{dedent(fenced(placing(unplaced[0]), 'toml'))}"


def _action_list(group: Group, limit: int) -> str:
    lines = [
        f"{text(action.evidence if group.advice else action.text, 800)} ({link('view', action.url)})"
        + (f"\n\n{fenced(action.lines, 'toml')}\n" if action.lines else "")
        for action in group.actions
    ]
    return (f"For each: {text(group.advice)}\n\n" if group.advice else "") + bullets(lines, limit)


def _week(board: Board, limit: int) -> Iterator[str]:
    lines = [f"{link(day(event.at), event.url)} {text(event.text)}" for event in week(board)]
    yield "## This week"
    if len(lines) > _OPEN_LIST:
        yield bullets(lines[:_OPEN_LIST], limit)
        yield folded(f"{len(lines) - _OPEN_LIST:,} earlier", bullets(lines[_OPEN_LIST:], limit))
    else:
        yield bullets(lines, limit) or "Nothing has changed."


def _items(board: Board, limit: int) -> Iterator[str]:
    """Each item that is left, once."""
    patches, on_offer = patch_files(board), offers(board)
    unlinked = dict(patches)

    def entry(row: Row, said: str | None = None) -> str:
        """Its name, its size, its patch, and any hint but the one at `said`."""
        parts = [text(remark) for remark in remarks(board, row)]
        # A patch is for a whole file, which is more than the item for one function asks.
        if not row.item.symbol and (patch := patches.get(row.item.path or "")):
            unlinked.pop(row.item.path or "", None)
            parts.append(f"[patch]({patch})")
        parts += [link(hint_text(board.tracker, one), one.url) for one in row.cautions if one.url != said]
        return item_name(row.name, row.permalink or row.item.url) + (
            f" ({'; '.join(parts)})" if parts else ""
        )

    if taken := [
        row for one in (Status.IN_REVIEW, Status.CLAIMED) for row in board.rows if row.status is one
    ]:
        rows = [
            (entry(row), standing(board, row).label.capitalize(), _people(row), _pulls(board, row))
            for row in taken
        ]
        yield "## Who has what"
        yield table(("Item", "Status", "Who", "Pull request"), rows, limit)
    if on_hold := [
        entry(row) for row in board.rows if row.is_left and standing(board, row) is Standing.ON_HOLD
    ]:
        yield "## On hold"
        yield folded(count(len(on_hold), "item"), bullets(on_hold, limit))
    if on_offer:
        free = [entry(offer.row) for offer in on_offer if not offer.ask_first]
        content = bullets(free, limit) or "Nothing, without asking first."
        yield "## Free to take"
        yield content if len(free) <= 3 * _OPEN_LIST else folded(count(len(free), "item"), content)
    if doubtful := [offer for offer in on_offer if offer.ask_first]:
        lists = [
            f"{link(why, url, 400)}\n\n{bullets([entry(offer.row, url) for offer in group], limit)}"
            for (why, url), group in groupby(doubtful, lambda offer: (offer.why, offer.url))
        ]
        more = [f"{len(lists) - limit:,} more reasons are not shown."] if len(lists) > limit else []
        yield folded(f"Ask first ({len(doubtful):,})", "\n\n".join([*lists[:limit], *more]))
    if board.tracker.takes_claims and (taken or on_offer):
        yield "## How to take one"
        yield steps(board.tracker, patches=bool(patches))
    if patches:
        yield f"The patches are in the `{FOLDER}` folder beside this report."
    if unlinked:
        lines = [f"[{text(path)}]({patch})" for path, patch in unlinked.items()]
        yield folded(f"Patches for other files ({len(lines):,})", bullets(lines, limit))


def _people(row: Row) -> str:
    people = {pull.author: pull.url for pull in row.pulls if pull.author and pull.state == "open"}
    people |= {held.claim.login: held.claim.url for held in row.claims}
    return ", ".join(link(login, url) for login, url in people.items())


def _pulls(board: Board, row: Row) -> str:
    shown = []
    for pull in row.pulls:
        due = pull.auto_close_due and f"the bot closes it from {day(pull.auto_close_due)}"
        said = [
            remark
            for remark in (*pull_remarks(board, pull), due, pull.closed_by_bot and "closed by the bot")
            if remark
        ]
        if pull.state == "open" or pull.closed_by_bot:
            shown.append(link(pull.name, pull.url) + (f" ({'; '.join(said)})" if said else ""))
    return ", ".join(shown)
