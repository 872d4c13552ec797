"""Reads the whole tracker every time: it takes so few requests that nothing has to be remembered."""

from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from itertools import islice
from typing import Any, TypeVar

import msgspec

from collector.errors import GitHubError
from collector.github import failures, limits
from collector.github.access import Api
from collector.github.common import Linked, build_thread, oldest_first, ref_at, refs_to_follow, report_skipped
from collector.github.graphql import queries
from collector.github.graphql.client import Client, NoSubIssues
from collector.github.graphql.payloads import (
    PAGE_TYPES,
    LinkedIssue,
    Lookup,
    Page,
    PullLink,
    PullNode,
    PullsReply,
    SomePull,
    TrackerNode,
    TrackerReply,
)
from collector.progress import Progress
from collector.records.thread import Ref, Thread
from collector.text import count

T = TypeVar("T")
R = TypeVar("R")
_Open = tuple[queries.Rest, Page[Any]]
"""A list that goes on, and the page that collects it."""


def fetch_with_token(ref: Ref, api: Api, linked: Linked, progress: Progress) -> Thread:
    with closing(Client(api, progress)) as client:
        thread = _Reader(client, api, progress).fetch(ref, linked)
    if client.hidden:
        progress(f"Some references are hidden from this token and were skipped ({client.hidden}).")
    for pull in thread.pulls:
        if not pull.complete:
            progress(f"GitHub could not list the files of {pull.ref}; the next refresh asks again.")
    return thread


class _Reader:
    def __init__(self, client: Client, api: Api, progress: Progress) -> None:
        self._client, self._api, self._progress = client, api, progress
        self._open: deque[_Open] = deque()
        self._cursors: set[queries.Rest] = set()

    def fetch(self, ref: Ref, linked: Linked) -> Thread:
        tracker = self._fetch_tracker(ref)
        issue = tracker.record()
        comments = oldest_first(comment.record() for comment in tracker.comments)
        sub_issues = [ref_at(sub_issue.url) for sub_issue in tracker.sub_issues or ()]
        pulls = {ref_at(e.source.url): e.source for e in tracker.pulls if isinstance(e.source, PullNode)}
        mentions = defaultdict(set, {pull: {issue.ref} for pull in pulls})

        named = [ref for ref in refs_to_follow(issue, comments, sub_issues, linked) if ref not in pulls]
        found = self._fetch_linked(named)
        issues = {ref_at(item.url): item for item in found if isinstance(item, LinkedIssue)}
        ids = {ref_at(item.url): item.id for item in found if isinstance(item, PullLink)}
        for target, other in issues.items():
            for source in (event.source for event in other.links if isinstance(event.source, PullLink)):
                mentions[ref_at(source.url)].add(target)
                ids[ref_at(source.url)] = source.id
        limits.check_size(issue.ref, len(pulls.keys() | ids), limits.REFERENCES, "references")
        pulls |= self._fetch_pulls([node_id for pull, node_id in ids.items() if pull not in pulls])

        for pull in pulls.values():
            self._follow(pull.id, pull.lists())
        self._finish_lists()
        return build_thread(
            issue,
            comments=comments,
            pulls=[pull.record() for pull in pulls.values()],
            issues=[other.record() for other in issues.values()],
            sub_issues=sub_issues,
            mentions=mentions,
        )

    def _fetch_tracker(self, ref: Ref) -> TrackerNode:
        tracker = self._look_up(ref) or self._look_up(self._client.find_moved(ref))
        if tracker is None:
            raise failures.no_such_issue(self._api, ref, 404)
        if isinstance(tracker, SomePull):
            raise failures.not_an_issue(ref)
        limits.check_size(ref, tracker.comments.total_count, limits.COMMENTS, "comments")
        limits.check_size(ref, tracker.pulls.filtered_count, limits.REFERENCES, "references")
        self._follow(tracker.id, tracker.lists())
        self._finish_lists(
            lambda: (
                f"Read {len(tracker.comments.nodes):,} of {count(tracker.comments.total_count, 'comment')} "
                f"and {len(tracker.pulls.nodes):,} of {count(tracker.pulls.filtered_count, 'reference')}."
            )
        )
        return tracker

    def _look_up(self, ref: Ref) -> TrackerNode | SomePull | None:
        def ask(*, sub_issues: bool) -> TrackerReply:
            return self._client.ask(
                lambda page: queries.tracker(ref, page, sub_issues=sub_issues),
                lambda data: _convert(data, TrackerReply),
            )

        try:
            reply = ask(sub_issues=True)
        except NoSubIssues:
            reply = ask(sub_issues=False)
        return reply.at.item if reply.at else None

    def _fetch_linked(self, refs: Sequence[Ref]) -> list[LinkedIssue | PullLink]:
        def parse(batch: Sequence[Ref], data: dict[str, Any]) -> list[LinkedIssue | PullLink | None]:
            lookups = msgspec.convert(_in_order(data, len(batch)), list[Lookup | None], strict=False)
            return [lookup.item if lookup else None for lookup in lookups]

        waiting, skipped, found = deque(refs), [], []
        while waiting:
            self._progress(f"Reading what the checklist links to: {len(waiting):,} to go.")
            for ref, item in self._ask_batch(waiting, lambda page: page, queries.linked, parse):
                if item is None:
                    skipped.append(ref)
                    continue
                found.append(item)
                if isinstance(item, LinkedIssue):
                    self._follow(item.id, {"links": item.links})
        report_skipped(skipped, self._progress)
        self._finish_lists()
        return found

    def _fetch_pulls(self, ids: Sequence[str]) -> dict[Ref, PullNode]:
        def parse(_batch: Sequence[str], data: dict[str, Any]) -> list[PullNode | None]:
            return _convert(data, PullsReply).nodes

        waiting = deque(ids)
        pulls: dict[Ref, PullNode] = {}
        while waiting:
            self._progress(f"Reading linked pull requests: {len(waiting):,} to go.")
            answers = self._ask_batch(waiting, queries.pulls_per_page, queries.pulls, parse)
            pulls |= {ref_at(pull.url): pull for _, pull in answers if pull}
        return pulls

    def _follow(self, node_id: str, lists: Mapping[str, Page[Any] | None]) -> None:
        """Note those of a node's lists that have more pages."""
        for name, page in lists.items():
            if not page or not page.page_info.has_next_page:
                continue
            if name == "files" and len(page.nodes) >= limits.FILES:
                continue
            rest = queries.Rest(node_id, name, page.page_info.end_cursor or "")
            if not rest.cursor or rest in self._cursors or len(page.nodes) >= limits.PAGES * 100:
                raise limits.endless_list()
            self._cursors.add(rest)
            self._open.append((rest, page))

    def _finish_lists(self, report: Callable[[], str] | None = None) -> None:
        """Read every noted list to its end, many of them in each request."""

        def build(batch: Sequence[_Open], page: int) -> queries.Query:
            return queries.next_pages([rest for rest, _ in batch], page)

        while self._open:
            self._progress(report() if report else f"Reading more of {count(len(self._open), 'long list')}.")
            answers = self._ask_batch(self._open, queries.pulls_per_page, build, _parse_pages)
            for (rest, page), more in answers:
                page.nodes += more.nodes
                page.page_info = more.page_info
                self._follow(rest.node_id, {rest.name: page})

    def _ask_batch(
        self,
        waiting: deque[T],
        room: Callable[[int], int],
        build: Callable[[Sequence[T], int], queries.Query],
        parse: Callable[[Sequence[T], dict[str, Any]], Sequence[R]],
    ) -> list[tuple[T, R]]:
        """Take from `waiting` as many as one request has room for, and pair each with its answer."""
        batch: list[T] = []

        def sized(page: int) -> queries.Query:
            batch[:] = islice(waiting, room(page))
            return build(batch, page)

        def checked(data: dict[str, Any]) -> Sequence[R]:
            if len(answers := parse(batch, data)) != len(batch):
                raise failures.garbled(self._api)
            return answers

        return [(waiting.popleft(), answer) for answer in self._client.ask(sized, checked)]


def _parse_pages(batch: Sequence[_Open], data: dict[str, Any]) -> list[Page[Any]]:
    nodes = msgspec.convert(_in_order(data, len(batch)), list[dict[str, Any] | None])
    if None in nodes:
        raise GitHubError("An issue or a pull request disappeared while it was being read. Try again.")
    return [
        _convert(node.get("page"), PAGE_TYPES[rest.name])
        for (rest, _), node in zip(batch, filter(None, nodes), strict=False)
    ]


def _in_order(data: dict[str, Any], size: int) -> list[Any]:
    return [data[alias] for at in range(size) if (alias := f"at{at}") in data]


def _convert(data: Any, shape: type[T]) -> T:
    return msgspec.convert(data, shape, strict=False)  # not strict: 64-bit ids come as strings
