"""The queries. Each is a batch of asks, and each ask is about one issue or pull request."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from collector.records.thread import Ref

PAGE_SIZES = (100, 40, 16, 6, 2)
"""The entries in a page of any list, and the total weight of one query's asks. Each retry takes the next."""
PULL_WEIGHT = 4
"""So 25 pull requests at first. GitHub ends a query after ten seconds, and has been seen to need 5 for 50."""


class Query(NamedTuple):
    text: str
    variables: dict[str, Any]


class Ask(NamedTuple):
    ref: Ref
    selection: str
    weight: int
    cursor: str = ""


class _List(NamedTuple):
    owner: str
    field: str
    node: str
    arguments: str = ""
    total: str = ""


_LINKS = "... on PullRequest { url }"
LISTS = {
    "comments": _List("Issue", "comments", "...comment", total="totalCount"),
    "sub_issues": _List("Issue", "subIssues", "url"),
    "links": _List(
        "Issue",
        "timelineItems",
        f"""__typename ... on CrossReferencedEvent {{ createdAt source {{ {_LINKS} }} }}
            ... on ConnectedEvent {{ createdAt source {{ {_LINKS} }} subject {{ {_LINKS} }} }}""",
        "itemTypes: [CROSS_REFERENCED_EVENT, CONNECTED_EVENT]",
        "filteredCount",
    ),
    # A link made in the Development sidebar is no cross-reference, and its event outlives it.
    "closers": _List("Issue", "closedByPullRequestsReferences", "url", "includeClosedPrs: true"),
    "labels": _List("PullRequest", "labels", "name"),
    "files": _List("PullRequest", "files", "path"),
    "closes": _List("PullRequest", "closingIssuesReferences", "url"),
    "by_hand": _List("PullRequest", "closingIssuesReferences", "url", "userLinkedOnly: true"),
    "commits": _List("PullRequest", "commits", "commit { message }"),
    "talk": _List("PullRequest", "comments", "...comment"),
    "reviews": _List(
        "PullRequest",
        "reviews",
        "fullDatabaseId state url submittedAt "
        "author { ...actor } authorAssociation authorCanPushToRepository",
    ),
}


def _lists(*names: str, after: str = "") -> str:
    return " ".join(
        f"{name}: {one.field}(first: $page {one.arguments} {after}) "
        f"{{ {one.total} pageInfo {{ hasNextPage endCursor }} nodes {{ {one.node} }} }}"
        for name, one in zip(names, map(LISTS.__getitem__, names), strict=True)
    )


_POST = "author { ...actor } authorAssociation body url createdAt updatedAt"
_ITEM = f"""title {_POST} closedAt closings: timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) {{
    nodes {{ ... on ClosedEvent {{ actor {{ ...actor }} closer {{ ... on Commit {{ url }} }} }} }}
}}"""
_FRAGMENTS = {
    "actor": "on Actor { __typename login }",
    "comment": f"on IssueComment {{ fullDatabaseId {_POST} isMinimized }}",
    "issue": f"""on Issue {{
        {_ITEM} closed locked stateReason assignees(first: 100) {{ nodes {{ login }} }}
        {_lists("links", "closers")}
    }}""",
    "pull": f"""on PullRequest {{
        {_ITEM} state isDraft lastEditedAt headRefOid baseRefName changedFiles mergeable
        statusCheckRollup {{ state }} mergedBy {{ ...actor }} repository {{ defaultBranchRef {{ name }} }}
        renamings: timelineItems(last: 1, itemTypes: [RENAMED_TITLE_EVENT]) {{
            nodes {{ ... on RenamedTitleEvent {{ actor {{ ...actor }} createdAt }} }}
        }}
        {_lists("labels", "files", "closes", "by_hand", "commits", "talk", "reviews")}
    }}""",
}
VIEWER = "query { viewer { login } }"


def tracker(ref: Ref, *, sub_issues: bool) -> Ask:
    """The first page of each list, and the first pull requests in full: for most trackers, all there is."""
    pulls = """pulls: timelineItems(first: $pulls, itemTypes: [CROSS_REFERENCED_EVENT]) {
        nodes { ... on CrossReferencedEvent { source { __typename ...pull } } }
    }"""
    lists = _lists("comments", *["sub_issues"] * sub_issues)
    branch = "repository { defaultBranchRef { name } }"
    return Ask(ref, f"...issue {_LINKS} ... on Issue {{ {lists} {pulls} {_citations()} {branch} }}", 0)


def citing_pulls(ref: Ref) -> Ask:
    """The pull requests that hold the commits in an issue's timeline. It is slow, so not asked at first."""
    return Ask(
        ref, f"... on Issue {{ {_citations('associatedPullRequests(first: 5) { nodes { url } }')} }}", 0
    )


def _citations(more: str = "") -> str:
    return f"""citations: timelineItems(last: $pulls, itemTypes: [REFERENCED_EVENT]) {{
        nodes {{ ... on ReferencedEvent {{ createdAt commit {{ message {more} }} }} }}
    }}"""


def linked(ref: Ref) -> Ask:
    """An issue in full, or just a pull request's address."""
    return Ask(ref, f"...issue {_LINKS}", 2)


def pull(ref: Ref) -> Ask:
    return Ask(ref, "...pull", PULL_WEIGHT)


def next_page(ref: Ref, name: str, cursor: str, *, weight: int) -> Ask:
    return Ask(ref, f"... on {LISTS[name].owner} {{ {_lists(name, after='after: $after')} }}", weight, cursor)


def build(asks: Sequence[Ask], page: int) -> Query:
    """A document with just the fragments and variables that it uses, as GraphQL demands."""
    known: dict[str, Any] = {"page": page, "pulls": max(1, page // PULL_WEIGHT)}
    fields = []
    for at, ask in enumerate(asks):
        owner, name = ask.ref.repo.split("/")
        values = {"owner": owner, "name": name, "number": ask.ref.number, "after": ask.cursor}
        known |= {f"{key}{at}": value for key, value in values.items()}
        selection = ask.selection.replace("$after", f"$after{at}")
        item = f"item: issueOrPullRequest(number: $number{at}) {{ __typename {selection} }}"
        fields.append(f"at{at}: repository(owner: $owner{at}, name: $name{at}) {{ {item} }}")
    text = "{ " + " ".join(fields) + " }"
    for fragment in reversed(_FRAGMENTS):  # a fragment uses only those above it
        if f"...{fragment} " in text:
            text += f" fragment {fragment} {_FRAGMENTS[fragment]}"
    used = {key: known[key] for key in re.findall(r"\$(\w+)", text)}
    declared = ", ".join(f"${key}: {'Int!' if isinstance(used[key], int) else 'String!'}" for key in used)
    return Query(" ".join(f"query({declared}) {text}".split()), used)
