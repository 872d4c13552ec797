"""What a merge or a closed issue proves. Nothing that a stranger can do alone makes an item done."""

import re
from collections.abc import Sequence

from collector.reading.checklist.items import Listing
from collector.reading.checklist.notes import Link
from collector.reading.pulls import grounds
from collector.reading.pulls.grounds import Ground, Worth
from collector.reading.text.phrases import section
from collector.reading.text.words import parts, stem
from collector.records.thread import MAINTAINER_ASSOCIATIONS, Issue, Pull, Thread

_ONE_OF_SEVERAL = re.compile(r"(?<![\w/])(\d)/(\d|n)(?![\w/])", re.IGNORECASE)


class Proof:
    def __init__(self, thread: Thread, listings: Sequence[Listing], staff: frozenset[str]) -> None:
        self._tracker, self._listings, self._staff = thread.issue, listings, staff
        self._known = {*(pull.ref for pull in thread.pulls), *(issue.ref for issue in thread.issues)}
        self._pulls = {pull.ref: pull for pull in thread.pulls}
        self._merged_titles = {pull.title for pull in thread.pulls if pull.has_merged}
        self._reopened = {issue.ref for issue in thread.issues if issue.state_reason == "reopened"}
        merges = {pull.ref: pull.closed_at for pull in thread.pulls if pull.has_merged}
        ticked = (link.ref for listing in listings if listing.item.checked for link in listing.pulls)
        self._last_ticked = max(filter(None, map(merges.get, ticked)), default=None)
        """The latest merge that a maintainer has both written on a line and ticked."""

    def checked(self, pull: Pull, item: int, ground: Ground) -> Ground:
        """The ground itself, or the hint that is left of it when its author's word is all there is."""
        if ground.how in ("line", "history") or ground is grounds.PLACED or ground.worth is Worth.HINT:
            return ground
        if not self._is_home(pull, item) and not self._is_next_door(pull):
            return grounds.ELSEWHERE
        said = max(filter(None, (pull.edited_at, pull.mentioned_at)), default=None)
        late = pull.has_merged and said and pull.closed_at and said > pull.closed_at
        return grounds.AFTERWARDS if late and not self._is_vouched_for(pull) else ground

    def finishes(self, pull: Pull, item: int, ground: Ground) -> bool:
        """Whether its merge, now or later, shows that the item is done."""
        if ground in (grounds.PLACED, grounds.HISTORY):
            return True
        merged_at = pull.closed_at if pull.has_merged else None
        if ground.worth is not Worth.WHOLE or (merged_at and merged_at < self._tracker.created_at):
            return False
        if ground is grounds.ON_LINE and merged_at and self._last_ticked and merged_at < self._last_ticked:
            return False  # A maintainer has ticked later work, and left this box as it is.
        links = self._listings[item].entry.line.links if ground is grounds.ON_LINE else ()
        if self._is_reverted(pull) or any(self._is_in_doubt(pull, link) for link in links):
            return False
        if not self._reopened.isdisjoint(self._listings[item].issues):
            return False
        is_the_item = ground is grounds.ON_LINE and not self._listings[item].entry.line.label
        at_home = self._is_home(pull, item) or (is_the_item and not self._is_fork(pull))
        return at_home and (
            ground is grounds.CLOSES_ISSUE or is_the_item or not self._is_a_step(pull, item, ground)
        )

    def is_completed(self, issue: Issue) -> bool:
        """Whether an item's own issue was closed as done, and not just by the stranger who opened it."""
        early = issue.closed_at is not None and issue.closed_at < self._tracker.created_at
        if issue.state != "closed" or issue.state_reason not in (None, "completed") or early:
            return False
        trusted = issue.author.lower() in self._staff or issue.association in MAINTAINER_ASSOCIATIONS
        return trusted or (issue.closed_by or issue.author).lower() != issue.author.lower()

    def _is_a_step(self, pull: Pull, item: int, ground: Ground) -> bool:
        """`Parser (1/3)`, `Skip Parser`. "Partially fixes #1" speaks of the tracker, not of the item."""
        fraction = _ONE_OF_SEVERAL.search(pull.title)
        partly = "partly" in section("lines").roles(pull.title) and "#" not in pull.title
        task = f"{self._tracker.title} . {self._listings[item].item.label}"
        aside = not {"step", "sweep"}.isdisjoint(
            section("pulls").roles(pull.title) - section("pulls").roles(task)
        )
        # "Accept `Ord`" names the item "Rename `Ord`", and is not its task.
        label = self._listings[item].item.label
        unsaid = _stems(label) - _stems(f"{pull.title} {self._tracker.title}") if " " in label else set()
        other_task = ground is grounds.TITLE and bool(unsaid)
        return partly or aside or other_task or (fraction is not None and fraction[1] != fraction[2])

    def _is_reverted(self, pull: Pull) -> bool:
        """GitHub's button titles a revert so."""
        return f'Revert "{pull.title}"' in self._merged_titles

    def _is_in_doubt(self, pull: Pull, link: Link) -> bool:
        """Other work on the line could not be read, or came later and was given up."""
        other = self._pulls.get(link.ref)
        dropped = (
            other and other.state == "closed" and not other.has_merged and other.created_at >= pull.created_at
        )
        return link.own and (link.ref not in self._known or bool(dropped))

    def _is_home(self, pull: Pull, item: int) -> bool:
        """Whether it goes into the repository that the item lives in."""
        listing = self._listings[item]
        line, owner = listing.entry.line, self._tracker.ref.repo.partition("/")[0]
        if line.repo:
            return pull.ref.repo == line.repo.lower()
        named = (name.lower() if "/" in name else f"{owner}/{name.lower()}" for name in line.names)
        homes = {self._tracker.ref.repo, *(ref.repo for ref in listing.issues), *named}
        return pull.ref.repo in homes and not (self._is_fork(pull) and not listing.issues)

    def _is_next_door(self, pull: Pull) -> bool:
        return pull.ref.repo.partition("/")[0] == self._tracker.ref.repo.partition("/")[0]

    def _is_fork(self, pull: Pull) -> bool:
        name = self._tracker.ref.repo.partition("/")[2]
        return pull.ref.repo.partition("/")[2] == name and not self._is_next_door(pull)

    def _is_vouched_for(self, pull: Pull) -> bool:
        """Only people with write access can link by hand."""
        return pull.author.lower() in self._staff or bool(pull.linked_by_hand)


def _stems(text: str) -> set[str]:
    return set(map(stem, parts(text)))
