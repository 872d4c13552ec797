"""The Markdown report: where the tracker stands, what needs a maintainer, and what is left."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from collector.board import STATUS_MEANING, grouped_actions, offers, summary, week
from collector.records.board import Action, ActionKind, Board, Row, Status
from collector.records.code import Verdict
from collector.reports.blocks import bar, bullets, folded, link, table, text
from collector.text import count, day

SIZE_LIMIT = 1_000_000
"""In bytes. GitHub drops a job summary of more than 1 MiB."""

_LONGEST_LIST = 300
_OPEN_LIST = 8
_HISTORY_POINTS = 12
_CHORES = {
    ActionKind.TICK_BOX: "--boxes",
    ActionKind.UNTICK_BOX: "--boxes",
    ActionKind.ADD_ITEM: "--lines",
    ActionKind.FIX_ITEM: "--lines",
}


def report(board: Board) -> str:
    limit = _LONGEST_LIST
    while len((whole := _report(board, limit)).encode()) > SIZE_LIMIT:
        limit //= 2
    return whole


def _report(board: Board, limit: int) -> str:
    sections = (_triage, _week, _taken, _on_offer, _progress) if board.rows else ()
    parts = [*_headline(board), *(part for section in sections for part in section(board, limit))]
    return "\n\n".join(parts) + "\n"


def _headline(board: Board) -> Iterator[str]:
    tracker, issue, totals = board.tracker, board.tracker.thread.issue, summary(board)
    yield f"# {text(issue.title) or 'Tracker'}"
    source = link(f"{issue.repo} issue {issue.number}", issue.url)
    source += (
        f"{' (closed)' if issue.state == 'closed' else ''}, read {tracker.refreshed_at:%Y-%m-%d %H:%M} UTC"
    )
    if tracker.code:
        commit = tracker.code.commit
        source += ", with the code at " + link(commit[:8], f"{tracker.repo_url}/tree/{commit}")
    yield f"{source}."
    if not tracker.thread.complete:
        yield "> [!WARNING]\n> The tracker has been read only in part, so an item shown as free may be taken."
    if not totals.total:
        yield "This issue has no checklist."
        return
    done = f"**{totals.done:,} of {count(totals.total, 'item')} done**"
    yield f"{bar(totals.done, totals.total)} {done} ({100 * totals.done // totals.total}%)"
    if board.has_check:
        unknown = totals.verdicts[Verdict.UNKNOWN]
        yield (
            f"**The old pattern is still in {count(totals.old, 'item')}.** "
            f"The checklist shows {totals.unticked:,} unticked of {totals.listed:,}"
            + (f", and omits {count(totals.old_unlisted, 'old file')}." if totals.old_unlisted else ".")
            + (f" The check could not decide {unknown:,}." if unknown else "")
        )
    rows = [(_label(status), f"{totals.statuses[status]:,}", STATUS_MEANING[status]) for status in Status]
    yield table(("Status", "Items", "Meaning"), rows, len(rows))


def _triage(board: Board, limit: int) -> Iterator[str]:
    yield "## What needs a maintainer"
    unplaced = board.tracker.reading.unplaced
    if not board.actions and not unplaced:
        yield "Nothing."
    for kind, title, actions in grouped_actions(board):
        content = _action_list(actions, limit)
        # Escaping hides an invisible character in `#7`, and "Part of #7" is there to be copied.
        wording = f'"Part of #{board.tracker.thread.issue.number}"'
        content = content.replace(text(wording), f"`{wording[1:-1]}`")
        yield f"### {title} ({len(actions):,})"
        yield content if len(actions) <= _OPEN_LIST else folded("Show them", content)
        if kind in _CHORES:
            yield f"`partof apply {_CHORES[kind]}` shows the corrected lines."
    if unplaced:
        yield f"### Claims that could not be placed ({len(unplaced):,})"
        lines = [
            f"{link(one.login, one.url)}: “{text(one.text, 160)}” {text(one.reason)}" for one in unplaced
        ]
        yield bullets(lines, limit)


def _action_list(actions: Sequence[Action], limit: int) -> str:
    """Advice that the whole group shares is given once."""
    shared = len(actions) > 1 and len({action.advice for action in actions}) == 1
    lines = [
        f"{text(action.evidence if shared else action.text, 800)} ({link('view', action.url)})"
        for action in actions
    ]
    return (f"For each: {text(actions[0].advice)}\n\n" if shared else "") + bullets(lines, limit)


def _week(board: Board, limit: int) -> Iterator[str]:
    lines = [f"{link(day(event.at), event.url)} {text(event.text)}" for event in week(board)]
    yield "## This week"
    if len(lines) > _OPEN_LIST:
        yield bullets(lines[:_OPEN_LIST], limit)
        yield folded(f"{len(lines) - _OPEN_LIST:,} earlier", bullets(lines[_OPEN_LIST:], limit))
    else:
        yield bullets(lines, limit) or "Nothing has changed."


def _taken(board: Board, limit: int) -> Iterator[str]:
    rows = [
        (_name(row), _label(row.status), _people(row), _pulls(row))
        for status in (Status.IN_REVIEW, Status.CLAIMED)
        for row in board.rows
        if row.status is status
    ]
    if rows:
        yield "## Who has what"
        yield table(("Item", "Status", "Who", "Pull request"), rows, limit)


def _on_offer(board: Board, limit: int) -> Iterator[str]:
    on_offer = offers(board)
    free = [_name(offer.row) for offer in on_offer if not offer.ask_first]
    doubtful = [(_name(offer.row), text(offer.why)) for offer in on_offer if offer.ask_first]
    if on_offer:
        yield "## Free to take"
        content = bullets(free, limit) or "Nothing, without asking first."
        yield content if len(free) <= 3 * _OPEN_LIST else folded(count(len(free), "item"), content)
    if doubtful:
        yield folded(f"Ask first ({len(doubtful):,})", table(("Item", "Why"), doubtful, limit))


def _progress(board: Board, limit: int) -> Iterator[str]:
    parts = [part for part in (_burn_down(board), _groups(board, limit), _done(board, limit)) if part]
    if parts:
        yield "## Progress"
        yield from parts


def _burn_down(board: Board) -> str:
    history = board.tracker.code.history if board.tracker.code else ()
    if len(history) < 2:
        return ""
    months = list({day(point.date)[:7]: point for point in history[1:]}.values())
    stride = -(-len(months) // _HISTORY_POINTS)
    points = [history[0], *reversed(months[::-stride])]
    most = max(point.old for point in points)
    rows = [(day(one.date), f"{bar(one.old, most)} {one.old:,}", f"{one.fixed:,}") for one in points]
    return table(("Date", "Old files", "Fixed files"), rows, len(rows))


def _groups(board: Board, limit: int) -> str:
    groups: dict[str, list[bool]] = defaultdict(list)
    for row in board.rows:
        if not row.item.parent:
            groups[_group(board, row)].append(row.status is Status.DONE)
    rows = [
        (text(name, 120) or "Other", f"{bar(sum(done), len(done), 10)} {sum(done):,} of {len(done):,}")
        for name, done in (sorted(groups.items()) if board.has_check else groups.items())
    ]
    return folded("By group", table(("Group", "Done"), rows, limit)) if len(rows) > 1 else ""


def _group(board: Board, row: Row) -> str:
    """With a check it is the top folder, so that unlisted files count beside their listed neighbours."""
    if not board.has_check or row.item.path is None:
        return row.item.group
    folder, slash, _ = row.item.path.removeprefix(f"{board.tracker.definition.root}/").partition("/")
    return folder if slash else ""


def _done(board: Board, limit: int) -> str:
    done = [row for row in board.rows if row.status is Status.DONE and not row.item.parent]
    rows = [(_name(row), link(row.reason, row.url)) for row in done]
    return folded(f"Done ({len(rows):,})", table(("Item", "Why"), rows, limit)) if rows else ""


def _label(status: Status) -> str:
    return status.replace("_", " ").capitalize()


def _name(row: Row) -> str:
    return link(row.name, row.permalink or row.item.url)


def _people(row: Row) -> str:
    people = {pull.author: pull.url for pull in row.pulls if pull.author and pull.state == "open"}
    people |= {held.claim.login: held.claim.url for held in row.claims}
    return ", ".join(link(login, url) for login, url in people.items())


def _pulls(row: Row) -> str:
    shown = []
    for pull in row.pulls:
        due = pull.auto_close_due and f"the bot closes it from {day(pull.auto_close_due)}"
        remarks = [
            remark for remark in (pull.outcome, due, pull.closed_by_bot and "closed by the bot") if remark
        ]
        if pull.state == "open" or pull.closed_by_bot:
            shown.append(link(pull.name, pull.url) + (f" ({'; '.join(remarks)})" if remarks else ""))
    return ", ".join(shown)
