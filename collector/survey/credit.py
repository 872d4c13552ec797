"""Finds the pull request and the author behind a commit."""

import re
from datetime import timedelta

from collector.records.thread import GHOST, Pull, Thread
from collector.repo import Commit

_NUMBER = r"(?P<number>[0-9]{1,10})\b"
_SUBJECTS = (
    re.compile(rf"^Merge pull request #{_NUMBER}(?: from (?P<owner>[A-Za-z0-9-]+)/)?"),
    re.compile(rf"^(?:Auto merge of|Rollup merge of|Merge) #{_NUMBER}(?: - (?P<owner>[A-Za-z0-9-]+):)?"),
    re.compile(rf"\((?:#|GH-){_NUMBER}\)\s*$"),
)
# Left by the bots that land a change and close its pull request.
_TRAILER = re.compile(
    rf"^(?:Pull[ -]Request(?: resolved)?|PR-URL): +\S+?/(?P<repo>[^/\s]+/[^/\s]+)/pull/{_NUMBER}", re.M | re.I
)
_NOREPLY = re.compile(r"(?:[0-9]+\+)?([A-Za-z0-9_-]{1,39}(?:\[bot\])?)@users\.noreply\.[\w.-]+")
_MERGE_DELAY = timedelta(seconds=60)


class Credits:
    def __init__(self, thread: Thread) -> None:
        self._repo = thread.issue.ref.repo
        self._pulls = {pull.number: pull for pull in thread.pulls if pull.ref.repo == self._repo}
        self._issues = {
            issue.number for issue in (thread.issue, *thread.issues) if issue.ref.repo == self._repo
        }
        self._merged = [pull for pull in self._pulls.values() if pull.state == "merged" or pull.landed]

    def evidence(self) -> object:
        """Everything in the thread that an answer depends on."""
        merged = [(pull.number, pull.head_sha, pull.closed_at, pull.files) for pull in self._merged]
        return merged, [(number, pull.author) for number, pull in self._pulls.items()], sorted(self._issues)

    def of(self, commit: Commit, path: str) -> tuple[int | None, str | None]:
        """The number of the pull request by which `commit` changed `path`, and its author's login."""
        number, owner = self._named_in(commit.message)
        pull = self._pulls.get(number) if number else self._merged_as(commit, path)
        if pull and pull.author != GHOST:
            return pull.number, pull.author
        number = pull.number if pull else number
        if len(commit.parents) > 1:
            # A merge commit's author is whoever pressed the button; the branch's owner did the work.
            return number, owner if owner and not self._repo.startswith(f"{owner.lower()}/") else None
        address = _NOREPLY.fullmatch(commit.email)
        return number, address[1] if address else None

    def _named_in(self, message: str) -> tuple[int | None, str | None]:
        subject = message.partition("\n")[0]
        found = [pattern.search(subject) for pattern in _SUBJECTS]
        found += [match for match in _TRAILER.finditer(message) if match["repo"].lower() == self._repo]
        for match in found:
            if match and int(match["number"]) not in self._issues:
                return int(match["number"]), match.groupdict().get("owner")
        return None, None

    def _merged_as(self, commit: Commit, path: str) -> Pull | None:
        """A rebase or a fast-forward leaves no number behind, but keeps the head's id or the merge's time."""
        for pull in self._merged:
            if pull.head_sha in (commit.id, *commit.parents[1:]):
                return pull
        at_that_time = [
            pull
            for pull in self._merged
            if pull.closed_at and abs(pull.closed_at - commit.date) <= _MERGE_DELAY and path in pull.files
        ]
        return at_that_time[0] if len(at_that_time) == 1 else None
