"""What a merge or a closed issue proves. Nothing that a stranger can do alone makes an item done."""

import re
from collections.abc import Sequence

from collector.reading.checklist.items import Listing
from collector.reading.pulls import grounds
from collector.reading.pulls.grounds import Ground, Worth
from collector.reading.text.phrases import section
from collector.records.thread import MAINTAINER_ASSOCIATIONS, Issue, Pull, Thread

_ONE_OF_SEVERAL = re.compile(r"(?<![\w/])(\d)/(\d|n)(?![\w/])", re.IGNORECASE)


class Proof:
    def __init__(self, thread: Thread, listings: Sequence[Listing], staff: frozenset[str]) -> None:
        self._tracker, self._listings, self._staff = thread.issue, listings, staff
        self._known = {*(pull.ref for pull in thread.pulls), *(issue.ref for issue in thread.issues)}
        merges = {pull.ref: pull.closed_at for pull in thread.pulls if has_merged(pull)}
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
        late = has_merged(pull) and said and pull.closed_at and said > pull.closed_at
        return grounds.AFTERWARDS if late and not self._is_vouched_for(pull) else ground

    def finishes(self, pull: Pull, item: int, ground: Ground) -> bool:
        """Whether its merge, now or later, shows that the item is done."""
        if ground in (grounds.PLACED, grounds.HISTORY):
            return True
        merged_at = pull.closed_at if has_merged(pull) else None
        if ground.worth is not Worth.WHOLE or (merged_at and merged_at < self._tracker.created_at):
            return False
        if ground is grounds.ON_LINE and merged_at and self._last_ticked and merged_at < self._last_ticked:
            return False  # A maintainer has ticked later work, and left this box as it is.
        if ground is grounds.ON_LINE and any(
            one.own and one.ref not in self._known for one in self._listings[item].entry.line.links
        ):
            return False  # The line gives other work, which could not be read.
        is_the_item = ground is grounds.ON_LINE and not self._listings[item].entry.line.label
        at_home = self._is_home(pull, item) or (is_the_item and not self._is_fork(pull))
        return at_home and (ground is grounds.CLOSES_ISSUE or is_the_item or not _is_a_step(pull.title))

    def is_completed(self, issue: Issue) -> bool:
        """Whether an item's own issue was closed as done, and not just by the stranger who opened it."""
        early = issue.closed_at is not None and issue.closed_at < self._tracker.created_at
        if issue.state != "closed" or issue.state_reason not in (None, "completed") or early:
            return False
        trusted = issue.author.lower() in self._staff or issue.association in MAINTAINER_ASSOCIATIONS
        return trusted or (issue.closed_by or issue.author).lower() != issue.author.lower()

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


def has_merged(pull: Pull) -> bool:
    return pull.state == "merged" or (pull.landed and pull.state == "closed")


def _is_a_step(title: str) -> bool:
    """`Parser, part 1` and `Parser (1/3)`. "Partially fixes #1" speaks of the tracker, not of the item."""
    fraction = _ONE_OF_SEVERAL.search(title)
    partly = "partly" in section("lines").roles(title) and "#" not in title
    return partly or (fraction is not None and fraction[1] != fraction[2])
