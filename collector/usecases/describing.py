"""From a changed file to the title and description of its pull request."""

from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from collector.board import build_board, guide
from collector.board.people import claim_of
from collector.checks import DEFAULT_CHECK, Check
from collector.errors import InputError
from collector.progress import Progress, silent
from collector.pull_template import template_path, with_template
from collector.records.board import Board, Row, Status, Tracker
from collector.records.code import Finding, Verdict
from collector.records.definition import Definition
from collector.records.reading import Item, Reading
from collector.records.thread import Issue, Thread
from collector.repo import Checkout, open_local
from collector.scan import scan
from collector.scan.contents import Content, read_all
from collector.survey.scope import Scope
from collector.text import markdown, shorten
from collector.usecases.fixing import select
from collector.usecases.loading import NothingStored, choose_target, load_board, stored_trackers


class PullText(NamedTuple):
    title: str
    body: str


class _Change(NamedTuple):
    path: str
    before: bytes
    after: bytes
    template: str


def describe(
    file: str,
    *,
    base: str,
    repo: Path | None,
    ref: str | None,
    db: Path,
    issue: str | None,
    login: str | None,
    warn: Progress,
) -> PullText:
    board, stored = _board(db, issue)
    definition = board.tracker.definition
    definition = replace(definition, check=definition.check or DEFAULT_CHECK)
    change = _read_change(file, base, repo, ref, definition)
    row = _row(board, change.path)
    if not stored:
        warn("The tracker is not stored yet, so the links are blank. `partof refresh` fills them in.")
    elif not login:
        warn("Add --login NAME to fill in the links to your claim.")
    elif not claim_of(row, login):
        warn(f"{login} has no claim on {row.name} in the last refresh, so the links are blank.")

    scope = Scope(definition)
    if change.path not in scope and board.tracker.definition.check:
        tracker = board.tracker.thread.issue.ref
        warn(f"{tracker} does not check {change.path}. For another tracker, name it after the file.")
    part = scope.check and scope.check.for_file(change.path)
    sections = _sections(part, change, base, warn) if part else {}
    for request in definition.contributors.requests:
        if not ("command" in request.lower() and any("command" in each.lower() for each in sections)):
            sections[request] = "(fill in)"
    texts = guide(board, row, login)
    parts = (texts.pull_opening, *(f"### {name}\n\n{text}" for name, text in sections.items()))
    body = "\n\n".join(filter(None, (*parts, texts.pull_closing)))
    return PullText(texts.pull_title, with_template(body, change.template))


def _sections(check: Check, change: _Change, base: str, warn: Progress) -> dict[str, str]:
    was, now = check.judge(change.before), check.judge(change.after)
    if now.verdict in (Verdict.OLD, Verdict.UNKNOWN) or now.partial:
        warn(f"The check does not call it wholly fixed, and the description says so. {now.fix or now.reason}")
    elif was.verdict is not Verdict.OLD and not was.partial and was.notes == now.notes:
        warn(f"The check found nothing to fix at {base}. Is that the right base?")
    own = check.describe(change.path, change.before, change.after, base)
    if own or not (was.relevant or now.relevant):
        return own
    return {"What was wrong": _verdict(was), "What the check says now": _verdict(now)}


def _verdict(finding: Finding) -> str:
    return markdown(f"{finding.reason} {finding.fix or ''}")


def _board(db: Path, issue: str | None) -> tuple[Board, bool]:
    """The stored board, or before any refresh an empty one with the tracker's number and definition."""
    try:
        return load_board(db, issue), True
    except NothingStored:
        if not issue and stored_trackers(db):
            raise
    target, now = choose_target(db, issue), datetime.now(UTC)
    blank = Issue(
        repo=target.ref.repo,
        number=target.ref.number,
        title="(the tracker's title)",
        body="",
        author="",
        association="",
        state="open",
        url="",
        created_at=now,
        updated_at=now,
    )
    tracker = Tracker(
        thread=Thread(issue=blank, clone_url=""),
        code=None,
        definition=target.definition or Definition(),
        reading=Reading(),
        refreshed_at=now,
    )
    return build_board(tracker, now), False


def _row(board: Board, path: str) -> Row:
    """The file's own item, else that of the nearest folder around it, else one that is made up for it."""
    rows = [row for row in board.rows if row.item.path and f"{path}/".startswith(f"{row.item.path}/")]
    unlisted = Row(item=Item(key=path, label=path, url="", path=path), status=Status.FREE, reason="", url="")
    return max(rows, key=lambda row: (len(row.item.path or ""), not row.item.symbol), default=unlisted)


def _read_change(
    given: str, base: str, repo: Path | None, ref: str | None, definition: Definition
) -> _Change:
    name = shorten(given, 200)
    files, repository = select([given], repo=repo, ref=ref, scope=Scope(definition))
    if len(files) != 1 or not files[0].named:
        raise InputError(f"{name} is a folder. Name the one file that the pull request fixes.")
    (file,) = files
    scanned = scan([given], repo=repo, ref=ref, base=base, definition=definition, progress=silent)
    repository = repository or open_local(Path(given).parent)
    tree = repository.tree(scanned.base_commit) if scanned.base_commit else {}
    former = next((each.moved_from for each in scanned.scripts if each.moved_from), file.repo_path)
    if not (blob := tree.get(former)):
        raise InputError(f"There is no file {name} at {base}, so there is nothing to compare. Check --base.")
    before, after = _read(repository, blob, name), _read(repository, file.content, name)
    if before.splitlines() == after.splitlines():
        raise InputError(f"{name} is the same as at {base}. Fix it first, as with `partof fix --write`.")
    template = tree.get(place := template_path(tree) or "")
    text = _read(repository, template, place).decode("utf-8-sig", errors="replace") if template else ""
    return _Change(file.repo_path, before, after, text)


def _read(repository: Checkout, content: Content, name: str) -> bytes:
    for _, source in read_all([content], repository):
        if isinstance(source, Finding):
            raise InputError(f"{name}: {source.reason}")
        return source
    raise InputError(f"This partial clone lacks {name}. Download it with `git show`, or use a full clone.")
