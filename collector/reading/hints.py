"""Hints that no comment gives: a closed issue, a doubtful pull request, a claim on an item's parent."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from collector.reading.pulls.coverage import Link
from collector.reading.pulls.grounds import CLOSES_TRACKER, Worth
from collector.records.reading import Caution, Claim, Item
from collector.records.thread import Issue, Pull, Ref


def issue_hints(items: Sequence[Item], issues: dict[Ref, Issue]) -> Iterator[Caution]:
    for item in items:
        issue = issues.get(item.issue) if item.issue else None
        if issue and issue.state == "closed" and not item.issue_done:
            login, at = issue.closed_by or issue.author, issue.closed_at or issue.updated_at
            yield Caution(
                item=item.key,
                login=login,
                at=at,
                url=issue.url,
                text=issue.title,
                kind="done",
                rule="issue-closed",
            )


def pull_hints(item: Item, pull: Pull, link: Link) -> Iterator[Caution]:
    """A pull request that was closed unmerged leaves nothing in doubt."""
    merged, hinted = pull.has_merged, link.ground.worth is Worth.HINT
    if (hinted and pull.state == "open") or (merged and not link.finishes):
        yield Caution(
            item=item.key,
            login=pull.author,
            at=(pull.closed_at if merged else None) or pull.created_at,
            url=pull.url,
            text=pull.title,
            kind="pull" if hinted and link.ground is not CLOSES_TRACKER else "done",
            pull=pull.ref,
            rule=link.ground.id,
        )


def parent_hints(items: Sequence[Item], claims: Sequence[Claim]) -> Iterator[Caution]:
    """Whoever has a parent may mean to do what is under it, or only to lead it."""
    above: dict[str | None, list[Claim]] = defaultdict(list)
    for claim in claims:
        above[claim.item].append(claim)
    labels: dict[str | None, str] = {item.key: item.label for item in items}
    for item in items:  # A parent stands above its children.
        own = {claim.login for claim in above[item.key]}
        for claim in (one for one in above[item.under][:1] if one.login not in own):
            above[item.key].append(claim)
            text, rule = labels[claim.item], "claims-its-parent"
            yield Caution(item=item.key, login=claim.login, at=claim.at, url=claim.url, text=text, rule=rule)
