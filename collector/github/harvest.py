"""What a reader has gathered, and the thread that it makes: what GitHub left out stays as it was known."""

from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import datetime

from msgspec.structs import replace

from collector.github import limits
from collector.github.common import Linked, is_possible, oldest_first, submitted
from collector.progress import Progress
from collector.records.thread import Comment, Issue, Pull, Ref, Thread

_CLOSINGS = ("closes", "linked_by_hand", "closes_by_commit", "closes_only_by_commit")


class Harvest:
    def __init__(self, issue: Issue, previous: Thread | None) -> None:
        self.issue = issue
        self.previous = (
            previous if previous and previous.issue.ref == issue.ref else Thread(issue=issue, clone_url="")
        )
        self.before = {pull.ref: pull for pull in self.previous.pulls}
        self.default_branch = self.previous.default_branch
        self.comments: list[Comment] = []
        self.sub_issues: list[Ref] = []
        self.issues: dict[Ref, Issue] = {}
        self.pulls: dict[Ref, Pull] = {}
        self.pushers: set[str] = set()
        self.skipped: list[Ref] = []
        """What the checklist names, but is missing or private."""
        self.veiled: set[Ref] = set()
        """Issues and pull requests that GitHub holds back, or shows without some of their references."""
        self.sidebar_links: dict[Ref, int] = {}
        """How many pull requests an issue's sidebar links, where the API does not say which."""
        self.gaps: list[str] = []
        self.complete = True
        self._mentions: dict[Ref, dict[Ref, list[datetime]]] = defaultdict(dict)

    def mention(self, pull: Ref, target: Ref, at: datetime | None) -> None:
        self._mentions[pull].setdefault(target, []).extend([at] if at else [])

    def miss(self, cause: str, remedy: str = "The next refresh asks again.") -> None:
        """Something is unread that a later refresh may get."""
        self.gaps.append(f"{cause}. {remedy}")
        self.complete = False

    def refs_to_follow(self, linked: Linked) -> list[Ref]:
        refs = {*linked(self.issue, oldest_first(self.comments)), *self.sub_issues} - {self.issue.ref}
        limits.check_size(self.issue.ref, len(refs), limits.LINKED, "issues and pull requests on its lines")
        return sorted(filter(is_possible, refs))

    def own_issues(self) -> set[Ref]:
        """The tracker and the issues on its lines."""
        return {self.issue.ref, *self.issues, *self.skipped}

    def add_pull(self, pull: Pull, unread: Collection[str] = ()) -> None:
        """`unread` names the lists that GitHub gave in part or not at all. They keep their known entries."""
        before = self.before.get(pull.ref, pull)
        if "files" in unread:
            pull = replace(pull, files=tuple(dict.fromkeys(before.files + pull.files))[: limits.FILES])
        if "labels" in unread:
            pull = replace(pull, labels=tuple(sorted({*before.labels, *pull.labels})))
        if "closes" in unread and before.body == pull.body:
            both = {name: tuple(sorted({*getattr(before, name), *getattr(pull, name)})) for name in _CLOSINGS}
            pull = replace(pull, **both)
        if "talk" in unread and pull.state != "merged":
            comments, reviews = before.comments + pull.comments, before.reviews + pull.reviews
            pull = replace(pull, comments=oldest_first(comments), reviews=submitted(reviews))
        whole = len(pull.files) < limits.FILES and not {"files", "talk"}.intersection(unread)
        self.pulls[pull.ref] = replace(pull, complete=whole)

    def thread(self, progress: Progress) -> Thread:
        if self.skipped:
            progress(f"Skipped {_some_of(self.skipped)} on the checklist: missing or private.")
        self._keep_unseen()
        pulls = [self._with_mentions(self.pulls[ref]) for ref in sorted(self.pulls)]
        in_doubt = [self._note_short_pulls(pulls), self._note_sidebar_links(pulls)]
        return Thread(
            issue=self.issue,
            clone_url=self.issue.url.rsplit("/", 2)[0] + ".git",
            default_branch=self.default_branch,
            comments=oldest_first(self.comments),
            pulls=tuple(pulls),
            issues=tuple(self.issues[ref] for ref in sorted(self.issues) if ref != self.issue.ref),
            sub_issues=tuple(dict.fromkeys(self.sub_issues)),
            pushers=tuple(sorted(self.pushers)),
            complete=self.complete and not any(in_doubt),
            gaps=tuple(dict.fromkeys(self.gaps)),
        )

    def _with_mentions(self, pull: Pull) -> Pull:
        mentions = self._mentions[pull.ref]
        firsts = {target: min(times) for target, times in mentions.items() if times}
        # An early "Part of" must not hide a "Closes" that was added after the merge. An event that is as old
        # as its issue dates no edit.
        closable = (self.issues[ref] for ref in pull.closes if ref in firsts and ref in self.issues)
        added = [firsts[issue.ref] for issue in closable if firsts[issue.ref] > issue.created_at]
        at = max(added, default=None) or min(firsts.values(), default=None)
        return replace(pull, mentions=tuple(sorted(mentions)), mentioned_at=at)

    def _note_short_pulls(self, pulls: list[Pull]) -> bool:
        """Whether one of them could hold an item. GitHub may never list the rest, so no other counts."""
        short = [pull for pull in pulls if not pull.complete]
        home = self.issue.ref.repo
        holding = {pull.ref for pull in short if (pull.state, pull.ref.repo) == ("open", home)}
        vast = {pull.ref for pull in short if len(pull.files) >= limits.FILES}
        if vast:
            remedy = " The data stays incomplete until it is closed or made smaller." * bool(vast & holding)
            self.gaps.append(
                f"GitHub lists only the first {limits.FILES:,} files of {_some_of(vast)}.{remedy}"
            )
        if others := {pull.ref for pull in short} - vast:
            self.gaps.append(f"Files or comments are missing from {_some_of(others)}.")
        return bool(holding)

    def _note_sidebar_links(self, pulls: list[Pull]) -> bool:
        """Whether an open issue has more of them than it has known pull requests, so that one is unseen."""
        if not self.sidebar_links:
            return False
        self.gaps.append(
            f"The Development sidebar of {_some_of(self.sidebar_links)} links a pull request. "
            "Only a refresh with a token can see which."
        )
        known = Counter(target for pull in pulls for target in pull.mentions)
        return any(
            n > known[ref] and self.issues[ref].state == "open" for ref, n in self.sidebar_links.items()
        )

    def _keep_unseen(self) -> None:
        """Only a whole answer can show that something has gone."""
        previous, unseen = self.previous, self.before.keys() - self.pulls.keys()
        if not self.complete:
            self.comments[:0] = previous.comments
            self.sub_issues[:0] = previous.sub_issues
            self.pushers.update(previous.pushers)
        for issue in previous.issues:
            if not self.complete or issue.ref in self.veiled:
                self.issues.setdefault(issue.ref, issue)
        veiled = self.veiled.union(self.sidebar_links)
        for pull in previous.pulls:
            if not self.complete or veiled.intersection((pull.ref, *pull.mentions)):
                self.pulls.setdefault(pull.ref, pull)
                for target in pull.mentions:
                    self.mention(pull.ref, target, pull.mentioned_at)
        if self.complete and (kept := unseen & self.pulls.keys()):
            self.gaps.append(f"Kept as last read, since GitHub no longer shows it: {_some_of(kept)}.")


def _some_of(refs: Collection[Ref]) -> str:
    more = f" and {len(refs) - 3:,} more" if len(refs) > 3 else ""
    return ", ".join(map(str, sorted(refs)[:3])) + more
