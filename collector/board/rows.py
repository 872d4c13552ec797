"""Gathers the evidence about each item: its file, its pull requests and its claims."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from typing import TypeVar
from urllib.parse import quote

from msgspec.structs import replace

from collector.board import auto_close
from collector.board.status import decide, is_done
from collector.board.verdicts import credible_files, narrowed, remainder
from collector.records.board import CoveringPull, HeldClaim, Row, Status, Tracker
from collector.records.code import CheckedFile, Finding, Verdict
from collector.records.reading import Caution, Claim, Item, is_status_comment
from collector.records.thread import Ref

_Key = TypeVar("_Key", bound=Hashable)
_Value = TypeVar("_Value")
_WORST_FIRST = (Verdict.OLD, Verdict.UNKNOWN, Verdict.FIXED, Verdict.NOT_APPLICABLE)


def build_rows(tracker: Tracker, as_of: datetime) -> tuple[Row, ...]:
    evidence = _Evidence(tracker, as_of)
    rows: list[Row] = []
    unfinished: set[str | None] = set()
    for item in reversed(tracker.reading.items):  # A parent stands above its children.
        rows.append(row := evidence.row(item, waits=item.key in unfinished))
        if item.key in unfinished or (row.status is not Status.DONE and not item.parent):
            unfinished.add(item.under)
    return tuple(reversed(rows))


def pull_name(tracker: Tracker, ref: Ref) -> str:
    return f"#{ref.number}" if ref.repo == tracker.thread.issue.ref.repo else str(ref)


def _grouped(values: Iterable[_Value], key: Callable[[_Value], _Key]) -> dict[_Key, list[_Value]]:
    groups: dict[_Key, list[_Value]] = defaultdict(list)
    for value in values:
        groups[key(value)].append(value)
    return groups


def _path_and_folders(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]


def _rank(finding: Finding) -> tuple[int, bool, bool]:
    return _WORST_FIRST.index(finding.verdict), not finding.partial, not finding.relevant


class _Evidence:
    """The tracker indexed once, so that a board takes time in proportion to its size."""

    def __init__(self, tracker: Tracker, as_of: datetime) -> None:
        thread, code, reading = tracker.thread, tracker.code, tracker.reading
        self.tracker, self.as_of = tracker, as_of
        self.lifetime = timedelta(days=tracker.definition.claim_days)
        self.pulls = {pull.ref: pull for pull in thread.pulls}
        self.last_comment = {
            comment.author.lower(): comment.created_at
            for comment in thread.comments
            if not is_status_comment(comment.body)
        }
        self.items = _grouped(reading.items, lambda item: item.path)
        self.claims = _grouped(reading.claims, lambda claim: claim.item)
        self.covers = _grouped(reading.covers, lambda cover: cover.item)
        self.cautions = _grouped(reading.cautions, lambda caution: caution.item)
        self.merges = {change.pull: change for change in code.changes} if code else {}
        self.heads = {(head.pull, head.path): head.finding for head in code.heads} if code else {}
        self.files: dict[str, list[CheckedFile]] = defaultdict(list)
        for file in credible_files(code):
            for path in _path_and_folders(file.path):
                self.files[path].append(file)

    def row(self, item: Item, *, waits: bool) -> Row:
        """An item that `waits` has unfinished ones under it, so no merge and no closed issue finishes it."""
        files = [narrowed(file, item.symbol) for file in self.files.get(item.path or "", [])]
        if not item.listed:
            files = [remainder(file, [one.symbol or "" for one in self.items[item.path]]) for file in files]
        file = min(files, key=lambda one: _rank(one.finding), default=None)
        covers, code = self.covers.get(item.key, ()), self.tracker.code
        pulls = tuple(
            pull for ref in sorted({c.pull for c in covers}) if (pull := self._covering(ref, files))
        )
        row = Row(
            item=replace(item, issue_done=False) if waits else item,
            status=Status.FREE,
            reason="",
            url=item.url,
            file=file,
            permalink=self._permalink(item, file),
            pulls=pulls,
            matches=sum(len(one.finding.matches) for one in files)
            if files and code and code.counts_matches
            else None,
        )
        finishing = {cover.pull for cover in covers if cover.finishes and not waits}
        done = is_done(row, finishing)
        claims = tuple(self._held(claim, pulls, done=done) for claim in self.claims.get(item.key, ()))
        row = replace(row, claims=claims, cautions=() if done else self._open_hints(row))
        status, reason, url = decide(
            row, finishing, self.as_of, self.lifetime, complete=self.tracker.thread.complete
        )
        return replace(row, status=status, reason=reason, url=url)

    def _open_hints(self, row: Row) -> tuple[Caution, ...]:
        """Without those that time, the code or a sure pull request has overtaken."""
        at_work = {pull.author.lower() for pull in row.pulls if pull.author}
        in_review = any(pull.state == "open" for pull in row.pulls)
        merged = any(pull.state == "merged" for pull in row.pulls)

        def is_open(hint: Caution) -> bool:
            if hint.kind == "claim":
                return hint.login.lower() not in at_work and not (
                    hint.fleeting and self.as_of - hint.at > self.lifetime
                )
            finished = hint.kind == "done" or (
                hint.pull is not None and self.pulls[hint.pull].state != "open"
            )
            return not finished or not (row.verdict or in_review or (merged and not hint.pull))

        hints = sorted(filter(is_open, self.cautions.get(row.item.key, ())), key=lambda hint: hint.at)
        return tuple({hint.url: hint for hint in hints}.values())

    def _permalink(self, item: Item, file: CheckedFile | None) -> str | None:
        path, code = file.path if file else item.path, self.tracker.code
        if path is None or code is None or item.problem == "gone":
            return None
        anchor = f"#L{file.finding.line}" if file and file.finding.line else ""
        return f"{self.tracker.repo_url}/blob/{code.commit}/{quote(path, errors='replace')}{anchor}"

    def _covering(self, ref: Ref, files: Sequence[CheckedFile]) -> CoveringPull | None:
        tracker, name = self.tracker, pull_name(self.tracker, ref)
        at_home = ref.repo == tracker.thread.issue.ref.repo
        pull = self.pulls.get(ref)
        if pull is None:
            merge = self.merges.get(ref.number) if at_home else None
            if merge is None:
                return None
            url = f"{tracker.repo_url}/pull/{ref.number}"
            return CoveringPull(
                ref=ref,
                name=name,
                state="merged",
                author=merge.author,
                url=url,
                closed_at=merge.date,
                record=None,
            )
        is_open = pull.state == "open"
        return CoveringPull(
            ref=ref,
            name=name,
            state="merged" if pull.has_merged else pull.state,
            author=pull.author,
            url=pull.url,
            closed_at=pull.closed_at,
            record=pull,
            closes_tracker=is_open and tracker.thread.issue.ref in pull.closes,
            finding=self._at_head(ref.number, files) if is_open and at_home else None,
            closed_by_bot=at_home and auto_close.closed_by_bot(pull, tracker.definition),
            auto_close_due=auto_close.deadline(pull, tracker, self.as_of),
        )

    def _at_head(self, number: int, files: Sequence[CheckedFile]) -> Finding | None:
        """The worst of the item's files once the pull request is in, if its head was checked."""
        if not any((number, file.path) in self.heads for file in files):
            return None
        return min((self.heads.get((number, file.path), file.finding) for file in files), key=_rank)

    def _held(self, claim: Claim, pulls: Sequence[CoveringPull], *, done: bool) -> HeldClaim:
        login = claim.login.lower()
        signs = [claim.at, self.last_comment.get(login, claim.at)]
        for pull in (one.record for one in pulls if one.record):
            signs += [pull.created_at] if pull.author.lower() == login else []
            signs += [one.created_at for one in pull.comments if one.author.lower() == login]
            signs += [one.submitted_at for one in pull.reviews if one.author.lower() == login]
        last_active = max(signs)
        expires = None if done or claim.asks_approval else last_active + self.lifetime
        stale = expires is not None and self.as_of > expires
        return HeldClaim(claim=claim, last_active=last_active, stale=stale, expires=expires)
