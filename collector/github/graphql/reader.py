"""Reads the whole tracker every time, from one queue of asks that fills each request."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from collector.github import failures, limits
from collector.github.closing import keyword_refs
from collector.github.common import ItemUrl, Linked, issue_path, ref_at
from collector.github.connection import Connection
from collector.github.graphql import queries
from collector.github.graphql.client import Client, NoSubIssues
from collector.github.graphql.payloads import (
    Cited,
    Commit,
    IssueNode,
    Lookup,
    Page,
    PullLink,
    PullNode,
    TrackerNode,
    has_holes,
    next_page_shape,
)
from collector.github.harvest import Harvest
from collector.github.retry import Retrier
from collector.progress import Progress, meter
from collector.records.thread import Ref, Thread


class _Job(NamedTuple):
    ask: queries.Ask
    shape: Any
    take: Callable[[Any], None]
    """Receives the item, or None."""


class _Moved(msgspec.Struct):
    html_url: ItemUrl


def fetch(
    ref: Ref, connection: Connection, previous: Thread | None, linked: Linked, progress: Progress
) -> Thread:
    retrier = Retrier(progress)
    client = Client(connection, retrier)
    tracker = _look_up(client, ref) or _look_up(client, _find_moved(connection, retrier, ref))
    if tracker is None:
        raise failures.no_such_issue(connection.api, ref, 404)
    if isinstance(tracker, PullLink):
        raise failures.not_an_issue(ref)
    limits.check_size(ref, tracker.comments.total_count, limits.COMMENTS, "comments")
    limits.check_size(ref, tracker.links.filtered_count, limits.REFERENCES, "references")
    harvest = Harvest(tracker.record(), previous)
    if branch := tracker.repository.default_branch_ref:
        harvest.default_branch = branch.name
    with meter("Reading its comments and pull requests", progress) as advance:
        _Reader(client, tracker, harvest, advance).read(linked)
    if client.hidden:
        harvest.gaps.append(
            f"GitHub keeps part of the thread from this token ({client.hidden}). "
            "One with more access would see it."
        )
    if client.lacking:
        harvest.miss(client.lacking)
    return harvest.thread(progress)


def _look_up(client: Client, ref: Ref, *, sub_issues: bool = True) -> TrackerNode | PullLink | None:
    ask = queries.tracker(ref, sub_issues=sub_issues)
    try:
        tracker: TrackerNode | PullLink | None = client.ask(
            lambda page: queries.build([ask], page), lambda data: _item(data, 0, TrackerNode | PullLink)
        )
    except NoSubIssues:
        if not sub_issues:
            raise
        return _look_up(client, ref, sub_issues=False)
    if tracker is None and client.hidden:
        raise failures.token_refused(client.hidden)
    if tracker is None and client.lacking:
        raise failures.Transient(client.lacking, failures.TRY_LATER)
    return tracker


def _find_moved(connection: Connection, retrier: Retrier, ref: Ref) -> Ref:
    """Where an issue went. GraphQL cannot tell a transferred one from a missing one; REST redirects."""
    api = connection.api
    with failures.looking_for(api, ref):
        reply = retrier.run(lambda: connection.send(api.url + issue_path(ref)))
    try:
        return ref_at(msgspec.convert(reply.body, _Moved).html_url)
    except msgspec.ValidationError:
        raise failures.garbled(api) from None


class _Reader:
    def __init__(
        self, client: Client, tracker: TrackerNode, harvest: Harvest, advance: Callable[[float], None]
    ) -> None:
        self._client, self._tracker, self._harvest, self._advance = client, tracker, harvest, advance
        self._jobs: deque[_Job] = deque()
        self._asked: set[queries.Ask] = set()
        self._issues: dict[Ref, IssueNode] = {}
        self._pulls: dict[Ref, PullNode | None] = {}
        """None for one that is yet to come, or did not."""

    def read(self, linked: Linked) -> None:
        tracker, harvest = self._tracker, self._harvest
        for event in tracker.pulls:
            if isinstance(event.source, PullNode):
                self._add_pull(event.source)
        is_long = any(
            page and page.page_info.has_next_page for page in (tracker.comments, tracker.sub_issues)
        )
        self._add_issue(tracker)
        self._want_closing_commits()
        # What the first page names is read beside the later pages, which may then name more.
        for _ in range(1 + is_long):
            harvest.comments = [comment.record() for comment in tracker.comments]
            known = harvest.previous.sub_issues if has_holes(tracker.sub_issues) else ()
            harvest.sub_issues = [*known, *(ref_at(sub_issue.url) for sub_issue in tracker.sub_issues or ())]
            for ref in harvest.refs_to_follow(linked):
                self._want_linked(ref)
            self._work()
        self._gather()

    def _gather(self) -> None:
        harvest = self._harvest
        for target, issue in self._issues.items():
            harvest.issues[target] = issue.record()
            for pull, at in issue.mentions():
                harvest.mention(pull, target, at)
            if issue.lacks_references():
                harvest.veiled.add(target)
        own = harvest.own_issues()
        for ref, node in self._pulls.items():
            if node is None:
                harvest.veiled.add(ref)
                continue
            harvest.add_pull(node.record(own), node.unread())
            if ref.repo == harvest.issue.ref.repo:
                harvest.pushers.update(node.pushers())
        if self._client.hidden:
            harvest.veiled.update(harvest.skipped)

    def _want_closing_commits(self) -> None:
        """Find the pull requests whose only word of the tracker is a closing keyword in a commit message."""
        tracker = self._harvest.issue

        def closes(commit: Commit | None) -> bool:
            return commit is not None and tracker.ref in keyword_refs([commit.message], tracker.url)

        def take(item: Cited | None) -> None:
            for event in item.citations if item else ():
                pulls = event.commit.associated_pull_requests if event.commit and closes(event.commit) else ()
                for ref in (ref_at(pull.url) for pull in pulls or ()):
                    if ref.repo == tracker.ref.repo:
                        self._harvest.mention(ref, tracker.ref, event.created_at)
                        self._want_pulls([ref])

        if any(closes(event.commit) for event in self._tracker.citations):
            self._jobs.append(_Job(queries.citing_pulls(tracker.ref), Cited, take))

    def _want_linked(self, ref: Ref) -> None:
        def take(item: IssueNode | PullLink | None) -> None:
            if isinstance(item, IssueNode):
                self._add_issue(item)
            elif item:
                self._want_pulls([ref_at(item.url)])
            else:
                self._harvest.skipped.append(ref)

        if ref not in self._pulls and (ask := queries.linked(ref)) not in self._asked:
            self._asked.add(ask)
            self._jobs.append(_Job(ask, IssueNode | PullLink, take))

    def _want_pulls(self, refs: Iterable[Ref]) -> None:
        for ref in refs:
            if ref not in self._pulls:
                self._pulls[ref] = None
                self._jobs.append(_Job(queries.pull(ref), PullNode, self._add_pull))
        limits.check_size(self._harvest.issue.ref, len(self._pulls), limits.REFERENCES, "references")

    def _add_issue(self, issue: IssueNode) -> None:
        if self._issues.setdefault(ref_at(issue.url), issue) is issue:
            self._want_pulls(pull for pull, _ in issue.mentions())
            self._follow(issue, issue.lists())

    def _add_pull(self, pull: PullNode | None) -> None:
        if pull and self._pulls.get(ref := ref_at(pull.url)) is None:
            self._pulls[ref] = pull
            self._follow(pull, pull.lists())

    def _follow(self, owner: IssueNode | PullNode, names: Iterable[str]) -> None:
        """Ask for the next page of each of these lists that has one."""
        for name in names:
            page: Page[Any] | None = getattr(owner, name)
            if page and page.page_info.has_next_page and (name != "files" or len(page.nodes) < limits.FILES):
                self._want_page(owner, name, page)

    def _want_page(self, owner: IssueNode | PullNode, name: str, page: Page[Any]) -> None:
        def take(item: Any) -> None:
            if not (more := item and getattr(item, name)):
                page.nodes.append(None)
                self._harvest.miss(f"A long list of {ask.ref} broke off")
                return
            page.nodes += more.nodes
            page.page_info = more.page_info
            if name in ("links", "closers") and isinstance(owner, IssueNode):
                self._want_pulls(pull for pull, _ in replace(owner, **{name: more}).mentions())
            self._follow(owner, [name])

        # The tracker's lists are the longest, so a page of each goes with every request.
        weight = 0 if owner is self._tracker else 2
        ask = queries.next_page(ref_at(owner.url), name, page.page_info.end_cursor or "", weight=weight)
        if not ask.cursor or ask in self._asked or len(page.nodes) >= limits.PAGES * 100:
            raise limits.endless_list()
        self._asked.add(ask)
        (self._jobs.append if weight else self._jobs.appendleft)(_Job(ask, next_page_shape(name), take))

    def _work(self) -> None:
        batch: list[_Job] = []

        def build(page: int) -> queries.Query:
            batch.clear()
            room = max(page, queries.PULL_WEIGHT)
            for job in self._jobs:
                if (room := room - job.ask.weight) < 0:
                    break
                batch.append(job)
            return queries.build([job.ask for job in batch], page)

        def parse(data: dict[str, Any]) -> list[Any]:
            return [_item(data, at, job.shape) for at, job in enumerate(batch)]

        while self._jobs:
            self._advance(self._share_read())
            answers = [(self._jobs.popleft(), item) for item in self._client.ask(build, parse)]
            for job, item in answers:
                job.take(item)
            if not self._jobs:
                self._advance(1)

    def _share_read(self) -> float:
        """Of what is known to exist so far."""
        comments = self._tracker.comments
        read = len(comments.nodes) + len(self._issues) + sum(map(bool, self._pulls.values()))
        return read / (read + len(self._jobs) + max(0, comments.total_count - len(comments.nodes)))


def _item(data: dict[str, Any], at: int, shape: Any) -> Any:
    # Not strict: 64-bit ids come as strings. An answer without the alias fails the check too.
    lookup = msgspec.convert(data.get(f"at{at}", {}), Lookup[shape] | None, strict=False)
    return lookup and lookup.item
